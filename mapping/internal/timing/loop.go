package timing

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

// Loop is one iteration of a loop, with one iteration of each loop inside it.
type Loop struct {
	ID        ir.LoopID
	Innermost bool
	Cells     []netlist.CellID // in dataflow order
	Arcs      []Arc            // in the order of their consumers
	// Interval is the least number of cycles between iterations that recurrences
	// and resources allow, before any route adds to them.
	Interval int
	// Recurrence is the interval that the latencies round its cycles allow, at least 1.
	Recurrence float64
}

// Arc is an edge within a loop.
type Arc struct {
	netlist.Edge
	Tail, Head int  // From and To, as indices into Loop.Cells
	Latency    int  // of From
	Back       bool // it leads to the next iteration
}

// Delay returns the least time from the tail's firing to the head's, where each
// counts from the start of its own iteration.
func (a *Arc) Delay(interval int) int {
	if a.Back {
		return a.Latency - interval
	}
	return a.Latency
}

// Wait returns the arc as a wait of so many cycles.
func (a *Arc) Wait(cycles int) Wait {
	w := Wait{Tail: a.Tail, Head: a.Head, Cycles: cycles}
	if a.Back {
		w.Lag = 1
	}
	return w
}

// Loops returns the loops of n, indexed by ir.LoopID. The first is the whole graph.
func Loops(n *netlist.Netlist, catalog *netlist.Catalog) []Loop {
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
		loop.findArcs(n, catalog, position)
		loop.Interval, loop.Recurrence = 1, 1
		if id > 0 {
			loop.Recurrence = loop.recurrenceBound(n, catalog)
			loop.Interval = max(loop.resourceBound(n, catalog, depth), int(math.Ceil(loop.Recurrence)))
		}
	}
	return loops
}

// findArcs uses position, which is by cell, as scratch space.
func (l *Loop) findArcs(n *netlist.Netlist, catalog *netlist.Catalog, position []int) {
	for i, id := range l.Cells {
		position[id] = i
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
			l.Arcs = append(l.Arcs, Arc{
				Edge:    netlist.Edge{From: source, To: id, Operand: operand},
				Tail:    tail,
				Head:    head,
				Latency: catalog.Latency(&n.Cells[source]),
				Back:    back,
			})
		}
	}
}

// resourceBound is the interval that PEs, banks and queues of this depth allow.
func (l *Loop) resourceBound(n *netlist.Netlist, catalog *netlist.Catalog, depth int) int {
	bound, firings, accesses := 1, 0, 0
	for _, id := range l.Cells {
		cell := &n.Cells[id]
		if cell.Loop != l.ID {
			continue
		}
		firings++
		if cell.Kind.AccessesMemory() {
			accesses++
		}
		bound = max(bound, ceilDiv(catalog.Latency(cell)+1, depth))
	}
	return max(bound, ceilDiv(firings, len(catalog.PEs().Nodes)), ceilDiv(accesses, catalog.Fabric.Memory.Banks))
}

func ceilDiv(a, b int) int { return (a + b - 1) / max(b, 1) }

// QueueDepth returns the depth of the fabric's shallowest queues.
func QueueDepth(catalog *netlist.Catalog) int {
	depth := math.MaxInt32
	for _, node := range catalog.PEs().Nodes {
		depth = min(depth, catalog.Fabric.Nodes[node].QueueDepth)
	}
	return depth
}

func (l *Loop) recurrenceBound(n *netlist.Netlist, catalog *netlist.Catalog) float64 {
	waits := make([]Wait, len(l.Arcs))
	for i := range l.Arcs {
		waits[i] = l.Arcs[i].Wait(l.Arcs[i].Latency)
	}
	ratio, _ := SlowestCycle(len(l.Cells), waits)
	bound := max(1, ratio.Float())
	for _, id := range l.Cells {
		if cell := &n.Cells[id]; cell.Loop == l.ID && cell.Accumulates() {
			bound = max(bound, float64(catalog.Latency(cell)))
		}
	}
	return bound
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
