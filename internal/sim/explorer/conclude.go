package explorer

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// ending is how the threads of an execution have stopped.
type ending struct {
	stuck                      []explore.Wait
	exit                       *step
	cut                        explore.Bound
	blocked, failed, couldWake bool
}

func (w *worker) ending() (end ending) {
	for _, thread := range w.order {
		next := w.next(thread)
		if next == nil {
			continue
		}
		switch next.kind {
		case exitStep:
			end.exit = next
		case boundStep:
			end.cut |= next.bound
		case blockStep:
			end.blocked = true
		case faultStep:
			end.failed = true
		default:
			end.couldWake = end.couldWake || next.Covered || w.couldReadAnother(thread, next.window)
			end.stuck = append(end.stuck, w.waitOf(thread, next))
		}
	}
	return end
}

func (g *graph) waitOf(thread sim.ThreadID, next *step) explore.Wait {
	wait := explore.Wait{Thread: thread, Site: next.Site, Target: noThread}
	switch {
	case next.kind == joinStep:
		wait.Joins, wait.Target = true, next.target
	case next.kind == actionStep && next.Role == Locks:
		if newest := g.objectFor(next).newest(); newest != none && g.events[newest].step.Role == Locks {
			wait.Target = g.events[newest].thread
		}
	}
	return wait
}

// conclude judges an execution in which no thread can take a step.
func (w *worker) conclude() error {
	end, found := w.ending(), w.found
	if w.x.words != nil {
		if err := w.noteFinalState(end.isClean()); err != nil {
			return err
		}
	}
	if w.x.observe != nil {
		w.x.observe(w.graph, end)
	}
	if w.hidesAnAttempt(end.stuck) {
		end.cut |= explore.PollBound
	}
	found.Bounds |= end.cut
	if end.exit != nil {
		end.stuck = inCycles(end.stuck)
	}
	switch {
	case end.failed:
		found.Executions++
	case end.blocked:
		found.Blocked++
	case end.cut != 0 || end.couldWake:
		found.Abandoned++
	case end.stuck != nil:
		found.Executions++
		return w.report(&finding{Fault: &explore.Fault{Verdict: explore.Deadlock, Waits: end.stuck}})
	default:
		found.Executions++
		if end.exit != nil && end.exit.status != 0 {
			found.countStatus(end.exit.status, 1)
		}
	}
	return nil
}

func (e ending) isClean() bool { return e.stuck == nil && e.cut == 0 && !e.blocked && !e.failed }

// inCycles returns the waits that lead to threads that wait for each other.
func inCycles(waits []explore.Wait) (cyclic []explore.Wait) {
	for _, first := range waits {
		wait, place := first, 0
		for hops := 0; hops < len(waits) && place >= 0; hops++ {
			if place = slices.IndexFunc(waits, func(w explore.Wait) bool { return w.Thread == wait.Target }); place >= 0 {
				wait = waits[place]
			}
		}
		if place >= 0 {
			cyclic = append(cyclic, first)
		}
	}
	return cyclic
}

// eventsIn returns the events of a thread's last steps.
func (g *graph) eventsIn(thread sim.ThreadID, w window) []eventID {
	events := g.threads[thread].events
	first := len(events)
	for remaining := w.steps; remaining > 0; {
		first--
		if e := &g.events[events[first]]; !e.isHidden() && (e.kind != writeEvent || !e.update) {
			remaining--
		}
	}
	return events[first:]
}

// couldReadAnother reports whether a waiting thread would get other outcomes from
// the newest writes. Another execution then covers what it does with them.
func (g *graph) couldReadAnother(thread sim.ThreadID, w window) bool {
	for _, id := range g.eventsIn(thread, w) {
		e := &g.events[id]
		if e.spurious || (e.kind == choiceEvent && (e.value.low != 0 || e.step.fair)) {
			return true
		}
		if e.kind == readEvent && !e.refused {
			if at := &g.locations[e.location]; g.valueOf(at, at.newest()) != e.value {
				return true
			}
		}
		for i := int(e.firstRecord); i < g.endOfRecords(id); i++ {
			if g.isOutdated(&g.records[i]) {
				return true
			}
		}
	}
	return false
}

func (g *graph) endOfRecords(id eventID) int {
	if int(id)+1 < len(g.events) {
		return int(g.events[id+1].firstRecord)
	}
	return len(g.records)
}

// waitsInVain reports whether a thread waits on a read that no write will ever
// revisit, so that it can never go on in any execution that grows from g.
func (g *graph) waitsInVain(thread sim.ThreadID, w window) bool {
	id := g.last(thread)
	read := &g.events[id]
	// Among events, plain accesses are checked for races only at the end.
	if w.plain || w.steps == 0 || read.kind != readEvent {
		return false
	}
	newer := g.locations[read.location].writes[g.rankOf(id):]
	return read.spurious || slices.ContainsFunc(newer, func(id eventID) bool { return g.events[id].stamp < read.stamp })
}

// hidesAnAttempt reports whether an iteration that seemed to change nothing had an effect after all:
// it held a lock that another thread failed to take. The search has left out what follows from that.
func (g *graph) hidesAnAttempt(stuck []explore.Wait) bool {
	for _, wait := range stuck {
		for _, id := range g.eventsIn(wait.Thread, g.threads[wait.Thread].next.window) {
			if e := &g.events[id]; e.kind == writeEvent && e.step.Role != NoRole && g.madeAnotherFail(id) {
				return true
			}
		}
	}
	return false
}

func (g *graph) madeAnotherFail(write eventID) bool {
	return slices.ContainsFunc(g.locations[g.events[write].location].reads, func(id eventID) bool {
		read := &g.events[id]
		if read.from != write || read.update || read.refused || read.step.Kind == ir.Load {
			return false
		}
		next := g.threads[read.thread].next
		return next == nil || !slices.Contains(g.eventsIn(read.thread, next.window), id)
	})
}
