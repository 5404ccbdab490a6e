package explore

import (
	"math"
	"slices"
)

// This file is the memory model: RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer,
// "Repairing sequential consistency in C/C++11", PLDI 2017), except that only
// updates continue a release sequence. Program order with reads-from is acyclic
// because an event is added after its causes.

// setClocks works out what happens before the newest event.
func (g *graph) setClocks(id eventID) {
	e := &g.events[id]
	before, caused := g.clock(id, happensBefore), g.clock(id, causes)
	if e.previous != none {
		copy(before, g.clock(e.previous, happensBefore))
		copy(caused, g.clock(e.previous, causes))
	} else {
		clear(before)
		clear(caused)
	}
	if e.from != none {
		caused.join(g.clock(e.from, causes))
	}
	before[e.thread], caused[e.thread] = e.index+1, e.index+1
	switch {
	case e.kind == joinEvent:
		before.join(g.clock(e.from, happensBefore))
	case e.kind == writeEvent:
		g.setMessage(id)
	case e.kind == readEvent && e.ordering.Acquires():
		g.receive(before, e)
	case e.kind == fenceEvent && e.ordering.Acquires():
		g.receiveEarlier(before, e)
	}
}

func (g *graph) setMessage(id eventID) {
	write, sent := &g.events[id], g.clock(id, message)
	switch {
	case write.ordering.Releases():
		copy(sent, g.clock(id, happensBefore))
	case write.releaseFence != none && write.synchronizes():
		copy(sent, g.clock(write.releaseFence, happensBefore))
	default:
		clear(sent)
	}
	if write.update {
		g.receive(sent, &g.events[write.from])
	}
}

func (g *graph) receive(into clock, read *event) {
	if read.from != none && read.synchronizes() && !read.refused {
		into.join(g.clock(read.from, message))
	}
}

// receiveEarlier acquires from the reads since the acquire fence before this one.
func (g *graph) receiveEarlier(into clock, fence *event) {
	for _, id := range slices.Backward(g.threads[fence.thread].events[:fence.index]) {
		e := &g.events[id]
		if e.kind == fenceEvent && e.ordering.Acquires() {
			return
		}
		if e.kind == readEvent {
			g.receive(into, e)
		}
	}
}

// floor returns the highest rank that is written or read at a location before an
// event. Coherence lets nothing that follows the event go below it.
func (g *graph) floor(at *location, after eventID) int32 {
	if after == none {
		return 0
	}
	seen, rank := g.clock(after, happensBefore), int32(len(at.writes))
	for rank > 0 && !seen.has(&g.events[at.writes[rank-1]]) {
		rank--
	}
	for i := len(at.reads) - 1; i >= 0 && int(rank) < len(at.writes); i-- {
		if read := at.reads[i]; seen.has(&g.events[read]) {
			rank = max(rank, g.rankOf(read))
		}
	}
	return rank
}

// isTaken reports whether a write of this rank would part an update from its source.
func (g *graph) isTaken(at *location, rank int32) bool {
	return int(rank) <= len(at.writes) && g.events[at.writeAt(rank)].update
}

// cycleFinder looks for a cycle in RC11's partial order on seq_cst events.
type cycleFinder struct {
	*graph
	visits []progress // by place in graph.seqCst
}

type progress uint8

const (
	unvisited progress = iota
	onPath
	leadsNowhere
)

// closesCycle reports whether the newest event breaks the seq_cst axiom. Nothing
// follows that event in happens-before, so a new cycle needs a newer write at its
// location, and leaves from the event itself or from a fence before it.
func (f *cycleFinder) closesCycle(g *graph, id eventID) bool {
	e := &g.events[id]
	if len(g.seqCst) < 2 || !e.accesses() || int(g.rankOf(id)) == len(g.locations[e.location].writes) {
		return false
	}
	f.graph = g
	f.visits = append(f.visits[:0], make([]progress, len(g.seqCst))...)
	for place, start := range slices.Backward(g.seqCst) {
		leaves := start == id || (g.events[start].kind == fenceEvent && g.before(start, id))
		if leaves && f.visits[place] == unvisited && f.findFrom(place) {
			return true
		}
	}
	return false
}

func (f *cycleFinder) findFrom(place int) bool {
	f.visits[place] = onPath
	for next, to := range f.seqCst {
		if next == place || f.visits[next] == leadsNowhere || !f.precedes(f.seqCst[place], to) {
			continue
		}
		if f.visits[next] == onPath || f.findFrom(next) {
			return true
		}
	}
	f.visits[place] = leadsNowhere
	return false
}

// precedes is the relation psc between two different seq_cst events.
func (g *graph) precedes(a, b eventID) bool {
	fromFence, toFence := g.events[a].kind == fenceEvent, g.events[b].kind == fenceEvent
	if fromFence && toFence {
		return g.before(a, b) || g.communicates(a, b)
	}
	if !fromFence && !toFence {
		return g.ordersDirectly(a, b)
	}
	for between := range eventID(len(g.events)) {
		if fromFence && g.before(a, between) && g.ordersDirectly(between, b) {
			return true
		}
		if toFence && g.before(between, b) && g.ordersDirectly(a, between) {
			return true
		}
	}
	return false
}

// ordersDirectly is the relation scb.
func (g *graph) ordersDirectly(a, b eventID) bool {
	first, second := &g.events[a], &g.events[b]
	together := sameLocation(first, second)
	// Objects that take turns at one address have separate ranks.
	if together && first.location == second.location && second.kind == writeEvent && g.rankOf(a) < second.rank {
		return true
	}
	if a >= b || !g.before(a, b) {
		return false
	}
	if together || first.thread == second.thread {
		return true
	}
	leaving := g.nextElsewhere(first)
	return leaving != none && g.before(leaving, g.previousElsewhere(second))
}

func sameLocation(a, b *event) bool {
	return a.accesses() && b.accesses() && a.step.Address == b.step.Address
}

func (g *graph) nextElsewhere(e *event) eventID {
	for _, id := range g.threads[e.thread].events[e.index+1:] {
		if !sameLocation(e, &g.events[id]) {
			return id
		}
	}
	return none
}

func (g *graph) previousElsewhere(e *event) eventID {
	id := e.previous
	for id != none && sameLocation(e, &g.events[id]) {
		id = g.events[id].previous
	}
	return id
}

// communicates reports whether an access after fence a comes before an access
// before fence b in the extended coherence order, where reads sit between writes.
func (g *graph) communicates(a, b eventID) bool {
	for i := range g.objects {
		earliest, latest := int32(math.MaxInt32), int32(0)
		for isRead, accesses := range [2][]eventID{g.locations[i].writes, g.locations[i].reads} {
			for _, id := range accesses {
				if g.before(a, id) {
					earliest = min(earliest, 2*g.rankOf(id)+int32(isRead))
				}
				if g.before(id, b) {
					latest = max(latest, 2*g.rankOf(id)+int32(isRead))
				}
			}
		}
		if earliest < latest {
			return true
		}
	}
	return false
}

// findRace returns two events that race, for a graph that holds its plain accesses.
func (g *graph) findRace() (first, second eventID, found bool) {
	for id := range eventID(len(g.events)) {
		plain := &g.events[id]
		if !plain.accesses() || plain.ordering != notAtomic {
			continue
		}
		at := &g.locations[plain.location]
		rivals := [2][]eventID{at.writes}
		if plain.kind == writeEvent {
			rivals[1] = at.reads
		}
		for _, accesses := range rivals {
			for _, other := range accesses {
				if !g.before(id, other) && !g.before(other, id) {
					return min(id, other), max(id, other), true
				}
			}
		}
	}
	return none, none, false
}
