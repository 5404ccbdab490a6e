package explorer

import (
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
	case e.step.reach != nil && e.ordering.Acquires():
		g.synchronizeWithin(before, e)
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
