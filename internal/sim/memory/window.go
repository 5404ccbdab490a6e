package memory

import (
	"fmt"
	"path"
	"unsafe"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
)

const windowBits = 32

// Window is what a space knows of one allocation. With
//
//	offset := uint64(uint32(address) - w.Start)
//
// a read needs no further check if offset+size <= w.Readable, and finds its bytes at
// w.Data+offset. A write compares with w.Writable. Any other access must go through
// [Space.Load] or [Space.Store], which make it or know why it fails.
//
// It takes 32 bytes, as a program may have tens of millions of allocations.
type Window struct {
	Data               *byte // nil once freed, and in a delegated space
	Start              uint32
	Readable, Writable uint32
	Origin             Origin

	size     uint32
	live     bool
	readOnly bool
	// A local's place in the layout is rounded up to 2^roomBits bytes, and a heap block's has at least as many.
	roomBits uint8
}

// Windows returns the table that the upper half of an address indexes. It is valid until the
// next allocation, and the caller must not change it. An address past its end is not yet a fault.
func (s *Space) Windows() []Window { return s.windows }

func (w *Window) bytes() []byte { return unsafe.Slice(w.Data, w.Readable) }

func (w *Window) offsetOf(address Address) uint64 { return uint64(uint32(address) - w.Start) }

// base returns the first address of the allocation, given any address in its window.
func (w *Window) base(address Address) Address {
	return address>>windowBits<<windowBits | uint64(w.Start)
}

func (w *Window) hold(bytes []byte) {
	w.Data, w.Readable, w.Writable = unsafe.SliceData(bytes), uint32(len(bytes)), uint32(len(bytes))
}

// windowOf returns nil if address has never belonged to an allocation.
func (s *Space) windowOf(address Address) *Window {
	number := address >> windowBits
	switch {
	case number == 0:
		return nil
	case number < uint64(len(s.windows)):
		return &s.windows[number]
	default:
		return s.arenaWindow(number)
	}
}

func (s *Space) newWindow() uint32 {
	// Growing in small steps would leave garbage of several times the table's size.
	// Spare capacity takes no physical memory until it is used.
	const growth = 4
	if count := len(s.windows); count == cap(s.windows) {
		s.windows = append(make([]Window, 0, growth*max(count, 1)), s.windows...)
	}
	s.windows = append(s.windows, Window{})
	return uint32(len(s.windows) - 1)
}

// origin is what the allocations of one place in a program have in common.
type origin struct {
	kind Kind
	name string
	pos  ir.Position
	// array numbers, from 1, the first few large heap blocks that a place allocates. It is 0 for the rest.
	array int
}

// Origin numbers a place in a program that allocates.
type Origin uint32

// origins holds each origin once.
type origins struct {
	all    []origin
	ids    map[origin]Origin
	arrays map[Origin]int // how many large blocks have been told apart from each
	recent [256]Origin    // by a hash that is cheaper than the map's
}

// A program often allocates all its arrays in one helper function. The first large blocks of
// a place therefore get an origin each, so that the caches can count their accesses apart.
const leastArrayBytes, mostArraysOfAPlace = 256, 16

func (o *origins) idOf(a *Allocation) Origin {
	place := o.placeOf(a)
	if a.Kind != Heap || a.Size < leastArrayBytes || o.arrays[place] == mostArraysOfAPlace {
		return place
	}
	o.arrays[place]++
	array := o.all[place]
	array.array = o.arrays[place]
	o.all = append(o.all, array)
	return Origin(len(o.all) - 1)
}

func (o *origins) placeOf(a *Allocation) Origin {
	wanted := origin{kind: a.Kind, name: a.Name, pos: a.Pos}
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := uint64(a.Pos.Line)<<40 + uint64(a.Pos.Column)<<32 + uint64(uintptr(unsafe.Pointer(unsafe.StringData(a.Name))))
	guess := &o.recent[hash*goldenRatio>>56]
	if int(*guess) < len(o.all) && o.all[*guess] == wanted {
		return *guess
	}
	id, known := o.ids[wanted]
	if !known {
		id = Origin(len(o.all))
		o.all, o.ids[wanted] = append(o.all, wanted), id
	}
	*guess = id
	return id
}

func (s *Space) kindOf(w *Window) Kind { return s.origins.all[w.Origin].kind }

func (s *Space) describe(w *Window) Allocation {
	from := &s.origins.all[w.Origin]
	return Allocation{Kind: from.kind, Name: from.name, Pos: from.pos, Size: uint64(w.size)}
}

// OriginOf returns the origin of the allocation in whose window an address lies, or [Nowhere].
func (s *Space) OriginOf(address Address) Origin {
	if w := s.windowOf(address); w != nil {
		return w.Origin
	}
	return Nowhere
}

// Nowhere is the origin of an address that has never belonged to an allocation.
const Nowhere Origin = 0

// DescribeOrigin names its allocations, as in "heap block 2 from k.c:7".
func (s *Space) DescribeOrigin(o Origin) string {
	if o == Nowhere {
		return "no allocation"
	}
	from := &s.origins.all[o]
	text := from.kind.String()
	if from.name != "" {
		text += " " + symbol.Readable(from.name)
	}
	if from.array > 1 {
		text += fmt.Sprintf(" %d", from.array)
	}
	if from.pos.Line != 0 {
		text += fmt.Sprintf(" from %s", ir.Position{File: path.Base(from.pos.File), Line: from.pos.Line})
	}
	return text
}

// DataAround returns the bounds of the live allocation that an address points into, or just past.
// The size is 0 if there is none, or if it is no global, local or heap block.
func (s *Space) DataAround(address Address) (base Address, size uint64) {
	w := s.windowOf(address)
	if w == nil || !w.live || s.kindOf(w) > Heap || w.offsetOf(address) > uint64(w.size) {
		return 0, 0
	}
	return w.base(address), uint64(w.size)
}
