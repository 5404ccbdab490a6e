package explorer

import (
	"encoding/binary"
	"iter"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

// windowBits is how many low bits of an address lie within one allocation.
const windowBits = 32

// block is an allocation of the execution that the runner plays.
type block struct {
	memory.Allocation
	base       memory.Address
	generation uint32 // how many allocations have had its window before
	live       bool
	static     bool       // no thread allocated it
	fresh      bool       // it began without a value
	written    []byteMask // by word; nil if all of it has a value
	bornIn     uint64     // the segment that allocated it

	// owner is the allocating thread's watcher, and bornAt its count of changes at the time.
	owner  *watcher
	bornAt int
}

// signature returns the contents of the cell that stands for b's life (see [cellID]).
// It is a hash of all that can differ between two blocks that nothing has written.
func (b *block) signature() contents {
	if !b.live {
		return contents{}
	}
	hash := mix(mix(b.base, b.Size), uint64(b.generation)<<32|uint64(uint32(b.Pos.Line)))
	hash = mix(mix(hash, uint64(b.Kind)), arith.Bool(b.fresh))
	return contents{value: hash | 1}
}

// blank marks every byte of b as unwritten.
func (b *block) blank() { b.fresh, b.written = true, b.newMasks() }

func (b *block) newMasks() []byteMask { return make([]byteMask, b.Size/wordBytes+2) }

// holds reports whether b is live and has all of some bytes.
func (b *block) holds(address memory.Address, size uint64) bool {
	offset := address - b.base
	return b.live && offset <= b.Size && size <= b.Size-offset
}

// wordsOf gives the number of each word under some bytes, and those bytes in it.
func wordsOf(address memory.Address, size uint64) iter.Seq2[uint64, byteMask] {
	return func(yield func(uint64, byteMask) bool) {
		for end := address + size; address < end; address += wordBytes - address%wordBytes {
			count := min(end-address, wordBytes)
			if !yield(address/wordBytes, byteMask((1<<count-1)<<(address%wordBytes))) {
				return
			}
		}
	}
}

func (b *block) undefinedIn(number uint64) byteMask {
	if b.written == nil {
		return 0
	}
	return ^b.written[number-b.base/wordBytes]
}

// define says whether some bytes of b have a value.
func (b *block) define(address memory.Address, size uint64, defined bool) {
	if b.written == nil && defined {
		return
	}
	if b.written == nil {
		b.written = b.newMasks()
		b.define(b.base, b.Size, true)
	}
	for number, bytes := range wordsOf(address, size) {
		if written := &b.written[number-b.base/wordBytes]; defined {
			*written |= bytes
		} else {
			*written &^= bytes
		}
	}
}

// isUndefined reports whether all of some bytes lack a value, and whether any does.
func (b *block) isUndefined(address memory.Address, size uint64) (wholly, partly bool) {
	if b.written == nil {
		return false, false
	}
	wholly = true
	for number, bytes := range wordsOf(address, size) {
		undefined := b.undefinedIn(number) & bytes
		wholly, partly = wholly && undefined == bytes, partly || undefined != 0
	}
	return wholly && partly, partly
}

// contentsOf returns a word of b, with zeros where b does not reach.
func (b *block) contentsOf(space *memory.Space, number uint64) contents {
	var bytes [wordBytes]byte
	first := max(number*wordBytes, b.base)
	copy(bytes[first%wordBytes:], space.Bytes(first))
	return contents{binary.LittleEndian.Uint64(bytes[:]), b.undefinedIn(number)}
}
