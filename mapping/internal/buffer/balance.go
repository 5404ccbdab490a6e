package buffer

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// maxRelaxation is how far past its best interval a loop is still worth balancing.
const maxRelaxation = 8

// Balance lengthens the short sides of reconvergent paths in innermost loops, so
// that queues do not limit the interval. It adds at most budget cells.
func Balance(n *netlist.Netlist, catalog *netlist.Catalog, budget int) {
	loops := timing.Loops(n, catalog)
	paces := timing.Paces(n, catalog, loops)
	for id := range loops {
		if id > 0 && loops[id].Innermost && len(loops[id].Cells) > 0 {
			budget -= balanceLoop(n, catalog, &loops[id], &paces[id], budget)
		}
	}
}

// balanceLoop balances a loop for the best interval that it can afford, and
// returns how many cells that took.
func balanceLoop(n *netlist.Netlist, catalog *netlist.Catalog, loop *timing.Loop, pace *timing.Pace, budget int) int {
	best := max(loop.Interval, int(pace.Interval))
	for interval := best; interval <= best+maxRelaxation; interval++ {
		// The Copies fire in every iteration too, and each loop gets its share of the idle cycles.
		crowding := pace.Crowding * pace.Interval / max(pace.Interval, float64(interval))
		spareFirings := int(float64(len(loop.Cells)) * (1/crowding - 1))
		// Half of each queue is left for route registers and bank conflicts, or else a quarter.
		capacity := timing.QueueDepth(catalog) * interval
		for _, margin := range []int{capacity / 2, capacity / 4} {
			plan := newPlan(n, catalog, loop, interval, capacity-1-margin)
			if len(plan.relays) <= min(budget, max(spareFirings, 0)) {
				plan.apply(n, loop)
				return len(plan.relays)
			}
		}
	}
	return 0
}

// plan is the Copies that one loop needs at one interval.
type plan struct {
	interval int
	// reach is the longest time from a producer's firing to its consumer's that
	// one queue covers.
	reach  int
	times  []int // of the loop's cells
	relays [][]netlist.Edge
}

func newPlan(n *netlist.Netlist, catalog *netlist.Catalog, loop *timing.Loop, interval, reach int) *plan {
	p := &plan{interval: interval, reach: reach, times: loop.Schedule(interval)}
	p.postpone(loop)

	waits := map[netlist.Edge]int{}
	leaving := make([][]netlist.Edge, len(loop.Cells))
	for i := range loop.Arcs {
		arc := &loop.Arcs[i]
		// Time that the producer itself takes cannot move behind a Copy.
		if span := p.span(arc); span > max(p.reach, arc.Latency) {
			waits[arc.Edge] = span - max(p.reach, arc.Latency)
			leaving[arc.Tail] = append(leaving[arc.Tail], arc.Edge)
		}
	}
	for _, edges := range leaving {
		slices.SortStableFunc(edges, func(a, b netlist.Edge) int { return cmp.Compare(waits[a], waits[b]) })
		for _, group := range bySignal(n, edges) {
			p.chain(group, waits, catalog.PEs().Latency)
		}
	}
	return p
}

// span returns the time from the firing that gives an arc's token to the one that takes it.
func (p *plan) span(arc *timing.Arc) int {
	return p.times[arc.Head] - p.times[arc.Tail] + arc.Latency - arc.Delay(p.interval)
}

// postpone lets cells wait for free in their operands' queues, which back-pressure
// makes them do, so that their results need not wait as long.
func (p *plan) postpone(loop *timing.Loop) {
	leaving := make([][]*timing.Arc, len(loop.Cells))
	entering := make([][]*timing.Arc, len(loop.Cells))
	for i := range loop.Arcs {
		arc := &loop.Arcs[i]
		leaving[arc.Tail] = append(leaving[arc.Tail], arc)
		entering[arc.Head] = append(entering[arc.Head], arc)
	}
	for cell, results := range slices.Backward(leaving) {
		if len(results) == 0 {
			continue
		}
		delay := math.MaxInt
		for _, arc := range results {
			delay = min(delay, p.span(arc)-arc.Latency)
		}
		for _, arc := range entering[cell] {
			delay = min(delay, p.reach-p.span(arc))
		}
		p.times[cell] += max(delay, 0)
	}
}

// chain plans a line of Copies for edges of one signal, sorted by their wait.
// Each edge leaves the line at the first Copy that it can reach.
func (p *plan) chain(edges []netlist.Edge, waits map[netlist.Edge]int, copyLatency int) {
	for covered := 0; ; covered += max(p.reach, copyLatency) {
		for len(edges) > 0 && waits[edges[0]] < covered+copyLatency {
			edges = edges[1:]
		}
		if len(edges) == 0 {
			return
		}
		p.relays = append(p.relays, edges)
	}
}

func (p *plan) apply(n *netlist.Netlist, loop *timing.Loop) {
	for _, edges := range p.relays {
		insert(n, edges, loop.ID)
	}
}
