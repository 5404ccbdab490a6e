package explorer

import (
	"math"
	"slices"

	"github.com/weft/weft/ir"
)

// cycleFinder looks for a cycle in psc, RC11's partial order on seq_cst events:
//
//	scb = sb ∪ sb≠loc;hb;sb≠loc ∪ hb=loc ∪ mo ∪ rb
//	psc = ([SC] ∪ [Fsc];hb?); scb; ([SC] ∪ hb?;[Fsc])  ∪  [Fsc]; (hb ∪ hb;eco;hb); [Fsc]
//
// It sweeps the list of events, and keeps what psc has reached as frontiers. An event is a source
// if it is reached, or happens after a fence that is. Only mo, rb and eco lead back in the list.
type cycleFinder struct {
	*graph
	fences       frontier // that are reached
	sources      frontier
	elsewhere    frontier // the events that follow a source at another location
	beforeFences frontier // each seq_cst fence that happens after one of these is reached
	locations    []locationReach
	storage      []int32
	resumeAt     eventID   // the first event that may have changed
	reached      []bool    // by event
	origin       eventID   // counts as reached; may be none
	group        *ir.Group // whose order it follows; nil if there is only one
}

type locationReach struct {
	sources frontier // of the family, in its first member
	rank    int32    // the least of a source
	eco     int32    // the least place in eco of an access after a fence
}

// frontier holds, by thread, the index of the first event of some kind.
type frontier []int32

const nowhere = math.MaxInt32

func (f frontier) add(e *event) { f[e.thread] = min(f[e.thread], e.index) }

func (f frontier) precedes(c clock) bool {
	c = c[:len(f)]
	for thread, index := range f {
		if index < c[thread] {
			return true
		}
	}
	return false
}

// closesCycleOfGroup reports whether the newest event breaks the seq_cst axiom. Nothing
// follows that event in happens-before, so a new cycle needs a newer write at its
// location, and leaves from the event itself or from a fence before it.
func (f *cycleFinder) closesCycleOfGroup(g *graph, id eventID) bool {
	e := &g.events[id]
	if len(g.seqCst) < 2 || !e.accesses() || int(g.rankOf(id)) == len(g.locations[e.location].writes) {
		return false
	}
	if e.kind == readEvent && e.from != none && g.events[e.from].location != e.location {
		return false // it races with the write that has replaced the object
	}
	seen := g.clock(id, happensBefore)
	followsFence := slices.ContainsFunc(g.seqCst, func(id eventID) bool {
		fence := &g.events[id]
		return fence.kind == fenceEvent && seen.has(fence) && f.isOrdered(fence)
	})
	if !followsFence && !f.isOrdered(e) {
		return false
	}
	f.reset(g)
	f.lowerRank(e, g.rankOf(id))
	if f.sweep(seen); f.reached[id] || f.fences.precedes(seen) {
		return true
	}
	if !followsFence {
		return false
	}
	f.lowerEco(e, g.ecoPlace(id))
	f.sweep(seen)
	return f.fences.precedes(seen)
}

// successors returns the events that psc leads to from one, and that one.
func (f *cycleFinder) successors(g *graph, origin eventID) []eventID {
	f.reset(g)
	f.origin, f.resumeAt, f.group = origin, origin, new(g.events[origin].group())
	f.sweep(make(clock, g.width))
	return slices.DeleteFunc(slices.Clone(g.seqCst), func(id eventID) bool { return !f.reached[id] })
}

func (f *cycleFinder) reset(g *graph) {
	const ownFrontiers = 4
	f.graph, f.origin, f.resumeAt = g, none, eventID(len(g.events))
	f.reached = append(f.reached[:0], make([]bool, len(g.events))...)
	size := (ownFrontiers + int(g.objects)) * g.width
	f.storage = slices.Grow(f.storage[:0], size)[:size]
	for i := range f.storage {
		f.storage[i] = nowhere
	}
	row := func(i int) frontier { return f.storage[i*g.width : (i+1)*g.width] }
	f.fences, f.sources, f.elsewhere, f.beforeFences = row(0), row(1), row(2), row(3)
	f.locations = f.locations[:0]
	for i := range int(g.objects) {
		f.locations = append(f.locations, locationReach{row(ownFrontiers + i), nowhere, nowhere})
	}
}

// ecoPlace orders the accesses of a location. A read sits between its write and the next.
func (g *graph) ecoPlace(id eventID) int32 {
	if g.events[id].kind == readEvent {
		return 2*g.rankOf(id) + 1
	}
	return 2 * g.rankOf(id)
}

func (f *cycleFinder) lowerRank(e *event, rank int32) {
	if reach := &f.locations[e.location]; rank < reach.rank {
		writes := f.graph.locations[e.location].writes
		for _, id := range writes[rank:min(int(reach.rank), len(writes))] {
			f.resumeAt = min(f.resumeAt, id)
		}
		reach.rank = rank
	}
}

// lowerEco is called after lowerRank. It moves resumeAt back only for writes, as
// the reads that it adds come later in the list than their writes.
func (f *cycleFinder) lowerEco(e *event, place int32) {
	if reach := &f.locations[e.location]; place < reach.eco {
		for _, id := range f.graph.locations[e.location].writes[max(place-1, 0)/2:] {
			f.resumeAt = min(f.resumeAt, id)
		}
		reach.eco = place
	}
}

// sweep stops early once it has reached a fence that the newest event has seen.
func (f *cycleFinder) sweep(seen clock) {
	for int(f.resumeAt) < len(f.events) && !f.fences.precedes(seen) {
		id := f.resumeAt
		if f.resumeAt++; !f.events[id].isHidden() {
			f.visit(id)
		}
	}
}

func (f *cycleFinder) visit(id eventID) {
	e, before := &f.events[id], f.clock(id, happensBefore)
	afterFence := f.fences.precedes(before)
	isTarget := f.followsInScb(id, before)
	if isTarget || (e.accesses() && f.ecoPlace(id) > f.locations[e.location].eco) {
		f.beforeFences.add(e)
	}
	reached := f.isOrdered(e) && (isTarget || id == f.origin)
	if f.isOrdered(e) && e.kind == fenceEvent && (reached || afterFence || f.beforeFences.precedes(before)) {
		reached = true
		f.fences.add(e)
	}
	if !reached && !afterFence {
		return
	}
	f.reached[id] = reached
	if e.index < f.sources[e.thread] {
		f.sources.add(e)
		if next := f.nextElsewhere(e); next != nil {
			f.elsewhere.add(next)
		}
	}
	if e.accesses() {
		f.locations[f.graph.locations[e.location].family].sources.add(e)
		if f.lowerRank(e, f.rankOf(id)); afterFence {
			f.lowerEco(e, f.ecoPlace(id))
		}
	}
}

// followsInScb reports whether scb leads from a source to an event.
func (f *cycleFinder) followsInScb(id eventID, before clock) bool {
	e := &f.events[id]
	if f.sources[e.thread] < e.index || (e.kind == writeEvent && e.rank > f.locations[e.location].rank) {
		return true
	}
	if e.accesses() {
		for thread, index := range f.locations[f.graph.locations[e.location].family].sources {
			if index < before[thread] && thread != int(e.thread) {
				return true
			}
		}
	}
	if !f.elsewhere.precedes(before) {
		return false
	}
	previous := f.previousElsewhere(e)
	return previous != none && f.elsewhere.precedes(f.clock(previous, happensBefore))
}

// isElsewhere reports whether b counts as an event at another location than a.
func isElsewhere(a, b *event) bool {
	return !b.isHidden() && (!a.accesses() || !b.accesses() || a.step.Address != b.step.Address)
}

func (g *graph) nextElsewhere(e *event) *event {
	for _, id := range g.threads[e.thread].events[e.index+1:] {
		if isElsewhere(e, &g.events[id]) {
			return &g.events[id]
		}
	}
	return nil
}

func (g *graph) previousElsewhere(e *event) eventID {
	id := e.previous
	for id != none && !isElsewhere(e, &g.events[id]) {
		id = g.events[id].previous
	}
	return id
}
