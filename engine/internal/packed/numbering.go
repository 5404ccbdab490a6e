package packed

import (
	"iter"
	"math/bits"
)

// Numbering gives a number to each distinct word of a column. It is consulted for every
// field of a relation, so a Go map would dominate the time to write the relation out.
type Numbering struct {
	// Words are the distinct ones, in the order of their first rows.
	Words []uint64
	// small, indexed by word, holds its number plus one, or zero. Larger words are in the hash table slots.
	small []uint32
	slots []slot
	shift uint
	large int
}

type slot struct {
	word uint64
	next uint32 // one more than its number, or zero
}

// Number numbers the words of each column. It gives nil for a column whose distinct words exceed most.
func (r *Rows) Number(most int) []*Numbering {
	const mostParts = 4 // each may hold all the words
	parts := InParts(r, mostParts, func(batches iter.Seq[[]uint64]) []*Numbering { return r.numberPart(batches, most) })
	columns := parts[0]
	for _, part := range parts[1:] {
		for i, n := range part {
			if n == nil || columns[i] == nil {
				columns[i] = nil
			} else if columns[i].add(n.Words, 1); len(columns[i].Words) > most {
				columns[i] = nil
			}
		}
	}
	return columns
}

func (r *Rows) numberPart(batches iter.Seq[[]uint64], most int) []*Numbering {
	columns := make([]*Numbering, r.Arity)
	for i := range columns {
		columns[i] = &Numbering{small: make([]uint32, min(r.Count, 1<<22))}
		columns[i].resize(2)
	}
	for words := range batches {
		for i, n := range columns {
			if n == nil {
				continue
			}
			if n.add(words[min(i, len(words)):], r.Arity); len(n.Words) > most {
				columns[i] = nil
			}
		}
	}
	return columns
}

func (n *Numbering) add(words []uint64, stride int) {
	small := n.small
	for at := 0; at < len(words); at += stride {
		word := words[at]
		if word < uint64(len(small)) {
			if small[word] == 0 {
				n.Words = append(n.Words, word)
				small[word] = uint32(len(n.Words))
			}
		} else if s := n.slotOf(word); s.next == 0 {
			n.Words, n.large = append(n.Words, word), n.large+1
			if *s = (slot{word, uint32(len(n.Words))}); 2*n.large >= len(n.slots) {
				n.resize(2 * len(n.slots))
			}
		}
	}
}

func (n *Numbering) slotOf(word uint64) *slot {
	const golden = 0x9e3779b97f4a7c15
	for at := word * golden >> (n.shift & 63); ; at = (at + 1) & uint64(len(n.slots)-1) {
		if s := &n.slots[at]; s.word == word || s.next == 0 {
			return s
		}
	}
}

func (n *Numbering) resize(slots int) {
	old := n.slots
	n.slots, n.shift = make([]slot, slots), uint(64-bits.TrailingZeros(uint(slots)))
	for _, s := range old {
		if s.next != 0 {
			*n.slotOf(s.word) = s
		}
	}
}

// Renumber gives one of the words another number.
func (n *Numbering) Renumber(word uint64, number int) {
	if word < uint64(len(n.small)) {
		n.small[word] = uint32(number) + 1
	} else {
		n.slotOf(word).next = uint32(number) + 1
	}
}

// ShiftInto moves each key up by some bits, and puts there the number of the word in its row.
func (n *Numbering) ShiftInto(keys []uint64, width int, words []uint64, stride int) {
	small := n.small
	for row := range keys {
		var next uint32
		if word := words[row*stride]; word < uint64(len(small)) {
			next = small[word]
		} else {
			next = n.slotOf(word).next
		}
		keys[row] = keys[row]<<(width&63) | uint64(next-1)
	}
}
