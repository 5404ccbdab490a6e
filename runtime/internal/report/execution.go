package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

const maxEvents = 2000

// execution is memory events, each after its causes, and the arrows between them.
type execution struct {
	Note   string      `json:"note"` // which events these are
	Events []eventView `json:"events"`
	Arrows []arrow     `json:"arrows"`
}

type eventView struct {
	Thread sim.ThreadID `json:"thread"`
	When   string       `json:"when"` // its cycle or, in a check, its number
	Cycle  uint64       `json:"cycle,omitzero"`
	Text   string       `json:"text"`
	Place  placeID      `json:"place"`
	Kernel string       `json:"kernel,omitzero"`
	Actor  string       `json:"actor,omitzero"` // on the host core, the function
	Fault  bool         `json:"fault,omitzero"`
}

type relation string

const (
	readsFrom         relation = "rf"
	modificationOrder relation = "mo"
	synchronizesWith  relation = "sw"
	racesWith         relation = "race"
)

// arrow relates two events by their indices.
type arrow struct {
	Relation relation `json:"relation"`
	From     int      `json:"from"`
	To       int      `json:"to"`
}

func newEventView(thread sim.ThreadID, site *sim.Site, text string, places *places) eventView {
	const maxTextBytes = 300
	view := eventView{Thread: thread, Text: wording.Shorten(text, maxTextBytes), Place: places.ofSite(site)}
	if site != nil {
		view.Kernel, view.Actor = site.Kernel, site.Actor
	}
	return view
}

// execution returns nil for a program that started no thread.
func (l *Log) execution(failed bool, places *places) *execution {
	if !l.threaded {
		return nil
	}
	fromEnd := !l.window.isChosen() && (failed || l.raced > 0)
	entries, skipped := l.stretch(fromEnd)
	entries, races := l.addRaces(entries, skipped)
	arrows := append(relate(entries, l.localScopes), races...)

	shown := worthShowing(entries, arrows)
	isCut := len(shown) > maxEvents || l.isCut(entries)
	if surplus := len(shown) - maxEvents; surplus > 0 && fromEnd {
		cutoff := shown[surplus]
		shown = slices.DeleteFunc(shown, func(i int) bool { return i < cutoff && !touches(races, i) })
	} else if surplus > 0 {
		shown = shown[:maxEvents]
	}
	x := &execution{Note: l.describe(isCut, fromEnd, spanOf(entries, shown, races))}
	x.show(entries, shown, arrows, places)
	return x
}

// isCut reports whether the run had events that entries lack.
func (l *Log) isCut(entries []entry) bool {
	var held uint64
	for i := range entries {
		held += 1 + entries[i].repeats
	}
	return held < l.heard
}

func touches(arrows []arrow, i int) bool {
	return slices.ContainsFunc(arrows, func(a arrow) bool { return a.From == i || a.To == i })
}

// addRaces returns an arrow for each race whose later access is among entries. Where the
// earlier one is not, it puts an entry for it in front.
func (l *Log) addRaces(entries []entry, skipped uint64) ([]entry, []arrow) {
	var front []entry
	var arrows []arrow
	for _, found := range l.races {
		if found.count < skipped {
			continue
		}
		earlier, later := sidesOf(&found.Race, entries, int(found.count-skipped))
		if later == absent {
			continue
		}
		if earlier == absent {
			front = append(front, earlierSide(&found.Race))
			earlier = -len(front)
		}
		arrows = append(arrows, arrow{racesWith, earlier, later})
	}
	slices.Reverse(front)
	for i := range arrows {
		arrows[i].From += len(front)
		arrows[i].To += len(front)
	}
	return append(front, entries...), arrows
}

func earlierSide(found *consistency.Race) entry {
	side := found.Previous
	bytes := sim.Range{Address: found.Address, Size: side.Size, Symbol: found.Allocation.Name, Offset: found.Address - found.Base}
	return entry{kind: forgottenEntry, thread: side.By.Thread, site: side.Site, bytes: bytes, writes: side.Write}
}

// worthShowing leaves out the plain accesses that have nothing to do with another thread, and
// the plain reads of a write that their thread has read before.
func worthShowing(entries []entry, arrows []arrow) (shown []int) {
	shared := make([]bool, len(entries))
	type delivery struct {
		write int
		to    sim.ThreadID
	}
	delivered := map[delivery]bool{}
	for _, a := range arrows {
		d := delivery{a.From, entries[a.To].thread}
		if a.Relation == racesWith || a.Relation == readsFrom && entries[a.From].thread != d.to && !delivered[d] {
			shared[a.From], shared[a.To], delivered[d] = true, true, true
		}
	}
	for i := range entries {
		e := &entries[i]
		if isPlain := e.contract == nil || e.contract == ir.Contract(ir.Plain{}); shared[i] || e.kind != accessEntry || !isPlain {
			shown = append(shown, i)
		}
	}
	return shown
}

// spanOf names the cycles that the page covers. The earlier access of a race may lie far before them.
func spanOf(entries []entry, shown []int, races []arrow) string {
	start := slices.IndexFunc(shown, func(i int) bool { return !touches(races, i) })
	if start < 0 {
		return "no cycles"
	}
	first, last := entries[shown[start]].cycle, entries[shown[len(shown)-1]].cycle
	return fmt.Sprintf("cycles %s to %s", wording.Grouped(first), wording.Grouped(last))
}

func (l *Log) describe(isCut, fromEnd bool, span string) string {
	const plain = " Plain accesses appear where they race or first pass a value to a thread."
	others := fmt.Sprintf(" The run has %s memory events in all, and --report-window chooses another stretch.", wording.Grouped(l.heard))
	switch {
	case l.window.isChosen():
		return fmt.Sprintf("Cut to %s, the events of the window %d:%d that fit the page.", span, l.window.From, l.window.To) + others + plain
	case !isCut:
		return "The whole run, from the start of its first thread." + plain
	case l.raced > 0:
		return "Cut to " + span + ", around the first race." + others + plain
	case fromEnd:
		return "Cut to " + span + ", the last before the failure." + others + plain
	default:
		return "Cut to " + span + ", the first with threads." + others + plain
	}
}

// show adds some of the entries, and the arrows that have both ends among them.
func (x *execution) show(entries []entry, shown []int, arrows []arrow, places *places) {
	for _, i := range shown {
		e := &entries[i]
		view := newEventView(e.thread, e.site, e.String(), places)
		view.Cycle = e.cycle
		if view.When = wording.Grouped(e.cycle); e.kind == forgottenEntry {
			view.When = "earlier"
		}
		x.Events = append(x.Events, view)
	}
	for _, a := range arrows {
		from, hasFrom := slices.BinarySearch(shown, a.From)
		to, hasTo := slices.BinarySearch(shown, a.To)
		// A thread's start orders all of it, so its arrow goes to the first event in sight.
		if spawn := &entries[a.From]; spawn.kind == spawnEntry && !hasTo {
			next := slices.IndexFunc(x.Events[to:], func(e eventView) bool { return e.Thread == spawn.other })
			to, hasTo = to+next, next >= 0
		}
		if hasFrom && hasTo {
			x.addArrow(arrow{a.Relation, from, to})
		}
	}
}

func (x *execution) addArrow(a arrow) {
	x.Arrows = append(x.Arrows, a)
	if a.Relation == racesWith {
		x.Events[a.From].Fault, x.Events[a.To].Fault = true, true
	}
}

func (e *entry) allocation() memory.Address { return e.bytes.Address - e.bytes.Offset }

func (e *entry) overlaps(address memory.Address, size uint64) bool {
	return e.bytes.Address < address+size && address < e.bytes.Address+e.bytes.Size
}

func (e *entry) isAtomic() bool { return e.ordering() != 0 }

// ordering is 0 for a plain access.
func (e *entry) ordering() ir.Ordering {
	if exchange, ok := e.contract.(ir.CompareExchange); ok && !e.writes {
		return exchange.Failure
	}
	access, _ := ir.AccessOf(e.contract)
	return access.Ordering
}

func (e *entry) String() string {
	switch {
	case e.kind == spawnEntry:
		return fmt.Sprintf("start thread %d", e.other)
	case e.kind == joinEntry:
		return fmt.Sprintf("join thread %d", e.other)
	case e.kind == finishEntry:
		return "end"
	case e.operation == ir.Fence:
		return "fence " + e.ordering().String()
	case e.repeats > 0:
		return fmt.Sprintf("%s (%s times)", e.access(), wording.Grouped(1+e.repeats))
	default:
		return e.access()
	}
}

func (e *entry) access() string {
	if e.contract == nil {
		return fmt.Sprintf("%d-byte %s of %s", e.bytes.Size, readOrWrite(e.writes), e.bytes)
	}
	operation, ordering := e.operation.String(), e.contract.String()
	if update, ok := e.contract.(ir.RMW); ok {
		operation = update.Kind.String()
	}
	if e.isAtomic() {
		ordering = e.ordering().String()
	}
	text := fmt.Sprintf("%s %s %s: ", operation, ordering, e.bytes)
	switch {
	case e.reads && e.writes:
		return text + "reads " + e.value(e.read) + ", writes " + e.value(e.written)
	case e.writes:
		return text + "writes " + e.value(e.written)
	case e.operation == ir.CmpXchg:
		return text + "reads " + e.value(e.read) + ", fails"
	default:
		return text + "reads " + e.value(e.read)
	}
}

func readOrWrite(writes bool) string {
	if writes {
		return "write"
	}
	return "read"
}

func (e *entry) value(word uint64) string {
	switch t := e.valueType; {
	case t.IsFloat():
		return strconv.FormatFloat(t.Float(word), 'g', -1, t.Bits())
	case t == arith.Ptr || t == arith.I1:
		return fmt.Sprintf("%#x", word)
	default:
		return strconv.FormatInt(t.Signed(word), 10)
	}
}
