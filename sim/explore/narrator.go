package explore

import (
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
)

// narrator puts a graph's events into words.
type narrator struct {
	*graph
	program threads
	numbers []int // by event; the halves of an update share one
}

// describe gives f the execution g.
func (f *Fault) describe(g *graph, program threads) {
	var execution []Event
	n := narrator{g, program, make([]int, len(g.events))}
	counts := make([]int, len(g.threads))
	for id := range g.events {
		e := &g.events[id]
		if e.kind != writeEvent || !e.update {
			counts[e.thread]++
		}
		n.numbers[id] = counts[e.thread]
	}
	for _, thread := range slices.Sorted(slices.Values(g.order)) {
		for _, id := range g.threads[thread].events {
			if e := &g.events[id]; e.kind != readEvent || !e.update {
				execution = append(execution, Event{thread, n.numbers[id], e.step.Site, n.what(e)})
			}
		}
	}
	f.execution, f.diagram = execution, n.draw(f)
}

func (n narrator) what(e *event) string {
	switch e.kind {
	case spawnEvent:
		return fmt.Sprintf("start thread %d", e.value)
	case joinEvent:
		return fmt.Sprintf("join thread %d", e.step.target)
	case endEvent:
		return "end"
	case choiceEvent:
		return fmt.Sprintf("take option %d of %d for what comes next", e.value+1, e.step.options)
	case fenceEvent:
		return "fence " + e.ordering.String()
	}
	operation, ordering := e.step.Kind.String(), "plain"
	if update, ok := e.step.Contract.(ir.RMW); ok {
		operation = update.Kind.String()
	}
	if e.ordering != notAtomic {
		ordering = e.ordering.String()
	}
	return fmt.Sprintf("%s %s %s: %s", operation, ordering, n.program.name(e.location), n.effect(e))
}

func (n narrator) effect(e *event) string {
	switch {
	case e.kind == writeEvent && e.update:
		return n.effect(&n.events[e.from]) + ", writes " + formatValue(e)
	case e.kind == writeEvent:
		return fmt.Sprintf("writes %s after %s", formatValue(e), n.source(n.locations[e.location].writeAt(e.rank-1)))
	}
	text := fmt.Sprintf("reads %s from %s", formatValue(e), n.source(e.from))
	switch {
	case e.spurious:
		return text + ", fails spuriously"
	case e.step.Kind == ir.CmpXchg && !e.update:
		return text + ", fails"
	default:
		return text
	}
}

func (n narrator) source(write eventID) string {
	if write == none {
		return "the initial value"
	}
	return fmt.Sprintf("%d.%d", n.events[write].thread, n.numbers[write])
}

func formatValue(e *event) string {
	t := e.step.Type
	if !t.IsInt() {
		return fmt.Sprintf("%#x", e.value)
	}
	return fmt.Sprint(t.Signed(e.value))
}
