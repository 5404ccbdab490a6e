package dfg

import (
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/memtime"
)

// outcome says what came of letting an actor fire as often as it could.
type outcome uint8

const (
	gaveFirst  outcome = 1 << iota // there are new tokens in out[0]
	gaveSecond                     // and in out[1]
	outOfRoom                      // it would have fired again
	failed                         // actor.err says why

	gaveBoth = gaveFirst | gaveSecond
)

// actor is the running state of an ir.Actor.
type actor struct {
	fire func(*actor) outcome
	// in has the graph's inputs and then, up to three, static zeros.
	in []reader
	// out has the outputs that carry values. A done event has no queue of its own,
	// as its readers ignore the value of the token that comes with it.
	out        [2]queue
	clock      uint64 // the cycle after its last firing
	firings    uint64
	retirement memtime.Retirement // of its accesses through a port
	// orderingWaits counts a memory actor's cycles in which only ctrl was missing,
	// over all launches, and address is where its latest read was.
	orderingWaits, address uint64
	wakes                  wakeSet

	active  bool   // not in its first state; for a Start, not yet fired
	stalled bool   // listed in Engine.stalled
	touched bool   // listed in Engine.touched
	held    uint64 // an Invariant's value or a Stream's next index
	limit   uint64 // a Stream's
	step    uint64 // a Stream's

	operation arith.Operation
	mask      uint64 // of the type that it gives
	size      int    // of that type, in bytes
	space     *memory.Space
	access    *access // nil unless it accesses memory

	id     ir.ActorID
	source *ir.Actor
	err    error
}

// end returns the cycle by which its firings have retired.
func (a *actor) end() uint64 { return max(a.clock, a.retirement.Last()) }

// tick counts a firing whose tokens are all there at the given time, and returns
// the time of its results.
func (a *actor) tick(time uint64) uint64 {
	a.firings++
	a.clock = max(a.clock, time) + 1
	return a.clock
}

// awaitCtrl counts the wait of an access whose operands and ctrl are there at the
// given times, and returns when it can fire.
func (a *actor) awaitCtrl(operands, ctrl uint64) uint64 {
	from := max(a.clock, operands)
	time := max(from, ctrl)
	a.orderingWaits += time - from
	return time
}

// arrivals returns when the operands and the ctrl of a ready access are there.
func (a *actor) arrivals() (operands, ctrl uint64) {
	last := len(a.source.Inputs) - 1
	for i := range last {
		operands = max(operands, a.in[i].peek().time)
	}
	return operands, a.in[last].peek().time
}

func (a *actor) fail(cause error) outcome {
	a.err = &ir.Error{Pos: a.source.Pos, Cause: cause}
	return failed
}

// reclaim reports whether every output has room, once taken tokens are freed.
func (a *actor) reclaim() bool {
	a.out[0].reclaim()
	a.out[1].reclaim()
	return !a.out[0].full() && !a.out[1].full()
}

func (a *actor) allReady() bool {
	for i := range a.in {
		if !a.in[i].ready() {
			return false
		}
	}
	return true
}

// Queues start long enough for batches to pay, unless that would take much memory.
const (
	longQueue  = 64
	shortQueue = 4
	largeGraph = 1 << 13 // actors
)

// build makes the actors and joins them with queues.
func (e *Engine) build(space *memory.Space) {
	g := e.graph
	e.params, e.paramWords = make([]queue, len(g.Params)), make([]uint64, len(g.Params))
	for i := range e.params {
		e.params[i] = staticQueue(0)
	}
	e.actors = make([]actor, len(g.Actors))
	for id := range e.actors {
		e.actors[id] = newActor(ir.ActorID(id), &g.Actors[id], space)
		e.everyActor = append(e.everyActor, &e.actors[id])
		if g.Actors[id].Kind == ir.Start {
			e.start = &e.actors[id]
		}
	}
	zero := staticQueue(0)
	for id := range e.actors {
		a := &e.actors[id]
		for i := range a.in {
			a.in[i] = reader{queue: &zero, owner: a, input: int32(i)}
		}
		for i, input := range a.source.Inputs {
			e.connect(&a.in[i], input)
		}
	}
	e.results = make([]reader, len(g.Results))
	for i, result := range g.Results {
		e.connect(&e.results[i], result.From)
	}
	for id := range e.actors {
		e.actors[id].reclaim()
	}
}

func newActor(id ir.ActorID, source *ir.Actor, space *memory.Space) actor {
	a := actor{
		fire:      firingRule(source),
		in:        make([]reader, max(len(source.Inputs), 3)),
		operation: source.Operation,
		mask:      source.Type.Mask(),
		size:      source.Type.Bytes(),
		space:     space,
		id:        id,
		source:    source,
	}
	for i := range a.out {
		a.out[i].tokens = make([]token, 1) // until it has a reader
	}
	return a
}

func (e *Engine) connect(r *reader, input ir.Input) {
	switch input.Kind {
	case ir.Immediate:
		immediate := staticQueue(input.Value)
		r.queue = &immediate
	case ir.Parameter:
		r.queue = &e.params[input.Value]
	case ir.Token:
		r.queue = e.actors[input.Actor].output(int(input.Port))
		if r.queue.readers == nil {
			r.queue.tokens = make([]token, e.queueLength())
		}
		r.queue.readers = append(r.queue.readers, r)
	}
}

func (e *Engine) queueLength() int {
	if len(e.actors) > largeGraph {
		return shortQueue
	}
	return longQueue
}

// output returns the queue that serves one of the graph's ports.
func (a *actor) output(port int) *queue {
	if a.source.Kind.AccessesMemory() && a.source.Outputs()[port] == arith.None {
		return &a.out[0]
	}
	return &a.out[port]
}

// firingRule returns the function that fires an actor until it lacks a token or room.
func firingRule(source *ir.Actor) func(*actor) outcome {
	_, plain := source.Contract.(ir.Plain)
	switch kind := source.Kind; {
	case kind == ir.Compute:
		return (*actor).fireCompute
	case source.Queue != 0:
		return (*actor).fireAlone
	case kind == ir.Load && plain:
		return (*actor).fireLoad
	case kind == ir.Store && plain:
		return (*actor).fireStore
	case kind.AccessesMemory():
		return (*actor).fireAlone
	default:
		return controlRule(kind)
	}
}
