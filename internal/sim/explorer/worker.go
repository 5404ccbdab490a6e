package explorer

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// worker advances searches, with a graph and a copy of the program of its own.
type worker struct {
	*search // during a turn
	x       *exploration
	own     *graph
	runner  *runner
	cycles  cycleFinder
	found   *tally
	key     []byte
	final   []uint64
}

// advance goes on with a search until it has explored so many executions.
func (w *worker) advance(ctx context.Context, s *search, executions uint64) (*tally, error) {
	const choicesPerPoll = 256
	w.search, w.found = s, &tally{}
	s.resume(w.own)
	defer s.pause()
	for taken := 1; len(s.choices) > 0 && w.found.explored() < executions && !w.found.stopped; taken++ {
		if taken%choicesPerPoll == 0 && ctx.Err() != nil {
			break
		}
		waiting := len(s.choices) - 1
		c := s.choices[waiting]
		s.choices = s.choices[:waiting]
		if err := w.take(&c); err != nil {
			return nil, err
		}
		offered := s.choices[waiting:]
		for i := range offered {
			offered[i].share = c.share / float32(len(offered))
		}
	}
	return w.found, nil
}

// take applies a choice, and offers the choices that follow it.
func (w *worker) take(c *choice) error {
	w.restore(int(c.level), int(c.length))
	switch {
	case c.event.step == nil:
		return w.extend()
	case c.revisits != none:
		w.revisit(c.revisits, &c.event)
		if w.addKept() {
			w.offerRanks(&c.event, w.objectFor(c.event.step))
		}
		return nil
	}
	id := w.add(&c.event)
	if w.cycles.closesCycle(w.graph, id) {
		return nil
	}
	if goesOn, err := w.proceed(id); !goesOn || w.offerForced(id) {
		return err
	}
	return w.extend()
}

// addKept adds the events that a revisit has kept. It fails if a racing plain read
// would now get another value.
func (w *worker) addKept() bool {
	for i := range w.kept {
		e := &w.kept[i]
		if !w.x.options.KeepGoing || e.after == nil {
			w.add(e)
			continue
		}
		after := e.after
		e.after = nil
		id := w.add(e)
		if index, _ := w.firstMismatch(after); index >= 0 {
			return false
		}
		w.attach(&w.events[id], after)
	}
	return true
}

// proceed lets the thread of the newest event run to its next step, and reports the faults on the way.
func (w *worker) proceed(id eventID) (goesOn bool, err error) {
	e := &w.events[id]
	if e.accesses() {
		if goesOn, err := w.reportRaces(id, e.firstRecord); !goesOn {
			return false, err
		}
		if e.kind == readEvent && e.from == none && w.locations[e.location].undefined {
			w.found.Executions++
			return false, w.report(unwrittenRead(e))
		}
	}
	if !e.advances() {
		return true, nil
	}
	after, place := w.lookUp(e.step, w.replyTo(e))
	if after == nil {
		if after, err = w.runner.record(w.graph); err != nil {
			return false, err
		}
		w.x.cache.keep(after, place)
	}
	firstRecord := int32(len(w.records))
	w.attach(e, after)
	if after.samples {
		w.found.Bounds |= explore.SampleBound
	}
	if w.isSymmetric && w.breaksSymmetry(e) {
		return false, errAsymmetric
	}
	if goesOn, err := w.reportRaces(id, firstRecord); !goesOn || after.next.kind != faultStep {
		return goesOn, err
	}
	if cause := after.next.cause; errors.Is(cause, errors.ErrUnsupported) {
		return false, cause
	}
	err = w.report(&finding{Fault: &explore.Fault{Verdict: explore.Assert, Thread: e.thread, Cause: after.next.cause}})
	return err == nil && !w.found.stopped, err
}

// reportRaces checks the newest records. An execution can outlive only a race of plain accesses.
func (w *worker) reportRaces(id eventID, firstRecord int32) (goesOn bool, err error) {
	if int(firstRecord) == len(w.records) {
		return true, nil
	}
	w.races = w.races[:0]
	w.findRaces(firstRecord, w.clock(id, happensBefore))
	goesOn = true
	for _, pair := range w.races {
		earlier, later := w.recordAt(pair[0]), w.recordAt(pair[1])
		if err := w.report(raceBetween(earlier, later)); err != nil || w.found.stopped {
			return false, err
		}
		goesOn = goesOn && !earlier.atomic && !later.atomic && !later.life
	}
	if !goesOn {
		w.found.Abandoned++
	}
	return goesOn, nil
}

// extend offers the next step of the graph, or else concludes its execution.
func (w *worker) extend() error {
	waiter := noThread
	for _, thread := range w.order {
		next := w.next(thread)
		switch {
		case next == nil:
			continue
		case next.kind == waitStep && w.waitsInVain(thread, next.window):
			w.found.Abandoned++
			return nil
		case next.kind == blockStep && w.waitsInVain(thread, next.window):
			w.found.Blocked++
			return nil
		case next.kind >= waitStep, next.kind == joinStep && !w.hasEnded(next.target):
			continue
		}
		if leader, needed := w.leader(thread); needed && w.isSymmetric {
			if leader == none {
				continue
			}
			w.offer(&event{step: next, kind: followEvent, thread: thread, from: leader, stamp: w.nextStamp()}, none)
			return nil
		}
		if !w.mustWait(next) {
			w.offerStep(thread, next)
			return nil
		}
		if waiter == noThread && !w.wasRefused(thread) {
			waiter = thread
		}
	}
	if waiter == noThread {
		return w.conclude()
	}
	// No other thread can run. The waiter may still succeed by reading an older write.
	w.offerStep(waiter, w.next(waiter))
	return nil
}

// next returns a thread's next step, within the limits.
func (w *worker) next(thread sim.ThreadID) *step {
	t := &w.threads[thread]
	switch {
	case t.next == nil:
		return nil
	case t.next.kind < endStep && len(t.events) > w.x.options.Events:
		return &step{intent: intent{kind: boundStep, bound: explore.EventBound}}
	case t.next.kind == spawnStep && len(w.order) >= MaxThreads:
		return &step{intent: intent{kind: boundStep, bound: explore.ThreadBound}}
	default:
		return t.next
	}
}

// report notes a fault of the present execution, unless the same one is known.
func (w *worker) report(fault *finding) error {
	isSame := func(known *explore.Fault) bool { return known.IsSameAs(fault.Fault) }
	if slices.ContainsFunc(w.x.total.Faults, isSame) || slices.ContainsFunc(w.found.Faults, isSame) {
		return nil
	}
	if err := w.runner.catchUp(w.graph, len(w.events)); err != nil {
		return err
	}
	fault.describe(w.graph, w.runner)
	w.found.Faults = append(w.found.Faults, fault.Fault)
	if w.x.stopsAt(fault.Fault) {
		w.found.stopped = true
		if fault.Verdict != explore.Deadlock && fault.Unwritten == nil {
			w.found.Executions++
		}
	}
	return nil
}
