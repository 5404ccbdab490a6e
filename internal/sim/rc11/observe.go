package rc11

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// seqCstOrder identifies one seq_cst order: a scope, its group of tiles and, if it is local, its thread.
type seqCstOrder struct {
	scope  ir.Scope
	group  ir.Group
	thread sim.ThreadID
}

// observe completes an event and tells the observer.
func (e *Engine) observe(t *thread, cycle uint64, action *sim.Action, event sim.Linearization) sim.Occurrence {
	e.event = event
	e.event.Thread, e.event.Cycle, e.event.Action = t.Thread, cycle, action
	if action.Kind != ir.Fence {
		e.event.Bytes = e.rangeAt(action.Address, action.Size())
	}
	return e.options.Observer.Linearized(&e.event)
}

func (e *Engine) observePlain(t *thread, cycle uint64, action *sim.Action, read uint64) {
	e.observe(t, cycle, action, sim.Linearization{Outcome: sim.Outcome{Value: read}, Written: action.Operand})
}

// observeOrdered is observe for an action that may be part of a seq_cst order.
func (e *Engine) observeOrdered(
	t *thread, cycle uint64, action *sim.Action, ordering ir.Ordering, event sim.Linearization,
) sim.Occurrence {
	if ordering != ir.SeqCst {
		return e.observe(t, cycle, action, event)
	}
	access, _ := ir.AccessOf(action.Contract)
	order := seqCstOrder{scope: access.Scope, group: e.reachOf(t, action.Contract).Group}
	if e.isLocal(&order.scope) {
		order.thread = t.Thread
	}
	event.SeqCstPredecessor = e.seqCstTails[order]
	name := e.observe(t, cycle, action, event)
	e.seqCstTails[order] = name
	return name
}

func (e *Engine) rangeAt(address memory.Address, size uint64) sim.Range {
	allocation, base, _ := e.space.Find(address)
	return sim.Range{Address: address, Size: size, Symbol: allocation.Name, Offset: address - base}
}
