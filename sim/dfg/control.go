package dfg

import (
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

func controlRule(kind ir.Kind) func(*actor) outcome {
	return [...]func(*actor) outcome{
		ir.Start:     (*actor).fireStart,
		ir.Constant:  (*actor).fireConstant,
		ir.Sync:      (*actor).fireSync,
		ir.Stream:    (*actor).fireStream,
		ir.Carry:     (*actor).fireCarry,
		ir.Invariant: (*actor).fireInvariant,
		ir.Demux:     (*actor).fireDemux,
		ir.Mux:       (*actor).fireMux,
		ir.Trap:      (*actor).fireTrap,
		ir.Lead:      (*actor).fireLead,
		ir.After:     (*actor).fireAfter,
	}[kind]
}

func (a *actor) fireStart() outcome {
	switch {
	case !a.active:
		return 0
	case a.out[0].full():
		return outOfRoom
	}
	a.active = false
	a.out[0].put(0, a.tick(0))
	return gaveFirst
}

func (a *actor) fireCompute() (result outcome) {
	in := a.in[:3]
	for in[0].ready() && in[1].ready() && in[2].ready() {
		if a.out[0].full() {
			return result | outOfRoom
		}
		x, y, z := in[0].take(), in[1].take(), in[2].take()
		value, err := a.operation.Eval(x.value, y.value, z.value)
		if err != nil {
			return a.fail(err)
		}
		a.out[0].put(value, a.tick(max(x.time, y.time, z.time)))
		result = gaveFirst
	}
	return result
}

func (a *actor) fireConstant() (result outcome) {
	ctrl, value, out := &a.in[0], a.in[1].peek().value, &a.out[0]
	for ctrl.ready() {
		if out.full() {
			return result | outOfRoom
		}
		out.put(value, a.tick(ctrl.take().time))
		result = gaveFirst
	}
	return result
}

func (a *actor) fireAfter() (result outcome) {
	for a.allReady() {
		if a.out[0].full() {
			return result | outOfRoom
		}
		ctrl, held := a.in[0].take(), a.in[1].take()
		a.out[0].put(held.value, a.tick(max(ctrl.time, held.time)))
		result = gaveFirst
	}
	return result
}

func (a *actor) fireSync() (result outcome) {
	for a.allReady() {
		if a.out[0].full() {
			return result | outOfRoom
		}
		var time uint64
		for i := range a.in {
			time = max(time, a.in[i].take().time)
		}
		a.out[0].put(0, a.tick(time))
		result = gaveFirst
	}
	return result
}

func (a *actor) fireStream() (result outcome) {
	indices, phases := &a.out[0], &a.out[1]
	for a.active || a.allReady() {
		if indices.full() || phases.full() {
			return result | outOfRoom
		}
		var time uint64
		if !a.active {
			start, limit, step := a.in[0].take(), a.in[1].take(), a.in[2].take()
			a.held, a.limit, a.step = start.value, limit.value, step.value
			time = max(start.time, limit.time, step.time)
		}
		time = a.tick(time)
		phase, _ := a.operation.Eval(a.held, a.limit, 0) // a comparison cannot fail
		indices.put(a.held, time)
		phases.put(phase, time)
		a.held = (a.held + a.step) & a.mask
		a.active = phase != 0
		result = gaveBoth
	}
	return result
}

func (a *actor) fireCarry() (result outcome) {
	feedback, phases, initial, out := &a.in[2], &a.in[1], &a.in[0], &a.out[0]
	for {
		from, time := initial, uint64(0)
		if a.active {
			if !phases.ready() {
				return result
			}
			phase := phases.peek()
			if phase.value == 0 {
				a.endLoop()
				continue
			}
			from, time = feedback, phase.time
		}
		if !from.ready() {
			return result
		}
		if out.full() {
			return result | outOfRoom
		}
		if a.active {
			phases.cursor++
		}
		a.active = true
		next := from.take()
		out.put(next.value, a.tick(max(time, next.time)))
		result = gaveFirst
	}
}

// endLoop is the firing in which a Carry or an Invariant takes a false phase.
func (a *actor) endLoop() {
	a.tick(a.in[1].take().time)
	a.active = false
}

func (a *actor) fireInvariant() (result outcome) {
	phases, values, out := &a.in[1], &a.in[0], &a.out[0]
	for {
		from := values
		if a.active {
			from = phases
		}
		if !from.ready() {
			return result
		}
		next := from.peek()
		if a.active && next.value == 0 {
			a.endLoop()
			continue
		}
		if out.full() {
			return result | outOfRoom
		}
		from.cursor++
		if !a.active {
			a.held, a.active = next.value, true
		}
		out.put(a.held, a.tick(next.time))
		result = gaveFirst
	}
}

func (a *actor) fireDemux() (result outcome) {
	values, selectors := &a.in[1], &a.in[0]
	for selectors.ready() && values.ready() {
		selector := selectors.peek()
		lane := selector.value & 1
		out := &a.out[lane]
		if out.full() {
			return result | outOfRoom
		}
		selectors.cursor++
		next := values.take()
		out.put(next.value, a.tick(max(selector.time, next.time)))
		result |= gaveFirst << lane
	}
	return result
}

func (a *actor) fireMux() (result outcome) {
	lanes, selectors, out := a.in[1:3], &a.in[0], &a.out[0]
	for selectors.ready() {
		selector := selectors.peek()
		from := &lanes[selector.value&1]
		if !from.ready() {
			return result
		}
		if out.full() {
			return result | outOfRoom
		}
		selectors.cursor++
		next := from.take()
		out.put(next.value, a.tick(max(selector.time, next.time)))
		result = gaveFirst
	}
	return result
}

func (a *actor) fireLead() (result outcome) {
	for {
		from := &a.in[arith.Bool(a.active)]
		if !from.ready() {
			return result
		}
		if a.out[0].full() {
			return result | outOfRoom
		}
		next := from.take()
		a.out[0].put(next.value|arith.Bool(!a.active), a.tick(next.time))
		a.active = a.active == (next.value != 0)
		result = gaveFirst
	}
}

func (a *actor) fireTrap() outcome {
	if !a.in[0].ready() {
		return 0
	}
	return a.fail(failure.Trap(a.source.Note))
}
