package caches

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
)

// scratchpad holds whole lines in place of the memory at their addresses. Any access to one of
// them goes there, and to no cache.
type scratchpad struct {
	fabric.Scratchpad
	layout
	dma
}

// layout says what the scratchpad holds.
type layout struct {
	places map[uint32]uint32 // in the front's lines, by tag
	// held counts the lines by a hash of their tags, so that most misses need no lookup in places.
	held   []uint32
	vacant []uint32 // places
	// buffers are the program's own, and arrays those that launches have moved in.
	buffers map[memory.Address]block
	arrays  map[span]block
	// idleFrom is a cycle before which no array may be moved out.
	idleFrom uint64
}

// span is the tags of an allocation.
type span struct {
	first, count uint32
}

// block is what the scratchpad holds of one allocation. A line that two share belongs to the first.
type block struct {
	places   []uint32
	idleFrom uint64 // of an array: the cycle from which it may be moved out
}

const tagClasses, tagClassShift = 1 << 12, 4

func newScratchpad(config fabric.Scratchpad, firstPlace, endPlace int) scratchpad {
	s := scratchpad{Scratchpad: config, dma: dma{engine: channel{bytesPerCycle: uint64(config.DMABytesPerCycle)}}}
	s.layout = layout{
		places: map[uint32]uint32{}, held: make([]uint32, tagClasses),
		buffers: map[memory.Address]block{}, arrays: map[span]block{},
	}
	for place := firstPlace; config.Size > 0 && place < endPlace; place++ {
		s.vacant = append(s.vacant, uint32(place))
	}
	return s
}

func (l *layout) clone() layout {
	return layout{
		places: maps.Clone(l.places), held: slices.Clone(l.held), vacant: slices.Clone(l.vacant),
		buffers: maps.Clone(l.buffers), arrays: maps.Clone(l.arrays), idleFrom: l.idleFrom,
	}
}

func (l *layout) classOf(tag uint32) *uint32 { return &l.held[tag>>tagClassShift%tagClasses] }

func (l *layout) find(tag uint32) (place uint32, isHeld bool) {
	if *l.classOf(tag) == 0 {
		return 0, false
	}
	place, isHeld = l.places[tag]
	return place, isHeld
}

func (h *Hierarchy) scratchpadHolds(address uint32) bool {
	_, isHeld := h.scratchpad.find(h.tagOf(uint64(address)))
	return isHeld
}

// accessInScratchpad returns the cycle in which DMA is done with the line. A store waits for that too.
func (l *Line) accessInScratchpad(kind Kind, now uint64) uint64 {
	l.dirty = l.dirty || kind != Read
	if l.dirty && l.Ready <= now {
		l.WriteTag = l.tag
	}
	return max(now, l.Ready)
}

func (h *Hierarchy) spanOf(base memory.Address, size uint64) span {
	first := h.tagOf(base)
	return span{first, h.tagOf(base+max(size, 1)-1) - first + 1}
}

// hold gives a line a vacant place, and takes it from the first cache.
func (h *Hierarchy) hold(tag uint32) (place uint32) {
	s := &h.scratchpad
	place, s.vacant = s.vacant[len(s.vacant)-1], s.vacant[:len(s.vacant)-1]
	s.places[tag] = place
	*s.classOf(tag)++
	h.Lines[place] = Line{ReadTag: tag, WriteTag: noTag, Home: inScratchpad, tag: tag}
	if len(h.levels) > 0 {
		if cached := h.levels[0].find(tag); cached != nil {
			h.Lines[place].dirty, *cached = cached.dirty, emptyLine
		}
	}
	return place
}

func (h *Hierarchy) vacate(b block) {
	s := &h.scratchpad
	for _, place := range b.places {
		delete(s.places, h.Lines[place].tag)
		*s.classOf(h.Lines[place].tag)--
		h.Lines[place], s.vacant = emptyLine, append(s.vacant, place)
	}
}

// ScratchpadBytes returns its size, which is 0 if there is none.
func (h *Hierarchy) ScratchpadBytes() int { return h.scratchpad.Size }

// Room returns the bytes of the scratchpad that the program's buffers leave.
func (h *Hierarchy) Room() uint64 {
	lines := len(h.scratchpad.vacant)
	for _, array := range h.scratchpad.arrays {
		lines += len(array.places)
	}
	return uint64(lines) << h.LineShift
}

// AddBuffer puts a new allocation, which starts a line and fits the [Hierarchy.Room], into the scratchpad.
func (h *Hierarchy) AddBuffer(cycle uint64, base memory.Address, size uint64) {
	h.saveLayout()
	s, tags := &h.scratchpad, h.spanOf(base, size)
	for _, array := range s.arraysByIdleness() {
		overlaps := array.first < tags.first+tags.count && tags.first < array.first+array.count
		if overlaps || len(s.vacant) < int(tags.count) {
			h.moveOut(array, cycle+h.trial.began)
		}
	}
	var buffer block
	for _, tag := range s.lacks(tags) {
		buffer.places = append(buffer.places, h.hold(tag))
	}
	s.buffers[base] = buffer
}

// RemoveBuffer gives back the room of the buffer that starts at base.
func (h *Hierarchy) RemoveBuffer(base memory.Address) {
	h.saveLayout()
	h.vacate(h.scratchpad.buffers[base])
	delete(h.scratchpad.buffers, base)
}

// lacks lists the tags that it does not hold.
func (l *layout) lacks(tags span) (lacking []uint32) {
	for i := range tags.count {
		if _, isHeld := l.find(tags.first + i); !isHeld {
			lacking = append(lacking, tags.first+i)
		}
	}
	return lacking
}

func (l *layout) arraysByIdleness() []span {
	return slices.SortedFunc(maps.Keys(l.arrays), func(a, b span) int {
		return cmp.Or(cmp.Compare(l.arrays[a].idleFrom, l.arrays[b].idleFrom), cmp.Compare(a.first, b.first), cmp.Compare(a.count, b.count))
	})
}
