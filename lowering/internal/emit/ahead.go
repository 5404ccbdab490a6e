package emit

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// lead returns the phase of a loop that runs ahead of its exit: a head start, and then the tests of its real iterations.
func (e *emitter) lead(loop *tree.Loop, repeat value) value {
	body, ahead := loop.Body, loop.Ahead
	bounds := e.withToken([]value{count(1), count(ahead.Lead), count(1)}, body.Parent, loop.Pos)
	stream := ir.Actor{Kind: ir.Stream, Type: arith.I64, Operation: arith.Operation{Op: arith.Ne, Type: arith.I64}, Pos: loop.Pos}
	headStart := e.output(e.add(body, stream, bounds...), 1, body)
	rest := e.output(e.demux(loop, e.use(ahead.Real, body), repeat), 1, body)
	id := e.add(body, ir.Actor{Kind: ir.Lead, Type: arith.I1, Lag: ahead.Lead, Pos: loop.Pos}, headStart, rest)
	e.follows[id] = nil
	return e.output(id, 0, body)
}

func count(n int) value { return value{input: ir.Word(uint64(n)), typ: arith.I64} }

// watchGate chooses which iteration a ring's waiters wait for.
//
//	far    = the token of Window+1 iterations before, or none while the loop is younger
//	passed = hit ? the carry's token : far
//
// The token that is not chosen is dropped when it comes, and holds nothing up.
type watchGate struct {
	far, passed value
	// byHit are the actors whose first input is the watch's hit, which loads yet to be emitted may decide.
	byHit []ir.ActorID
}

// openGate builds a gate whose tokens all follow initial, unless that is static.
func (e *emitter) openGate(loop *tree.Loop, watch *alias.Watch, initial, carry value) watchGate {
	body, lag := loop.Body, count(watch.Window+1)
	if initial.isToken() {
		id, _ := e.share(body.Parent, ir.Actor{Kind: ir.After, Type: lag.typ, Pos: loop.Pos}, initial, lag)
		lag = e.bring(e.output(id, 0, body.Parent), body)
	}
	isOld := e.atLeast(loop, e.use(watch.Elapsed, body), lag)
	far := e.output(e.add(body, ir.Actor{Kind: ir.Mux, Lag: watch.Window + 1, Pos: loop.Pos}, isOld, nothing(), nothing()), 0, body)

	demux := ir.Actor{Kind: ir.Demux, Pos: loop.Pos}
	ifMissed, ifHit := e.add(body, demux, nothing(), far), e.add(body, demux, nothing(), carry)
	mux := e.add(body, ir.Actor{Kind: ir.Mux, Pos: loop.Pos}, nothing(), e.output(ifMissed, 0, body), e.output(ifHit, 1, body))
	e.follows[mux] = e.followedBy(initial)
	return watchGate{far: far, passed: e.output(mux, 0, body), byHit: []ir.ActorID{ifMissed, ifHit, mux}}
}

// closeGate takes the token that says that an iteration's sources are done.
func (e *emitter) closeGate(loop *tree.Loop, watch *alias.Watch, gate watchGate, done value) {
	hit := e.use(watch.Hit, loop.Body)
	for _, id := range gate.byHit {
		e.graph.Actors[id].Inputs[0] = hit.input
	}
	isAwaited := e.atLeast(loop, e.use(watch.Remaining, loop.Body), count(watch.Window+1))
	const lagging = 2
	awaited := ir.Output(e.demux(loop, isAwaited, done), 1)
	e.graph.Actors[gate.far.input.Actor].Inputs[lagging] = awaited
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
