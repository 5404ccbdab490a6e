package report

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// absent is the index of an entry that lies outside the stretch, or of none.
const absent = -1

// relations derives the arrows between the entries of a stretch. Package audit does the
// like for a whole trace, which a stretch from the middle of a run is not.
type relations struct {
	entries     []entry
	localScopes []ir.ScopeKey
	arrows      []arrow

	named    map[sim.Occurrence]int   // atomic writes
	writes   map[memory.Address][]int // by allocation
	follows  map[version]int          // the next write in the modification order
	releases map[int][]int            // by write, those in whose sequences it is
	clocks   map[int]clock            // of releases and of the starts and ends of threads
	threads  map[sim.ThreadID]*threadState
}

// version is an atomic write to an address, or the initial value there.
type version struct {
	write   sim.Occurrence
	address memory.Address
}

// clock holds, by thread, one more than the index of the last entry in a set.
type clock map[sim.ThreadID]int

type threadState struct {
	seen         clock
	start, end   int // its parent's spawn until it first acts; its finish
	releaseFence int
	pending      []int // the releases that an acquire fence would synchronize with
}

func relate(entries []entry, localScopes []ir.ScopeKey) []arrow {
	r := relations{
		entries: entries, localScopes: localScopes,
		named: map[sim.Occurrence]int{}, writes: map[memory.Address][]int{}, follows: map[version]int{},
		releases: map[int][]int{}, clocks: map[int]clock{}, threads: map[sim.ThreadID]*threadState{},
	}
	for i := range entries {
		r.add(i)
	}
	for i := range entries {
		if next, ok := r.follows[version{entries[i].name, entries[i].bytes.Address}]; ok && entries[i].writes && entries[i].isAtomic() {
			r.arrows = append(r.arrows, arrow{modificationOrder, i, next})
		}
	}
	return r.arrows
}

func (r *relations) thread(id sim.ThreadID) *threadState {
	if r.threads[id] == nil {
		r.threads[id] = &threadState{seen: clock{}, start: absent, end: absent, releaseFence: absent}
	}
	return r.threads[id]
}

func (r *relations) add(i int) {
	e := &r.entries[i]
	t := r.thread(e.thread)
	t.seen[e.thread] = i + 1
	r.synchronize(i, t.start)
	t.start = absent
	switch {
	case e.kind == forgottenEntry:
	case e.kind == spawnEntry:
		r.thread(e.other).start, r.clocks[i] = i, maps.Clone(t.seen)
	case e.kind == finishEntry:
		t.end, r.clocks[i] = i, maps.Clone(t.seen)
	case e.kind == joinEntry:
		r.synchronize(i, r.thread(e.other).end)
	case e.operation == ir.Fence:
		r.addFence(i, t)
	default:
		r.addAccess(i, t)
	}
}

// synchronize orders an entry after others, with an arrow from each that orders something new.
func (r *relations) synchronize(i int, sources ...int) {
	seen := r.thread(r.entries[i].thread).seen
	for _, source := range slices.Backward(sources) {
		if source == absent || seen[r.entries[source].thread] > source {
			continue
		}
		for thread, count := range r.clocks[source] {
			seen[thread] = max(seen[thread], count)
		}
		r.arrows = append(r.arrows, arrow{synchronizesWith, source, i})
	}
}

// withRelease returns a set of releases with another, less those that happen before one of the rest.
func (r *relations) withRelease(set []int, release int) []int {
	before := func(a, b int) bool { return r.clocks[b][r.entries[a].thread] > a }
	if release == absent || slices.ContainsFunc(set, func(other int) bool { return before(release, other) }) {
		return set
	}
	return append(slices.DeleteFunc(slices.Clone(set), func(other int) bool { return before(other, release) }), release)
}

// sharedOrdering returns 0 for an action that cannot synchronize with another thread.
func (r *relations) sharedOrdering(e *entry) ir.Ordering {
	access, _ := ir.AccessOf(e.contract)
	scope := access.Scope
	isLocal := scope.Kind == ir.SingleThreadScope || scope.Kind == ir.TargetScope && slices.Contains(r.localScopes, scope.Key)
	if isLocal || e.ordering() == ir.Unordered {
		return 0
	}
	return e.ordering()
}

func (r *relations) addFence(i int, t *threadState) {
	ordering := r.sharedOrdering(&r.entries[i])
	if ordering.Acquires() {
		r.synchronize(i, t.pending...)
		t.pending = nil
	}
	if ordering.Releases() {
		t.releaseFence, r.clocks[i] = i, maps.Clone(t.seen)
	}
}

func (r *relations) addAccess(i int, t *threadState) {
	e := &r.entries[i]
	ordering := r.sharedOrdering(e)
	if e.reads {
		r.addRead(i, t, ordering)
	}
	if !e.writes {
		return
	}
	r.writes[e.allocation()] = append(r.writes[e.allocation()], i)
	if e.isAtomic() {
		r.insertWrite(i)
	}
	switch {
	case ordering.Releases():
		r.clocks[i] = maps.Clone(t.seen)
		r.releases[i] = r.withRelease(r.releases[i], i)
	case ordering != 0:
		r.releases[i] = r.withRelease(r.releases[i], t.releaseFence)
	}
}

func (r *relations) addRead(i int, t *threadState, ordering ir.Ordering) {
	e := &r.entries[i]
	if e.source.Number == 0 {
		if source := r.lastWriteUnder(e); source != absent {
			r.arrows = append(r.arrows, arrow{readsFrom, source, i})
		}
		return
	}
	source, known := r.named[e.source]
	if !known {
		return
	}
	r.arrows = append(r.arrows, arrow{readsFrom, source, i})
	if e.writes {
		r.releases[i] = r.releases[source]
	}
	switch {
	case ordering.Acquires():
		r.synchronize(i, r.releases[source]...)
	case ordering != 0:
		for _, release := range r.releases[source] {
			t.pending = r.withRelease(t.pending, release)
		}
	}
}

// lastWriteUnder finds the source of a plain read, or of an atomic object's initial value.
func (r *relations) lastWriteUnder(read *entry) int {
	for _, i := range slices.Backward(r.writes[read.allocation()]) {
		write := &r.entries[i]
		if !write.overlaps(read.bytes.Address, read.bytes.Size) {
			continue
		}
		sameWord := write.bytes == read.bytes && write.contract != nil && read.contract != nil
		switch {
		case sameWord && write.isAtomic() && read.isAtomic():
			// The read is stale, and takes the value from before that write.
		case sameWord && write.written != read.read:
			// Weak memory has put that write before another.
		default:
			return i
		}
	}
	return absent
}

// insertWrite puts a write directly after its predecessor, which under weak memory may have had a successor.
func (r *relations) insertWrite(i int) {
	e := &r.entries[i]
	r.named[e.name] = i
	previous := version{e.source, e.bytes.Address}
	if next, taken := r.follows[previous]; taken && (e.source.Number != 0 || !r.isReplacedSince(next, e)) {
		r.follows[version{e.name, e.bytes.Address}] = next
	}
	r.follows[previous] = i
}

// isReplacedSince reports whether another kind of write has given e's object a new initial value.
func (r *relations) isReplacedSince(since int, e *entry) bool {
	return slices.ContainsFunc(r.writes[e.allocation()], func(i int) bool {
		write := &r.entries[i]
		return i > since && write.overlaps(e.bytes.Address, e.bytes.Size) && (!write.isAtomic() || write.bytes != e.bytes)
	})
}

// sidesOf finds the accesses of a race whose later one is not before entry from.
func sidesOf(found *consistency.Race, entries []entry, from int) (earlier, later int) {
	matches := func(i int, side consistency.Access) bool {
		e := &entries[i]
		return e.thread == side.By.Thread && e.site == side.Site && e.overlaps(found.Address, 1)
	}
	earlier, later = min(from, len(entries))-1, from
	for earlier > absent && !matches(earlier, found.Previous) {
		earlier--
	}
	if later >= len(entries) || !matches(later, found.Current) {
		later = absent
	}
	return earlier, later
}
