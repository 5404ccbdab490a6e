package codegen

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// reader generates an operation that has an access.
type reader struct {
	*kernelBuilder
	op   *plan.Op
	args []value.Value
	// first is the offset of the access's words in the frame.
	first int
}

func (b *kernelBuilder) read(op *plan.Op, guard value.Value) {
	r := reader{b, op, b.operands(op.Args), frameAccesses + b.accesses*accessWords}
	b.accesses++
	switch op.Kind {
	case plan.Find:
		r.find(guard)
	case plan.Locate:
		r.locate(guard)
	case plan.Shards:
		b.defineAll(op, b.NewPtrToInt(r.tables(), types.I64), r.field(accessParts))
	case plan.Visible:
		b.defineAll(op, b.flag(r.isVisible(r.args[0])))
	case plan.StateOf:
		state := r.stateOf(r.args[0])
		b.defineAll(op, b.flag(r.isVisible(state)), state)
	default:
		r.anyVisible(guard)
	}
}

func (r reader) field(offset int) value.Value { return r.prologue.loadWord(r.frame, r.first+offset) }

func (r reader) tables() value.Value {
	return r.prologue.loadPointer(r.frame, word(r.first+accessTables))
}

func (r reader) isVisible(state value.Value) value.Value {
	return r.NewICmp(enum.IPredULT, r.NewSub(state, r.field(accessFirstState)), r.field(accessStates))
}

// stateOf follows a reference, which has a row's part in its high half and its number in the low one.
func (r reader) stateOf(reference value.Value) value.Value {
	rows := r.loadPointer(r.at(r.tables(), r.NewMul(r.highHalf(reference), word(tableWords))), word(tableRows))
	end := r.NewMul(r.NewAdd(r.lowHalf(reference), word(1)), r.parameter(uint64(r.op.Stride)))
	return r.loadWord(r.at(rows, end), -1)
}

// lookUp searches the table that owns the arguments, whose rows have some more words after them.
func (r reader) lookUp(guard value.Value, width int) (address, row, id value.Value) {
	hash := r.hash(r.args)
	address = r.ownerTable(r.tables(), r.field(accessParts), hash)
	t := r.loadTable(address, word(width))
	id, _ = r.search(guard, t, hash, r.args)
	return address, r.at(r.rowAt(t, id), word(len(r.args))), id
}

func (r reader) find(guard value.Value) {
	address, rest, id := r.lookUp(guard, r.op.Stride)
	if r.op.Access.HasStates {
		state := r.loadWord(rest, 0) // the blank row is dead
		r.defineAll(r.op, r.flag(r.isVisible(state)), state)
		return
	}
	// Rows are numbered in the order of insertion, so a view is a range of numbers.
	var before value.Value = word(0)
	last := tableCurrent
	switch r.op.Access.View {
	case plan.JustAdded:
		before = r.loadWord(address, tableEarlier)
	case plan.Earlier:
		last = tableEarlier
	}
	r.defineAll(r.op, r.flag(r.NewAnd(r.NewICmp(enum.IPredUGT, id, before), r.NewICmp(enum.IPredULE, id, r.loadWord(address, last)))))
}

func (r reader) locate(guard value.Value) {
	address, group, _ := r.lookUp(guard, len(r.args)+groupWords)
	span := r.loadWord(group, groupSpan) // the blank group is empty
	begin, count := r.lowHalf(span), r.highHalf(span)
	if view := r.op.Access.View; view == plan.Earlier || view == plan.JustAdded {
		mark := r.loadWord(group, groupMark)
		hasGrown := r.NewICmp(enum.IPredEQ, r.highHalf(mark), r.field(accessFirstState))
		earlier := r.NewSelect(hasGrown, r.lowHalf(mark), count)
		if view == plan.Earlier {
			count = earlier
		} else {
			begin, count = r.NewAdd(begin, earlier), r.NewSub(count, earlier)
		}
	}
	first := r.at(r.loadPointer(address, word(tableEntries)), r.NewMul(begin, r.parameter(uint64(r.op.Stride))))
	r.defineAll(r.op, r.NewPtrToInt(first, types.I64), count)
}

func (r reader) anyVisible(guard value.Value) {
	count, stride := r.args[1], r.args[2]
	enter := r.both(guard, r.isSet(count))
	final := r.loop(enter, []value.Value{r.pointer(r.args[0]), count, constant.False}, func(carried []value.Value) ([]value.Value, value.Value) {
		next, left := r.at(carried[0], stride), r.NewSub(carried[1], word(1))
		visible := r.isVisible(r.stateOf(r.loadWord(next, -1)))
		return []value.Value{next, left, visible}, r.NewAnd(r.isSet(left), r.NewXor(visible, constant.True))
	})
	r.defineAll(r.op, r.flag(final[2]))
}

// narrow finds by bisection how many entries of a span come before a bound.
func (b *kernelBuilder) narrow(op *plan.Op, guard value.Value) {
	args, stride := b.operands(op.Args), b.parameter(uint64(op.Stride))
	begin, count, bound := b.pointer(args[0]), args[1], args[2]
	precedes := program.Less
	if op.Comparison == program.LessEqual || op.Comparison == program.Greater {
		precedes = program.LessEqual
	}
	before := b.loop(b.both(guard, b.isSet(count)), []value.Value{word(0), count}, func(carried []value.Value) ([]value.Value, value.Value) {
		middle := b.NewLShr(b.NewAdd(carried[0], carried[1]), word(1))
		passes := b.compare(precedes, op.Type, b.NewLoad(types.I64, b.at(begin, b.NewMul(middle, stride))), bound)
		low, high := b.NewSelect(passes, b.NewAdd(middle, word(1)), carried[0]), b.NewSelect(passes, carried[1], middle)
		return []value.Value{low, high}, b.NewICmp(enum.IPredNE, low, high)
	})[0]
	if op.Comparison == program.Less || op.Comparison == program.LessEqual {
		b.defineAll(op, args[0], before)
		return
	}
	b.defineAll(op, b.NewPtrToInt(b.at(begin, b.NewMul(before, stride)), types.I64), b.NewSub(count, before))
}
