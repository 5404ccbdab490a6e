package explore

import (
	"fmt"
	"slices"

	"github.com/weft/weft/sim"
)

// Relation is what an [Edge] says of two events.
type Relation uint8

// The relations.
const (
	ReadsFrom         Relation = iota // To reads what From wrote
	ModificationOrder                 // To is the next write to From's location
	SynchronizesWith                  // unless the other edges imply it; also starts and joins of threads
	RacesWith
)

// Edge relates two events of a diagram by their indices.
type Edge struct {
	Relation Relation
	From, To int
}

// Diagram returns the execution with each event after its causes. It adds the steps that
// are part of the fault but no events, such as a plain access that races. They have Number 0.
func (f *Fault) Diagram() ([]Event, []Edge) { return f.diagram.events, f.diagram.edges }

type diagram struct {
	events []Event
	edges  []Edge
}

// moment places one side of a race in its thread.
type moment struct {
	index   int32 // of its own event, or else of the one after it
	isEvent bool
}

// drawing builds a fault's diagram.
type drawing struct {
	narrator
	diagram diagram
	fault   *Fault
	drawn   []int  // by event; the halves of an update share one
	sides   [2]int // of a race
}

func (n narrator) draw(fault *Fault) diagram {
	d := drawing{narrator: n, fault: fault, drawn: make([]int, len(n.events))}
	for id := range eventID(len(n.events)) {
		d.addEvent(id)
	}
	switch fault.Verdict {
	case Race:
		d.addRace()
	case Deadlock:
		for _, wait := range fault.Waits {
			d.add(Event{Thread: wait.Thread, Site: wait.Site, What: "waits for ever"})
		}
	default:
		d.add(Event{Thread: fault.Thread, What: fmt.Sprint("fails: ", fault.Cause)})
	}
	for id := range eventID(len(n.events)) {
		d.addEdgesOf(id)
	}
	return d.diagram
}

func (d *drawing) add(e Event) int {
	d.diagram.events = append(d.diagram.events, e)
	return len(d.diagram.events) - 1
}

func (d *drawing) addEvent(id eventID) {
	e := &d.events[id]
	d.drawn[id] = -1 // for the read of an update, until its write comes
	if d.isShown(id) {
		d.drawn[id] = d.add(d.event(id))
	}
	if e.kind == writeEvent && e.update {
		d.drawn[e.from] = d.drawn[id]
	}
	d.addPlainSides(e.thread, e.index+1)
}

// addPlainSides adds the racing accesses that come just before a thread's event of this index.
func (d *drawing) addPlainSides(thread sim.ThreadID, index int32) {
	if d.fault.Verdict != Race {
		return
	}
	for side, access := range d.fault.Accesses {
		if access.Thread == thread && d.fault.moments[side] == (moment{index: index}) {
			what := fmt.Sprintf("%s of %s", access.kind(), d.fault.Location)
			d.sides[side] = d.add(Event{Thread: thread, Site: access.Site, What: what})
		}
	}
}

func (d *drawing) addRace() {
	for side, at := range d.fault.moments {
		if at.isEvent {
			d.sides[side] = d.drawn[d.threads[d.fault.Accesses[side].Thread].events[at.index]]
		}
	}
	d.diagram.edges = append(d.diagram.edges, Edge{RacesWith, d.sides[0], d.sides[1]})
}

func (d *drawing) relate(relation Relation, from, to eventID) {
	if from != none && d.drawn[from] >= 0 && d.drawn[to] >= 0 {
		d.diagram.edges = append(d.diagram.edges, Edge{relation, d.drawn[from], d.drawn[to]})
	}
}

func (d *drawing) addEdgesOf(id eventID) {
	e := &d.events[id]
	switch e.kind {
	case readEvent:
		d.relate(ReadsFrom, e.from, id)
	case writeEvent:
		d.relate(ModificationOrder, d.locations[e.location].writeAt(e.rank-1), id)
	case spawnEvent:
		// The thread's first step may be a plain access that races.
		isChilds := func(drawn Event) bool { return drawn.Thread == sim.ThreadID(e.value.low) }
		if first := slices.IndexFunc(d.diagram.events, isChilds); first >= 0 {
			d.diagram.edges = append(d.diagram.edges, Edge{SynchronizesWith, d.drawn[id], first})
		}
	default:
	}
	for _, source := range d.synchronizers(id) {
		d.relate(SynchronizesWith, source, id)
	}
}

// synchronizers returns the latest events that happen before one, but not before its predecessor.
func (g *graph) synchronizers(id eventID) []eventID {
	e := &g.events[id]
	var gained []eventID
	for thread, count := range g.clock(id, happensBefore) {
		if count == 0 || sim.ThreadID(thread) == e.thread {
			continue
		}
		if latest := g.threads[thread].events[count-1]; !g.before(latest, e.previous) {
			gained = append(gained, latest)
		}
	}
	return slices.DeleteFunc(slices.Clone(gained), func(early eventID) bool {
		return slices.ContainsFunc(gained, func(late eventID) bool { return late != early && g.before(early, late) })
	})
}
