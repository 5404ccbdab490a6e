// Package packed holds a relation's tuples in Go as compactly as the runtime sends them.
package packed

import (
	"encoding/binary"
	"iter"
	"runtime"
	"slices"
	"sync"
)

// Rows is tuples with a word for each field.
type Rows struct {
	Count, Arity int
	chunks       []chunk
}

// chunk is whole rows, as little-endian words or, if it is narrow, as signed halves of words.
type chunk struct {
	bytes    []byte
	isNarrow bool
}

// Keep takes ownership of the bytes of some rows, and returns how many words they hold. It does not change Count.
func (r *Rows) Keep(bytes []byte, isNarrow bool) (words int) {
	r.chunks = append(r.chunks, chunk{bytes, isNarrow})
	return r.chunks[len(r.chunks)-1].words()
}

func (c chunk) words() int {
	if c.isNarrow {
		return len(c.bytes) / 4
	}
	return len(c.bytes) / 8
}

// Append adds a row. It must not be mixed with Keep.
func (r *Rows) Append(row []uint64) {
	const chunkRows = 4096
	if r.Count%chunkRows == 0 {
		r.chunks = append(r.chunks, chunk{})
	}
	last := &r.chunks[len(r.chunks)-1]
	for _, word := range row {
		last.bytes = binary.LittleEndian.AppendUint64(last.bytes, word)
	}
	r.Count++
}

// InParts calls visit for at most so many consecutive parts of the rows, all at once, and returns
// the results in order. There is at least one part, and no more than are worth a processor each.
func InParts[T any](r *Rows, most int, visit func(batches iter.Seq[[]uint64]) T) []T {
	const leastChunks = 4
	results := make([]T, max(1, min(most, runtime.GOMAXPROCS(0), len(r.chunks)/leastChunks)))
	var parts sync.WaitGroup
	for i := range results {
		part := Rows{chunks: r.chunks[i*len(r.chunks)/len(results) : (i+1)*len(r.chunks)/len(results)]}
		parts.Go(func() { results[i] = visit(part.Batches()) })
	}
	parts.Wait()
	return results
}

// Batches yields the words of a few thousand rows at a time, in a buffer that it reuses.
func (r *Rows) Batches() iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		var words []uint64
		for _, c := range r.chunks {
			words = slices.Grow(words[:0], c.words())[:c.words()]
			if c.unpack(words); !yield(words) {
				return
			}
		}
	}
}

func (c chunk) unpack(words []uint64) {
	bytes := c.bytes
	if !c.isNarrow {
		for i := range words {
			words[i], bytes = binary.LittleEndian.Uint64(bytes), bytes[8:]
		}
		return
	}
	for ; len(words) >= 4 && len(bytes) >= 16; words, bytes = words[4:], bytes[16:] {
		words[0], words[1], words[2], words[3] = half(bytes), half(bytes[4:]), half(bytes[8:]), half(bytes[12:])
	}
	for i := range words {
		words[i] = half(bytes[4*i:])
	}
}

func half(bytes []byte) uint64 { return uint64(int32(binary.LittleEndian.Uint32(bytes))) }

// All yields each row, in a buffer that it reuses.
func (r *Rows) All() iter.Seq[[]uint64] {
	if r.Arity == 0 {
		return slices.Values(make([][]uint64, r.Count))
	}
	return func(yield func([]uint64) bool) {
		for words := range r.Batches() {
			for row := range slices.Chunk(words, r.Arity) {
				if !yield(row) {
					return
				}
			}
		}
	}
}
