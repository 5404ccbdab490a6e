package timing

import (
	"math"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

// longest caps a forecast's cycles, so that deep nests do not overflow.
const longest = 1 << 40

// Forecaster predicts how long a launch takes, from each loop's trips. Loops that do
// not wait for each other overlap, and so do a loop's iterations. Every arm of a
// branch counts as taken.
type Forecaster struct {
	Netlist *netlist.Netlist
	Loops   []Loop
	// Latency is the cycles from the firing of an arc's tail to that of its head.
	Latency func(arc *Arc) int
	// Floors holds, by loop, an interval that it cannot beat whatever its trips.
	Floors []float64
	// Work holds, by loop and then by resource, the cycles for which the loop's own
	// cells occupy the resource in an iteration.
	Work [][]float64
}

// Forecast is how long each loop takes. Its slices are by ir.LoopID, and the launch
// is the one iteration of loop 0.
type Forecast struct {
	Trips     []float64 // iterations for each entry
	Intervals []float64 // cycles for each iteration, with all that its inner loops take
}

// Forecast takes the iterations that each loop makes each time that it is entered.
func (f *Forecaster) Forecast(trips func(ir.LoopID) float64) Forecast {
	out := Forecast{Trips: make([]float64, len(f.Loops)), Intervals: make([]float64, len(f.Loops))}
	inner := make([][]float64, len(f.Loops)) // like Work, for the loops inside each
	for id := range inner {
		inner[id] = make([]float64, len(f.Work[id]))
	}
	for id := ir.LoopID(len(f.Loops) - 1); id > 0; id-- {
		parent := f.Netlist.Loops[id-1].Parent
		out.Trips[id] = max(trips(id), 1)
		interval := max(out.Intervals[id], f.Floors[id], f.recurrence(&f.Loops[id], &out))
		for resource, own := range f.Work[id] {
			interval = max(interval, own+inner[id][resource])
			inner[parent][resource] += out.Trips[id] * (own + inner[id][resource])
		}
		out.Intervals[id] = min(interval, longest)
		out.Intervals[parent] = max(out.Intervals[parent], out.Trips[id]*out.Intervals[id])
	}
	out.Trips[0] = 1
	out.Intervals[0] = max(out.Intervals[0], f.longestPath(&out))
	for resource, own := range f.Work[0] {
		out.Intervals[0] = max(out.Intervals[0], own+inner[0][resource])
	}
	return out
}

// recurrence returns the slowest cycle of a loop, through all iterations of its inner loops.
func (f *Forecaster) recurrence(loop *Loop, known *Forecast) float64 {
	waits := make([]Wait, len(loop.Arcs))
	for i := range loop.Arcs {
		waits[i] = loop.Arcs[i].Wait(f.delay(&loop.Arcs[i], known))
	}
	ratio, _ := SlowestCycle(len(loop.Cells), waits)
	return ratio.Float()
}

// longestPath returns when the launch's last firing is due.
func (f *Forecaster) longestPath(known *Forecast) float64 {
	whole := &f.Loops[0]
	times := make([]int, len(whole.Cells))
	for i := range whole.Arcs {
		arc := &whole.Arcs[i]
		times[arc.Head] = max(times[arc.Head], times[arc.Tail]+f.delay(arc, known))
	}
	last := 0
	for i, id := range whole.Cells {
		last = max(last, times[i]+known.Lingering(f.Netlist, f.Netlist.Cells[id].Loop, 0))
	}
	return float64(last + 1)
}

func (f *Forecaster) delay(arc *Arc, known *Forecast) int {
	from, to := f.Netlist.Cells[arc.From].Loop, f.Netlist.Cells[arc.To].Loop
	return f.Latency(arc) + known.Lingering(f.Netlist, from, f.Netlist.CommonLoop(from, to))
}

// Lingering returns the cycles from a cell's first firing in a loop to its last,
// within one iteration of a loop round that.
func (f *Forecast) Lingering(n *netlist.Netlist, inner, outer ir.LoopID) int {
	cycles := 0.0
	for ; inner != outer; inner = n.Loops[inner-1].Parent {
		cycles += (f.Trips[inner] - 1) * f.Intervals[inner]
	}
	return int(math.Round(min(cycles, longest)))
}

// The first resources of a netlist that is not placed. Each further one is a pool of PEs.
const (
	banks = iota
	allPEs
)

// NewForecaster returns the forecaster of a netlist that is not placed yet: routes
// take no time, and cells share the PEs that can run them evenly.
func NewForecaster(n *netlist.Netlist, catalog *netlist.Catalog, loops []Loop) *Forecaster {
	f := &Forecaster{Netlist: n, Loops: loops, Latency: func(arc *Arc) int { return arc.Latency }}
	resources := map[netlist.Class]int{netlist.AnyPool(): allPEs}
	for _, cell := range n.All() {
		if _, known := resources[cell.Pool()]; !known {
			resources[cell.Pool()] = len(resources) + 1
		}
	}
	for id := range loops {
		f.Floors = append(f.Floors, loops[id].Recurrence)
		f.Work = append(f.Work, make([]float64, len(resources)+1))
	}
	share := func(pool netlist.Class) float64 { return 1 / float64(max(len(catalog.Support(pool).Nodes), 1)) }
	for _, cell := range n.All() {
		work := f.Work[cell.Loop]
		work[allPEs] += share(netlist.AnyPool())
		if pool := cell.Pool(); pool != netlist.AnyPool() {
			work[resources[pool]] += share(pool)
		}
		if cell.UsesBank() {
			work[banks] += 1 / float64(catalog.Fabric.Memory.Banks)
		}
	}
	return f
}
