package facts

import (
	"bytes"
	"context"
	"iter"
	"math/bits"
	"slices"

	"github.com/weft/weft/engine/internal/packed"
	"github.com/weft/weft/engine/internal/program"
)

// Encoded is distinct tuples as words.
type Encoded struct {
	packed.Rows
	Decode func(column int, word uint64) program.Value
}

// leastRepetition is how often a column's values must recur, on average, to be worth ranking.
const leastRepetition = 4

// rankedColumn is the distinct fields of a column.
type rankedColumn struct {
	texts [][]byte // ascending, each with what follows it in a line
	ranks *packed.Numbering
	bits  int // of a rank
}

// ranking gives each row a key, which is the ranks of its fields.
type ranking struct {
	Encoded
	columns []rankedColumn
	keyBits int
}

// rankedText is a quicker sortedText for the usual large relation, which combines few values
// in many ways. It prints each value once, and sorts a number for each tuple. It returns nil
// for other relations.
func rankedText(ctx context.Context, rows Encoded, delimiter string) iter.Seq[[]byte] {
	if rows.Count == 0 || rows.Arity == 0 {
		return nil
	}
	r := ranking{Encoded: rows}
	for i, numbering := range rows.Number(1 + rows.Count/leastRepetition) {
		if numbering == nil || ctx.Err() != nil || !r.rankColumn(i, numbering, delimiter) || r.keyBits > 64 {
			return nil
		}
	}
	return spellInParallel(r.sortedKeys(), r.appendLines)
}

// rankColumn sorts a column's distinct values by their text. It reports false if their ranks cannot order the lines.
func (r *ranking) rankColumn(index int, numbering *packed.Numbering, ending string) bool {
	isLast := index == r.Arity-1
	if isLast {
		ending = ""
	}
	var text []byte
	spans, wordAt := make([]span, len(numbering.Words)), make(map[int]uint64, len(numbering.Words))
	for i, word := range numbering.Words {
		start := len(text)
		text = append(r.Decode(index, word).Append(text), ending...)
		spans[i], wordAt[start] = span{keyOf(text[start:]), start, len(text)}, word
		text = append(text, '\n') // so even an empty field has a start of its own
	}
	sortSpans(text, spans)
	text = slices.Grow(text, shortField)
	column := rankedColumn{ranks: numbering, bits: bits.Len(uint(len(spans) - 1))}
	for rank, s := range spans {
		field := text[s.start:s.end]
		// If a field holds the delimiter, later columns can decide the order before this one has.
		if rank > 0 && !isLast && bytes.HasPrefix(field, column.texts[rank-1]) {
			return false
		}
		if isLast {
			field = field[:len(field)+1]
		}
		column.texts = append(column.texts, field)
		numbering.Renumber(wordAt[s.start], rank)
	}
	r.columns, r.keyBits = append(r.columns, column), r.keyBits+column.bits
	return true
}

// shortField is the length up to which a fixed-size copy is quicker than an exact one.
// Every field has that capacity.
const shortField = 16

func appendField(text, field []byte) []byte {
	if len(field) > shortField || cap(text)-len(text) < shortField {
		return append(text, field...)
	}
	*(*[shortField]byte)(text[len(text) : len(text)+shortField]) = [shortField]byte(field[:shortField])
	return text[:len(text)+len(field)]
}

// appendLines spells all but the last field only once for the lines that share them.
func (r *ranking) appendLines(text []byte, keys []uint64) []byte {
	last := r.columns[r.Arity-1]
	width, start := uint(last.bits&63), make([]byte, 0, 2*shortField)
	for i, key := range keys {
		if i == 0 || key>>width != keys[i-1]>>width {
			start = start[:0]
			shift := r.keyBits
			for _, column := range r.columns[:r.Arity-1] {
				shift -= column.bits
				start = append(start, column.texts[key>>shift&(1<<column.bits-1)]...)
			}
		}
		text = appendField(appendField(text, start), last.texts[key&(1<<width-1)])
	}
	return text
}

// keyBatch is how many keys are passed on at once.
const keyBatch = 1024

// keys yields those of some rows in batches, which share one buffer.
func (r *ranking) keys(batches iter.Seq[[]uint64]) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		var keys []uint64
		for words := range batches {
			keys = slices.Grow(keys[:0], len(words)/r.Arity)[:len(words)/r.Arity]
			clear(keys)
			for i, column := range r.columns {
				column.ranks.ShiftInto(keys, column.bits, words[i:], r.Arity)
			}
			if !yield(keys) {
				return
			}
		}
	}
}

// sortedKeys yields the keys in ascending batches. They are distinct, so it sorts them
// with a bitmap if that takes less room than a list.
func (r *ranking) sortedKeys() iter.Seq[[]uint64] {
	if r.keyBits < bits.Len(uint(r.Count))+5 {
		return r.sortByMarking
	}
	return r.sortByDigits
}

func (r *ranking) sortByMarking(yield func([]uint64) bool) {
	size := 1 + 1<<r.keyBits/64
	parts := packed.InParts(&r.Rows, r.Count/size, func(batches iter.Seq[[]uint64]) []uint64 {
		present := make([]uint64, size)
		for keys := range r.keys(batches) {
			for _, key := range keys {
				present[key/64] |= 1 << (key % 64)
			}
		}
		return present
	})
	keys := make([]uint64, 0, keyBatch+64)
	for i := range size {
		var marks uint64
		for _, present := range parts {
			marks |= present[i]
		}
		for ; marks != 0; marks &= marks - 1 {
			keys = append(keys, uint64(64*i+bits.TrailingZeros64(marks)))
		}
		if len(keys) < keyBatch {
			continue
		}
		if !yield(keys) {
			return
		}
		keys = keys[:0]
	}
	yield(keys)
}

// sortByDigits distributes the keys by their highest bits, and then sorts each part within the cache.
func (r *ranking) sortByDigits(yield func([]uint64) bool) {
	const highBits = 10
	shift := max(r.keyBits-highBits, 0)
	var next [1 << highBits]int
	for keys := range r.keys(r.Batches()) {
		for _, key := range keys {
			next[key>>shift]++
		}
	}
	spare := make([]uint64, slices.Max(next[:]))
	toStarts(next[:])
	all := make([]uint64, r.Count)
	for keys := range r.keys(r.Batches()) {
		for _, key := range keys {
			all[next[key>>shift]] = key
			next[key>>shift]++
		}
	}
	start := 0
	for _, end := range &next {
		if !yield(sortKeys(all[start:end], spare[:end-start], shift)) {
			return
		}
		start = end
	}
}

// toStarts replaces each count by the sum of those before it.
func toStarts(counts []int) {
	start := 0
	for i, count := range counts {
		counts[i], start = start, start+count
	}
}

// sortKeys is a radix sort of the lowest bits. It returns one of its two buffers.
func sortKeys(keys, spare []uint64, keyBits int) []uint64 {
	const digits, digitBits = 1 << 8, 8
	if len(keys) < digits/4 {
		slices.Sort(keys)
		return keys
	}
	for shift := 0; shift < keyBits; shift += digitBits {
		var next [digits]int
		for _, key := range keys {
			next[key>>shift%digits]++
		}
		toStarts(next[:])
		for _, key := range keys {
			digit := key >> shift % digits
			spare[next[digit]] = key
			next[digit]++
		}
		keys, spare = spare, keys
	}
	return keys
}
