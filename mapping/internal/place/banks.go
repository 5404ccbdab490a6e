package place

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

const (
	// bankShare is the cycles lost per cycle if the less urgent of two busy accesses wins their conflicts.
	bankShare = 0.15
	// maxRivals bounds the accesses of one loop that an access yields to.
	maxRivals = 8
)

// rival is another access that may want the same bank in the same cycle.
type rival struct {
	other  netlist.CellID
	urgent bool // more so than the cell that has this rival
	cost   cost // if the more urgent one is at the later node, and so loses
}

// findRivals orders the accesses of each loop, after the loads of the loop round it,
// which it waits for.
func (s *state) findRivals(n *netlist.Netlist, interleave int, profile *timing.Profile) {
	accesses := make([][]netlist.CellID, len(n.Loops)+1)
	for id, cell := range n.All() {
		if cell.Kind.AccessesMemory() && cell.Loop != 0 {
			accesses[cell.Loop] = append(accesses[cell.Loop], id)
		}
	}
	// Recurrences come first. An access that lingers in a bank yields, as it could hold a quicker
	// one behind it for good. Of the others, loads win in the order of their use, or in the
	// reverse order if they linger, and stores come last, which measures best on stencils. Ties
	// are ordered too, so that the seed does not decide them.
	lead := func(id netlist.CellID) int {
		if n.Cells[id].Kind == fabric.Store {
			return math.MaxInt
		}
		if dwell(n, id, interleave) > 1 {
			return profile.Cells[id].Remaining
		}
		return -profile.Cells[id].Remaining
	}
	urgency := func(a, b netlist.CellID) int {
		return cmp.Or(
			cmp.Compare(profile.Cells[a].Slack, profile.Cells[b].Slack),
			cmp.Compare(dwell(n, a, interleave), dwell(n, b, interleave)),
			cmp.Compare(lead(a), lead(b)))
	}
	for i, loop := range n.Loops {
		own, outer := accesses[i+1], accesses[loop.Parent]
		slices.SortStableFunc(own, urgency)
		for at, id := range own {
			for _, other := range own[max(0, at-maxRivals):at] {
				s.addRivals(other, id)
			}
			for _, other := range outer[:min(len(outer), maxRivals)] {
				if n.Cells[other].Kind != fabric.Store {
					s.addRivals(other, id)
				}
			}
		}
	}
}

// dwell returns for how many iterations in a row an access seems to ask for one bank.
func dwell(n *netlist.Netlist, id netlist.CellID, interleave int) int {
	access := &n.Cells[id]
	step := access.Input(fabric.B)
	if !access.Strided {
		counter := &n.Cells[step.Source]
		if step.Mode != fabric.Queue || counter.Kind != fabric.Stream {
			return 1
		}
		step = counter.Input(fabric.C)
	}
	stride := int(step.Value) * int(access.Scale)
	if step.Mode != fabric.Immediate || stride == 0 {
		return 1
	}
	return max(1, interleave/stride, -interleave/stride)
}

func (s *state) addRivals(urgent, patient netlist.CellID) {
	price := cost(s.habits[patient].frequency * s.habits[patient].rate * bankShare)
	if price > 0 {
		s.cells[urgent].rivals = append(s.cells[urgent].rivals, rival{other: patient, cost: price})
		s.cells[patient].rivals = append(s.cells[patient].rivals, rival{other: urgent, urgent: true, cost: price})
	}
}

// lostBanks returns the cost of the rivals that a cell at a site is out of order with.
func (s *state) lostBanks(cell *tenant, site siteID) cost {
	var total cost
	for _, r := range cell.rivals {
		if other := s.cells[r.other].site; other != site && other != noSite && r.urgent == (other > site) {
			total += r.cost
		}
	}
	return total
}
