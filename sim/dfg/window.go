package dfg

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// maxRunCycles is the most that one run of a scheduler without a port moves any clock:
// its visits, times the firings of a batch or the delay before one.
const maxRunCycles = (runLength + turnLength + groupSize) * max(2*maxBatch+1, 1<<slowestPace+2)

// window is the recording that the next or the running launch adds to.
//
// Actors fire in batches and out of the order of time. So each one gets a watcher
// when the window is near, which retraces the batches that reach into it.
type window struct {
	recording *sim.Recording // may be nil
	start     uint64         // of the launch, on the recording's clock
	from, to  uint64         // on the launch's clock
	watchers  []watcher      // Engine.watchers, once the window is near
	firings   []sim.Firing
}

type watcher struct {
	window  *window
	actor   *actor
	rule    func(*actor) outcome // the actor's own
	watched func(*actor) outcome // w.fire
	// shadow is the actor before its latest batch. It shares the queues' tokens.
	shadow actor
	// Where its inputs and outputs stood when the window opened; nil until it has fired since.
	cursors, tails []uint64
	// late holds the arrivals of its last results before the window, as far as they lie in it.
	late []uint64
}

// Record implements [sim.Profiler].
func (e *Engine) Record(r *sim.Recording, start uint64) {
	e.window = window{}
	if from, to := max(r.From, start)-start, max(r.To, start)-start; from < to {
		e.window = window{recording: r, start: start, from: from, to: to}
	}
}

// approachWindow starts to watch if the scheduler's next run might reach the window.
// With a port it always might, as the memory can delay an access by any time.
func (e *Engine) approachWindow() {
	w := &e.window
	if !e.ported && w.from > maxRunCycles && w.from-maxRunCycles > e.countsSoFar().Cycles {
		return
	}
	if e.watchers == nil {
		e.makeWatchers()
	}
	w.watchers = e.watchers
	for i := range w.watchers {
		w.watchers[i].attach()
	}
}

func (e *Engine) makeWatchers() {
	e.watchers = make([]watcher, len(e.actors))
	for i := range e.actors {
		a := &e.actors[i]
		w := &e.watchers[i]
		*w = watcher{window: &e.window, actor: a, rule: a.fire}
		w.shadow.source, w.shadow.in, w.watched = a.source, slices.Clone(a.in), w.fire
		for j := range a.out {
			if len(a.out[j].readers) == 0 {
				a.out[j].tokens = make([]token, maxBatch) // to keep a whole batch
			}
		}
	}
}

func (w *watcher) attach() {
	w.actor.fire, w.cursors, w.tails, w.late = w.watched, nil, nil, nil
}

// fire is the firing rule of a watched actor.
func (w *watcher) fire(a *actor) outcome {
	w.copyActor()
	result := w.rule(a)
	switch {
	case a.firings == w.shadow.firings || result&failed != 0:
	case a.clock > w.window.from:
		for w.shadow.firings < a.firings {
			w.retrace()
		}
		if a.clock >= w.window.to {
			a.fire = w.rule
		}
	case a.retirement.Last() > w.window.from:
		w.late = append(w.late, a.retirement.Last())
	}
	return result
}

func (w *watcher) copyActor() {
	a, shadow := w.actor, &w.shadow
	shadow.clock, shadow.firings, shadow.active = a.clock, a.firings, a.active
	shadow.out[0].tail, shadow.out[1].tail = a.out[0].tail, a.out[1].tail
	for i := range a.in {
		shadow.in[i].cursor = a.in[i].cursor
	}
}

// markOpening notes that the shadow is the actor as the window opens.
func (w *watcher) markOpening() {
	w.tails = []uint64{w.shadow.out[0].tail, w.shadow.out[1].tail}
	for i := range w.shadow.in {
		w.cursors = append(w.cursors, w.shadow.in[i].cursor)
	}
}

// retrace takes the shadow through one firing, and records it if it is in the window.
func (w *watcher) retrace() {
	a, shadow := w.actor, &w.shadow
	firing := sim.Firing{Cycle: shadow.clock, Unit: sim.Unit(a.id)}
	for i, in := range a.source.Inputs {
		if in.IsToken() && shadow.takes(i) {
			firing.Cycle = max(firing.Cycle, shadow.in[i].peek().time)
			firing.Took = append(firing.Took, sim.Edge{To: firing.Unit, Input: int32(i)})
		}
	}
	if shadow.firings++; shadow.firings == a.firings {
		firing.Cycle = a.clock - 1 // an access through a port may have had to wait
	}
	if firing.Cycle >= w.window.from && w.tails == nil {
		w.markOpening()
	}
	w.retraceOutputs(&firing)
	for _, edge := range firing.Took {
		shadow.in[edge.Input].cursor++
	}
	shadow.clock = firing.Cycle + 1
	if firing.Cycle >= w.window.from && firing.Cycle < w.window.to {
		firing.Cycle += w.window.start
		w.window.firings = append(w.window.firings, firing)
	}
}

func (w *watcher) retraceOutputs(firing *sim.Firing) {
	a, shadow := w.actor, &w.shadow
	gave := gaveFirst
	switch a.source.Kind {
	case ir.Stream:
		gave, shadow.active = gaveBoth, a.out[1].at(shadow.out[1].tail).value != 0
	case ir.CmpXchg:
		gave = gaveBoth
	case ir.Demux:
		gave <<= shadow.in[0].peek().value & 1
	case ir.Lead:
		shadow.active = shadow.active == (shadow.in[arith.Bool(shadow.active)].peek().value != 0)
	case ir.Carry, ir.Invariant:
		if shadow.active = !shadow.active || shadow.in[1].peek().value != 0; !shadow.active {
			return
		}
	}
	for i := range a.out {
		if gave&(gaveFirst<<i) == 0 {
			continue
		}
		given := a.out[i].at(shadow.out[i].tail)
		shadow.out[i].tail++
		if i == 0 || gave == gaveSecond {
			firing.Word = given.value & a.mask // which leaves an event no value
		}
		for _, r := range a.out[i].readers {
			if r.owner != nil {
				firing.Sent = append(firing.Sent, sim.Token{Edge: r.edge(), Arrives: w.window.start + given.time})
			}
		}
	}
}

func (r *reader) edge() sim.Edge { return sim.Edge{To: sim.Unit(r.owner.id), Input: r.input} }

// closeWindow adds what the watchers have seen of a launch to the recording.
func (e *Engine) closeWindow() {
	if e.window.watchers != nil {
		for i := range e.actors {
			e.actors[i].fire = e.watchers[i].rule
		}
		if e.countsSoFar().Cycles > e.window.from {
			e.window.publish()
		}
	}
	e.window = window{}
}

func (w *window) publish() {
	for i := range w.watchers {
		if idle := &w.watchers[i]; idle.tails == nil {
			idle.copyActor()
			idle.markOpening()
		}
	}
	for i := range w.watchers {
		for input := range w.watchers[i].actor.source.Inputs {
			w.publishInFlight(&w.watchers[i], input)
		}
	}
	slices.SortFunc(w.firings, func(a, b sim.Firing) int {
		return cmp.Or(cmp.Compare(a.Cycle, b.Cycle), cmp.Compare(a.Unit, b.Unit))
	})
	w.recording.Firings = append(w.recording.Firings, w.firings...)
}

func (w *window) publishInFlight(consumer *watcher, input int) {
	from, r := consumer.actor.source.Inputs[input], &consumer.actor.in[input]
	if !from.IsToken() {
		return
	}
	producer := &w.watchers[from.Actor]
	tail := producer.tails[0]
	if r.queue == &producer.actor.out[1] {
		tail = producer.tails[1]
	}
	for left := int(tail - consumer.cursors[input]); left > 0; left-- {
		arrives := w.from
		if left <= len(producer.late) {
			arrives = producer.late[len(producer.late)-left]
		}
		w.recording.InFlight = append(w.recording.InFlight, sim.Token{Edge: r.edge(), Arrives: w.start + arrives})
	}
}
