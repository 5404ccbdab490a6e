package script

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// plan is what the next firing of an actor takes and gives.
type plan struct {
	takes []input
	also  *input // a Mux's lane; may be nil
	gives []output
	truth bool // of its steering input
}

func (p *plan) eachInput(visit func(*input)) {
	for i := range p.takes {
		visit(&p.takes[i])
	}
	if p.also != nil {
		visit(p.also)
	}
}

// planFor needs the truth of the steering input, if there is one.
func planFor(a *actor, truth bool) plan {
	p, lane := plan{takes: a.in, gives: a.out[:], truth: truth}, arith.Bool(truth)
	switch kind := a.source.Kind; {
	case kind == ir.Demux:
		p.gives = a.out[lane:][:1]
	case kind == ir.Mux:
		p.takes, p.also = a.in[:1], &a.in[1+lane]
	case kind == ir.Stream && a.active:
		p.takes = a.in[ownPhase:]
	case kind == ir.Stream:
		p.takes = a.in[:ownPhase]
	case kind == ir.Carry && a.active && truth:
		p.takes = a.in[1:]
	case a.headsLoop() && a.active:
		p.takes = a.in[1:2]
	case a.headsLoop():
		p.takes = a.in[:1]
	}
	if a.headsLoop() && a.active && !truth {
		p.gives = nil
	}
	return p
}

func (w *writer) has(in *input) bool { return in.from == nil || w.unread.Test(in.id) }

// allows reports whether a firing has its tokens, and whether its outputs are empty once it has taken those.
func (w *writer) allows(p *plan) bool {
	allowed, left := true, 0
	for i := range p.gives {
		left += p.gives[i].unread
	}
	p.eachInput(func(in *input) {
		allowed = allowed && w.has(in)
		for i := range p.gives {
			left -= int(arith.Bool(in.from == &p.gives[i]))
		}
	})
	return allowed && left == 0
}

func (in *input) value() code.Register {
	if !in.hasValue {
		return in.static
	}
	return in.from.value
}

// take returns when the token is there.
func (w *writer) take(in *input) moment {
	if in.from == nil {
		return moment{}
	}
	w.unread.Clear(in.id)
	in.from.unread--
	w.wake(in.from.owner)
	return in.from.time
}

// fire writes the code of a firing that is allowed.
func (w *writer) fire(a *actor, p *plan) {
	var times []moment
	p.eachInput(func(in *input) { times = append(times, w.take(in)) })
	w.wake(a)
	if a.source.Kind == ir.Stream && p.gives == nil { // it has ended with its last index
		w.setActive(a, false)
		return
	}
	w.fired = append(w.fired, a)
	time := w.timeOf(a, times).next()
	values, isRead := w.valuesOf(a, p), false
	for i := range p.gives {
		out := &p.gives[i]
		out.value, out.time, out.unread = values[i], time, len(out.readers)
		for _, reader := range out.readers {
			w.unread.Set(reader.id)
			w.wake(reader.owner)
			isRead = true
		}
	}
	// A launch ends with its latest firing, which is one that nothing follows.
	if a.keepsClock() || !isRead {
		a.clock = time
		w.clocked.Set(uint(a.id))
	}
}

// keepsClock is false of an actor that takes from all its inputs at every firing. Each of those
// has at most a token in a cycle, so the actor is never still busy when its tokens are there.
func (a *actor) keepsClock() bool {
	return a.headsLoop() || a.source.Kind == ir.Mux || a.waits != code.Zero
}

// timeOf returns the cycle of a firing, whose tokens are there at some times.
func (w *writer) timeOf(a *actor, times []moment) moment {
	if !a.keepsClock() {
		return w.latest(times...)
	}
	clock := a.clock
	if !w.clocked.Test(uint(a.id)) {
		clock = moment{base: w.timeCell(&a.clockHome)}
	}
	if a.waits == code.Zero {
		return w.latest(append(times, clock)...)
	}
	last := len(times) - 1
	ctrl := times[last]
	from := w.latest(append(times[:last], clock)...)
	time := w.latest(from, ctrl)
	if time != from {
		sum, known := w.waits[a]
		if !known {
			sum, w.waiters = moment{base: a.waits}, append(w.waiters, a)
		}
		wait := w.compute(code.Word(arith.Sub), time.base, from.base)
		w.waits[a] = moment{w.compute(code.Word(arith.Add), sum.base, wait), sum.after + time.after - from.after}
	}
	return time
}

func (w *writer) valuesOf(a *actor, p *plan) (values [2]code.Register) {
	var in [3]code.Register
	for i := range min(len(a.in), len(in)) {
		in[i] = a.in[i].value()
	}
	switch source := a.source; source.Kind {
	case ir.Start:
		w.setActive(a, false)
	case ir.Compute:
		values[0] = w.evaluate(a, in)
	case ir.Constant, ir.After, ir.Demux:
		values[0] = in[1]
	case ir.Mux:
		values[0] = p.also.value()
	case ir.Stream:
		if a.active {
			a.held[0] = w.compute(arith.Operation{Op: arith.Add, Type: arith.Int(source.Type.Bits())}, a.held[0], a.held[2])
		} else {
			a.held = in
		}
		w.setActive(a, true)
		values = [2]code.Register{a.held[0], w.compute(source.Operation, a.held[0], a.held[1])}
	case ir.Carry, ir.Invariant:
		if !a.active {
			a.held[0] = in[0]
		} else if source.Kind == ir.Carry {
			a.held[0] = in[2]
		}
		w.setActive(a, p.gives != nil)
		values[0] = a.held[0]
	case ir.Load, ir.Store, ir.AtomicRMW, ir.CmpXchg:
		values = w.access(a, in)
	}
	return values
}

// evaluate needs no code for a conversion that adds or keeps bits, as a graph's words fit their types.
func (w *writer) evaluate(a *actor, in [3]code.Register) code.Register {
	operation := a.source.Operation
	if op := operation.Op; op == arith.Copy || op == arith.ZExt || op == arith.Bitcast {
		return in[0]
	}
	return w.add(code.Instr{Kind: code.Compute, Operation: operation, A: in[0], B: in[1], C: in[2]}, a)
}

func (w *writer) access(a *actor, in [3]code.Register) (values [2]code.Register) {
	address := code.Address{Base: in[0]}
	if update, ok := a.source.Contract.(ir.Update); ok {
		op, _ := update.Kind.Op()
		values[0] = w.add(address.Access(code.Load, a.source.Type), a)
		store := address.Access(code.Store, a.source.Type)
		store.C = w.compute(arith.Operation{Op: op, Type: a.source.Type}, values[0], in[1])
		w.add(store, a)
		return values
	}
	switch a.source.Kind {
	case ir.Load:
		load := address.Access(code.Load, a.source.Type)
		load.Guesses = a.source.Speculation == ir.Guess
		values[0] = w.add(load, a)
	case ir.Store:
		store := address.Access(code.Store, a.source.Type)
		store.C = in[1]
		w.add(store, a)
	default:
		w.add(code.Instr{Kind: code.Exit, A: in[0], B: in[1], C: in[2]}, a)
		for i := range values {
			values[i] = w.compute(code.Word(arith.Copy), w.answer+code.Register(i), code.Zero)
		}
	}
	return values
}
