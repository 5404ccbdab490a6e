package codegen

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// On a processor with caches, a kernel prefetches the hash slot of the item slotLookahead ahead,
// and the row of the item rowLookahead ahead. It probes slotsAhead slots to find that row.
const (
	slotLookahead = 32
	rowLookahead  = 16
	slotsAhead    = 3
)

// A set of marks is a sparse bitmap for a dense relation. One row covers 64 tuples that differ only
// in the low markBits of their last column: it holds what they share, and a word with a bit for each.
const markBits = 6

// setBuilder generates the kernels that look up a batch of items, each of which starts with a key.
type setBuilder struct {
	emitter
	// keys is the words of a row's key, and width those of the whole row.
	keys, width int
	// inMarks says that the tables hold marks.
	inMarks  bool
	prefetch *ir.Func

	items, count, stride *ir.Param
}

func (b *setBuilder) begin(name string, more ...*ir.Param) {
	b.items, b.count, b.stride = unaliased("items"), wordParam("count"), wordParam("stride")
	b.function = ir.NewFunc(name, types.I64, append([]*ir.Param{b.items, b.count, b.stride}, more...)...)
	b.Block = b.function.NewBlock("")
}

func wordParam(name string) *ir.Param { return ir.NewParam(name, types.I64) }

func halvesParam(name string) *ir.Param {
	param := unaliased(name)
	param.Typ = types.I32Ptr
	return param
}

// item is one of a batch. Its key is its columns, or those of its row of marks.
type item struct {
	index, words value.Value
	// hash is that of its key, and ownHash its last word.
	hash, ownHash value.Value
	columns, key  []value.Value
}

func (b *setBuilder) itemAt(index value.Value) item {
	this := item{index: index, words: b.at(b.items, b.NewMul(index, b.stride))}
	for i := range b.keys {
		this.columns = append(this.columns, b.loadWord(this.words, i))
	}
	this.ownHash = b.loadWord(b.at(this.words, b.stride), -1)
	if this.key, this.hash = slices.Clone(this.columns), this.ownHash; b.inMarks {
		this.key[b.keys-1] = b.NewLShr(this.key[b.keys-1], word(markBits))
		this.hash = b.hash(this.key)
	}
	return this
}

func (b *setBuilder) bitOf(this item) value.Value {
	return b.NewShl(word(1), b.NewAnd(this.columns[b.keys-1], word(1<<markBits-1)))
}

// each generates the loop over the items. The loop carries values that start as initial,
// and each returns their final values. first is the address of one of the tables.
func (b *setBuilder) each(first value.Value, initial []value.Value, tableOf func(item) table, visit func(item, table, []value.Value) []value.Value) []value.Value {
	last, isFar := b.NewSub(b.count, word(1)), b.isSet(b.loadWord(first, tableIsFar))
	return b.loop(constant.True, append([]value.Value{word(0)}, initial...), func(carried []value.Value) ([]value.Value, value.Value) {
		index := carried[0]
		if b.target == Native {
			b.when(isFar, nil, func() []value.Value {
				b.fetchAhead(index, last, tableOf)
				return nil
			})
		}
		this := b.itemAt(index)
		passed := visit(this, tableOf(this), carried[1:])
		return append([]value.Value{b.NewAdd(index, word(1))}, passed...), b.NewICmp(enum.IPredNE, index, last)
	})[1:]
}

// fetchAhead hides the misses of a table that has outgrown the caches.
func (b *setBuilder) fetchAhead(index, last value.Value, tableOf func(item) table) {
	far, near := b.itemAt(b.least(b.NewAdd(index, word(slotLookahead)), last)), b.itemAt(b.least(b.NewAdd(index, word(rowLookahead)), last))
	t := tableOf(far)
	b.fetch(b.slotAt(t, b.NewAnd(far.hash, t.mask)))
	t = tableOf(near)
	b.fetch(b.rowAt(t, b.likeliestRow(t, near.hash)))
}

// likeliestRow returns the number of a row whose tag suits a hash, or zero if its first few slots have none.
func (b *setBuilder) likeliestRow(t table, hash value.Value) value.Value {
	tag := b.tag(t, hash)
	var least value.Value = word(-1)
	for i := range slotsAhead {
		slot := b.NewZExt(b.NewLoad(types.I32, b.slotAt(t, b.NewAnd(b.NewAdd(hash, word(i)), t.mask))), types.I64)
		least = b.least(least, b.NewXor(slot, tag))
	}
	return b.NewSelect(b.NewICmp(enum.IPredULE, least, t.mask), least, word(0))
}

func (b *setBuilder) fetch(address value.Value) {
	forReading, intoAllCaches, asData := constant.NewInt(types.I32, 0), constant.NewInt(types.I32, 3), constant.NewInt(types.I32, 1)
	b.NewCall(b.prefetch, b.NewBitCast(address, types.I8Ptr), forReading, intoAllCaches, asData)
}

func (b *setBuilder) storeWords(row value.Value, words []value.Value) {
	for i, w := range words {
		b.NewStore(w, b.at(row, word(i)))
	}
}

// insert returns the number of an item's row, and the new count. If it may, it creates the row, with some words after its key.
func (b *setBuilder) insert(t table, this item, mayCreate, count value.Value, more ...value.Value) (id, after value.Value) {
	found, index := b.search(constant.True, t, this.hash, this.key)
	results := b.when(b.both(mayCreate, b.equals(found, 0)), []value.Value{found, count}, func() []value.Value {
		id := b.NewAdd(count, word(1))
		b.NewStore(b.NewTrunc(b.NewOr(b.tag(t, this.hash), id), types.I32), b.slotAt(t, index))
		b.storeWords(b.rowAt(t, id), slices.Concat(this.key, more))
		return []value.Value{id, id}
	})
	return results[0], results[1]
}

// buildPlace generates a function of the runtime's type place_kernel.
func (b *setBuilder) buildPlace(name string) {
	address, slots, rows, creates, ids := unaliased("table"), halvesParam("slots"), unaliased("rows"), wordParam("creates"), halvesParam("ids")
	b.begin(name, address, slots, rows, creates, ids)
	t, mayCreate := table{slots, b.loadWord(address, tableMask), rows, word(b.width)}, b.isSet(creates)
	final := b.each(address, []value.Value{b.loadWord(address, tableCount)}, func(item) table { return t }, func(this item, t table, carried []value.Value) []value.Value {
		id, count := b.insert(t, this, mayCreate, carried[0])
		b.NewStore(b.NewTrunc(id, types.I32), b.NewGetElementPtr(types.I32, ids, this.index))
		return []value.Value{count}
	})
	b.NewRet(final[0])
}

// buildMark generates a function of the runtime's type mark_kernel.
func (b *setBuilder) buildMark(name string) {
	address, fresh := unaliased("marks"), unaliased("fresh")
	b.begin(name, address, fresh)
	t := b.loadTable(address, word(b.width))
	initial := []value.Value{b.loadWord(address, tableCount), word(0)}
	final := b.each(address, initial, func(item) table { return t }, func(this item, t table, carried []value.Value) []value.Value {
		id, count := b.insert(t, this, constant.True, carried[0], word(0))
		marks, bit := b.at(b.rowAt(t, id), word(b.keys)), b.bitOf(this)
		before := b.NewLoad(types.I64, marks)
		b.NewStore(b.NewOr(before, bit), marks)
		b.storeWords(b.at(fresh, b.NewMul(carried[1], word(b.keys))), this.columns)
		return []value.Value{count, b.NewAdd(carried[1], b.flag(b.equals(b.NewAnd(before, bit), 0)))}
	})
	b.NewStore(final[0], b.at(address, word(tableCount)))
	b.NewRet(final[1])
}

// buildSift generates a function of the runtime's type sift_kernel.
func (b *setBuilder) buildSift(name string) {
	tables, parts, kept := unaliased("tables"), wordParam("parts"), unaliased("kept")
	b.begin(name, tables, parts, kept)
	tableOf := func(this item) table { return b.loadTable(b.ownerTable(tables, parts, this.hash), word(b.width)) }
	keep := func(this item, count value.Value) {
		b.storeWords(b.at(kept, b.NewMul(count, word(b.keys+1))), append(this.columns, this.ownHash))
	}
	if b.target == Native {
		b.NewRet(b.siftWithoutBranches(tableOf, keep, kept))
		return
	}
	final := b.each(tables, []value.Value{word(0)}, tableOf, func(this item, t table, carried []value.Value) []value.Value {
		found, _ := b.search(constant.True, t, this.hash, this.key)
		return b.when(b.equals(found, 0), carried, func() []value.Value {
			keep(this, carried[0])
			return []value.Value{b.NewAdd(carried[0], word(1))}
		})
	})
	b.NewRet(final[0])
}

// siftWithoutBranches looks in a few slots only, and keeps an item that it has not seen there. Nothing is
// mispredicted, so a processor overlaps the misses of many items. It returns how many it has kept.
func (b *setBuilder) siftWithoutBranches(tableOf func(item) table, keep func(item, value.Value), kept value.Value) value.Value {
	eachItem := func(visit func(this item, note, count value.Value) value.Value) value.Value {
		return b.loop(constant.True, []value.Value{word(0), word(0)}, func(carried []value.Value) ([]value.Value, value.Value) {
			// The first pass stores each item's likely row in the output buffer. The second reads it before overwriting it.
			index, next := carried[0], b.NewAdd(carried[0], word(1))
			count := visit(b.itemAt(index), b.at(kept, b.NewMul(index, word(b.keys+1))), carried[1])
			return []value.Value{next, count}, b.NewICmp(enum.IPredNE, next, b.count)
		})[1]
	}
	eachItem(func(this item, note, count value.Value) value.Value {
		t := tableOf(this)
		id := b.likeliestRow(t, this.hash)
		row := b.rowAt(t, id)
		b.fetch(row)
		b.storeWords(note, []value.Value{b.NewPtrToInt(row, types.I64), id})
		return count
	})
	return eachItem(func(this item, note, count value.Value) value.Value {
		row, isKnown := b.pointer(b.loadWord(note, 0)), b.isSet(b.loadWord(note, 1))
		for i, column := range this.key {
			isKnown = b.NewAnd(isKnown, b.NewICmp(enum.IPredEQ, b.loadWord(row, i), column))
		}
		if b.inMarks {
			isKnown = b.NewAnd(isKnown, b.isSet(b.NewAnd(b.loadWord(row, b.keys), b.bitOf(this))))
		}
		keep(this, count)
		return b.NewAdd(count, b.flag(b.NewXor(isKnown, constant.True)))
	})
}
