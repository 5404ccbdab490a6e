package explorer

import (
	"slices"

	"github.com/weft/weft/ir"
)

// This file is the model's part for scopes that hold groups of tiles. A release and an acquire
// synchronize only if each lies in the scope of the other, and each group has a seq_cst order of its own.

// acquireWithin joins into a clock the releases that acquire synchronizes with
// through read. The read is the acquire itself, or precedes an acquire fence.
func (g *graph) acquireWithin(into clock, acquire, read *event) {
	if read.refused || !read.synchronizes() {
		return
	}
	for id := read.from; id != none; {
		write := &g.events[id]
		if release := g.releaseFor(id, *acquire.step.reach); release != none {
			into.join(g.clock(release, happensBefore))
		}
		if !write.update {
			return
		}
		id = g.events[write.from].from
	}
}

// releaseFor returns a write itself, or else the last release fence before it, that meets an acquire's reach.
func (g *graph) releaseFor(write eventID, acquire ir.Reach) eventID {
	if !g.events[write].synchronizes() {
		return none
	}
	for id := write; id != none; {
		e := &g.events[id]
		if e.ordering.Releases() && e.step.reach.Meets(acquire) {
			return id
		}
		if e.index == 0 {
			break
		}
		id = g.events[e.previous].releaseFence
	}
	return none
}

// synchronizeWithin orders an acquire after the releases that it meets.
func (g *graph) synchronizeWithin(into clock, acquire *event) {
	if acquire.kind == readEvent {
		g.acquireWithin(into, acquire, acquire)
		return
	}
	for _, id := range g.threads[acquire.thread].events[:acquire.index] {
		if read := &g.events[id]; read.kind == readEvent {
			g.acquireWithin(into, acquire, read)
		}
	}
}

// group returns the tiles that an atomic event's scope holds.
func (e *event) group() ir.Group {
	if e.step.reach == nil {
		return ir.AllTiles()
	}
	return e.step.reach.Group
}

// closesCycle reports whether the newest event breaks the seq_cst axiom for some group.
func (f *cycleFinder) closesCycle(g *graph, id eventID) bool {
	if g.events[id].step.reach == nil {
		f.group = nil
		return f.closesCycleOfGroup(g, id)
	}
	var tried []ir.Group
	for _, member := range g.seqCst {
		if group := g.events[member].group(); !slices.Contains(tried, group) {
			if tried, f.group = append(tried, group), &g.events[member].step.reach.Group; f.closesCycleOfGroup(g, id) {
				return true
			}
		}
	}
	return false
}

// isOrdered reports whether an event is part of the seq_cst order at hand.
func (f *cycleFinder) isOrdered(e *event) bool {
	return e.ordering == ir.SeqCst && (f.group == nil || e.group() == *f.group)
}
