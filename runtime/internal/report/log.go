package report

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

const (
	logLength      = 1 << 14
	entriesPerRace = 100 // kept after the first race
	maxRaces       = 100
)

// Log keeps a bounded stretch of a threaded run's memory events: that of the chosen window,
// or else the one that leads to the first race or to a failure, or else the first.
type Log struct {
	window      Window
	localScopes []ir.ScopeKey
	tracer      sim.Observer // may be nil
	tracesPlain bool

	threaded bool
	heard    uint64   // events since the first thread was started
	count    uint64   // of entries, dropped ones included
	ring     []entry  // the latest; entry N is at N % logLength
	opening  []entry  // the first, once the ring has overwritten them
	latest   []uint64 // by thread, the count just after its last entry
	closesAt uint64   // the count at which the log takes no more; 0 for never

	races []race // the first few
	raced uint64
}

// entry is an event, or a read that its thread made several times in a row.
type entry struct {
	kind    entryKind
	thread  sim.ThreadID
	other   sim.ThreadID // that it starts or joins
	cycle   uint64
	site    *sim.Site
	repeats uint64

	operation     ir.Kind
	contract      ir.Contract // nil for a range
	valueType     arith.Type
	bytes         sim.Range
	reads, writes bool
	read, written uint64
	name, source  sim.Occurrence
}

type entryKind uint8

const (
	accessEntry entryKind = iota // or a fence
	spawnEntry
	finishEntry
	joinEntry
	forgottenEntry // stands for the earlier access of a race, which the log no longer holds
)

type race struct {
	consistency.Race
	count uint64 // of the entries before its later access
}

var _ sim.Observer = (*Log)(nil)

// NewLog returns the observer for a run.
func NewLog(window Window, localScopes []ir.ScopeKey) *Log {
	return &Log{window: window, localScopes: localScopes}
}

// PassOnTo lets another observer, which may be nil, hear what it would hear alone.
func (l *Log) PassOnTo(tracer sim.Observer) {
	l.tracer, l.tracesPlain = tracer, tracer != nil && tracer.WantsPlain()
}

// Raced notes a race, whose later access is the next event.
func (l *Log) Raced(found consistency.Race) {
	if l.raced++; l.raced <= maxRaces {
		l.races = append(l.races, race{found, l.count})
	}
	if l.raced == 1 && !l.window.isChosen() {
		l.closesAt = l.count + entriesPerRace
	}
	clear(l.latest) // so that the access gets an entry of its own
}

// wants counts an event, and reports whether to keep it.
func (l *Log) wants(cycle uint64) bool {
	if !l.threaded {
		return false
	}
	l.heard++
	if l.window.isChosen() {
		return cycle >= l.window.From && cycle < l.window.To && l.count < logLength
	}
	return l.closesAt == 0 || l.count < l.closesAt
}

func (l *Log) add(e *entry) {
	for int(e.thread) >= len(l.latest) {
		l.latest = append(l.latest, 0)
	}
	if at := l.latest[e.thread]; at != 0 && l.count-at < logLength && e.reads && !e.writes {
		if last := &l.ring[(at-1)%logLength]; last.isRepeatedBy(e) {
			last.repeats++
			return
		}
	}
	if l.count == logLength {
		l.opening = slices.Clone(l.ring)
	}
	if l.count < logLength {
		l.ring = append(l.ring, *e)
	} else {
		l.ring[l.count%logLength] = *e
	}
	l.count++
	l.latest[e.thread] = l.count
}

func (e *entry) isRepeatedBy(read *entry) bool {
	return e.site == read.site && e.reads && !e.writes && e.bytes.Address == read.bytes.Address &&
		e.bytes.Size == read.bytes.Size && e.read == read.read && e.source == read.source
}

// stretch returns the first entries or the last, and the count of those before them.
func (l *Log) stretch(last bool) (entries []entry, skipped uint64) {
	switch {
	case l.opening == nil:
		return l.ring, 0
	case last:
		oldest := l.count % logLength
		return slices.Concat(l.ring[oldest:], l.ring[:oldest]), l.count - logLength
	default:
		return l.opening, 0
	}
}

// WantsPlain implements [sim.Observer].
func (l *Log) WantsPlain() bool { return true }

// Linearized implements [sim.Observer].
func (l *Log) Linearized(event *sim.Linearization) sim.Occurrence {
	action := event.Action
	name := sim.Occurrence{Thread: event.Thread, Site: action.Site, Number: l.heard + 1}
	if l.tracer != nil && (l.tracesPlain || action.MMIO || action.Contract != ir.Contract(ir.Plain{})) {
		name = l.tracer.Linearized(event)
	}
	if l.wants(event.Cycle) {
		l.add(&entry{
			thread: event.Thread, cycle: event.Cycle, site: action.Site,
			operation: action.Kind, contract: action.Contract, valueType: action.Type, bytes: event.Bytes,
			reads:  action.Kind != ir.Store && action.Kind != ir.Fence,
			writes: action.Kind == ir.Store || action.Kind == ir.AtomicRMW || event.Outcome.Success,
			read:   event.Outcome.Value & action.Type.Mask(), written: event.Written & action.Type.Mask(),
			name: name, source: event.Source,
		})
	}
	return name
}

// Initialized implements [sim.Observer].
func (l *Log) Initialized(thread sim.ThreadID, cycle uint64, object sim.Range, value [2]uint64) {
	if l.tracer != nil {
		l.tracer.Initialized(thread, cycle, object, value)
	}
}

// Touched implements [sim.Observer].
func (l *Log) Touched(thread sim.ThreadID, cycle uint64, bytes sim.Range, write bool, site *sim.Site) {
	if l.tracesPlain {
		l.tracer.Touched(thread, cycle, bytes, write, site)
	}
	if l.wants(cycle) {
		l.add(&entry{thread: thread, cycle: cycle, site: site, bytes: bytes, reads: !write, writes: write})
	}
}

// Forgot implements [sim.Observer].
func (l *Log) Forgot(address memory.Address, size uint64) {
	if l.tracesPlain {
		l.tracer.Forgot(address, size)
	}
}

// Spawned implements [sim.Observer].
func (l *Log) Spawned(parent, child sim.ThreadID, cycle uint64, site *sim.Site) {
	if l.tracer != nil {
		l.tracer.Spawned(parent, child, cycle, site)
	}
	l.threaded = true
	if l.wants(cycle) {
		l.add(&entry{kind: spawnEntry, thread: parent, other: child, cycle: cycle, site: site})
	}
}

// Finished implements [sim.Observer].
func (l *Log) Finished(thread sim.ThreadID, cycle uint64) {
	if l.tracer != nil {
		l.tracer.Finished(thread, cycle)
	}
	if l.wants(cycle) {
		l.add(&entry{kind: finishEntry, thread: thread, cycle: cycle})
	}
}

// Joined implements [sim.Observer].
func (l *Log) Joined(thread, joined sim.ThreadID, cycle uint64, site *sim.Site) {
	if l.tracer != nil {
		l.tracer.Joined(thread, joined, cycle, site)
	}
	if l.wants(cycle) {
		l.add(&entry{kind: joinEntry, thread: thread, other: joined, cycle: cycle, site: site})
	}
}
