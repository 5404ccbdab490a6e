package memory

import (
	"slices"
	"unsafe"
)

const (
	// quarantine is how many later frees of its kind a freed window stays unused
	// for, and so how long a dangling pointer to it is caught.
	quarantine = 1 << 12

	// Small buffers have a multiple of bufferStep bytes, and freed ones are kept by that size.
	bufferStep        = 16
	maxRecycledBuffer = 4096
	maxSpareOfASize   = 64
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

// bufferPool reuses small buffers, so that a call, or a malloc and its free, leave no garbage.
type bufferPool [maxRecycledBuffer/bufferStep + 1][]*byte

func stepsIn(size uint64) uint64 { return (size + bufferStep - 1) / bufferStep }

// take returns size zero bytes.
func (p *bufferPool) take(size uint64) []byte {
	if size > maxRecycledBuffer {
		return make([]byte, size)
	}
	spare := &p[stepsIn(size)]
	last := len(*spare) - 1
	if last < 0 {
		return make([]byte, size, stepsIn(size)*bufferStep)
	}
	buffer := unsafe.Slice((*spare)[last], size)
	*spare = (*spare)[:last]
	clear(buffer)
	return buffer
}

// put keeps a buffer that take has given for at least size bytes.
func (p *bufferPool) put(buffer *byte, size uint64) {
	if size <= maxRecycledBuffer && len(p[stepsIn(size)]) < maxSpareOfASize {
		p[stepsIn(size)] = append(p[stepsIn(size)], buffer)
	}
}
