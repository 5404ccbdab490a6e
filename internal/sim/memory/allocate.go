package memory

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/weft/weft/ir"
)

// Kind says how an allocation came to be.
type Kind uint8

// The kinds of allocation.
const (
	Global     Kind = iota
	Stack           // freed when its function returns
	Heap            // from malloc
	Scratchpad      // from weft_scratchpad_alloc
	Function        // has an address and no bytes
	Undefined       // a global that is only declared; it too has no bytes
	Device          // only accesses that are bound to MMIO reach it

	kindCount
)

// Allocation describes an allocation to whoever reads a fault.
type Allocation struct {
	Kind Kind
	Name string      // may be empty
	Pos  ir.Position // where it was made; may be empty
	Size uint64
	// Align is a power of two, or 0 for a page's. Only allocating looks at it.
	Align uint64
}

const (
	// DefaultLimit is how many bytes a space holds unless told otherwise.
	DefaultLimit = 4 << 30
	// MaxAllocation is the size of the largest allocation.
	MaxAllocation = layoutEnd - 1

	// objectOverhead is charged for each allocation, so that the limit also
	// bounds a flood of tiny ones.
	objectOverhead = 128
)

// freedWindows has a queue for each kind, so that freeing many locals does not shorten the heap's quarantine.
type freedWindows [kindCount]windowQueue

// Owner is the number of the thread that allocates or frees.
type Owner int32

const nobody Owner = -1

type allocator struct {
	limit, used uint64
	freed       freedWindows
	arenas      []arena
	split       bool
}

func (a allocator) clone() allocator {
	a.freed, a.arenas = a.freed.clone(), slices.Clone(a.arenas)
	for i := range a.arenas {
		a.arenas[i] = arena{layout: a.arenas[i].clone()}
	}
	return a
}

// NewSpace returns an empty space that holds at most limit bytes.
func NewSpace(limit uint64) *Space {
	s := &Space{allocator: allocator{limit: limit}, buffers: new(bufferPool)}
	s.origins = origins{all: []origin{Nowhere: {kind: Undefined}}, ids: map[origin]Origin{}, arrays: map[Origin]int{}}
	s.newWindow() // null's
	return s
}

// Allocate returns the address of a.Size new zero bytes.
func (s *Space) Allocate(a Allocation) (Address, error) { return s.AllocateFor(nobody, a) }

// AllocateFor is Allocate on behalf of a thread.
func (s *Space) AllocateFor(thread Owner, a Allocation) (Address, error) {
	return s.allocate(thread, &a, 0)
}

// AllocateGrowing is AllocateFor for a heap block that replaces a smaller one. It leaves room for [Space.Resize].
func (s *Space) AllocateGrowing(thread Owner, a Allocation) (Address, error) {
	return s.allocate(thread, &a, roomFor(min(a.Size, MaxAllocation)))
}

func (s *Space) allocate(thread Owner, a *Allocation, roomBits uint8) (Address, error) {
	if a.Size > MaxAllocation {
		return 0, fmt.Errorf("an allocation of %d bytes is past the limit of %d", a.Size, MaxAllocation)
	}
	if s.used+a.Size+objectOverhead > s.limit {
		return 0, fmt.Errorf("an allocation of %d bytes takes simulated memory past its limit of %d", a.Size, s.limit)
	}
	number, err := s.vacantWindow(thread, a.Kind)
	if err != nil {
		return 0, err
	}
	s.used += a.Size + objectOverhead
	address := number << windowBits
	s.saveWindow(address)
	w := s.windowOf(address)
	*w = Window{size: uint32(a.Size), Origin: s.origins.idOf(a), live: true, roomBits: roomBits}
	if s.backing != nil {
		// The system protocol says that each allocation starts its window.
		if a.Size > 0 {
			s.backing.Map(address, a.Size)
		}
		return address, nil
	}
	w.hold(s.newBuffer(a.Size, roomBits))
	s.arenaOf(thread).place(w, a.Kind, cmp.Or(a.Align, pageBytes))
	return w.base(address), nil
}

func (s *Space) vacantWindow(thread Owner, kind Kind) (uint64, error) {
	if number, reused := s.freedBy(thread)[kind].take(); reused {
		return uint64(number), nil
	}
	if s.usesArenaWindows() {
		return s.newArenaWindow(thread)
	}
	return uint64(s.newWindow()), nil
}

func (s *Space) freedBy(thread Owner) *freedWindows {
	if s.usesArenaWindows() {
		return &s.arenaOf(thread).freed
	}
	return &s.freed
}

func (s *Space) newBuffer(size uint64, roomBits uint8) []byte {
	return s.buffers.take(max(size, 1<<roomBits))[:size]
}

func (s *Space) moveBytes(w *Window, size uint64) {
	buffer := s.newBuffer(size, w.roomBits)
	copy(buffer, w.bytes())
	w.hold(buffer)
}

// Resize changes the size of the heap block at base without moving it, and reports whether it
// could. New bytes are zero. In a trial or a delegated space it never can.
func (s *Space) Resize(thread Owner, base Address, size uint64) bool {
	w := s.windowOf(base)
	if s.checkFree(base, w, Heap) != nil || w.readOnly || s.checkpoint != nil || s.backing != nil {
		return false
	}
	old := uint64(w.size)
	chunk := chunkBytes(old, w.roomBits)
	switch {
	case size > MaxAllocation || s.used-old+size > s.limit:
		return false
	case size < old/2:
		w.roomBits = 0
		s.moveBytes(w, size) // which gives the rest back
	case size <= old:
		w.hold(w.bytes()[:size])
	case chunkBytes(size, 0) <= chunk && w.roomBits != 0:
		w.hold(unsafe.Slice(w.Data, size))
		clear(w.bytes()[old:])
	case chunkBytes(size, 0) <= chunk:
		s.moveBytes(w, size)
	case s.arenaOf(thread).growTop(uint64(w.Start), chunk, 1<<roomFor(size)):
		w.roomBits = roomFor(size)
		s.moveBytes(w, size)
	default:
		return false
	}
	w.size, s.used = uint32(size), s.used-old+size
	return true
}

// Protect makes the allocation at base read-only.
func (s *Space) Protect(base Address) {
	s.saveWindow(base)
	w := s.windowOf(base)
	w.readOnly, w.Writable = true, 0
}

// Free ends the allocation that starts at base, which must be of the given kind.
func (s *Space) Free(base Address, kind Kind) error { return s.FreeFor(nobody, base, kind) }

// FreeFor is Free on behalf of a thread.
func (s *Space) FreeFor(thread Owner, base Address, kind Kind) error {
	w := s.windowOf(base)
	if err := s.checkFree(base, w, kind); err != nil {
		return err
	}
	s.saveWindow(base)
	s.used -= uint64(w.size) + objectOverhead
	switch {
	case s.backing != nil && w.size > 0:
		s.backing.Unmap(base)
	case s.backing == nil && !s.checkpoint.mustRestore(base):
		s.buffers.put(w.Data, uint64(w.size))
	}
	w.live = false
	w.hold(nil)
	s.arenaOf(thread).vacate(w, kind)
	s.freedBy(thread)[kind].put(uint32(base >> windowBits))
	return nil
}

func (s *Space) checkFree(base Address, w *Window, kind Kind) error {
	switch {
	case w == nil:
		return fmt.Errorf("free of %#x, which was never allocated", base)
	case !w.live:
		return fmt.Errorf("second free of %s", s.describe(w))
	case s.kindOf(w) != kind:
		return fmt.Errorf("free of %s, which malloc did not return", s.describe(w))
	case base != w.base(base):
		return fmt.Errorf("free of an address %d bytes into %s", int64(base-w.base(base)), s.describe(w))
	default:
		return nil
	}
}

// Find returns the live allocation in whose window address lies, and its first address.
func (s *Space) Find(address Address) (a Allocation, base Address, ok bool) {
	w := s.windowOf(address)
	if w == nil || !w.live {
		return Allocation{}, 0, false
	}
	return s.describe(w), w.base(address), true
}
