package explorer

import (
	"sync"
	"sync/atomic"
)

// What a thread does follows from the outcomes of its steps and from what it reads
// plainly. So each stretch between two steps is recorded once, as a segment, and the
// program runs only when a thread meets something new.

// segment is what a thread does from the outcome of one step to its next step.
type segment struct {
	accesses []access
	next     *step
	cells    cellID // one more than the highest that it or its step touches
	// identifies says that it can tell identical threads apart.
	identifies bool
	// onlyHandles says that it touches nothing but the handles of threads.
	onlyHandles bool
	// opaque says that it depends on more than memory, so that it is never used again.
	opaque  bool
	samples bool // see [Strand.NoteSample]

	// Segments form a search tree on the bits of their keys.
	key   segmentKey
	sides [2]atomic.Pointer[segment]
	// rivals follow the same outcome, but read something else. Their key is the first such read.
	rivals atomic.Pointer[segment]
}

type segmentKey struct {
	value datum
	tag   uint8
}

// slotFor returns the place in a tree that holds a key, or else should.
func slotFor(slot *atomic.Pointer[segment], key segmentKey) *atomic.Pointer[segment] {
	path := mix(key.value.low, key.value.high<<8|uint64(key.tag))
	for found := slot.Load(); found != nil && found.key != key; found = slot.Load() {
		slot, path = &found.sides[path&1], path>>1
	}
	return slot
}

// mix adds a word to a hash.
func mix(hash, word uint64) uint64 {
	const golden, scrambler = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9
	hash = (hash*golden + word + 1) * scrambler
	hash = (hash ^ hash>>32) * golden
	return hash ^ hash>>29
}

// vacancy is where a segment that was not found belongs.
type vacancy struct {
	slot *atomic.Pointer[segment]
	key  segmentKey
}

// lookUp returns the segment that follows an outcome of a step with memory as it is.
func (m *cells) lookUp(after *step, outcome Reply) (*segment, vacancy) {
	key, tree := outcome.key(), &after.segments
	for {
		slot := slotFor(tree, key)
		found := slot.Load()
		if found == nil || found.key != key {
			return nil, vacancy{slot, key}
		}
		index, held := m.firstMismatch(found)
		if index < 0 {
			return found, vacancy{}
		}
		key, tree = segmentKey{datum{held.value, uint64(index)}, uint8(held.undefined)}, &found.rivals
	}
}

// cache is what the workers share of the segments that they record.
type cache struct {
	budget int64
	bytes  atomic.Int64

	mutex sync.Mutex
	cells map[wordKey]cellID
}

// cacheBytes bounds the segments that are kept for reuse.
const cacheBytes = 96 << 20

func (c *cache) isFull() bool { return c.bytes.Load() >= c.budget }

// keep stores s for reuse. If another worker fills the place first, s is dropped, which costs only time.
func (c *cache) keep(s *segment, place vacancy) {
	const bytesOfASegment, bytesOfAnAccess = 512, 80
	if s.opaque || c.isFull() {
		return
	}
	s.key = place.key
	c.bytes.Add(bytesOfASegment + bytesOfAnAccess*int64(len(s.accesses)))
	place.slot.CompareAndSwap(nil, s)
}

// cellOf numbers words densely.
func (c *cache) cellOf(key wordKey) cellID {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id, known := c.cells[key]
	if !known {
		id = cellID(len(c.cells))
		c.cells[key] = id
	}
	return id
}

// forget cuts the trees off an event, so that only its own segment stays in memory.
func (e *event) forget() {
	if e.step == nil {
		return
	}
	e.step.segments.Store(nil)
	if e.step.child != nil {
		e.step.child.segments.Store(nil)
	}
	if s := e.after; s != nil {
		s.sides[0].Store(nil)
		s.sides[1].Store(nil)
		s.rivals.Store(nil)
		s.next.segments.Store(nil)
	}
}
