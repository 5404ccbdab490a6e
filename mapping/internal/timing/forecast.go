package timing

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// longest caps a forecast's cycles, so that deep nests do not overflow.
	longest = 1 << 40
	// peWaste is the ratio of saturated PEs' real time to their ideal time. Buffers, uneven loads and
	// results that want one cycle leave about 30% of a full fabric idle.
	peWaste = 1.45
)

// The first resources of a fabric. Each further one is a pool of PEs.
const (
	banks = iota
	allPEs
)

// Work returns, by loop and then by resource, the cycles for which the loop's own cells
// occupy the resource in an iteration, if they share it evenly.
func Work(n *netlist.Netlist, catalog *netlist.Catalog) [][]float64 {
	resources := map[netlist.Class]int{netlist.AnyPool(): allPEs}
	for _, cell := range n.All() {
		if _, known := resources[cell.Pool()]; !known {
			resources[cell.Pool()] = len(resources) + 1
		}
	}
	work := make([][]float64, len(n.Loops)+1)
	for id := range work {
		work[id] = make([]float64, len(resources)+1)
	}
	share := func(pool netlist.Class) float64 { return 1 / float64(max(len(catalog.Support(pool).Nodes), 1)) }
	for _, cell := range n.All() {
		own := work[cell.Loop]
		own[allPEs] += share(netlist.AnyPool())
		if pool := cell.Pool(); pool != netlist.AnyPool() {
			own[resources[pool]] += share(pool)
		}
		if cell.UsesBank() {
			own[banks] += 1 / float64(catalog.Fabric.Memory.Banks)
		}
	}
	return work
}

// Forecaster predicts how long a launch of a netlist takes before it is placed. Loops that do
// not wait for each other overlap, and so do a loop's iterations. Every arm of a branch counts
// as taken, and routes take no time.
type Forecaster struct {
	Netlist *netlist.Netlist
	Loops   []Loop
	Work    [][]float64
	Banks   int
}

// NewForecaster returns the forecaster of n.
func NewForecaster(n *netlist.Netlist, catalog *netlist.Catalog) *Forecaster {
	return &Forecaster{Netlist: n, Loops: Loops(n, catalog), Work: Work(n, catalog), Banks: catalog.Fabric.Memory.Banks}
}

// Cycles returns how long a launch takes, from the iterations that each loop makes each
// time that it is entered.
//
// Resources are contended well before they are used up, so the launch takes the 4-norm
// of the times that its waits, its banks and its busiest PEs would each take alone.
func (f *Forecaster) Cycles(trips func(ir.LoopID) float64) float64 {
	work := make([][]float64, len(f.Loops)) // for each iteration, with its inner loops
	known := forecast{trips: make([]float64, len(f.Loops))}
	for id := range work {
		work[id] = slices.Clone(f.Work[id])
	}
	for id := ir.LoopID(len(f.Loops) - 1); id > 0; id-- {
		known.trips[id] = max(trips(id), 1)
		for resource, cycles := range work[id] {
			work[f.Netlist.Loops[id-1].Parent][resource] += known.trips[id] * cycles
		}
	}
	ofBanks := func(id ir.LoopID) float64 { return f.bankWaste() * work[id][banks] }
	ofPEs := func(id ir.LoopID) float64 { return peWaste * slices.Max(work[id][allPEs:]) }
	waiting := f.launch(known, func(ir.LoopID) float64 { return 0 })
	bound := f.launch(known, func(id ir.LoopID) float64 { return max(ofBanks(id), ofPEs(id)) })
	const norm = 4
	contended := math.Pow(waiting, norm) + math.Pow(ofBanks(0), norm) + math.Pow(ofPEs(0), norm)
	return max(bound, math.Pow(contended, 1.0/norm))
}

// bankWaste returns the ratio of saturated banks' real time to their ideal time.
func (f *Forecaster) bankWaste() float64 {
	// With many banks, conflicts leave about a quarter of their cycles idle.
	const ofManyBanks = 0.38
	return 1 + ofManyBanks*(1-1/float64(f.Banks))
}

// forecast is how long each loop takes, by ir.LoopID.
type forecast struct {
	trips     []float64 // iterations for each entry
	intervals []float64 // cycles for each iteration, with all that its inner loops take
}

// launch returns the cycles of a launch in which each loop's iterations take at least their floor.
func (f *Forecaster) launch(known forecast, floor func(ir.LoopID) float64) float64 {
	known.intervals = make([]float64, len(f.Loops))
	for id := ir.LoopID(len(f.Loops) - 1); id > 0; id-- {
		interval := min(max(known.intervals[id], f.Loops[id].Bound, floor(id), f.recurrence(&f.Loops[id], &known)), longest)
		parent := f.Netlist.Loops[id-1].Parent
		known.intervals[id], known.intervals[parent] = interval, max(known.intervals[parent], known.trips[id]*interval)
	}
	return max(known.intervals[0], floor(0), f.longestPath(&known))
}

// recurrence returns the slowest cycle of a loop, through all iterations of its inner loops.
func (f *Forecaster) recurrence(loop *Loop, known *forecast) float64 {
	waits := make([]Wait, len(loop.Arcs))
	for i := range loop.Arcs {
		waits[i] = loop.Arcs[i].Wait(f.delay(&loop.Arcs[i], known))
	}
	ratio, _ := SlowestCycle(len(loop.Cells), waits)
	return ratio.Float()
}

// longestPath returns when the launch's last firing is due.
func (f *Forecaster) longestPath(known *forecast) float64 {
	whole := &f.Loops[0]
	times := make([]int, len(whole.Cells))
	for i := range whole.Arcs {
		arc := &whole.Arcs[i]
		times[arc.Head] = max(times[arc.Head], times[arc.Tail]+f.delay(arc, known))
	}
	last := 0
	for i, id := range whole.Cells {
		last = max(last, times[i]+known.lingering(f.Netlist, f.Netlist.Cells[id].Loop, 0))
	}
	return float64(last + 1)
}

func (f *Forecaster) delay(arc *Arc, known *forecast) int {
	from, to := f.Netlist.Cells[arc.From].Loop, f.Netlist.Cells[arc.To].Loop
	return arc.Latency + known.lingering(f.Netlist, from, f.Netlist.CommonLoop(from, to))
}

// lingering returns the cycles from a cell's first firing in a loop to its last,
// within one iteration of a loop round that.
func (f *forecast) lingering(n *netlist.Netlist, inner, outer ir.LoopID) int {
	cycles := 0.0
	for ; inner != outer; inner = n.Loops[inner-1].Parent {
		cycles += (f.trips[inner] - 1) * f.intervals[inner]
	}
	return int(math.Round(min(cycles, longest)))
}
