package explorer

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

const (
	// maxPlaces bounds the places that a watcher remembers.
	maxPlaces = 1 << 12
	// spuriousRetries is how often in a row a loop repeats for no reason, if each
	// iteration changes something that does not decide whether the loop ends.
	spuriousRetries = 3
)

// watcher finds the iterations of a thread's loops that get it nowhere.
//
// It keeps a trail: a hash of the values that the innermost loop carried into this iteration
// and of all that the thread has read since. A thread whose trail comes back is at the same
// instruction with the same registers. If it has changed nothing meanwhile, and holds the
// locks that it held then, it would only do the same again.
type watcher struct {
	trail  uint64
	loops  []loop
	places map[uint64]visit // by trail

	steps int
	// changes lists the blocks that have changed since the oldest entry of places,
	// with nil for any other change. dropped counts the changes before that.
	changes []*block
	dropped int
	locks   []heldLock

	repeating bool // the iteration began as an earlier one did
	newAccess bool // since the last step, there was a plain access that repeats none
}

type visit struct {
	steps, changes int
	locks          uint64
}

type heldLock struct {
	address memory.Address
	serial  uint64
}

// loop is a loop that the thread is in.
type loop struct {
	entry     uint64 // the trail before it
	previous  iteration
	current   iteration
	polls     int // the iterations in a row that read the same
	retries   int // the iterations in a row that ended spuriously
	exhausted bool
	futile    bool // the last iteration ended spuriously, and changed nothing
}

type iteration struct {
	steering, carried uint64 // hashes of the values that it began with
	reads             uint64 // a hash of its atomic reads; 0 if it has none
	changes           int    // the watcher's count when it began
	spurious          bool   // its last attempt failed or woke spuriously
	counts            bool   // an update has changed a value
}

func (w *watcher) reset() {
	clear(w.places)
	*w = watcher{places: w.places, loops: w.loops[:0], changes: w.changes[:0], locks: w.locks[:0]}
}

func (w *watcher) changeCount() int { return w.dropped + len(w.changes) }

func (w *watcher) noteChange(b *block) {
	if len(w.loops) > 0 {
		w.changes = append(w.changes, b)
	}
}

// hasChanged reports whether anything has changed since the count of changes was
// since. It ignores blocks that the thread has both allocated and freed in that time.
func (w *watcher) hasChanged(since int, onlyMemory bool) bool {
	return since < w.dropped || slices.ContainsFunc(w.changes[since-w.dropped:], func(b *block) bool {
		if b == nil {
			return !onlyMemory
		}
		return b.live || b.owner != w || b.bornAt < since
	})
}

func (w *watcher) noteAccess(read uint64) {
	w.trail = mix(w.trail, read)
	w.newAccess = w.newAccess || !w.repeating
}

// noteOperation follows an operation, whether or not it was a step.
func (w *watcher) noteOperation(o *intent, reply Reply) {
	outcome := reply.key()
	read := mix(mix(outcome.value.low, outcome.value.high), uint64(outcome.tag))
	w.trail = mix(w.trail, read)
	reads, changes := o.Kind != ir.Store && o.Kind != ir.Fence, o.Kind == ir.Store || reply.changed
	for i := range w.loops {
		current := &w.loops[i].current
		if reads {
			current.reads = mix(mix(current.reads, o.Address), read) | 1
		}
		if o.weak {
			current.spurious = reply.spurious
		}
		current.counts = current.counts || (changes && reads && o.Role == NoRole)
	}
	switch {
	case !changes:
	case o.Role == Locks || o.Role == LocksShared:
		w.locks = append(w.locks, heldLock{o.Address, mix(uint64(w.steps), o.Address)})
	case o.Role == Unlocks:
		if held := slices.IndexFunc(w.locks, func(l heldLock) bool { return l.address == o.Address }); held >= 0 {
			w.locks = slices.Delete(w.locks, held, held+1)
		}
	default:
		w.noteChange(nil)
	}
}

func (w *watcher) noteSpurious(spurious bool) {
	for i := range w.loops {
		w.loops[i].current.spurious = spurious
	}
}

// allowsSpurious is false once more spurious failures and wake-ups would show nothing new.
func (w *watcher) allowsSpurious() bool {
	return !slices.ContainsFunc(w.loops, func(l loop) bool { return l.exhausted })
}

// wokeInVain reports whether the thread has done nothing since it woke spuriously.
func (w *watcher) wokeInVain() bool {
	if len(w.loops) == 0 {
		return false
	}
	l := &w.loops[len(w.loops)-1]
	return l.futile && !w.hasChanged(l.current.changes, false)
}

func (w *watcher) enterLoop() {
	w.trail = mix(w.trail, 0)
	w.loops = append(w.loops, loop{entry: w.trail})
}

func (w *watcher) leaveLoops(count int) {
	if w.loops = w.loops[:max(len(w.loops)-count, 0)]; len(w.loops) == 0 {
		w.forgetPlaces()
	}
	w.repeating = false
}

func (w *watcher) forgetPlaces() {
	clear(w.places)
	w.dropped, w.changes = w.changeCount(), w.changes[:0]
}

// iterate begins an iteration of the innermost loop, and returns how many in a row have read the same.
func (w *watcher) iterate(steering, carried []uint64) (polls int) {
	l := &w.loops[len(w.loops)-1]
	ended, next := l.current, iteration{steering: hashOf(steering), carried: hashOf(carried), changes: w.changeCount()}
	if l.polls++; ended.reads == 0 || ended.reads != l.previous.reads {
		l.polls = 0
	}
	if l.retries++; !ended.spurious || ended.steering != next.steering {
		l.retries = 0
	}
	l.exhausted = l.retries >= spuriousRetries ||
		(l.retries > 0 && ended.carried == next.carried && !ended.counts && !w.hasChanged(ended.changes, true))
	l.futile = l.retries > 0 && ended.carried == next.carried && !w.hasChanged(ended.changes, false)
	l.previous, l.current = ended, next
	w.trail = mix(mix(l.entry, next.steering), next.carried)
	_, w.repeating = w.places[w.trail]
	return l.polls
}

func hashOf(words []uint64) (hash uint64) {
	for _, word := range words {
		hash = mix(hash, word)
	}
	return hash
}

// visit reports whether the thread has been here before with nothing changed, and what it has done since.
func (w *watcher) visit() (since window, spins bool) {
	if len(w.loops) == 0 {
		return window{}, false
	}
	if len(w.places) >= maxPlaces || len(w.changes) >= maxPlaces {
		w.forgetPlaces()
	}
	here := visit{steps: w.steps, changes: w.changeCount()}
	for _, lock := range w.locks {
		here.locks += lock.serial
	}
	before, known := w.places[w.trail]
	if known && before.locks == here.locks && !w.hasChanged(before.changes, false) {
		return window{steps: here.steps - before.steps, plain: w.newAccess}, true
	}
	w.places[w.trail] = here
	w.trail = mix(w.trail, 0)
	return window{}, false
}
