package timing

import (
	"math"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

// Loop is one iteration of a loop, with one iteration of each loop inside it.
type Loop struct {
	ID        ir.LoopID
	Innermost bool
	Cells     []netlist.CellID   // in dataflow order
	Arcs      []Arc              // in the order of their consumers
	Cycles    netlist.Components // of Cells
	// Recurrence is the interval that the latencies round its cycles allow, at least 1.
	// Bound also counts what one queue can keep in flight, and Interval rounds that up.
	Recurrence, Bound float64
	Interval          int
}

// Arc is an edge within a loop.
type Arc struct {
	netlist.Edge
	Tail, Head int // From and To, as indices into Loop.Cells
	Latency    int // of From, and of the route
	Registers  int // on the route
	Lag        int // how many iterations later the head takes the token
	// Rare says that the head seldom waits for this arc. It then has the loop's longest lag in
	// place of its own, so that it does not set the pace.
	Rare bool
}

// Delay returns the least time from the tail's firing to the head's, where each
// counts from the start of its own iteration.
func (a *Arc) Delay(interval int) int {
	return a.Latency - a.Lag*interval
}

// Wait returns the arc as a wait of so many cycles.
func (a *Arc) Wait(cycles int) Wait {
	return Wait{Tail: a.Tail, Head: a.Head, Cycles: cycles, Lag: a.Lag}
}

// Loops returns the loops of n, indexed by ir.LoopID. The first is the whole graph.
func Loops(n *netlist.Netlist, catalog *netlist.Catalog) []Loop {
	return RoutedLoops(n, catalog, Unplaced)
}

// Distances returns the registers on a route between two cells.
type Distances func(from, to netlist.CellID) int

// Unplaced is the distances of a netlist whose routes take no time.
func Unplaced(_, _ netlist.CellID) int { return 0 }

// RoutedLoops is [Loops] for a placed netlist.
func RoutedLoops(n *netlist.Netlist, catalog *netlist.Catalog, distances Distances) []Loop {
	loops := make([]Loop, len(n.Loops)+1)
	for id := range loops {
		loops[id] = Loop{ID: ir.LoopID(id), Innermost: true}
	}
	for _, loop := range n.Loops {
		loops[loop.Parent].Innermost = false
	}
	for _, id := range n.Order() {
		loops[0].Cells = append(loops[0].Cells, id)
		for loop := n.Cells[id].Loop; loop != 0; loop = n.Loops[loop-1].Parent {
			loops[loop].Cells = append(loops[loop].Cells, id)
		}
	}
	position, depth := make([]int, len(n.Cells)), QueueDepth(catalog)
	for id := range loops {
		loop := &loops[id]
		loop.findArcs(n, catalog, distances, position)
		loop.findCycles()
		loop.findBounds(n, catalog, depth)
	}
	return loops
}

// findArcs uses position, which is by cell, as scratch space.
func (l *Loop) findArcs(n *netlist.Netlist, catalog *netlist.Catalog, distances Distances, position []int) {
	longestLag := 0
	for i, id := range l.Cells {
		position[id], longestLag = i, max(longestLag, n.Cells[id].Lag)
	}
	for head, id := range l.Cells {
		cell := &n.Cells[id]
		for operand, source := range cell.Sources {
			tail := position[source]
			inside := tail < len(l.Cells) && l.Cells[tail] == source
			back := cell.LoopsBack(operand)
			if !inside || !cell.Operands[operand].HasEdge() || back && (cell.Loop != l.ID || l.ID == 0) {
				continue
			}
			arc := Arc{
				Edge:      netlist.Edge{From: source, To: id, Operand: operand},
				Tail:      tail,
				Head:      head,
				Latency:   catalog.Latency(&n.Cells[source]) + distances(source, id),
				Registers: distances(source, id),
				Lag:       cell.LagOf(operand),
			}
			if cell.SeldomTrue && operand == fabric.C && cell.Loop == l.ID {
				arc.Rare, arc.Lag = true, longestLag
			}
			l.Arcs = append(l.Arcs, arc)
		}
	}
}

func (l *Loop) findCycles() {
	successors := make([][]int, len(l.Cells))
	for _, arc := range l.Arcs {
		successors[arc.Tail] = append(successors[arc.Tail], arc.Head)
	}
	l.Cycles = netlist.FindComponents(successors)
}

// findBounds sets Recurrence, Bound and Interval, for queues of the given depth.
func (l *Loop) findBounds(n *netlist.Netlist, catalog *netlist.Catalog, depth int) {
	var waits []Wait
	for i := range l.Arcs {
		if arc := &l.Arcs[i]; l.Cycles.Joined(arc.Tail, arc.Head) {
			waits = append(waits, arc.Wait(arc.Latency))
		}
	}
	ratio, _ := SlowestCycle(len(l.Cells), waits)
	l.Recurrence = max(1, ratio.Float())
	for _, id := range l.Cells {
		cell := &n.Cells[id]
		if cell.Loop != l.ID {
			continue
		}
		latency := float64(catalog.Latency(cell))
		l.Bound = max(l.Bound, (latency+1)/float64(depth))
		if cell.Accumulates() {
			l.Recurrence = max(l.Recurrence, latency)
		}
	}
	l.Bound = max(l.Bound, l.Recurrence)
	l.Interval = int(math.Ceil(l.Bound))
}

// QueueDepth returns the depth of the fabric's shallowest queues.
func QueueDepth(catalog *netlist.Catalog) int {
	depth := math.MaxInt32
	for _, node := range catalog.PEs().Nodes {
		depth = min(depth, catalog.Fabric.Nodes[node].QueueDepth)
	}
	return depth
}

// Schedule returns the earliest firing time of each of l.Cells, at an interval
// of at least l.Interval.
func (l *Loop) Schedule(interval int) []int {
	times := make([]int, len(l.Cells))
	// Cells are delayed until every arc is satisfied, as Bellman and Ford do.
	for settled := false; !settled; {
		settled = true
		for i := range l.Arcs {
			arc := &l.Arcs[i]
			due := times[arc.Tail] + arc.Delay(interval)
			if due > times[arc.Head] {
				times[arc.Head], settled = due, false
			}
		}
	}
	return times
}

// reversed returns l with every arc turned round.
func (l *Loop) reversed() *Loop {
	arcs := slices.Clone(l.Arcs)
	slices.Reverse(arcs)
	for i := range arcs {
		arcs[i].Tail, arcs[i].Head = arcs[i].Head, arcs[i].Tail
	}
	return &Loop{Cells: l.Cells, Arcs: arcs, Interval: l.Interval}
}

// atWorst returns l as it runs if its rare arcs are always waited for, or nil if it has none.
func (l *Loop) atWorst(n *netlist.Netlist) *Loop {
	if !slices.ContainsFunc(l.Arcs, func(arc Arc) bool { return arc.Rare }) {
		return nil
	}
	worst := *l
	worst.Arcs = slices.Clone(l.Arcs)
	var waits []Wait
	for i := range worst.Arcs {
		arc := &worst.Arcs[i]
		arc.Lag = n.Cells[arc.To].LagOf(arc.Operand)
		waits = append(waits, arc.Wait(arc.Latency))
	}
	ratio, _ := SlowestCycle(len(l.Cells), waits)
	worst.Interval = max(l.Interval, int(math.Ceil(ratio.Float())))
	return &worst
}
