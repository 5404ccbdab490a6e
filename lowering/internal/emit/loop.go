package emit

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// The inputs of Carry and Invariant that close a ring.
const (
	phaseInput    = 1
	feedbackInput = 2
)

type loopState struct {
	id ir.LoopID
	// phase repeats the loop, and tests are the exit tests of its real iterations. They differ only if it
	// runs ahead of its exit, and are set once its steps are emitted.
	phase, tests value
	nextHit      value // see [emitter.nextHit]
}

// threaded is a frontier that a loop changes.
type threaded struct {
	channel alias.ChannelID
	index   int
	before  frontier
	ring    *alias.Ring // nil unless iterations pass the frontier on
	carry   value       // takes what an iteration passes on
	gate    watchGate   // in its place, if the ring has a watch
}

func (e *emitter) emitLoop(ctx context.Context, loop *tree.Loop) error {
	body := loop.Body
	e.graph.Loops = append(e.graph.Loops, ir.Loop{
		Parent: e.loops[body.Parent.Innermost()].id, Pos: loop.Pos, Width: loop.Width, Trips: loop.Trips, Cold: body.IsCold(),
	})
	state := loopState{id: ir.LoopID(len(e.graph.Loops))}
	e.loops[loop] = state
	if loop.Counter != nil {
		e.emitStream(loop)
	}
	var threads, watched []threaded
	for _, use := range e.plan.Loops[loop.Index] {
		writes, reads := frontierOf(use.Channel)
		before := e.frontiers[writes]
		threads = append(threads, e.enterLoop(loop, use.Channel, writes, use.Writes), e.enterLoop(loop, use.Channel, reads, use.Reads))
		if use.Watched != nil {
			watched = append(watched, e.enterWatched(loop, use, before))
		}
	}

	if err := e.emitRegion(ctx, body); err != nil {
		return err
	}

	if loop.Ahead != nil {
		state.phase, state.tests = e.lead(loop)
	} else {
		state.phase = e.asToken(e.use(loop.Repeat, body), body, loop.Pos)
		state.tests = state.phase
	}
	e.loops[loop] = state
	// A loop that nothing depends on must still run: it may never end.
	e.roots = append(e.roots, state.phase.input.Actor)
	for _, thread := range slices.Concat(threads, watched) {
		e.closeRing(loop, thread)
	}
	if len(watched) > 0 {
		e.countCollisions(loop, watched[0].ring.Watch)
	}
	for _, thread := range threads {
		e.leaveLoop(loop, thread)
	}
	return nil
}

// emitStream emits a loop's Stream, which waits for the marks that several of the loop's effects need.
// Effects that depend on the index then need no edges of their own for those marks.
func (e *emitter) emitStream(loop *tree.Loop) {
	counter, outside := loop.Counter, loop.Body.Parent
	inputs := e.useAll(counter.Args, outside)
	if needed := e.reduce(e.widelyAwaited(loop), inputs); len(needed) > 0 {
		// The limit is the input that waits, since mapping does better with a static start and step.
		const limit = 1
		after := ir.Actor{Kind: ir.After, Type: counter.Type, Pos: counter.Pos}
		id, _ := e.share(outside, after, e.sync(needed, outside, counter.Pos), inputs[limit])
		inputs[limit] = e.output(id, 0, outside)
	}
	inputs = e.withToken(inputs, outside, counter.Pos)
	actor := ir.Actor{Kind: ir.Stream, Type: counter.Type, Operation: counter.Operation, Pos: counter.Pos}
	e.defined[counter] = e.output(e.add(loop.Body, actor, inputs...), 0, loop.Body)
}

func (e *emitter) widelyAwaited(loop *tree.Loop) frontier {
	span := loop.Body.Effects
	var marks frontier
	for _, use := range e.plan.Loops[loop.Index] {
		writes, reads := frontierOf(use.Channel)
		for _, m := range slices.Concat(e.frontiers[writes], e.frontiers[reads]) {
			if m.waiters != nil && m.waiters.OnesBetween(uint(span.From), uint(span.To)) > 1 {
				marks = append(marks, m)
			}
		}
	}
	return marks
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
		next = e.output(e.demux(loop, e.loops[loop].phase, next), 1, loop.Body)
	}
	e.graph.Actors[carried.input.Actor].Inputs[feedbackInput] = next.input
}

// leave returns the token that v is in loop's last real iteration.
func (e *emitter) leave(loop *tree.Loop, v value) value {
	return e.output(e.demux(loop, e.loops[loop].tests, e.ifReal(loop, v)), 0, loop.Body.Parent)
}

func (e *emitter) demux(loop *tree.Loop, selector, v value) ir.ActorID {
	actor := ir.Actor{Kind: ir.Demux, Type: v.typ, Pos: loop.Pos}
	id, _ := e.share(loop.Body, actor, selector, v)
	return id
}

func (e *emitter) enterLoop(loop *tree.Loop, channel alias.ChannelID, index int, ring *alias.Ring) threaded {
	thread := threaded{channel: channel, index: index, before: e.frontiers[index], ring: ring}
	if ring == nil {
		return thread
	}
	// The carry also stands for the earlier marks that its waiters need.
	earlier, kept := thread.before, frontier(nil)
	if ring.Waiters != nil {
		earlier, _ = earlier.split(awaitedByAnyOf(ring))
		kept = thread.before
	}
	initial := e.join(earlier, loop.Body.Parent)
	if !initial.isToken() {
		initial = e.activation(loop.Body.Parent)
	}
	thread.carry = e.carry(loop, arith.None, initial)
	delayed := thread.carry
	for range ring.Slack - 1 {
		from, to := delayed, e.carry(loop, arith.None, initial)
		e.later(func() { e.feedBack(loop, to, from) })
		delayed = to
	}
	e.frontiers[index] = append(slices.Clip(kept), e.newEvent(delayed, ring.Waiters))
	return thread
}

func awaitedByAnyOf(ring *alias.Ring) func(*mark) bool {
	return func(m *mark) bool { return m.waiters.IntersectionCardinality(ring.Waiters) > 0 }
}

// enterWatched adds a watched ring's mark to the write frontier. Before
// is that frontier ahead of the loop.
func (e *emitter) enterWatched(loop *tree.Loop, use alias.LoopUse, before frontier) threaded {
	ring := use.Watched
	writes, _ := frontierOf(use.Channel)
	earlier, _ := before.split(awaitedByAnyOf(ring))
	gate := e.openGate(loop, ring.Watch, e.join(earlier, loop.Body.Parent))
	e.frontiers[writes] = append(slices.Clip(e.frontiers[writes]), e.newEvent(e.output(gate.passed, 0, loop.Body), ring.Waiters))
	return threaded{channel: use.Channel, index: writes, before: before, ring: ring, gate: gate}
}

func (e *emitter) closeRing(loop *tree.Loop, thread threaded) {
	if thread.ring == nil {
		return
	}
	_, passed := e.frontiers[thread.index].split(thread.before.has)
	if thread.ring.Waiters != nil {
		writes, reads := frontierOf(thread.channel)
		both := slices.Concat(e.frontiers[writes], e.frontiers[reads])
		passed, _ = both.split(func(m *mark) bool { return m.isAwaitedBy(thread.ring.ID) })
	}
	if done := e.join(passed, loop.Body); thread.ring.Watch != nil {
		e.closeGate(loop, thread.ring.Watch, thread.gate, done)
	} else {
		e.feedBack(loop, thread.carry, done)
	}
	e.toCome.Clear(thread.ring.ID)
}

// leaveLoop needs only the last iteration's tokens: an edge keeps its order, so the
// tokens of earlier iterations came first.
func (e *emitter) leaveLoop(loop *tree.Loop, thread threaded) {
	kept, changed := e.awaited(e.frontiers[thread.index]).split(thread.before.has)
	if len(changed) > 0 && changed[0].waiters == nil {
		changed = frontier{standIn(e.join(changed, loop.Body), changed)}
	}
	for _, m := range changed {
		if m.token.isToken() {
			kept = append(kept, standIn(e.leave(loop, e.bring(m.token, loop.Body)), frontier{m}))
		}
	}
	e.frontiers[thread.index] = kept
}
