package memory

import (
	"math/bits"
	"slices"
	"unsafe"
)

const (
	// quarantine is how many later frees of its kind a freed window stays unused
	// for, and so how long a dangling pointer to it is caught.
	quarantine = 1 << 12

	// Freed buffers are kept by size class: class n has a capacity of 2^n bytes.
	sizeClasses       = 13
	maxSpareInAClass  = 256
	maxRecycledBuffer = 1 << (sizeClasses - 1)
)

// windowQueue holds freed windows, oldest first.
type windowQueue struct {
	windows []uint32
	taken   int // how many at the front are in use again
}

func (f freedWindows) clone() freedWindows {
	for kind := range f {
		f[kind].windows = slices.Clone(f[kind].windows)
	}
	return f
}

func (q *windowQueue) put(window uint32) { q.windows = append(q.windows, window) }

// take returns a window whose quarantine is over.
func (q *windowQueue) take() (window uint32, ok bool) {
	waiting := len(q.windows) - q.taken
	if waiting <= quarantine {
		return 0, false
	}
	if q.taken > waiting {
		q.windows = append(q.windows[:0], q.windows[q.taken:]...)
		q.taken = 0
	}
	q.taken++
	return q.windows[q.taken-1], true
}

// bufferPool reuses the buffers of locals, so that a call leaves no garbage.
type bufferPool [sizeClasses][][]byte

func sizeClass(size uint64) int { return bits.Len64(max(size, 1) - 1) }

// take returns size zero bytes.
func (p *bufferPool) take(size uint64) []byte {
	if size > maxRecycledBuffer {
		return make([]byte, size)
	}
	class := sizeClass(size)
	last := len(p[class]) - 1
	if last < 0 {
		return make([]byte, size, 1<<class)
	}
	buffer := p[class][last][:size]
	p[class] = p[class][:last]
	clear(buffer)
	return buffer
}

// put keeps a buffer that came from take.
func (p *bufferPool) put(buffer *byte, size uint64) {
	class := sizeClass(size)
	if class < sizeClasses && len(p[class]) < maxSpareInAClass {
		p[class] = append(p[class], unsafe.Slice(buffer, 1<<class))
	}
}
