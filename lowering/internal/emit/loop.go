package emit

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// The inputs of Carry and Invariant that close a ring.
const (
	phaseInput    = 1
	feedbackInput = 2
)

type loopState struct {
	id    ir.LoopID
	phase value // set once the body's steps are emitted
}

// threaded is a frontier that a loop changes.
type threaded struct {
	index  int
	before frontier
	ring   *mark // the frontier at the start of an iteration, if iterations pass it on
}

func (e *emitter) emitLoop(ctx context.Context, loop *tree.Loop) error {
	body := loop.Body
	e.graph.Loops = append(e.graph.Loops, ir.Loop{Parent: e.loops[body.Parent.Innermost()].id, Pos: loop.Pos})
	state := loopState{id: ir.LoopID(len(e.graph.Loops))}
	e.loops[loop] = state
	if counter := loop.Counter; counter != nil {
		actor := ir.Actor{Kind: ir.Stream, Type: counter.Type, Operation: counter.Operation, Pos: counter.Pos}
		inputs := e.withToken(e.useAll(counter.Args, body.Parent), body.Parent, counter.Pos)
		e.defined[counter] = e.output(e.add(body, actor, inputs...), 0, body)
	}
	var threads []threaded
	for _, use := range e.plan.Loops[loop.Index] {
		writes, reads := frontierOf(use.Channel)
		threads = append(threads, e.enterLoop(loop, writes, use.WriteRing), e.enterLoop(loop, reads, use.ReadRing))
	}

	if err := e.emitRegion(ctx, body); err != nil {
		return err
	}

	state.phase = e.asToken(e.use(loop.Repeat, body), body, loop.Pos)
	e.loops[loop] = state
	// A loop that nothing depends on must still run: it may never end.
	e.roots = append(e.roots, state.phase.input.Actor)
	for _, thread := range threads {
		e.leaveLoop(loop, thread)
	}
	return nil
}

// closeRings supplies the inputs that come from the end of a loop's body.
// Doing so can add more actors with such inputs.
func (e *emitter) closeRings() {
	for len(e.openRings) > 0 {
		closeRing := e.openRings[0]
		e.openRings = e.openRings[1:]
		closeRing()
	}
}

func (e *emitter) later(closeRing func()) { e.openRings = append(e.openRings, closeRing) }

// addPhased adds a Carry or an Invariant of loop.
func (e *emitter) addPhased(loop *tree.Loop, actor ir.Actor, inputs ...value) value {
	id := e.add(loop.Body, actor, inputs...)
	e.later(func() { e.graph.Actors[id].Inputs[phaseInput] = e.loops[loop].phase.input })
	return e.output(id, 0, loop.Body)
}

func (e *emitter) repeat(loop *tree.Loop, v value) value {
	return e.addPhased(loop, ir.Actor{Kind: ir.Invariant, Type: v.typ, Pos: loop.Pos}, v, nothing())
}

func (e *emitter) carry(loop *tree.Loop, t arith.Type, initial value) value {
	return e.addPhased(loop, ir.Actor{Kind: ir.Carry, Type: t, Pos: loop.Pos}, initial, nothing(), nothing())
}

func (e *emitter) defineCarried(n *tree.Node) value {
	loop, outside := n.Loop, n.Loop.Body.Parent
	initial := e.use(n.Args[0], outside)
	initial.typ = n.Type
	carried := e.carry(loop, n.Type, e.asToken(initial, outside, loop.Pos))
	e.later(func() { e.feedBack(loop, carried, e.use(n.Args[1], loop.Body)) })
	return carried
}

func (e *emitter) feedBack(loop *tree.Loop, carried, next value) {
	if next.isToken() {
		next = e.output(e.byPhase(loop, next), 1, loop.Body)
	}
	e.graph.Actors[carried.input.Actor].Inputs[feedbackInput] = next.input
}

// leave returns the token that v is in loop's last iteration.
func (e *emitter) leave(loop *tree.Loop, v value) value {
	return e.output(e.byPhase(loop, v), 0, loop.Body.Parent)
}

func (e *emitter) byPhase(loop *tree.Loop, v value) ir.ActorID {
	actor := ir.Actor{Kind: ir.Demux, Type: v.typ, Pos: loop.Pos}
	id, _ := e.share(loop.Body, actor, e.loops[loop].phase, v)
	return id
}

func (e *emitter) enterLoop(loop *tree.Loop, index int, ring bool) threaded {
	thread := threaded{index: index, before: e.frontiers[index]}
	if !ring {
		return thread
	}
	initial := e.join(thread.before, loop.Body.Parent)
	if !initial.isToken() {
		initial = e.activation(loop.Body.Parent)
	}
	// The carry stands for all that the frontier held in earlier iterations.
	thread.ring = e.newEvent(e.carry(loop, arith.None, initial), unknownEffect)
	e.frontiers[index] = frontier{thread.ring}
	return thread
}

// leaveLoop needs only the last iteration's token: an edge keeps its order, so the
// tokens of earlier iterations came first.
func (e *emitter) leaveLoop(loop *tree.Loop, thread threaded) {
	kept, changed := e.frontiers[thread.index].split(thread.before.has)
	last := e.join(changed, loop.Body)
	if thread.ring != nil {
		e.feedBack(loop, thread.ring.token, last)
	}
	if last.isToken() {
		kept = append(slices.Clip(kept), standIn(e.leave(loop, last), changed))
	}
	e.frontiers[thread.index] = kept
}
