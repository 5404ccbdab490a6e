package explorer

import (
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

const wordBytes = 8

// byteMask picks bytes of a word.
type byteMask uint8

const wholeWord byteMask = 0xff

// bits returns the bits of the bytes.
func (m byteMask) bits() uint64 {
	const everyByte, diagonal, topBits = 0x0101010101010101, 0x8040201008040201, 0x8080808080808080
	oneEach := uint64(m) * everyByte & diagonal
	return (oneEach + (topBits - everyByte)) & topBits >> 7 * 0xff
}

// contents is what a word holds.
type contents struct {
	value     uint64
	undefined byteMask // nothing has written these bytes
}

func (c contents) within(bytes byteMask) contents {
	return contents{c.value & bytes.bits(), c.undefined & bytes}
}

func (c contents) with(bytes byteMask, other contents) contents {
	kept, taken := c.within(^bytes), other.within(bytes)
	return contents{kept.value | taken.value, kept.undefined | taken.undefined}
}

// cellID numbers a word of memory, or the life of an allocation. Each access to an
// allocation reads its life, and allocating and freeing write it.
type cellID int32

// access is the part of a read or a write that lies in one cell.
type access struct {
	contents          // read or written, if it is plain
	pristine contents // of the whole cell, until an execution writes it
	site     *sim.Site
	address  memory.Address // of the first byte here
	size     uint64         // of the whole access
	cell     cellID
	bytes    byteMask
	checked  byteMask // read, and not written earlier in its segment
	write    bool
	life     bool   // the cell is an allocation's life
	frees    bool   // it ends that life
	early    bool   // it counts as part of the step before it
	harmless bool   // it cannot race
	onBehalf manner // if it reads a life, the kind of the program's access
}

type manner struct{ write, atomic bool }

// recordID counts records from 1.
type recordID int32

type cell struct {
	contents
	touched bool // or else it is pristine
	mixed   bool // atomic accesses of different sizes have overlapped here
	// The newest records of plain writes, plain reads and atomic accesses.
	writes, reads, atomics recordID
}

// record is an access that an execution has made. It is kept to find races, and to undo the access.
type record struct {
	*access
	before cell
	thread sim.ThreadID
	// time is how many of the thread's events a clock must hold to follow the access.
	time          int32
	location      locationID // if it is atomic
	wrote, atomic bool
	reach         *ir.Reach // of an atomic access, if some scopes hold groups
}

// race is a pair of records that race.
type race [2]recordID

// cells is the memory of the execution that a graph holds. Plain accesses are no
// events: while there is no race, each has just one write to read.
type cells struct {
	cells   []cell
	records []record
	races   []race // found since it was last emptied
}

func (m *cells) recordAt(id recordID) *record { return &m.records[id-1] }

func (m *cells) reserve(count cellID) {
	if missing := int(count) - len(m.cells); missing > 0 {
		m.cells = append(m.cells, make([]cell, missing)...)
	}
}

// holds returns the present contents of an access's cell.
func (m *cells) holds(a *access) contents {
	if c := &m.cells[a.cell]; c.touched {
		return c.contents
	}
	return a.pristine
}

// firstMismatch returns a read of a segment that would now get something else, or -1.
func (m *cells) firstMismatch(s *segment) (index int, held contents) {
	m.reserve(s.cells)
	for i := range s.accesses {
		if a := &s.accesses[i]; a.checked != 0 {
			if held := m.holds(a).within(a.checked); held != a.contents {
				return i, held
			}
		}
	}
	return -1, contents{}
}

// push starts the record of an access.
func (m *cells) push(a *access, thread sim.ThreadID, time int32) (*record, *cell) {
	c := &m.cells[a.cell]
	m.records = append(m.records, record{access: a, before: *c, thread: thread, time: time})
	if !c.touched {
		c.contents, c.touched = a.pristine, true
	}
	return &m.records[len(m.records)-1], c
}

// apply performs the accesses of a segment that follows so many events of its thread.
func (m *cells) apply(s *segment, thread sim.ThreadID, events int32) {
	m.reserve(s.cells)
	for i := range s.accesses {
		a, time := &s.accesses[i], events+1
		if a.early {
			time = events
		}
		r, c := m.push(a, thread, time)
		if r.wrote = a.write; a.write {
			c.contents, c.writes = c.with(a.bytes, a.contents), recordID(len(m.records))
		} else {
			c.reads = recordID(len(m.records))
		}
	}
}

// applyAtomic records an event's access. A cell holds the write that is last in the modification order.
func (m *cells) applyAtomic(e *event, isNewObject bool) {
	for half := range e.step.words {
		a := &e.step.words[half]
		r, c := m.push(a, e.thread, e.index+1)
		r.atomic, r.wrote, r.location, r.reach = true, e.kind == writeEvent, e.location, e.step.reach
		if isNewObject && m.newestOverlap(c.atomics, a.bytes, atomicsOf) != 0 {
			c.mixed = true
		}
		c.atomics = recordID(len(m.records))
		if e.newest {
			value := [2]uint64{e.value.low, e.value.high}[half]
			c.contents = c.with(a.bytes, contents{value: value << a.shift()})
		}
	}
}

func (a *access) shift() int { return 8 * bits.TrailingZeros8(uint8(a.bytes)) }

func (a *access) isSameObject(b *access) bool { return a.bytes == b.bytes && a.size == b.size }

// undo removes all but the first records.
func (m *cells) undo(length int32) {
	for i := len(m.records) - 1; i >= int(length); i-- {
		r := &m.records[i]
		m.cells[r.cell] = r.before
	}
	m.records = m.records[:length]
}

// chain picks one of a cell's lists of records.
type chain func(*cell) recordID

func writesOf(c *cell) recordID  { return c.writes }
func readsOf(c *cell) recordID   { return c.reads }
func atomicsOf(c *cell) recordID { return c.atomics }

func (m *cells) newestOverlap(id recordID, bytes byteMask, older chain) recordID {
	for id != 0 && m.recordAt(id).bytes&bytes == 0 {
		id = older(&m.recordAt(id).before)
	}
	return id
}

// objectOf returns the atomic object that a step accesses, unless a write of another kind has replaced it.
func (m *cells) objectOf(s *step) (location locationID, found bool) {
	for half := range s.words {
		a := &s.words[half]
		c := &m.cells[a.cell]
		id := c.atomics
		for id != 0 {
			if r := m.recordAt(id); r.bytes&a.bytes != 0 && (r.wrote || r.isSameObject(a)) {
				break
			}
			id = m.recordAt(id).before.atomics
		}
		if id == 0 || !m.recordAt(id).isSameObject(a) || (c.writes > id && m.newestOverlap(c.writes, a.bytes, writesOf) > id) {
			return 0, false
		}
		location = m.recordAt(id).location
	}
	return location, true
}

// findRaces checks the records from an index on, whose thread has seen the events in a clock.
func (m *cells) findRaces(from int32, seen clock) {
	for id := recordID(from + 1); int(id) <= len(m.records); id++ {
		r := m.recordAt(id)
		if r.harmless {
			continue
		}
		// All that is older than a plain write of the same bytes happens before that write.
		covering, uncovered := r.before.writes, r.bytes
		for ; covering != 0; covering = m.recordAt(covering).before.writes {
			m.compare(covering, id, uncovered, seen)
			if uncovered &^= m.recordAt(covering).bytes; uncovered == 0 {
				break
			}
		}
		if r.wrote {
			m.compareChain(r.before.reads, covering, readsOf, id, seen)
		}
		if !r.atomic || m.cells[r.cell].mixed || r.reach != nil {
			m.compareChain(r.before.atomics, covering, atomicsOf, id, seen)
		}
	}
}

func (m *cells) compareChain(newest, stop recordID, older chain, id recordID, seen clock) {
	for earlier := newest; earlier > stop; earlier = older(&m.recordAt(earlier).before) {
		m.compare(earlier, id, m.recordAt(id).bytes, seen)
	}
}

func (m *cells) compare(earlierID, laterID recordID, bytes byteMask, seen clock) {
	earlier, later := m.recordAt(earlierID), m.recordAt(laterID)
	switch {
	case earlier.bytes&bytes == 0, earlier.thread == later.thread, seen[earlier.thread] >= earlier.time:
	case !earlier.wrote && !later.wrote, earlier.harmless:
	case earlier.atomic && later.atomic && earlier.isSameObject(later.access) && (later.reach == nil || earlier.reach == nil || later.reach.Meets(*earlier.reach)):
	default:
		m.races = append(m.races, race{earlierID, laterID})
	}
}

// isOutdated reports whether another thread has since changed what a plain read got.
func (m *cells) isOutdated(r *record) bool {
	if r.atomic || r.checked == 0 || m.holds(r.access).within(r.checked) == r.contents {
		return false
	}
	c := &m.cells[r.cell]
	newest := max(m.newestOverlap(c.writes, r.checked, writesOf), m.newestOverlap(c.atomics, r.checked, atomicsOf))
	return m.recordAt(newest).thread != r.thread
}
