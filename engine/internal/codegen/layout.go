package codegen

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// The layouts of the runtime's layout.h, in words.
const (
	tableSlots   = 0
	tableMask    = 1
	tableRows    = 2
	tableEarlier = 3
	tableCurrent = 4
	tableEntries = 5
	tableCount   = 6
	tableIsFar   = 7
	tableWords   = 11

	// A group follows its key. Each word has a number in either half.
	groupSpan  = 0
	groupMark  = 1
	groupWords = 2

	totalWords = 3

	frameStride     = 0
	frameParameters = 1
	frameSkipped    = 2
	frameBegun      = 3
	frameProduced   = 4
	frameAccesses   = 5

	accessTables     = 0
	accessParts      = 1
	accessFirstState = 2
	accessStates     = 3
	accessWords      = 4
)

// hashFactor is layout.h's HASH_FACTOR, as a signed word.
const hashFactor int64 = 0x9e3779b97f4a7c15 - 1<<64

func (e *emitter) hash(words []value.Value) value.Value {
	var hash value.Value = word(0)
	for i, w := range words {
		if i > 0 {
			w = e.NewXor(hash, w)
		}
		product := e.NewMul(w, word(hashFactor))
		hash = e.NewXor(product, e.highHalf(product))
	}
	return hash
}

func (e *emitter) lowHalf(v value.Value) value.Value  { return e.NewAnd(v, word(int64(1<<32-1))) }
func (e *emitter) highHalf(v value.Value) value.Value { return e.NewLShr(v, word(32)) }

// ownerTable returns the table, one of parts, that a hash belongs to.
func (e *emitter) ownerTable(tables, parts, hash value.Value) value.Value {
	owner := e.highHalf(e.NewMul(e.highHalf(hash), parts))
	return e.at(tables, e.NewMul(owner, word(tableWords)))
}

// table is the fields of a runtime hash table that a search needs.
type table struct{ slots, mask, rows, width value.Value }

func (e *emitter) loadTable(address, width value.Value) table {
	slots := e.NewBitCast(e.loadPointer(address, word(tableSlots)), types.I32Ptr)
	return table{slots, e.loadWord(address, tableMask), e.loadPointer(address, word(tableRows)), width}
}

func (e *emitter) slotAt(t table, index value.Value) value.Value {
	return e.NewGetElementPtr(types.I32, t.slots, index)
}

func (e *emitter) rowAt(t table, id value.Value) value.Value {
	return e.at(t.rows, e.NewMul(id, t.width))
}

// tag is the bits of a hash that a slot holds above a row's number.
func (e *emitter) tag(t table, hash value.Value) value.Value {
	return e.NewAnd(e.lowHalf(hash), e.NewXor(t.mask, word(-1)))
}

// occupant returns what a slot holds, and its row's number, or zero if the tag rules that out.
func (e *emitter) occupant(t table, index, tag value.Value) (slot, id value.Value) {
	slot = e.NewZExt(e.NewLoad(types.I32, e.slotAt(t, index)), types.I64)
	if e.target == Simulated {
		return slot, e.NewAnd(slot, t.mask) // without caches, reading the row is quicker than testing the tag
	}
	untagged := e.NewXor(slot, tag)
	return slot, e.NewSelect(e.NewICmp(enum.IPredULE, untagged, t.mask), untagged, word(0))
}

// search returns the number of the row with a key, or else zero and the slot that is free for it.
// Row zero is a blank, which the search reads in place of each that it can rule out.
func (e *emitter) search(enter value.Value, t table, hash value.Value, key []value.Value) (id, index value.Value) {
	tag := e.tag(t, hash)
	final := e.loop(enter, []value.Value{hash, word(0), word(0)}, func(carried []value.Value) ([]value.Value, value.Value) {
		index := e.NewAnd(carried[0], t.mask)
		slot, id := e.occupant(t, index, tag)
		row := e.rowAt(t, id)
		var equal value.Value = constant.True
		for i, column := range key {
			equal = e.both(equal, e.NewICmp(enum.IPredEQ, e.loadWord(row, i), column))
		}
		var isOther value.Value = e.NewXor(equal, constant.True)
		if e.target == Native {
			isOther = e.NewOr(isOther, e.equals(id, 0))
		}
		return []value.Value{e.NewAdd(carried[0], word(1)), id, index}, e.NewAnd(e.isSet(slot), isOther)
	})
	return final[1], final[2]
}
