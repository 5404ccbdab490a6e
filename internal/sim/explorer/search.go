package explorer

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// This file is TruSt (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, "Truly
// stateless, optimal dynamic partial order reduction", POPL 2022). It departs from
// the paper in five ways.
//
//   - Recursion is an explicit stack, so that a search can pause and split.
//   - A revisited read moves to the end of the list of events, and stamps keep the
//     order of addition.
//   - A spurious failure is one more choice for a read, and is never the maximal one.
//   - A thread may make a choice of its own, whose first option is the maximal one.
//   - A thread that would have to wait does not run while another can. A revisit that
//     makes a read wait leaves it in the graph as refused, only to record the revisit.
//     A refused read is always maximal and is never revisited: its thread reads again.

// search is the part of an exploration that one worker does at a time.
type search struct {
	// graph is the worker's during a turn. Between turns its events are in paused.
	*graph
	paused      []event
	levels      []level
	depth       int      // the level that the graph is at
	isSymmetric bool     // see symmetry.go
	choices     []choice // a stack, whose levels and lengths never decrease

	kept    []event
	renamed []eventID
}

// level is a graph that grows and shrinks at its end. Each revisit starts the next level.
type level struct {
	// The previous level's graph is the first cut events of this one, followed by saved.
	cut   int
	saved []event
	// reader is the revisited read. It is added again once the graph has readerAt
	// events, the last of which is the write that it reads.
	reader   event
	readerAt int
}

// choice is an event to add to the first events of a level's graph.
type choice struct {
	event         event
	level, length int32
	revisits      eventID // the read that the event, a write, revisits
	share         float32 // of the whole exploration, if all choices were alike
}

// newSearch returns a search whose only choice adds nothing to the empty graph.
func newSearch(isSymmetric bool) *search {
	return &search{isSymmetric: isSymmetric, levels: []level{{readerAt: -1}}, choices: []choice{{revisits: none, share: 1}}}
}

// resume brings a graph to where the search paused.
func (s *search) resume(g *graph) {
	s.graph = g
	g.truncate(0)
	for i := range s.paused {
		g.add(&s.paused[i])
	}
}

func (s *search) pause() {
	s.paused, s.graph = append(s.paused[:0], s.events...), nil
}

// split gives every other choice of a paused search to a new one.
func (s *search) split() *search {
	other, all := &search{paused: slices.Clone(s.paused), depth: s.depth, isSymmetric: s.isSymmetric}, s.choices
	s.choices = s.choices[:0]
	for i, c := range all {
		if i%2 == 0 {
			other.choices = append(other.choices, c)
		} else {
			s.choices = append(s.choices, c)
		}
	}
	for _, l := range s.levels[:s.depth+1] {
		l.saved = slices.Clone(l.saved)
		other.levels = append(other.levels, l)
	}
	return other
}

// forgetSegments lets go of all the segments that a paused search can do without.
func (s *search) forgetSegments() {
	s.levels, s.kept = slices.Delete(s.levels, s.depth+1, len(s.levels)), nil
	for i := range s.levels {
		l := &s.levels[i]
		l.reader.forget()
		forgetAll(l.saved)
	}
	forgetAll(s.paused)
	s.choices = slices.Clone(s.choices)
	for i := range s.choices {
		s.choices[i].event.forget()
	}
}

func forgetAll(events []event) {
	clear(events[len(events):cap(events)])
	for i := range events {
		events[i].forget()
	}
}

// restore makes the graph the first events of a level's.
func (s *search) restore(depth, length int) {
	if depth == s.depth {
		s.truncate(length)
		return
	}
	next := &s.levels[depth+1]
	s.restore(depth+1, min(length, next.cut))
	s.depth = depth
	for i := range length - next.cut {
		s.add(&next.saved[i])
	}
}

func (s *search) offer(e *event, revisits eventID) {
	s.choices = append(s.choices, choice{event: *e, level: int32(s.depth), length: int32(len(s.events)), revisits: revisits})
}

// offerForced offers what must follow the newest event, and reports whether anything must.
func (s *search) offerForced(newest eventID) bool {
	if l := &s.levels[s.depth]; len(s.events) == l.readerAt {
		s.offerReader(l.reader, newest)
		return true
	}
	if s.unfinished == 0 {
		return false
	}
	for _, thread := range s.order {
		id := s.last(thread)
		if id == none {
			continue
		}
		if read := &s.events[id]; read.kind == readEvent && read.update {
			write := s.newEvent(writeEvent, thread, read.step)
			write.from, write.update, write.value = id, true, read.step.written(read.value)
			s.offerWrite(&write, &s.locations[read.location])
			break
		}
	}
	return true
}

// offerReader gives a revisited read its new write.
func (s *search) offerReader(reader event, write eventID) {
	at := &s.locations[s.events[write].location]
	if s.rankOf(write) >= s.floor(at, s.last(reader.thread)) {
		reader.after = nil
		s.offerRead(&reader, at, write)
	}
}

func (g *graph) newEvent(kind eventKind, thread sim.ThreadID, s *step) event {
	return event{step: s, kind: kind, thread: thread, ordering: s.ordering, from: none, stamp: g.nextStamp()}
}

// offerStep offers every outcome of a thread's next step. The last is the maximal one.
func (s *search) offerStep(thread sim.ThreadID, next *step) {
	e := s.newEvent(fenceEvent, thread, next)
	switch {
	case next.kind == startStep:
		e.kind, e.value.low = startEvent, uint64(thread)
	case next.kind == spawnStep:
		e.kind, e.value.low = spawnEvent, uint64(s.unusedThread())
	case next.kind == joinStep:
		e.kind, e.from = joinEvent, s.last(next.target)
		if results := s.events[e.from].step.results; len(results) > 0 {
			e.value.low = results[0]
		}
	case next.kind == endStep:
		e.kind = endEvent
	case next.kind == choiceStep:
		e.kind = choiceEvent
		for e.value.low = uint64(next.options - 1); e.value.low > 0; e.value.low-- {
			s.offer(&e, none)
		}
	case next.Kind == ir.Store:
		e.kind, e.value = writeEvent, next.written(datum{})
		s.offerWrite(&e, s.objectFor(next))
		return
	case next.Kind != ir.Fence:
		e.kind = readEvent
		at := s.objectFor(next)
		rank := int32(len(at.writes))
		if !next.anyOrder || !s.isSymmetric {
			rank = s.floor(at, s.last(thread))
		}
		for ; int(rank) <= len(at.writes); rank++ {
			s.offerRead(&e, at, at.writeAt(rank))
		}
		return
	}
	s.offer(&e, none)
}

func (g *graph) objectFor(s *step) *location {
	id := g.locate(s)
	return &g.locations[id]
}

// mustWait reports whether a step cannot succeed on the newest write.
func (g *graph) mustWait(s *step) bool {
	if !s.Waits {
		return false
	}
	at := g.objectFor(s)
	return s.waitsOn(g.valueOf(at, at.newest()))
}

// wasRefused reports whether the newest write has already made a thread wait.
func (g *graph) wasRefused(thread sim.ThreadID) bool {
	last := &g.events[g.last(thread)]
	return last.refused && last.from == g.locations[last.location].newest()
}

func (s *search) offerRead(read *event, at *location, write eventID) {
	source := read.step
	read.from, read.value = write, s.valueOf(at, write)
	read.ordering, read.update, read.spurious, read.refused = source.failure, false, false, false
	if !source.succeeds(read.value) {
		if read.refused = source.waitsOn(read.value); !read.refused || write == at.newest() {
			s.offer(read, none)
		}
		return
	}
	if source.weak {
		read.spurious = true
		s.offer(read, none)
	}
	read.ordering, read.update, read.spurious = source.ordering, source.Kind != ir.Load, false
	s.offer(read, none)
}

func (s *search) offerWrite(write *event, at *location) {
	s.offerRevisits(write, at)
	s.offerRanks(write, at)
}

// offerRanks offers each place in the modification order that a write can take.
func (s *search) offerRanks(write *event, at *location) {
	var lowest, highest int32
	if write.update {
		lowest = s.rankOf(write.from) + 1
		highest = lowest
	} else {
		lowest, highest = s.floor(at, s.last(write.thread))+1, int32(len(at.writes))+1
	}
	for write.placed = lowest; write.placed <= highest; write.placed++ {
		if !s.isTaken(at, write.placed) {
			s.offer(write, none)
		}
	}
}

// offerRevisits offers the earlier reads that may read a write instead. Of all the
// graphs that differ only in what a revisit removes, just one may make it: the one
// in which all of that was added maximally.
func (s *search) offerRevisits(write *event, at *location) {
	caused := s.clock(s.last(write.thread), causes)
	isCandidate := func(read *event) bool { return !caused.has(read) && !read.refused }
	earliest, latest := s.stampsOf(at.reads, isCandidate)
	if write.update {
		// An update that has taken the same write must go.
		if rank := s.rankOf(write.from) + 1; s.isTaken(at, rank) {
			rival := &s.events[at.writeAt(rank)]
			if caused.has(rival) {
				return
			}
			latest = min(latest, rival.stamp)
		}
	}
	barrier := earliest - 1
	for id := eventID(len(s.events)) - 1; barrier < latest && id >= 0 && s.events[id].nextStamp > barrier+1; id-- {
		if !caused.has(&s.events[id]) {
			barrier = s.raiseBarrier(barrier, id, caused)
		}
	}
	for _, id := range at.reads {
		if read := &s.events[id]; isCandidate(read) && read.stamp > barrier && read.stamp <= latest {
			s.offer(write, id)
		}
	}
}

// stampsOf returns the range of the stamps of some events, which is empty if none is wanted.
func (g *graph) stampsOf(ids []eventID, wanted func(*event) bool) (earliest, latest int32) {
	earliest, latest = g.nextStamp(), -1
	for _, id := range ids {
		if e := &g.events[id]; wanted(e) {
			earliest, latest = min(earliest, e.stamp), max(latest, e.stamp)
		}
	}
	return earliest, latest
}

// raiseBarrier returns the stamp up to which nothing may be revisited, given one
// more event that is not among the causes of the revisiting write.
func (g *graph) raiseBarrier(barrier int32, id eventID, caused clock) int32 {
	e := &g.events[id]
	if e.kind == choiceEvent && e.value.low != 0 {
		return max(barrier, e.stamp)
	}
	if !e.accesses() {
		return barrier
	}
	if e.kind == readEvent && e.from != none {
		if source := &g.events[e.from]; source.stamp > e.stamp && !caused.has(source) {
			return max(barrier, source.stamp)
		}
	}
	if e.stamp <= barrier || e.refused {
		return barrier
	}
	if e.spurious {
		return e.stamp
	}
	for _, newer := range g.locations[e.location].writes[g.rankOf(id):] {
		if write := &g.events[newer]; write.stamp < e.stamp || caused.has(write) {
			return e.stamp
		}
	}
	return barrier
}

// revisit starts a level with what was added before a read and the causes of a write.
// It leaves the events that move in s.kept, for the caller to add.
func (s *search) revisit(read eventID, write *event) {
	if s.depth++; s.depth == len(s.levels) {
		s.levels = append(s.levels, level{})
	}
	next, caused := &s.levels[s.depth], s.clock(s.last(write.thread), causes)
	next.reader = s.events[read]
	keeps := func(e *event) bool { return e.stamp < next.reader.stamp || caused.has(e) }
	next.cut = int(read)
	for id := int(read) - 1; id >= 0 && s.events[id].nextStamp > next.reader.stamp; id-- {
		if !keeps(&s.events[id]) {
			next.cut = id
		}
	}
	next.saved = append(next.saved[:0], s.events[next.cut:]...)

	s.kept, s.renamed = s.kept[:0], s.renamed[:0]
	rename := func(id eventID) eventID {
		if int(id) < next.cut {
			return id
		}
		return s.renamed[int(id)-next.cut]
	}
	for id := eventID(next.cut); int(id) < len(s.events); id++ {
		s.renamed = append(s.renamed, eventID(next.cut+len(s.kept)))
		if e := &s.events[id]; keeps(e) {
			s.kept = append(s.kept, *e)
			moved := &s.kept[len(s.kept)-1]
			moved.from = rename(e.from)
			if e.kind == writeEvent {
				moved.placed = s.placeAmong(id, keeps)
			}
		}
	}
	write.from = rename(write.from)
	next.readerAt = next.cut + len(s.kept) + 1
	s.truncate(next.cut)
}

// placeAmong returns a write's rank among the kept writes that precede it in the list.
func (g *graph) placeAmong(id eventID, keeps func(*event) bool) int32 {
	e, place := &g.events[id], int32(1)
	for _, older := range g.locations[e.location].writes[:e.rank-1] {
		if older < id && keeps(&g.events[older]) {
			place++
		}
	}
	return place
}
