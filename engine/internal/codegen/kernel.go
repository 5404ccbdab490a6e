package codegen

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/weft/weft/engine/internal/plan"
)

// kernelBuilder generates a function of the runtime's type rule_kernel.
//
// Its only branches are loops, which keeps the dataflow graph small. A binding that
// fails a test goes on with a false guard: it enters no further loop, and its output
// row is written but not counted.
//
// Constants, and the places of words in rows, are parameters that the function loads. Words are
// loaded in the order in which they are used, and stored in the order in which they were made. So
// a few functions serve all the rules of a program, in all their orders.
type kernelBuilder struct {
	emitter
	kernel *plan.Kernel
	power  *ir.Func

	input, count, output, room, frame *ir.Param

	// prologue is the block that loads what stays the same during a call.
	prologue   emitter
	table      value.Value // of the parameters
	parameters []uint64
	accesses   int

	slots map[plan.Slot]value.Value
	// made has the order in which slots got their values. The slots in unloaded are still only in memory.
	made     map[plan.Slot]int
	unloaded map[plan.Slot]place
}

// place is a word in a row, and the block that may load it.
type place struct {
	block  *ir.Block
	row    value.Value
	offset int
	// depth is the order in which the kernel opened the row.
	depth int
}

// binding is the state of the operations so far.
type binding struct {
	guard    value.Value
	produced value.Value // words
}

func buildKernel(k *plan.Kernel, power *ir.Func, target Target) (f *ir.Func, parameters []uint64) {
	b := &kernelBuilder{
		kernel: k, power: power, slots: map[plan.Slot]value.Value{}, made: map[plan.Slot]int{}, unloaded: map[plan.Slot]place{},
		input: unaliased("input"), count: ir.NewParam("count", types.I64),
		output: unaliased("output"), room: ir.NewParam("room", types.I64), frame: unaliased("frame"),
	}
	b.function = ir.NewFunc("kernel", types.Void, b.input, b.count, b.output, b.room, b.frame)
	b.Block, b.target = b.function.NewBlock(""), target
	b.prologue = b.emitter
	b.table = b.loadPointer(b.frame, word(frameParameters))
	stride := b.loadWord(b.frame, frameStride)
	if k.Expands() {
		b.expandRows(stride)
	} else {
		b.mapRows(stride)
	}
	b.NewRet(nil)
	return b.function, b.parameters
}

func unaliased(name string) *ir.Param {
	param := ir.NewParam(name, types.I64Ptr)
	param.Attrs = append(param.Attrs, enum.ParamAttrNoAlias)
	return param
}

func (b *kernelBuilder) parameter(n uint64) value.Value {
	b.parameters = append(b.parameters, n)
	return b.prologue.loadWord(b.table, len(b.parameters)-1)
}

func (b *kernelBuilder) define(slot plan.Slot, v value.Value) {
	b.slots[slot], b.made[slot] = v, len(b.made)+1
}

func (b *kernelBuilder) defineAll(op *plan.Op, values ...value.Value) {
	for i, v := range values {
		b.define(op.Results[i], v)
	}
}

// open binds slots to the words of a row, without loading them yet.
func (b *kernelBuilder) open(slots []plan.Slot, row value.Value) {
	depth := 0
	for _, other := range b.unloaded {
		depth = max(depth, other.depth+1)
	}
	for offset, slot := range slots {
		b.unloaded[slot] = place{b.Block, row, offset, depth}
	}
}

func (b *kernelBuilder) operand(o plan.Operand) value.Value {
	switch {
	case o == plan.Operand{}:
		return word(0)
	case o.Slot == 0:
		return b.parameter(o.Bits)
	case b.slots[o.Slot] == nil:
		at := b.unloaded[o.Slot]
		there := emitter{at.block, b.function, b.target}
		b.define(o.Slot, there.NewLoad(types.I64, there.at(at.row, b.parameter(uint64(at.offset)))))
	}
	return b.slots[o.Slot]
}

func (b *kernelBuilder) operands(operands []plan.Operand) []value.Value {
	values := make([]value.Value, len(operands))
	for i, operand := range operands {
		values[i] = b.operand(operand)
	}
	return values
}

func (b *kernelBuilder) openInput(offset value.Value) {
	row := b.at(b.input, offset)
	if b.kernel.Address != 0 {
		b.define(b.kernel.Address, b.NewPtrToInt(row, types.I64))
	}
	b.open(b.kernel.Inputs, row)
}

// mapRows generates a kernel that yields at most one row for each that it reads.
func (b *kernelBuilder) mapRows(stride value.Value) {
	final := b.loop(constant.True, []value.Value{b.count, word(0), word(0)}, func(carried []value.Value) ([]value.Value, value.Value) {
		left, offset := b.NewSub(carried[0], word(1)), carried[1]
		b.openInput(offset)
		produced := b.run(b.kernel.Ops, binding{constant.True, carried[2]})
		return []value.Value{left, b.NewAdd(offset, stride), produced}, b.isSet(left)
	})
	b.NewStore(final[2], b.at(b.frame, word(frameProduced)))
}

// expandRows generates a kernel that visits the entries of each row's span, until it has visited as
// many as there is room for. The frame says how many entries of the last row it has left.
func (b *kernelBuilder) expandRows(stride value.Value) {
	expand, entryStride := b.kernel.Ops[0], b.parameter(uint64(b.kernel.Ops[0].Stride))
	initial := []value.Value{word(0), word(0), word(0), b.room, b.loadWord(b.frame, frameSkipped), word(0)}
	final := b.loop(constant.True, initial, func(carried []value.Value) ([]value.Value, value.Value) {
		rows, offset, room, skipped := b.NewAdd(carried[0], word(1)), carried[1], carried[3], carried[4]
		b.openInput(offset)
		first := b.at(b.pointer(b.operand(expand.Args[0])), b.NewMul(skipped, entryStride))
		available := b.NewSub(b.operand(expand.Args[1]), skipped)
		taken := b.least(available, room)
		produced := b.loop(constant.True, []value.Value{taken, first, carried[2]}, func(inner []value.Value) ([]value.Value, value.Value) {
			left, entry := b.NewSub(inner[0], word(1)), inner[1]
			b.open(expand.Results, entry)
			produced := b.run(b.kernel.Ops[1:], binding{constant.True, inner[2]})
			return []value.Value{left, b.at(entry, entryStride), produced}, b.isSet(left)
		})[2]
		room = b.NewSub(room, taken)
		visited := b.NewSelect(b.NewICmp(enum.IPredEQ, taken, available), word(0), b.NewAdd(skipped, taken))
		again := b.NewAnd(b.NewICmp(enum.IPredNE, rows, b.count), b.isSet(room))
		return []value.Value{rows, b.NewAdd(offset, stride), produced, room, word(0), visited}, again
	})
	b.NewStore(final[0], b.at(b.frame, word(frameBegun)))
	b.NewStore(final[2], b.at(b.frame, word(frameProduced)))
	b.NewStore(final[5], b.at(b.frame, word(frameSkipped)))
}

// run generates ops and the output, and returns the number of words produced after them.
func (b *kernelBuilder) run(ops []*plan.Op, at binding) (produced value.Value) {
	for _, op := range ops {
		switch op.Kind {
		case plan.Test:
			at.guard = b.both(at.guard, b.test(op))
		case plan.Compute:
			b.compute(op)
		case plan.Choose:
			args := b.operands(op.Args)
			b.defineAll(op, b.NewSelect(b.isSet(args[0]), args[1], args[2]))
		case plan.Hash:
			b.defineAll(op, b.hash(b.operands(op.Args)))
		case plan.Fetch:
			b.open(op.Results, b.pointer(b.operand(op.Args[0])))
		case plan.Narrow:
			b.narrow(op, at.guard)
		default:
			b.read(op, at.guard)
		}
	}
	return b.emit(at)
}

func (b *kernelBuilder) test(op *plan.Op) value.Value {
	holds := b.compare(op.Comparison, op.Type, b.operand(op.Args[0]), b.operand(op.Args[1]))
	if op.Args[2].Slot == 0 {
		return holds
	}
	return b.NewOr(holds, b.isSet(b.operand(op.Args[2])))
}

// emit writes an output row.
func (b *kernelBuilder) emit(at binding) (produced value.Value) {
	outputs := b.kernel.Outputs
	offsets := make([]int, len(outputs))
	for i := range offsets {
		offsets[i] = i
	}
	slices.SortStableFunc(offsets, func(i, j int) int {
		first, second := outputs[i].Slot, outputs[j].Slot
		return cmp.Or(b.made[second]-b.made[first], b.depthOf(first)-b.depthOf(second))
	})
	for _, offset := range offsets {
		column := b.prologue.at(b.output, b.parameter(uint64(offset)))
		b.NewStore(b.operand(outputs[offset]), b.at(column, at.produced))
	}
	if at.guard == constant.True {
		return b.NewAdd(at.produced, word(max(len(outputs), 1)))
	}
	return b.NewAdd(at.produced, b.NewSelect(at.guard, word(max(len(outputs), 1)), word(0)))
}

func (b *kernelBuilder) depthOf(slot plan.Slot) int {
	if slot == 0 {
		return -1
	}
	return b.unloaded[slot].depth
}
