package explorer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir"
)

// This file finds a program's executions by brute force. It tries every write for
// every read in every interleaving, then every modification order, and keeps the
// candidates that satisfy RC11's axioms as the paper writes them.

// relation has a bit for each pair of events.
type relation [32]uint32

func (r relation) or(others ...relation) relation {
	for _, other := range others {
		for i := range r {
			r[i] |= other[i]
		}
	}
	return r
}

func (r relation) and(other relation) relation {
	for i := range r {
		r[i] &= other[i]
	}
	return r
}

func (r relation) minus(other relation) relation {
	for i := range r {
		r[i] &^= other[i]
	}
	return r
}

func (r relation) then(others ...relation) relation {
	for _, other := range others {
		for i, row := range r {
			r[i] = 0
			for j := 0; row != 0; j, row = j+1, row>>1 {
				r[i] |= other[j] * (row & 1)
			}
		}
	}
	return r
}

func (r relation) closure() relation {
	for {
		wider := r.or(r.then(r))
		if wider == r {
			return r
		}
		r = wider
	}
}

// candidateEvent is a read, a write or a fence.
type candidateEvent struct {
	name         string // thread.index
	thread, word int
	kind         ir.Kind
	ordering     ir.Ordering
	value        uint64
	from         int  // for a read, a write's index or -1 for the initial value
	updates      bool // a write that belongs to the read before it
	spurious     bool
}

type threadState struct {
	next, events int
	register     uint64
	waitsOn      int // one more than the index of the read
	blocked      bool
}

type reference struct {
	program    testProgram
	seen       map[string]bool
	executions []string
	race       bool
	deadlock   bool
}

func bruteForce(p testProgram) *reference {
	r := &reference{program: p, seen: map[string]bool{}}
	r.extend(nil, make([]threadState, len(p)))
	slices.Sort(r.executions)
	return r
}

func eventName(thread, index int) string { return fmt.Sprintf("%c%d", 'A'+thread, index) }

func readName(read, source string, spurious bool) string {
	return fmt.Sprint(read, "<", source, ":", spurious)
}

func executionKey(reads, order []string) string {
	slices.Sort(reads)
	return strings.Join(reads, " ") + " | " + strings.Join(order, " ")
}

func readNames(events []candidateEvent) (reads []string) {
	for _, e := range events {
		source := "-"
		if e.kind == ir.Load && e.from >= 0 {
			source = events[e.from].name
		}
		reads = append(reads, readName(e.name, source, e.spurious))
	}
	return reads
}

func (r *reference) extend(events []candidateEvent, threads []threadState) {
	key := executionKey(readNames(events), nil)
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	stuck := true
	for id, state := range threads {
		code := r.program[id]
		for state.next < len(code) && code[state.next].Guarded && state.register == 0 {
			state.next++
		}
		if state.next == len(code) || state.waitsOn != 0 || state.blocked {
			continue
		}
		stuck = false
		for from := -1; from < len(events); from++ {
			for _, spurious := range []bool{false, true} {
				if more, after, ok := perform(events, id, state, code[state.next], from, spurious); ok {
					r.extend(more, slices.Replace(slices.Clone(threads), id, id+1, after))
				}
			}
		}
	}
	if stuck {
		r.order(events, threads, nil)
	}
}

// perform adds an instruction's events, unless the choices make no sense for it.
func perform(events []candidateEvent, thread int, state threadState, in instruction, from int, spurious bool) ([]candidateEvent, threadState, bool) {
	events = slices.Clip(events)
	add := func(e candidateEvent) {
		e.name, e.thread, e.word = eventName(thread, state.events), thread, in.Word
		events, state.events = append(events, e), state.events+1
	}
	state.next++
	if in.Kind == ir.Store || in.Kind == ir.Fence {
		add(candidateEvent{kind: in.Kind, ordering: in.Ordering, value: in.Operand})
		return events, state, from < 0 && !spurious
	}
	read := candidateEvent{kind: ir.Load, ordering: in.Ordering, from: from, spurious: spurious}
	if from >= 0 {
		if events[from].kind != ir.Store || events[from].word != in.Word {
			return nil, state, false
		}
		read.value = events[from].value
	}
	matches := in.Kind == ir.CmpXchg && read.value == in.Expected
	if spurious && (!matches || !in.Weak) {
		return nil, state, false
	}
	writes, value := (in.Kind == ir.AtomicRMW && in.accepts(read.value)) || (matches && !spurious), in.Operand
	switch {
	case in.Kind == ir.CmpXchg && !writes:
		read.ordering = in.Failure
	case in.Kind == ir.AtomicRMW && !writes:
		read.ordering = ir.Monotonic
	case in.Kind == ir.AtomicRMW && in.Update == ir.RMWAdd:
		value = uint64(uint32(value + read.value))
	}
	// Two updates of one write are never consistent. Leaving them out only saves time.
	for i, e := range events {
		if writes && e.updates && e.word == in.Word && events[i-1].from == from {
			return nil, state, false
		}
	}
	add(read)
	state.register, state.blocked = in.registerFor(read.value), in.Assumes && read.value == 0
	if (in.Awaits && read.value == 0) || (!in.accepts(read.value) && !in.Tries) {
		state.waitsOn = len(events)
	}
	if writes {
		add(candidateEvent{kind: ir.Store, ordering: in.Ordering, value: value, updates: true})
	}
	return events, state, true
}

// order extends a list of writes, sorted by word, to all modification orders.
func (r *reference) order(events []candidateEvent, threads []threadState, writes []int) {
	for word := range testWords {
		extended := false
		for i, e := range events {
			if e.kind != ir.Store || e.word != word || slices.Contains(writes, i) {
				continue
			}
			extended = true
			// Cutting off the orders that part an update from its source only saves time.
			if !e.updates || events[i-1].from == newestOf(events, writes, word) {
				r.order(events, threads, append(slices.Clip(writes), i))
			}
		}
		if extended {
			return
		}
	}
	r.judge(events, threads, writes)
}

func newestOf(events []candidateEvent, writes []int, word int) int {
	for _, write := range slices.Backward(writes) {
		if events[write].word == word {
			return write
		}
	}
	return -1
}

func (r *reference) judge(events []candidateEvent, threads []threadState, writes []int) {
	consistent, race := checkAxioms(events, writes)
	if !consistent {
		return
	}
	r.race = r.race || race
	waiting, hopeless := false, true
	for _, state := range threads {
		if state.blocked {
			return
		}
		if state.waitsOn != 0 {
			read := events[state.waitsOn-1]
			waiting, hopeless = true, hopeless && newestOf(events, writes, read.word) == read.from
		}
	}
	if waiting {
		r.deadlock = r.deadlock || hopeless
		return
	}
	var order []string
	for _, write := range writes {
		order = append(order, events[write].name)
	}
	r.executions = append(r.executions, executionKey(readNames(events), order))
}

func checkAxioms(events []candidateEvent, writes []int) (consistent, race bool) {
	where := func(test func(i, j int, a, b *candidateEvent) bool) (r relation) {
		for i := range events {
			for j := range events {
				if test(i, j, &events[i], &events[j]) {
					r[i] |= 1 << j
				}
			}
		}
		return r
	}
	only := func(test func(*candidateEvent) bool) relation {
		return where(func(i, j int, a, _ *candidateEvent) bool { return i == j && test(a) })
	}
	id := only(func(*candidateEvent) bool { return true })
	fences := only(func(e *candidateEvent) bool { return e.kind == ir.Fence })
	stores := only(func(e *candidateEvent) bool { return e.kind == ir.Store })
	plain := only(func(e *candidateEvent) bool { return e.ordering == notAtomic })
	relaxed := only(func(e *candidateEvent) bool { return e.kind != ir.Fence && e.ordering >= ir.Monotonic })
	releases := only(func(e *candidateEvent) bool { return e.ordering.Releases() })
	acquires := only(func(e *candidateEvent) bool { return e.ordering.Acquires() })
	sc := only(func(e *candidateEvent) bool { return e.ordering == ir.SeqCst })

	sb := where(func(i, j int, a, b *candidateEvent) bool { return a.thread == b.thread && i < j })
	loc := where(func(_, _ int, a, b *candidateEvent) bool {
		return a.kind != ir.Fence && b.kind != ir.Fence && a.word == b.word
	})
	rf := where(func(i, _ int, _, b *candidateEvent) bool { return b.kind == ir.Load && b.from == i })
	rmw := where(func(i, j int, _, b *candidateEvent) bool { return b.updates && j == i+1 })
	mo := stores.then(loc, stores).and(where(func(i, j int, _, _ *candidateEvent) bool {
		return slices.Index(writes, i) < slices.Index(writes, j)
	}))
	rb := loc.then(stores).and(where(func(_, j int, a, _ *candidateEvent) bool {
		return a.kind == ir.Load && slices.Index(writes, a.from) < slices.Index(writes, j)
	}))

	eco := rf.or(mo, rb).closure()
	rs := stores.then(relaxed, id.or(rf.then(rmw).closure()))
	sw := releases.then(id.or(fences.then(sb)), rs, rf, relaxed, id.or(sb.then(fences)), acquires)
	hb := sb.or(sw).closure()
	scb := sb.or(sb.minus(loc).then(hb, sb.minus(loc)), hb.and(loc), mo, rb)
	scFences := sc.and(fences)
	psc := sc.or(scFences.then(hb)).then(scb, sc.or(hb.then(scFences))).or(scFences.then(hb.or(hb.then(eco, hb)), scFences))

	var empty relation
	coherent := hb.then(id.or(eco)).and(id) == empty
	atomic := rmw.and(rb.then(mo)) == empty
	unordered := where(func(i, j int, _, _ *candidateEvent) bool { return i != j && hb[i]>>j&1 == 0 && hb[j]>>i&1 == 0 })
	conflicts := stores.then(loc).or(loc.then(stores))
	return coherent && atomic && psc.closure().and(id) == empty, plain.then(conflicts.and(unordered)) != empty
}
