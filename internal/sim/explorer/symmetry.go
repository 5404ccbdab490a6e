package explorer

import (
	"errors"
	"slices"

	"github.com/weft/weft/sim"
)

// Two threads are twins if one thread starts them in a row, with the same function and
// argument. Swapping twins maps executions to executions. So as long as two twins have only
// read, and read the same, it loses nothing to make the elder's next event a cause of the
// younger's. If twins first compete for a lock or an update, that leaves one of their n! orders.
//
// Likewise, the threads at a barrier may arrive in just one order. See [Operation.Parties].
//
// All this fails once the program tells such threads apart. The exploration then starts again without it.
var errAsymmetric = errors.New("the program tells identical threads apart")

// leader returns the elder twin's event that a thread's next step must follow, if
// one is needed. It is none while the elder has yet to take that step.
func (g *graph) leader(id sim.ThreadID) (leader eventID, needed bool) {
	younger := &g.threads[id]
	if younger.twin == noThread || !hasOutcomes(younger.next) {
		return none, false
	}
	elder := &g.threads[younger.twin]
	theirs, follows := g.skipHidden(elder.events), false
	for _, own := range younger.events {
		switch e := &g.events[own]; {
		case e.isHidden():
			follows = follows || e.kind == followEvent
		case len(theirs) == 0 || !e.mirrors(&g.events[theirs[0]]):
			return none, false
		default:
			theirs, follows = g.skipHidden(theirs[1:]), false
		}
	}
	switch {
	case follows:
		return none, false
	case len(theirs) == 0:
		return none, elder.next != nil && hasOutcomes(elder.next)
	case g.events[theirs[0]].update:
		return theirs[1], true
	default:
		return theirs[0], true
	}
}

func hasOutcomes(s *step) bool { return s.kind == actionStep || s.kind == choiceStep }

func (g *graph) skipHidden(events []eventID) []eventID {
	for len(events) > 0 && g.events[events[0]].isHidden() {
		events = events[1:]
	}
	return events
}

// mirrors reports whether two events have the same outcome, and nothing can depend on either.
func (e *event) mirrors(other *event) bool {
	switch {
	case e.kind != other.kind, e.update, other.update:
		return false
	case e.kind == readEvent:
		return e.location == other.location && e.from == other.from && e.spurious == other.spurious
	default:
		return e.kind == fenceEvent || (e.kind == choiceEvent && e.value == other.value)
	}
}

// eldest returns the first of a thread's twins, which may be the thread itself.
func (g *graph) eldest(id sim.ThreadID) sim.ThreadID {
	for g.threads[id].twin != noThread {
		id = g.threads[id].twin
	}
	return id
}

func (g *graph) countTwins(id sim.ThreadID) (count int) {
	eldest := g.eldest(id)
	for _, other := range g.order {
		if g.eldest(other) == eldest {
			count++
		}
	}
	return count
}

func (g *graph) hasTwin(id sim.ThreadID) bool {
	return g.threads[id].twin != noThread ||
		slices.ContainsFunc(g.order, func(other sim.ThreadID) bool { return g.threads[other].twin == id })
}

// breaksSymmetry reports whether what follows an event could tell twins apart: it asks who a
// thread is, or it acts after it has joined only some of them.
func (g *graph) breaksSymmetry(e *event) bool {
	if e.after.identifies && g.hasTwin(e.thread) {
		return true
	}
	if e.step.Parties > 0 && e.accesses() {
		return g.arrivalOrderMatters(e)
	}
	if e.kind != joinEvent || !g.hasTwin(e.step.target) {
		return false
	}
	eldest := g.eldest(e.step.target)
	joinsTwin := func(s *step) bool { return s.kind == joinStep && g.eldest(s.target) == eldest }
	switch {
	case e.after.identifies:
		return true
	case e.after.onlyHandles && joinsTwin(e.after.next):
		return false
	}
	joined := 0
	for ; joinsTwin(e.step); e = &g.events[e.previous] {
		joined++
	}
	return joined < g.countTwins(eldest)
}

// arrivalOrderMatters reports whether an order has been left out at a barrier where it could make a difference.
func (g *graph) arrivalOrderMatters(arrival *event) bool {
	var threads [MaxThreads]bool
	var count, ignoring, minding int
	for _, id := range g.locations[arrival.location].reads {
		e := &g.events[id]
		switch {
		case e.step.Parties == 0:
			continue
		case e.step.anyOrder:
			ignoring++
		default:
			minding++
		}
		if !threads[e.thread] {
			threads[e.thread], count = true, count+1
		}
	}
	return ignoring > 0 && (minding > 0 || count > arrival.step.Parties)
}
