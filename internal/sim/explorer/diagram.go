package explorer

import (
	"fmt"
	"slices"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// moment places one side of a race in its thread.
type moment struct {
	index   int32 // of its own event, or else of the one after it
	isEvent bool
}

// drawing builds a fault's diagram.
type drawing struct {
	narrator
	diagram explore.Diagram
	fault   *finding
	drawn   []int  // by event; the halves of an update share one
	sides   [2]int // of a race
}

func (n narrator) draw(fault *finding) explore.Diagram {
	d := drawing{narrator: n, fault: fault, drawn: make([]int, len(n.events))}
	for id := range eventID(len(n.events)) {
		d.addEvent(id)
	}
	switch fault.Verdict {
	case explore.Race:
		d.addRace()
	case explore.Deadlock:
		for _, wait := range fault.Waits {
			d.add(explore.Event{Thread: wait.Thread, Site: wait.Site, What: "waits for ever"})
		}
	default:
		d.add(explore.Event{Thread: fault.Thread, What: fmt.Sprint("fails: ", fault.Cause)})
	}
	for id := range eventID(len(n.events)) {
		d.addEdgesOf(id)
	}
	return d.diagram
}

func (d *drawing) add(e explore.Event) int {
	d.diagram.Events = append(d.diagram.Events, e)
	return len(d.diagram.Events) - 1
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
	if d.fault.Verdict != explore.Race {
		return
	}
	for side, access := range d.fault.Accesses {
		if access.Thread == thread && d.fault.moments[side] == (moment{index: index}) {
			what := fmt.Sprintf("%s of %s", access.Kind(), d.fault.Location)
			d.sides[side] = d.add(explore.Event{Thread: thread, Site: access.Site, What: what})
		}
	}
}

func (d *drawing) addRace() {
	for side, at := range d.fault.moments {
		if at.isEvent {
			d.sides[side] = d.drawn[d.threads[d.fault.Accesses[side].Thread].events[at.index]]
		}
	}
	d.diagram.Edges = append(d.diagram.Edges, explore.Edge{Relation: explore.RacesWith, From: d.sides[0], To: d.sides[1]})
}

func (d *drawing) relate(relation explore.Relation, from, to eventID) {
	if from != none && d.drawn[from] >= 0 && d.drawn[to] >= 0 {
		d.diagram.Edges = append(d.diagram.Edges, explore.Edge{Relation: relation, From: d.drawn[from], To: d.drawn[to]})
	}
}

func (d *drawing) addEdgesOf(id eventID) {
	e := &d.events[id]
	switch e.kind {
	case readEvent:
		d.relate(explore.ReadsFrom, e.from, id)
	case writeEvent:
		d.relate(explore.ModificationOrder, d.locations[e.location].writeAt(e.rank-1), id)
	case spawnEvent:
		// The thread's first step may be a plain access that races.
		isChilds := func(drawn explore.Event) bool { return drawn.Thread == sim.ThreadID(e.value.low) }
		if first := slices.IndexFunc(d.diagram.Events, isChilds); first >= 0 {
			d.diagram.Edges = append(d.diagram.Edges, explore.Edge{Relation: explore.SynchronizesWith, From: d.drawn[id], To: first})
		}
	default:
	}
	for _, source := range d.synchronizers(id) {
		d.relate(explore.SynchronizesWith, source, id)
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
