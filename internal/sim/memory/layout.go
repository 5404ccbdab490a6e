package memory

import (
	"maps"
	"math/bits"
	"slices"
)

// The lower halves of addresses are laid out as a loader, a stack and glibc's malloc would lay
// out a 32-bit program. They decide banks and hashes but never which bytes an access reaches, so a
// region that is used up simply starts again.
const (
	imageStart = 0x0040_0000 // functions and globals
	mainHeap   = 0x1000_0000
	mainStack  = 0x7fff_e000 // grows down

	// Further threads have a region each, with the heap at its start and the stack at its end.
	threadRegions     = 0x4000_0000
	threadRegionBytes = 32 << 20
	threadRegionCount = 31

	// layoutEnd keeps the upper half of each window empty, so that an index that runs less than
	// 2 GiB off an allocation cannot reach another.
	layoutEnd = 1 << (windowBits - 1)

	pageBytes = 4096
)

// The rules of glibc's malloc on 64-bit machines.
const (
	HeapAlignment = 16
	chunkHeader   = 8
	minChunk      = 32
	maxSmallChunk = 1024
	// A block of this size gets pages of its own, and starts after two words of header.
	minMappedChunk = 128 << 10

	// maxVacant bounds how many freed chunks of one size are remembered.
	maxVacant = 1 << 20
)

// layout chooses the lower halves of one owner's addresses.
type layout struct {
	heapStart, heapTop   uint64
	stackStart, stackTop uint64
	// The starts of freed chunks by size, the latest last. They may be used again at once,
	// because it is the upper half that exposes a dangling pointer.
	vacantSmall [][]uint32
	vacantLarge map[uint64][]uint32
}

func newLayout(thread Owner) layout {
	heap, stack := uint64(mainHeap), uint64(mainStack)
	switch {
	case thread == nobody:
		heap, stack = imageStart, mainHeap
	case thread > 0:
		heap = threadRegions + uint64(thread-1)%threadRegionCount*threadRegionBytes
		stack = heap + threadRegionBytes
	}
	return layout{heapStart: heap, heapTop: heap, stackStart: stack, stackTop: stack}
}

func (l layout) clone() layout {
	l.vacantSmall, l.vacantLarge = slices.Clone(l.vacantSmall), maps.Clone(l.vacantLarge)
	for i, starts := range l.vacantSmall {
		l.vacantSmall[i] = slices.Clone(starts)
	}
	for size, starts := range l.vacantLarge {
		l.vacantLarge[size] = slices.Clone(starts)
	}
	return l
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) &^ (alignment - 1) }

// chunkBytes returns the distance from a heap block to its neighbour.
func chunkBytes(size uint64, roomBits uint8) uint64 {
	return max(alignUp(size+chunkHeader, HeapAlignment), minChunk, 1<<roomBits)
}

// roomFor returns the roomBits of a block that is growing. Doubling keeps the copies linear.
func roomFor(size uint64) uint8 { return uint8(bits.Len64(chunkBytes(size, 0) - 1)) }

// place chooses the start of a new allocation.
func (l *layout) place(w *Window, kind Kind, alignment uint64) {
	size := max(uint64(w.size), 1)
	switch kind {
	case Stack:
		w.Start, w.roomBits = l.push(alignUp(size, alignment), alignment), uint8(bits.TrailingZeros64(alignment))
	case Heap:
		w.Start = l.placeChunk(chunkBytes(size, w.roomBits), alignment)
	default:
		w.Start = l.extend(size, alignment, 0)
	}
}

func (l *layout) push(size, alignment uint64) uint32 {
	if size > l.stackTop {
		return 0
	}
	l.stackTop = (l.stackTop - size) &^ (alignment - 1)
	return uint32(l.stackTop)
}

func (l *layout) placeChunk(size, alignment uint64) uint32 {
	if alignment <= HeapAlignment {
		if start, ok := l.takeVacant(size); ok {
			return start
		}
		if size >= minMappedChunk {
			return l.extend(size, pageBytes, HeapAlignment)
		}
	}
	return l.extend(size, max(alignment, HeapAlignment), 0)
}

// extend takes size bytes from the top of the heap, skip bytes after a multiple of alignment.
func (l *layout) extend(size, alignment, skip uint64) uint32 {
	start := alignUp(l.heapTop, alignment) + skip
	if start+size > layoutEnd {
		start = alignUp(l.heapStart, alignment) + skip
	}
	if start+size > layoutEnd {
		return 0
	}
	l.heapTop = start + size
	return uint32(start)
}

// growTop makes the chunk at start larger, if it is the last of the heap.
func (l *layout) growTop(start, from, to uint64) bool {
	if start+from != l.heapTop || start+to > layoutEnd {
		return false
	}
	l.heapTop = start + to
	return true
}

func (l *layout) vacate(w *Window, kind Kind) {
	start := uint64(w.Start)
	switch kind {
	case Stack:
		if end := start + alignUp(max(uint64(w.size), 1), 1<<w.roomBits); start >= l.stackTop && end <= l.stackStart {
			l.stackTop = end
		}
	case Heap:
		l.putVacant(chunkBytes(uint64(w.size), w.roomBits), w.Start)
	}
}

func (l *layout) vacant(size uint64) []uint32 {
	switch {
	case size > maxSmallChunk:
		return l.vacantLarge[size]
	case l.vacantSmall == nil:
		return nil
	default:
		return l.vacantSmall[size/HeapAlignment]
	}
}

func (l *layout) setVacant(size uint64, starts []uint32) {
	if l.vacantSmall == nil {
		l.vacantSmall, l.vacantLarge = make([][]uint32, maxSmallChunk/HeapAlignment+1), map[uint64][]uint32{}
	}
	if size > maxSmallChunk {
		l.vacantLarge[size] = starts
	} else {
		l.vacantSmall[size/HeapAlignment] = starts
	}
}

func (l *layout) putVacant(size uint64, start uint32) {
	if starts := l.vacant(size); len(starts) < maxVacant {
		l.setVacant(size, append(starts, start))
	}
}

func (l *layout) takeVacant(size uint64) (start uint32, ok bool) {
	starts := l.vacant(size)
	if len(starts) == 0 {
		return 0, false
	}
	l.setVacant(size, starts[:len(starts)-1])
	return starts[len(starts)-1], true
}
