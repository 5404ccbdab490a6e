package codegen

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// How many items ahead a processor with caches fetches a slot, and the row that it names.
const (
	slotLookahead = 32
	rowLookahead  = 16
)

// setBuilder generates the kernels that look up a batch of items, each of which starts with a key and ends with its hash.
type setBuilder struct {
	emitter
	keys     int
	prefetch *ir.Func

	items, count, stride *ir.Param
}

func newSetBuilder(name string, keys int, prefetch *ir.Func, more ...*ir.Param) *setBuilder {
	b := &setBuilder{keys: keys, prefetch: prefetch, items: unaliased("items"), count: wordParam("count"), stride: wordParam("stride")}
	b.function = ir.NewFunc(fmt.Sprint(name, keys), types.I64, append([]*ir.Param{b.items, b.count, b.stride}, more...)...)
	b.Block = b.function.NewBlock("")
	return b
}

func wordParam(name string) *ir.Param { return ir.NewParam(name, types.I64) }

// item is one of a batch.
type item struct {
	index, hash value.Value
	key         []value.Value
}

// each generates the loop over the items, which passes one number on and returns its last value.
func (b *setBuilder) each(initial value.Value, tableOf func(hash value.Value) table, visit func(item, table, value.Value) value.Value) {
	last, hashes := b.NewSub(b.count, word(1)), b.at(b.items, b.NewSub(b.stride, word(1)))
	hashAt := func(index value.Value) value.Value {
		return b.NewLoad(types.I64, b.at(hashes, b.NewMul(index, b.stride)))
	}
	final := b.loop(constant.True, []value.Value{word(0), initial}, func(carried []value.Value) ([]value.Value, value.Value) {
		index := carried[0]
		// This hides the misses of a native run. A fabric has no cache, and drops all of it.
		far, near := hashAt(b.least(b.NewAdd(index, word(slotLookahead)), last)), hashAt(b.least(b.NewAdd(index, word(rowLookahead)), last))
		t := tableOf(far)
		b.fetch(b.slotAt(t, b.NewAnd(far, t.mask)))
		t = tableOf(near)
		_, id := b.occupant(t, b.NewAnd(near, t.mask), b.tag(t, near))
		b.fetch(b.rowAt(t, id))

		this, words := item{index: index, hash: hashAt(index)}, b.at(b.items, b.NewMul(index, b.stride))
		for i := range b.keys {
			this.key = append(this.key, b.loadWord(words, i))
		}
		passed := visit(this, tableOf(this.hash), carried[1])
		return []value.Value{b.NewAdd(index, word(1)), passed}, b.NewICmp(enum.IPredNE, index, last)
	})
	b.NewRet(final[1])
}

func (b *setBuilder) fetch(address value.Value) {
	forReading, intoAllCaches, asData := constant.NewInt(types.I32, 0), constant.NewInt(types.I32, 3), constant.NewInt(types.I32, 1)
	b.NewCall(b.prefetch, b.NewBitCast(address, types.I8Ptr), forReading, intoAllCaches, asData)
}

// buildPlace generates a function of the runtime's type place_kernel.
func buildPlace(keys int, prefetch *ir.Func) *ir.Func {
	address, width, creates := unaliased("table"), wordParam("width"), wordParam("creates")
	slots, rows, ids := unaliased("slots"), unaliased("rows"), unaliased("ids")
	slots.Typ, ids.Typ = types.I32Ptr, types.I32Ptr
	b := newSetBuilder("merge", keys, prefetch, address, slots, rows, width, creates, ids)
	t, mayCreate := table{slots, b.loadWord(address, tableMask), rows, width}, b.isSet(creates)
	b.each(b.loadWord(address, tableCount), func(value.Value) table { return t }, func(this item, t table, count value.Value) value.Value {
		found, index := b.search(constant.True, t, this.hash, this.key)
		after := b.when(b.NewAnd(b.equals(found, 0), mayCreate), []value.Value{found, count}, func() []value.Value {
			id := b.NewAdd(count, word(1))
			b.NewStore(b.NewTrunc(b.NewOr(b.tag(t, this.hash), id), types.I32), b.slotAt(t, index))
			row := b.rowAt(t, id)
			for i, column := range this.key {
				b.NewStore(column, b.at(row, word(i)))
			}
			return []value.Value{id, id}
		})
		b.NewStore(b.NewTrunc(after[0], types.I32), b.NewGetElementPtr(types.I32, ids, this.index))
		return after[1]
	})
	return b.function
}

// buildSift generates a function of the runtime's type sift_kernel.
func buildSift(keys int, prefetch *ir.Func) *ir.Func {
	tables, parts, kept := unaliased("tables"), wordParam("parts"), unaliased("kept")
	b := newSetBuilder("sift", keys, prefetch, tables, parts, kept)
	tableOf := func(hash value.Value) table { return b.loadTable(b.ownerTable(tables, parts, hash), word(keys)) }
	b.each(word(0), tableOf, func(this item, t table, count value.Value) value.Value {
		found, _ := b.search(constant.True, t, this.hash, this.key)
		row := b.at(kept, b.NewMul(count, word(keys+1)))
		for i, w := range append(this.key, this.hash) {
			b.NewStore(w, b.at(row, word(i)))
		}
		return b.NewAdd(count, b.flag(b.equals(found, 0)))
	})
	return b.function
}
