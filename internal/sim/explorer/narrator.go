package explorer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

// narrator puts a graph's events into words.
type narrator struct {
	*graph
	runner  *runner // which has played them
	numbers []int   // by event; the halves of an update share one
}

// describe gives f the execution g.
func (f *finding) describe(g *graph, r *runner) {
	n := narrator{g, r, make([]int, len(g.events))}
	counts := make([]int, len(g.threads))
	for id := range g.events {
		e := &g.events[id]
		if !e.isHidden() && e.kind != choiceEvent && (e.kind != writeEvent || !e.update) {
			counts[e.thread]++
		}
		n.numbers[id] = counts[e.thread]
	}
	for _, thread := range slices.Sorted(slices.Values(g.order)) {
		for _, id := range g.threads[thread].events {
			if n.isShown(id) {
				f.Execution = append(f.Execution, n.event(id))
			}
		}
	}
	if f.Verdict == explore.Race {
		f.Location = r.rangeAt(f.address).String()
	}
	if read := f.Unwritten; read != nil {
		f.Cause = r.blockAt(f.address).explainUnwritten(f.address, read.Size, read.Site)
	}
	f.Diagram, f.Replay = n.draw(f), takeSnapshot(g, r).replay
}

func (n narrator) event(id eventID) explore.Event {
	e := &n.events[id]
	told := explore.Event{Thread: e.thread, Number: n.numbers[id], Site: e.step.Site, What: n.what(e), IsChoice: e.kind == choiceEvent}
	if told.IsChoice {
		told.Number++
	}
	return told
}

// isShown is true of an update's read only if its write is missing.
func (g *graph) isShown(id eventID) bool {
	e := &g.events[id]
	return !e.isHidden() && (e.kind != readEvent || !e.update || g.last(e.thread) == id)
}

// rangeAt names a byte after its allocation.
func (r *recorder) rangeAt(address memory.Address) sim.Range {
	b := r.blockAt(address)
	if b == nil || address-b.base > b.Size {
		return sim.Range{Address: address}
	}
	name := b.Name
	if name == "" {
		name, _, _ = strings.Cut(b.String(), " (")
		if b.Pos.Line != 0 {
			pos := b.Pos
			pos.File = symbol.File(pos.File)
			name += " of " + pos.String()
		}
		name = "(" + name + ")"
	}
	return sim.Range{Address: address, Symbol: name, Offset: address - b.base}
}

func (n narrator) what(e *event) string {
	switch e.kind {
	case spawnEvent:
		return fmt.Sprintf("start thread %d", e.value.low)
	case joinEvent:
		return fmt.Sprintf("join thread %d", e.step.target)
	case endEvent:
		return "end"
	case choiceEvent:
		return describeChoice(e)
	case fenceEvent:
		return "fence " + e.ordering.String()
	}
	operation, ordering, name := e.step.Kind.String(), "plain", n.runner.rangeAt(e.step.Address)
	if update, ok := e.step.Contract.(ir.RMW); ok {
		operation = update.Kind.String()
	}
	if e.ordering != notAtomic {
		ordering = e.ordering.String()
	}
	switch {
	case e.kind == readEvent:
	case e.step.Role == Unlocks:
		return fmt.Sprintf("unlock %s", name)
	case e.step.Role != NoRole:
		return fmt.Sprintf("lock %s after %s", name, n.source(n.events[e.from].from))
	}
	return fmt.Sprintf("%s %s %s: %s", operation, ordering, name, n.effect(e))
}

func describeChoice(e *event) string {
	if e.step.meanings != nil {
		return e.step.meanings[e.value.low]
	}
	return fmt.Sprintf("take option %d of %d for what comes next", e.value.low+1, e.step.options)
}

func (n narrator) effect(e *event) string {
	switch {
	case e.kind == writeEvent && e.update:
		return n.effect(&n.events[e.from]) + ", writes " + n.formatValue(e)
	case e.kind == writeEvent:
		return fmt.Sprintf("writes %s after %s", n.formatValue(e), n.source(n.locations[e.location].writeAt(e.rank-1)))
	case e.from == none && n.locations[e.location].undefined:
		return "reads what nothing has written"
	}
	text := fmt.Sprintf("reads %s from %s", n.formatValue(e), n.source(e.from))
	switch {
	case e.spurious:
		return text + ", fails spuriously"
	case e.step.Kind != ir.Load && !e.update:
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

func (n narrator) formatValue(e *event) string {
	if e.step.Wide {
		return fmt.Sprintf("{%s, %s}", n.formatWord(e.step, e.value.low), n.formatWord(e.step, e.value.high))
	}
	return n.formatWord(e.step, e.value.low)
}

// formatWord takes a word that points into an allocation for a pointer, as C's atomics do not say which are.
func (n narrator) formatWord(s *step, word uint64) string {
	t, isUnsigned, within := s.Type, n.runner.x.options.IsUnsigned, n.runner.blockAt(s.Address)
	switch target := n.runner.rangeAt(word); {
	case t.IsFloat():
		return fmt.Sprint(t.Float(word))
	case target.Symbol != "":
		return "&" + target.String()
	case word != 0 && !t.IsInt():
		return fmt.Sprintf("%#x", word)
	case t.Signed(word) < 0 && isUnsigned != nil && isUnsigned(within.Allocation, s.Address-within.base, uint64(t.Bytes())):
		return fmt.Sprint(word)
	default:
		return fmt.Sprint(t.Signed(word))
	}
}
