package buffer

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// maxRelaxation is how far past its best interval a loop is still worth balancing.
const maxRelaxation = 8

// Balance lengthens the short sides of reconvergent paths in innermost loops, so that queues
// do not limit the interval. It adds at most budget cells. It leaves half of each queue for
// route registers and bank conflicts, or else a quarter.
func Balance(n *netlist.Netlist, catalog *netlist.Catalog, budget int) {
	b := balancer{Netlist: n, catalog: catalog, distances: timing.Unplaced, margins: []margin{{0.5, 0.7}, {0.25, 1}}, budget: budget}
	b.balance(maxRelaxation)
}

// Rebalance is [Balance] for a netlist that is placed, whose routes may be longer than foreseen.
func Rebalance(n *netlist.Netlist, catalog *netlist.Catalog, distances timing.Distances, budget int) {
	b := balancer{Netlist: n, catalog: catalog, distances: distances, margins: []margin{{0.25, 0.8}, {0, 1}}, budget: budget}
	b.balance(0)
}

// margin is the share of each queue to leave free. It applies only if the loops and their Copies then
// keep the PEs busy for at most the share fill of their cycles.
type margin struct {
	free, fill float64
}

type balancer struct {
	*netlist.Netlist
	catalog   *netlist.Catalog
	distances timing.Distances
	margins   []margin // the best first
	budget    int
}

func (b *balancer) balance(relaxation int) {
	loops := timing.RoutedLoops(b.Netlist, b.catalog, b.distances)
	paces := timing.Paces(b.Netlist, b.catalog, loops)
	for id := 1; id < len(loops); id++ {
		if loops[id].Innermost && len(loops[id].Cells) > 0 {
			b.balanceLoop(&loops[id], &paces[id], relaxation)
		}
	}
}

// balanceLoop balances a loop for the best interval that it can afford.
func (b *balancer) balanceLoop(loop *timing.Loop, pace *timing.Pace, relaxation int) {
	best := max(loop.Interval, int(pace.Interval))
	for interval := best; interval <= best+relaxation; interval++ {
		// The Copies fire in every iteration too, and each loop gets its share of the idle cycles.
		crowding := pace.Crowding * pace.Interval / max(pace.Interval, float64(interval))
		capacity := timing.QueueDepth(b.catalog) * interval
		for _, margin := range b.margins {
			plan := b.newPlan(loop, interval, capacity-1-int(margin.free*float64(capacity)))
			spareFirings := max(int(float64(len(loop.Cells))*(margin.fill/crowding-1)), 0)
			if len(plan.relays) <= min(b.budget, spareFirings) {
				plan.apply(b.Netlist, loop)
				b.budget -= len(plan.relays)
				return
			}
		}
	}
}

// mayShare reports whether one Copy can serve two edges of one cell. They must carry the
// same results, to consumers that lie close together.
func (b *balancer) mayShare(first, second netlist.Edge) bool {
	const nearby = 2 // registers
	x, y := b.Input(first), b.Input(second)
	same := x.Signal() == y.Signal() || x.Filter == fabric.Always && y.Filter == fabric.Always
	return same && b.distances(first.To, second.To) <= nearby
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

func (b *balancer) newPlan(loop *timing.Loop, interval, reach int) *plan {
	p := &plan{interval: interval, reach: reach, times: loop.Schedule(interval)}
	p.postpone(loop)

	waits := map[netlist.Edge]int{}
	leaving := make([][]netlist.Edge, len(loop.Cells))
	for i := range loop.Arcs {
		arc := &loop.Arcs[i]
		// Time that the producer itself takes cannot move behind a Copy.
		if wait := p.span(arc) - max(p.reach, arc.Latency-arc.Registers); wait > 0 && !arc.Rare && !b.PacesQueue(arc.Edge) {
			waits[arc.Edge] = wait
			leaving[arc.Tail] = append(leaving[arc.Tail], arc.Edge)
		}
	}
	for _, edges := range leaving {
		slices.SortStableFunc(edges, func(a, b netlist.Edge) int { return cmp.Compare(waits[a], waits[b]) })
		for _, group := range groupBy(edges, b.mayShare) {
			p.chain(group, waits, b.catalog.PEs().Latency)
		}
	}
	return p
}

// span returns the time from the firing that gives an arc's token to the one that takes it,
// and that which the credit spends on its way back.
func (p *plan) span(arc *timing.Arc) int {
	return p.times[arc.Head] - p.times[arc.Tail] + arc.Latency - arc.Delay(p.interval) + arc.Registers
}

// postpone lets cells wait for free in their operands' queues, which back-pressure
// makes them do, so that their results need not wait as long.
func (p *plan) postpone(loop *timing.Loop) {
	leaving := make([][]*timing.Arc, len(loop.Cells))
	entering := make([][]*timing.Arc, len(loop.Cells))
	for i := range loop.Arcs {
		if arc := &loop.Arcs[i]; !arc.Rare {
			leaving[arc.Tail] = append(leaving[arc.Tail], arc)
			entering[arc.Head] = append(entering[arc.Head], arc)
		}
	}
	for cell, results := range slices.Backward(leaving) {
		if len(results) == 0 {
			continue
		}
		delay := math.MaxInt
		for _, arc := range results {
			delay = min(delay, p.span(arc)-arc.Latency-arc.Registers)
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
