// Package place assigns cells to PEs by simulated annealing.
//
// It follows Betz and Rose, "VPR: A new packing, placement and routing tool for
// FPGA research" (FPL 1997), and departs from it in these ways: a site holds many
// cells, which cost time when they contend; the wires of one PE share routes;
// edge weights come from recurrences and are fixed; the first placement is grown
// greedily; cooling is geometric, so time
// is linear in the cells; cells move in turn; and most moves aim near a neighbour.
package place

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

const (
	temperatures = 50
	// settling is how many of the coldest temperatures are used when Options.Start is given.
	settling     = 20
	movesPerCell = 6 // at each temperature, at an effort of 1
	// movesPerTurn is how many a cell makes in a row. Taking cells in turn keeps what
	// they touch in the cache.
	movesPerTurn = 8
	// minCells gives small netlists, which anneal in no time, up to three times the moves per cell.
	minCells = 100
	hottest  = 0.15 * cycleCost
	// movesPerCheck is how many moves pass between looks at the context.
	movesPerCheck = 1 << 14
)

// Options steer one placement.
type Options struct {
	Seed   uint64
	Effort float64 // scales the number of moves
	Wiring int     // scales the cost of links against that of time; at least 1
	// Start, unless nil, is the PEs of the first cells, which then move only a little.
	Start []fabric.NodeID
}

// Placement is the slot of each cell.
type Placement struct {
	Nodes   []fabric.NodeID
	Indices []int // within each PE
	state   *state
}

// Registers counts the registers on the shortest route between two cells.
func (p *Placement) Registers(from, to netlist.CellID) int {
	return int(p.state.registersBetween(p.state.cells[from].site, p.state.cells[to].site))
}

// Place returns a placement of n, or a *netlist.Shortage.
func Place(ctx context.Context, n *netlist.Netlist, catalog *netlist.Catalog, profile *timing.Profile, options Options) (*Placement, error) {
	a := annealer{
		state:  newState(n, catalog, profile, options.Wiring),
		random: rand.NewPCG(options.Seed, uint64(options.Wiring)),
	}
	if err := a.seatAll(n, catalog, options.Start); err != nil {
		return nil, err
	}
	if len(a.hosts) > 1 {
		moves, skipped := int(options.Effort*movesPerCell*float64(max(len(n.Cells), min(3*len(n.Cells), minCells)))), 0
		if options.Start != nil {
			skipped = temperatures - settling
		}
		if err := a.anneal(ctx, max(moves, 1), skipped); err != nil {
			return nil, err
		}
	}
	if err := a.checkCredits(catalog); err != nil {
		return nil, err
	}
	nodes := a.nodeOfEachCell()
	return &Placement{Nodes: nodes, Indices: priorities(n, nodes, profile), state: a.state}, nil
}

type annealer struct {
	*state
	random      *rand.PCG
	temperature float64
}

// anneal makes so many moves at each temperature, but skips the hottest ones.
func (a *annealer) anneal(ctx context.Context, moves, skipped int) error {
	a.temperature = max(hottest, 4*float64(a.hop))
	coldest := float64(a.hop) / 4
	cooling := math.Pow(coldest/a.temperature, 1.0/(temperatures-1))
	a.temperature *= math.Pow(cooling, float64(skipped))
	turn := 0
	for range temperatures - skipped {
		for move := range moves {
			if move%movesPerCheck == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			a.tryMove(netlist.CellID(turn / movesPerTurn))
			if turn++; turn == len(a.cells)*movesPerTurn {
				turn = 0
			}
		}
		a.temperature *= cooling
	}
	return nil
}

// below returns a random number less than limit.
func (a *annealer) below(limit int) int { return int(a.random.Uint64() >> 32 * uint64(limit) >> 32) }

// tryMove moves one cell or swaps two, and undoes that unless it is accepted.
func (a *annealer) tryMove(id netlist.CellID) {
	from, to := a.cells[id].site, a.pickSite(id)
	if from == to || !a.runs(id, to) {
		return
	}
	residents := a.hosts[to].cells
	allowance := a.allowance()
	if !a.isFull(to) && (len(residents) == 0 || a.below(3) > 0) {
		delta := a.timeChange(id, to)
		if delta-a.mostSaved(id) <= allowance && delta+a.move(id, to) > allowance {
			a.move(id, from)
		}
		return
	}
	other := residents[a.below(len(residents))]
	if !a.runs(other, from) {
		return
	}
	delta := a.timeChange(id, to) + a.move(id, to) + a.timeChange(other, from)
	if delta-a.mostSaved(other) <= allowance {
		if delta+a.move(other, from) <= allowance {
			return
		}
		a.move(other, to)
	}
	a.move(id, from)
}

// mostSaved is a generous guess at what moving a cell can save in links and credits.
func (a *annealer) mostSaved(id netlist.CellID) cost {
	const hopsPerWire = 3
	cell := &a.cells[id]
	return hopsPerWire*a.hop*cost(len(cell.wires)) + creditCost*cost(max(-a.hosts[cell.site].credits, 0))
}

// pickSite chooses a PE at or near that of a cell or of one of its neighbours.
func (a *annealer) pickSite(id netlist.CellID) siteID {
	cell := &a.cells[id]
	centre := cell.site
	if i := a.below(len(cell.wires) + 1); i < len(cell.wires) {
		centre = a.cells[cell.wires[i].other].site
	}
	nearest := a.nearest[centre][1:]
	reaches := [...]int{0, 0, 4, 4, 12, 12, 24, len(nearest)}
	reach := min(reaches[a.below(len(reaches))], len(nearest))
	if reach == 0 {
		return centre
	}
	return nearest[a.below(reach)]
}

// allowance draws the most that the next move may add to the cost.
func (a *annealer) allowance() cost {
	const resolution = 1 << 24
	return cost(-a.temperature * math.Log(float64(1+a.below(resolution))/resolution))
}
