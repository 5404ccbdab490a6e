// Package slab cuts many short lists from a few large allocations. A module has a dozen such
// lists for each line, and allocating them one by one would take most of the time of reading it.
package slab

import "unsafe"

// Chunks double in size between these, so that a small module stays small.
const (
	firstChunkBytes   = 1 << 9
	largestChunkBytes = 1 << 15
)

// Slab hands out lists that have no spare capacity, so appending to one never changes another.
// The zero value is ready for use.
type Slab[T any] struct {
	chunk []T
	used  int
}

// Make returns a list of count zeros, or nil for none.
func (s *Slab[T]) Make(count int) []T {
	if count == 0 {
		return nil
	}
	if count > len(s.chunk)-s.used {
		s.renew(count)
	}
	start := s.used
	s.used += count
	return s.chunk[start:s.used:s.used]
}

func (s *Slab[T]) renew(least int) {
	var item T
	size := int(unsafe.Sizeof(item))
	bytes := min(max(2*len(s.chunk)*size, firstChunkBytes), largestChunkBytes)
	s.chunk, s.used = make([]T, max(least, bytes/size)), 0
}

// Expect makes room for about so many items at once, which spares growing lists their copies.
func (s *Slab[T]) Expect(count int) {
	// A wrong guess must not cost much memory.
	const mostItems = 1 << 16
	if count = min(count, mostItems); count > len(s.chunk)-s.used {
		s.chunk, s.used = make([]T, count), 0
	}
}

// New returns a pointer to a zero.
func (s *Slab[T]) New() *T { return &s.Make(1)[0] }

// Of returns a list of the items.
func (s *Slab[T]) Of(items ...T) []T {
	list := s.Make(len(items))
	copy(list, items)
	return list
}

// Extend returns list with a zero after it. That takes no copy if the slab has handed out nothing since list.
func (s *Slab[T]) Extend(list []T) []T {
	count := len(list)
	switch {
	case cap(list) == 0:
		return s.Make(1)
	case count == 0 || s.used == 0 || &list[count-1] != &s.chunk[s.used-1]:
		var zero T
		return append(list, zero)
	case s.used == len(s.chunk):
		s.renew(2 * count)
		s.used = copy(s.chunk, list)
	}
	s.used++
	return s.chunk[s.used-count-1 : s.used : s.used]
}
