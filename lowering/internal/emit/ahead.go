package emit

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// trueLane is the last input of a Mux.
const trueLane = 2

// lead returns the phase of a loop that runs ahead of its exit, and the exit tests of its real
// iterations. The phase is loop.Ahead.Lead true tokens, followed by those tests.
func (e *emitter) lead(loop *tree.Loop) (phase, tests value) {
	body := loop.Body
	bounds := e.withToken([]value{count(1), count(loop.Ahead.Lead), count(1)}, body.Parent, loop.Pos)
	stream := ir.Actor{Kind: ir.Stream, Type: arith.I64, Operation: arith.Operation{Op: arith.Ne, Type: arith.I64}, Pos: loop.Pos}
	headStart := e.output(e.add(body, stream, bounds...), 1, body)

	repeat := e.use(loop.Repeat, body)
	if loop.Repeat.Kind == tree.Compute && loop.Repeat.Region == body {
		// A test of its own can share a slot with the demux, which saves each run a cycle.
		repeat = e.define(loop.Repeat)
	}
	tests = e.ifReal(loop, repeat)
	id := e.add(body, ir.Actor{Kind: ir.Lead, Type: arith.I1, Lag: loop.Ahead.Lead, Pos: loop.Pos}, headStart, tests)
	e.follows[id] = nil
	return e.output(id, 0, body), tests
}

// ifReal returns the tokens that v gives in a loop's real iterations.
func (e *emitter) ifReal(loop *tree.Loop, v value) value {
	if loop.Ahead == nil {
		return v
	}
	isReal := e.use(loop.Ahead.Real, loop.Body)
	if v.isToken() {
		if mux := &e.graph.Actors[v.input.Actor]; mux.Kind == ir.Mux && mux.Inputs[0] == isReal.input && mux.Inputs[trueLane].IsToken() {
			return value{mux.Inputs[trueLane], v.typ, loop.Body}
		}
	}
	return e.output(e.demux(loop, isReal, v), 1, loop.Body)
}

func count(n int) value { return value{input: ir.Word(uint64(n)), typ: arith.I64} }

// watchGate chooses which iteration a ring's waiters wait for.
//
//	near   = the token of the iteration before
//	far    = the token of Window+1 iterations before, or none while the loop is younger
//	passed = hit ? near : far
//
// The token that is not chosen is dropped when it comes, and holds nothing up. The gate
// takes the place of the ring's carry, so that a collision costs little more than before.
type watchGate struct {
	far, ifMissed, passed ir.ActorID
}

// openGate returns a gate whose tokens all follow initial, unless that is static.
// Its inputs come later, as loads that are yet to be emitted may decide a hit.
func (e *emitter) openGate(loop *tree.Loop, watch *alias.Watch, initial value) (gate watchGate) {
	body, lag := loop.Body, count(watch.Window+1)
	if initial.isToken() {
		id, _ := e.share(body.Parent, ir.Actor{Kind: ir.After, Type: lag.typ, Pos: loop.Pos}, initial, lag)
		lag = e.bring(e.output(id, 0, body.Parent), body)
	}
	isOld := e.atLeast(loop, e.use(watch.Elapsed, body), lag)
	gate.far = e.add(body, ir.Actor{Kind: ir.Mux, Lag: watch.Window + 1, Pos: loop.Pos}, isOld, nothing(), nothing())
	gate.ifMissed = e.add(body, ir.Actor{Kind: ir.Demux, Pos: loop.Pos}, nothing(), e.output(gate.far, 0, body))
	gate.passed = e.add(body, ir.Actor{Kind: ir.Mux, Lag: 1, Pos: loop.Pos}, nothing(), e.output(gate.ifMissed, 0, body), nothing())
	// The first iteration never hits, and the others come after it.
	e.follows[gate.passed] = e.followedBy(initial)
	return gate
}

// closeGate takes the token that says that an iteration's sources are done.
func (e *emitter) closeGate(loop *tree.Loop, watch *alias.Watch, gate watchGate, done value) {
	hit := e.use(watch.Hit, loop.Body)
	isAwaited := e.atLeast(loop, e.use(watch.Remaining, loop.Body), count(watch.Window+1))
	// The first demux can share a slot with the store, which shortens a collision.
	near := e.demux(loop, e.nextHit(loop, watch), done)
	far := e.demux(loop, isAwaited, done)
	actors := e.graph.Actors
	actors[gate.ifMissed].Inputs[0], actors[gate.passed].Inputs[0] = hit.input, hit.input
	actors[gate.far].Inputs[trueLane], actors[gate.passed].Inputs[trueLane] = ir.Output(far, 1), ir.Output(near, 1)
}

// nextHit returns whether the iteration after this one hits. It has a stream of its
// own, since the loop's must go on to that iteration while this waits.
func (e *emitter) nextHit(loop *tree.Loop, watch *alias.Watch) value {
	body, state := loop.Body, e.loops[loop]
	if !state.nextHit.isToken() {
		twin := e.graph.Actors[e.defined[loop.Counter].input.Actor]
		bounds := make([]value, len(twin.Inputs))
		for i, in := range twin.Inputs {
			bounds[i].input = in
		}
		twin.Inputs = nil
		hasNext := e.output(e.add(body, twin, bounds...), 1, body)
		laterHits := e.output(e.demux(loop, e.use(watch.IsLater, body), e.use(watch.Hit, body)), 1, body)
		state.nextHit = e.output(e.add(body, ir.Actor{Kind: ir.Mux, Type: arith.I1, Pos: loop.Pos}, hasNext, nothing(), laterHits), 0, body)
		e.loops[loop] = state
	}
	return state.nextHit
}

func (e *emitter) atLeast(loop *tree.Loop, x, y value) value {
	actor := ir.Actor{Kind: ir.Compute, Type: arith.I1, Operation: arith.Operation{Op: arith.UGe, Type: arith.I64}, Pos: loop.Pos}
	return e.output(e.add(loop.Body, actor, e.withToken([]value{x, y}, loop.Body, loop.Pos)...), 0, loop.Body)
}

func (e *emitter) countCollisions(loop *tree.Loop, watch *alias.Watch) {
	hit := e.use(watch.Hit, loop.Body)
	e.count(ir.Collision, e.output(e.demux(loop, hit, hit), 1, loop.Body), loop.Pos)
}

// count adds an actor whose firings tell the statistics how often token came.
func (e *emitter) count(event ir.Event, token value, pos ir.Position) {
	e.roots = append(e.roots, e.add(token.region, ir.Actor{Kind: ir.After, Counts: event, Pos: pos}, token, nothing()))
}
