package explorer

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// snapshot is enough of an execution to build its graph again.
type snapshot struct {
	events []event
	names  map[memory.Address]sim.Range
}

func takeSnapshot(g *graph, r *runner) snapshot {
	s := snapshot{slices.Clone(g.events), map[memory.Address]sim.Range{}}
	for i := range g.records {
		s.names[g.records[i].address] = r.rangeAt(g.records[i].address)
	}
	return s
}

func (s snapshot) replay(observer sim.Observer) {
	g := newGraph([]*step{s.events[0].step})
	for i := range s.events {
		g.add(&s.events[i])
	}
	t := teller{
		graph: g, observer: observer, names: s.names, lastSeqCst: map[seqCstOrder]sim.Occurrence{},
		occurrences: make([]sim.Occurrence, len(g.events)), begun: make([]bool, g.objects),
	}
	for _, id := range g.linearOrder() {
		t.cycle++
		t.tell(id)
		for i := int(g.events[id].firstRecord); i < g.endOfRecords(id); i++ {
			t.tellPlain(&g.records[i])
		}
	}
}

// linearOrder lists the events after their causes, and in an order that suits the seq_cst ones if there is one.
func (g *graph) linearOrder() (order []eventID) {
	later, waits := make([][]eventID, len(g.events)), make([]int, len(g.events))
	var finder cycleFinder
	for _, id := range g.seqCst {
		for _, next := range finder.successors(g, id) {
			// An update is listed with its write.
			if next = g.whole(next); next != g.whole(id) {
				later[g.whole(id)], waits[next] = append(later[g.whole(id)], next), waits[next]+1
			}
		}
	}
	listed := make([]bool, len(g.events))
	isReady := func(id eventID) bool {
		e := &g.events[id]
		return !listed[id] && (e.previous == none || listed[e.previous]) && (e.from == none || e.isHidden() || listed[e.from])
	}
	for first := eventID(0); len(order) < len(g.events); {
		for listed[first] {
			first++
		}
		next := first
		for id := first; int(id) < len(g.events); id++ {
			if isReady(id) && waits[id] == 0 {
				next = id
				break
			}
		}
		order, listed[next] = append(order, next), true
		for _, id := range later[next] {
			waits[id]--
		}
	}
	return order
}

// whole returns the write of an update for its read, and any other event as it is.
func (g *graph) whole(id eventID) eventID {
	if e := &g.events[id]; e.kind == readEvent && e.update && g.last(e.thread) != id {
		return g.threads[e.thread].events[e.index+1]
	}
	return id
}

// teller turns events into what an observer hears.
type teller struct {
	*graph
	observer    sim.Observer
	names       map[memory.Address]sim.Range
	cycle       uint64
	occurrences []sim.Occurrence // of the events that have been told
	begun       []bool           // by location
	lastSeqCst  map[seqCstOrder]sim.Occurrence
}

// seqCstOrder is a scope with one of its groups.
type seqCstOrder struct {
	scope ir.Scope
	group ir.Group
}

func (t *teller) bytes(address memory.Address, size uint64) sim.Range {
	named := t.names[address]
	named.Size = size
	return named
}

func (t *teller) tell(id eventID) {
	switch e := &t.events[id]; {
	case !t.isShown(id), e.kind == choiceEvent:
	case e.kind == spawnEvent:
		t.observer.Spawned(e.thread, sim.ThreadID(e.value.low), t.cycle, e.step.Site)
	case e.kind == joinEvent:
		t.observer.Joined(e.thread, e.step.target, t.cycle, e.step.Site)
	case e.kind == endEvent:
		t.observer.Finished(e.thread, t.cycle)
	default:
		action := e.step.Action
		action.Issued, action.Retires = t.cycle, t.cycle
		l := sim.Linearization{Thread: e.thread, Cycle: t.cycle, Action: &action}
		if e.accesses() {
			t.describeAccess(e, &l)
		}
		access, _ := ir.AccessOf(action.Contract)
		order := seqCstOrder{access.Scope, e.group()}
		if e.ordering == ir.SeqCst {
			l.SeqCstPredecessor = t.lastSeqCst[order]
		}
		if t.occurrences[id] = t.observer.Linearized(&l); e.ordering == ir.SeqCst {
			t.lastSeqCst[order] = t.occurrences[id]
		}
	}
}

func (t *teller) describeAccess(e *event, l *sim.Linearization) {
	at, action := &t.locations[e.location], l.Action
	if l.Bytes = t.bytes(action.Address, e.step.size()); e.step.Wide {
		action.Payload = t.payloadOf(e)
	}
	if !t.begun[e.location] {
		t.begun[e.location] = true
		t.observer.Initialized(e.thread, t.cycle, l.Bytes, [2]uint64{at.initial.low, at.initial.high})
	}
	if e.kind == readEvent {
		if l.Outcome.Value = e.value.low; e.from != none {
			l.Source = t.occurrences[e.from]
		}
		if e.update || action.Kind == ir.AtomicRMW {
			// It has not written, which a trace can say only of a compare-exchange that reads another word.
			access, _ := ir.AccessOf(action.Contract)
			action.Kind, action.Contract = ir.Load, ir.Atomic{Ordering: readingHalf(e.ordering), Scope: access.Scope, Alignment: l.Bytes.Size}
		}
		return
	}
	if l.Written = e.value.low; e.update {
		l.Outcome = sim.Outcome{Value: t.events[e.from].value.low, Success: action.Kind == ir.CmpXchg}
	}
	for _, older := range at.writes[:e.rank-1] {
		if t.occurrences[older].Number != 0 {
			l.Source = t.occurrences[older]
		}
	}
}

func readingHalf(ordering ir.Ordering) ir.Ordering {
	switch ordering {
	case ir.Release:
		return ir.Monotonic
	case ir.AcqRel:
		return ir.Acquire
	default:
		return ordering
	}
}

func (t *teller) tellPlain(r *record) {
	size := uint64(bits.OnesCount8(uint8(r.bytes)))
	switch {
	case r.atomic, r.life && !r.frees, !t.observer.WantsPlain():
	case r.life:
		t.observer.Touched(r.thread, t.cycle, t.bytes(r.address, r.size), true, r.site)
	default:
		word := r.value >> r.shift()
		action := sim.Action{
			Kind: ir.Load, Contract: ir.Plain{}, Type: arith.Int(8 * int(size)), Address: r.address, Site: r.site, Issued: t.cycle, Retires: t.cycle,
		}
		if r.wrote {
			action.Kind = ir.Store
		}
		t.observer.Linearized(&sim.Linearization{
			Thread: r.thread, Cycle: t.cycle, Action: &action, Bytes: t.bytes(r.address, size), Outcome: sim.Outcome{Value: word}, Written: word,
		})
	}
}
