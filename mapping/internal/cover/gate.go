package cover

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// gatekeeper decides which cells may wait for a phase or a selector that their
// actor does not wait for.
//
// It schedules one pass through the graph as early as possible, starting each
// loop only when all its inputs are there. A gate that is due before a cell
// starts cannot depend on that cell, not even by way of an inner loop that stalls
// without the cell's value, and it does not delay the cell either.
type gatekeeper struct {
	*coverer
	fanouts    [][]netlist.Edge
	start, end []int // by cell
	entries    map[signal][]cellID
	entered    map[signal]int
	lagging    map[ir.LoopID]bool // the loops that hold a cell with a lag
}

func (c *coverer) newGatekeeper() *gatekeeper {
	g := &gatekeeper{
		coverer: c,
		fanouts: c.Fanouts(),
		start:   make([]int, len(c.Cells)),
		end:     make([]int, len(c.Cells)),
		entries: map[signal][]cellID{},
		entered: map[signal]int{},
		lagging: map[ir.LoopID]bool{},
	}
	for _, e := range c.Edges() {
		if phase, enters := c.loopEntered(e); enters {
			g.entries[phase] = append(g.entries[phase], e.From)
		}
	}
	for id, scheduled := range c.All() {
		g.schedule(id)
		g.lagging[scheduled.Loop] = g.lagging[scheduled.Loop] || scheduled.Lag > 0
	}
	return g
}

// loopEntered returns the phase of the loop that an edge enters, if it enters one.
func (c *coverer) loopEntered(e netlist.Edge) (phase signal, enters bool) {
	consumer := &c.Cells[e.To]
	if consumer.Kind == fabric.Stream {
		return signal{Source: e.To, ReadsFlag: true}, true
	}
	return consumer.Input(fabric.Gate).Signal(), consumer.EntersLoop(e.Operand)
}

// schedule returns when a cell's result is due.
func (g *gatekeeper) schedule(id cellID) int {
	if g.end[id] > 0 {
		return g.end[id]
	}
	scheduled := &g.Cells[id]
	for operand := range fabric.OperandCount {
		in := scheduled.Input(operand)
		if !in.HasEdge() || scheduled.LoopsBack(operand) {
			continue
		}
		g.start[id] = max(g.start[id], g.schedule(in.Source))
		if phase, enters := g.loopEntered(netlist.Edge{From: in.Source, To: id, Operand: operand}); enters {
			g.start[id] = max(g.start[id], g.scheduleEntry(phase))
		}
	}
	g.end[id] = g.start[id] + g.catalog.Latency(scheduled)
	return g.end[id]
}

// scheduleEntry returns when the last input of a loop is due.
func (g *gatekeeper) scheduleEntry(phase signal) int {
	if _, known := g.entered[phase]; !known {
		g.entered[phase] = 0 // ends the recursion if a loop feeds its own entry
		for _, source := range g.entries[phase] {
			g.entered[phase] = max(g.entered[phase], g.schedule(source))
		}
	}
	return g.entered[phase]
}

func takesGate(c *cell) bool {
	switch c.Kind {
	case fabric.Compute, fabric.Load, fabric.Store, fabric.AtomicRMW:
		return true
	default:
		return false
	}
}

func gatedBy(c *cell, gate signal) bool {
	return c.Uses(fabric.Gate) && c.Input(fabric.Gate).Signal() == gate
}

// allows reports whether a cell has gate or may take it.
func (g *gatekeeper) allows(id cellID, gate signal) bool {
	candidate := &g.Cells[id]
	switch {
	case !takesGate(candidate):
		return false
	case candidate.Uses(fabric.Gate):
		return gatedBy(candidate, gate)
	case candidate.Computes(arith.Copy):
		return false // casts, constants and syncs stay simple enough to absorb or to check
	default:
		return (g.end[gate.Source] <= g.start[id] || g.usersWaitFor(id, gate)) && !g.wouldHoldBack(id, gate)
	}
}

// wouldHoldBack reports whether a cell runs ahead of a gate that its own results decide. The
// schedule does not see that, as it has only one iteration.
func (g *gatekeeper) wouldHoldBack(id cellID, gate signal) bool {
	loop := g.Cells[id].Loop
	if !g.lagging[loop] {
		return false
	}
	// A Mux may give what the next iteration has found, which must then get past this cell's queues.
	const roomToLookAhead = 4
	if g.Cells[gate.Source].Kind == fabric.Mux && timing.QueueDepth(g.catalog) < roomToLookAhead {
		return true
	}
	seen := map[cellID]bool{id: true}
	for pending := []cellID{id}; len(pending) > 0; pending = pending[1:] {
		for _, e := range g.fanouts[pending[0]] {
			user := &g.Cells[e.To]
			if lags := user.Lag > 0 && user.LoopsBack(e.Operand); !lags && user.Loop == loop && !seen[e.To] {
				seen[e.To], pending = true, append(pending, e.To)
			}
		}
	}
	return seen[gate.Source]
}

// usersWaitFor reports whether every use of a cell waits for gate anyway, and
// would wait no longer if the cell did.
func (g *gatekeeper) usersWaitFor(id cellID, gate signal) bool {
	for _, e := range g.fanouts[id] {
		user := &g.Cells[e.To]
		if e.Operand == fabric.Gate || !gatedBy(user, gate) {
			return false
		}
		demuxes := g.implements(user, ir.Demux) && g.catalog.Latency(&g.Cells[id]) <= g.catalog.Latency(user)
		accumulates := user.DropsLast && e.Operand == fabric.B && g.feedsOnly(e.To, id)
		if !demuxes && !accumulates {
			return false
		}
	}
	return len(g.fanouts[id]) > 0
}

func (g *gatekeeper) feedsOnly(producer, consumer cellID) bool {
	return len(g.fanouts[producer]) == 1 && g.fanouts[producer][0].To == consumer
}

// attach gives a cell a gate that it allows.
func (g *gatekeeper) attach(id cellID, gate signal) {
	g.Cells[id].SetInput(fabric.Gate, netlist.Queued(gate))
	// The cell takes the place of the Demuxes that waited for it and the gate.
	g.end[id] = max(g.end[id], g.end[gate.Source]+1)
}
