package explorer

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// eventID indexes graph.events.
type eventID int32

// none stands for no event, and as the source of a read for the initial value.
const none eventID = -1

type eventKind uint8

const (
	readEvent eventKind = iota
	writeEvent
	fenceEvent
	startEvent
	spawnEvent
	joinEvent
	endEvent
	choiceEvent
	followEvent // makes an identical thread's event a cause; see symmetry.go
)

// event is a step with its outcome. An update is a read and then a write.
type event struct {
	step *step
	// after is what the thread does next. It is nil if the thread is still at the step.
	after  *segment
	value  datum // read or written; for a spawn, the new thread; for a choice, the option
	thread sim.ThreadID
	// from is the write that a read reads, the end that a join awaits, the event that
	// is followed, or the read of an update's write.
	from eventID
	// placed is the rank that a write took among those before it in the list.
	placed int32
	// stamp orders events by when they were first added. A revisited read keeps its own.
	stamp    int32
	kind     eventKind
	ordering ir.Ordering
	update   bool // it is half of an update
	spurious bool // it is a weak compare-exchange that failed for no reason
	refused  bool // it is a read after which the thread has to wait and try again

	// The rest follows from the other events.
	newest, creates bool // when it was added: it went last in the modification order; its location was new
	location        locationID
	rank            int32   // a write's place in the modification order, where the initial value has 0
	index           int32   // in its thread
	previous        eventID // in its thread, or the spawn of that
	releaseFence    eventID // the last in its thread
	nextStamp       int32
	firstRecord     int32
}

func (e *event) accesses() bool { return e.kind <= writeEvent }

// synchronizes reports whether an access can carry a release to an acquire.
func (e *event) synchronizes() bool { return e.ordering >= ir.Monotonic }

// isHidden reports whether only the search knows of the event.
func (e *event) isHidden() bool { return e.refused || e.kind == followEvent || e.kind == startEvent }

// advances reports whether the event completes its thread's step.
func (e *event) advances() bool {
	return !e.refused && e.kind != followEvent && e.kind != endEvent && (e.kind != readEvent || !e.update)
}

// clock holds, by thread, how many of that thread's events are in a set.
type clock []int32

func (c clock) has(e *event) bool { return c[e.thread] > e.index }

func (c clock) join(other clock) {
	other = other[:len(c)]
	for thread, count := range other {
		c[thread] = max(c[thread], count)
	}
}

// clockKind picks one of an event's clocks. The first two include the event.
type clockKind int

const (
	happensBefore clockKind = iota
	causes                  // by program order and reads-from
	message                 // what acquiring from a write brings; only writes have one
	clockKinds
)

// locationID names an atomic object for as long as no other kind of write replaces it.
type locationID int32

type location struct {
	writes    []eventID // in modification order
	reads     []eventID
	initial   datum      // before any event writes it
	family    locationID // the first object that it has replaced, or else itself
	undefined bool       // nothing has written the initial value
}

type thread struct {
	spawn  eventID      // none if it runs from the start
	twin   sim.ThreadID // an identical thread that started just before it, or noThread
	events []eventID
	next   *step // nil once it has ended
}

// graph is a partial execution. Its events are listed after their causes, so any
// prefix of the list is a graph too.
type graph struct {
	cells
	events  []event
	clocks  []int32
	width   int // of a clock
	threads []thread
	order   []sim.ThreadID // the threads that exist, in the order in which they get to run
	// The first objects entries of locations are in use. The rest are spare.
	locations  []location
	objects    locationID
	seqCst     []eventID
	unfinished int // the updates that have only their read
	// intact is the shortest that events has been since the runner last played it.
	intact int
}

// newGraph returns a graph whose first threads begin with these steps.
func newGraph(starts []*step) *graph {
	g := &graph{}
	for id, start := range starts {
		g.addThread(sim.ThreadID(id), thread{spawn: none, twin: noThread, next: start})
	}
	return g
}

func (g *graph) clock(id eventID, kind clockKind) clock {
	start := (int(id)*int(clockKinds) + int(kind)) * g.width
	return g.clocks[start : start+g.width]
}

// before reports whether a is b or happens before it.
func (g *graph) before(a, b eventID) bool {
	return b != none && g.clock(b, happensBefore).has(&g.events[a])
}

// last returns the event that a thread's next one follows.
func (g *graph) last(id sim.ThreadID) eventID {
	t := &g.threads[id]
	if len(t.events) == 0 {
		return t.spawn
	}
	return t.events[len(t.events)-1]
}

func (g *graph) hasEnded(id sim.ThreadID) bool { return g.threads[id].next == nil }

func (g *graph) nextStamp() int32 {
	if len(g.events) == 0 {
		return 0
	}
	return g.events[len(g.events)-1].nextStamp
}

// locate returns the object that a step accesses. A new one lasts only if the next event takes it.
func (g *graph) locate(s *step) locationID {
	if id, found := g.objectOf(s); found {
		return id
	}
	if int(g.objects) == len(g.locations) {
		g.locations = append(g.locations, location{})
	}
	at, first := &g.locations[g.objects], &s.words[0]
	held := g.holds(first).within(first.bytes)
	at.initial, at.undefined = datum{low: held.value >> first.shift() & s.Type.Mask()}, held.undefined == first.bytes
	at.family = g.objects
	if earlier := g.newestOverlap(g.cells.cells[first.cell].atomics, first.bytes, atomicsOf); earlier != 0 && g.recordAt(earlier).address == s.Address {
		at.family = g.locations[g.recordAt(earlier).location].family
	}
	if s.Wide {
		at.initial.high = g.holds(&s.words[1]).value
	}
	return g.objects
}

// rankOf returns the rank of a write, or of the write that a read reads.
func (g *graph) rankOf(id eventID) int32 {
	if id != none && g.events[id].kind == readEvent {
		id = g.events[id].from
	}
	if id == none {
		return 0
	}
	return g.events[id].rank
}

// writeAt returns the write of a rank.
func (l *location) writeAt(rank int32) eventID {
	if rank == 0 {
		return none
	}
	return l.writes[rank-1]
}

func (l *location) newest() eventID { return l.writeAt(int32(len(l.writes))) }

// valueOf returns what a read of a location gets from a write.
func (g *graph) valueOf(at *location, write eventID) datum {
	if write == none {
		return at.initial
	}
	return g.events[write].value
}

// replyTo returns what the thread gets back from an event.
func (g *graph) replyTo(e *event) Reply {
	read, reply := e.value, Reply{spurious: e.spurious}
	if e.kind == writeEvent {
		if !e.update {
			return reply
		}
		read = g.events[e.from].value
		reply.Success, reply.changed = true, read != e.value
	}
	if !e.step.blind {
		reply.Value, reply.High = read.low, read.high
	}
	return reply
}

// add appends an event, and what its thread does after it if that is known.
func (g *graph) add(added *event) eventID {
	id, stamp := eventID(len(g.events)), g.nextStamp()
	g.events = append(g.events, *added)
	g.clocks = slices.Grow(g.clocks, int(clockKinds)*g.width)[:len(g.events)*int(clockKinds)*g.width]
	e := &g.events[id]
	t := &g.threads[e.thread]
	e.index, e.previous, e.releaseFence = int32(len(t.events)), g.last(e.thread), none
	e.nextStamp, e.firstRecord = max(stamp, e.stamp+1), int32(len(g.records))
	t.events = append(t.events, id)
	if e.index > 0 {
		e.releaseFence = g.events[e.previous].releaseFence
	}
	if e.ordering == ir.SeqCst {
		g.seqCst = append(g.seqCst, id)
	}
	switch {
	case e.accesses():
		g.addAccess(id, e)
	case e.kind == fenceEvent && e.ordering.Releases():
		e.releaseFence = id
	case e.kind == spawnEvent:
		g.addThread(sim.ThreadID(e.value.low), thread{spawn: id, twin: e.step.target, next: e.step.child})
	case e.kind == endEvent:
		t.next = nil
	}
	g.setClocks(id)
	if e.after != nil {
		g.attach(e, e.after)
	}
	return id
}

func (g *graph) addAccess(id eventID, e *event) {
	e.location = g.locate(e.step)
	if e.creates = e.location == g.objects; e.creates {
		g.objects++
	}
	at := &g.locations[e.location]
	e.newest = e.kind == writeEvent && int(e.placed) > len(at.writes)
	switch {
	case e.kind == readEvent:
		at.reads = append(at.reads, id)
	case e.newest:
		at.writes, e.rank = append(at.writes, id), e.placed
	default:
		at.writes = slices.Insert(at.writes, int(e.placed-1), id)
		g.renumber(at, e.placed-1)
	}
	g.unfinished += e.openedUpdates()
	g.applyAtomic(e, e.creates)
}

func (e *event) openedUpdates() int {
	switch {
	case !e.update:
		return 0
	case e.kind == readEvent:
		return 1
	default:
		return -1
	}
}

// attach lets the thread of the newest event go on to its next step.
func (g *graph) attach(e *event, after *segment) {
	e.after, g.threads[e.thread].next = after, after.next
	g.apply(after, e.thread, e.index+1)
}

func (g *graph) renumber(at *location, from int32) {
	for i := from; int(i) < len(at.writes); i++ {
		g.events[at.writes[i]].rank = i + 1
	}
}

// truncate removes all but the first events.
func (g *graph) truncate(length int) {
	if length == len(g.events) {
		return
	}
	for id := len(g.events) - 1; id >= length; id-- {
		e := &g.events[id]
		t := &g.threads[e.thread]
		t.next = e.step
		dropLast(&t.events)
		if e.ordering == ir.SeqCst {
			dropLast(&g.seqCst)
		}
		switch {
		case e.accesses():
			g.removeAccess(e)
		case e.kind == spawnEvent:
			place := slices.Index(g.order, sim.ThreadID(e.value.low))
			g.order = slices.Delete(g.order, place, place+1)
		}
	}
	g.undo(g.events[length].firstRecord)
	g.events, g.intact = g.events[:length], min(g.intact, length)
	g.clocks = g.clocks[:length*int(clockKinds)*g.width]
}

func (g *graph) removeAccess(e *event) {
	switch at := &g.locations[e.location]; {
	case e.kind == readEvent:
		dropLast(&at.reads)
	case e.newest:
		dropLast(&at.writes)
	default:
		at.writes = slices.Delete(at.writes, int(e.placed-1), int(e.placed))
		g.renumber(at, e.placed-1)
	}
	if e.creates {
		g.objects--
	}
	g.unfinished -= e.openedUpdates()
}

func dropLast(ids *[]eventID) { *ids = (*ids)[:len(*ids)-1] }

// addThread puts a thread in g.order after its parent and all that its parent has spawned so
// far. That orders two threads alike in every execution, although their numbers may differ.
func (g *graph) addThread(id sim.ThreadID, added thread) {
	for int(id) >= len(g.threads) {
		g.threads = append(g.threads, thread{})
	}
	added.events = g.threads[id].events[:0]
	g.threads[id] = added
	g.widen(int(id) + 1)
	place := len(g.order)
	if added.spawn != none {
		parent := g.events[added.spawn].thread
		for place > 0 && !g.descends(g.order[place-1], parent) {
			place--
		}
	}
	g.order = slices.Insert(g.order, place, id)
}

func (g *graph) descends(id, ancestor sim.ThreadID) bool {
	for id != ancestor && g.threads[id].spawn != none {
		id = g.events[g.threads[id].spawn].thread
	}
	return id == ancestor
}

func (g *graph) unusedThread() sim.ThreadID {
	var id sim.ThreadID
	for slices.Contains(g.order, id) {
		id++
	}
	return id
}

func (g *graph) widen(width int) {
	if width <= g.width {
		return
	}
	rows := len(g.events) * int(clockKinds)
	wider := make([]int32, rows*width)
	for row := range rows {
		copy(wider[row*width:], g.clocks[row*g.width:(row+1)*g.width])
	}
	g.clocks, g.width = wider, width
}
