package codegen

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// How many items ahead a processor with caches fetches a slot, and the row that it names. It looks
// for that row in so many slots.
const (
	slotLookahead = 32
	rowLookahead  = 16
	slotsAhead    = 3
)

// A dense relation's set of marks has a row for 64 neighbouring tuples: their columns, with the last one
// less its low bits, and a word that has a bit for each.
const markBits = 6

// setBuilder generates the kernels that look up a batch of items, each of which starts with a key.
type setBuilder struct {
	emitter
	// A row has so many words of its key, and so many in all.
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
	// hash is that of its key, and ownHash its last word, which picks its owner.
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

// each generates the loop over the items, which passes some numbers on, and returns their last values.
// first is the address of one of the tables.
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
	var likeliest value.Value = word(0)
	for i := range slotsAhead {
		_, id := b.occupant(t, b.NewAnd(b.NewAdd(near.hash, word(i)), t.mask), b.tag(t, near.hash))
		likeliest = b.NewOr(likeliest, id)
	}
	b.fetch(b.rowAt(t, likeliest))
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
	tableOf := func(this item) table { return b.loadTable(b.ownerTable(tables, parts, this.ownHash), word(b.width)) }
	final := b.each(tables, []value.Value{word(0)}, tableOf, func(this item, t table, carried []value.Value) []value.Value {
		found, _ := b.search(constant.True, t, this.hash, this.key)
		if b.inMarks {
			found = b.NewAnd(b.loadWord(b.rowAt(t, found), b.keys), b.bitOf(this)) // the blank row has no marks
		}
		return b.when(b.equals(found, 0), carried, func() []value.Value {
			b.storeWords(b.at(kept, b.NewMul(carried[0], word(b.keys+1))), append(this.columns, this.ownHash))
			return []value.Value{b.NewAdd(carried[0], word(1))}
		})
	})
	b.NewRet(final[0])
}
