// Package words emits word-level SSA, and builds from words the arithmetic that
// no single [arith.Op] does: integers of any width, overflow and saturation,
// half precision and complex numbers.
package words

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/slab"
	"github.com/weft/weft/ir/ssa"
)

// Value is a sequence of words. Those of an integer start at the least
// significant, and all but the last are I64. Values share storage, so nothing
// changes one in place.
type Value = []ssa.ValueID

// Memory is what functions are made of. The builders of one program share it.
type Memory struct {
	ids    slab.Slab[ssa.ValueID]
	instrs slab.Slab[ssa.Instr]
	// recent has, by a hash, the IDs that Fixed last gave. One may be of an earlier function.
	recent [256]ssa.ValueID
}

// Expect makes room for about so many instructions.
func (m *Memory) Expect(instrs int) { m.instrs.Expect(instrs) }

// fixedKey is a constant or an address, in a form that is quick to hash.
type fixedKey struct{ bits, kindAndType uint64 }

// Builder appends instructions to a function. It folds what it can, which lets
// the expansions be general and still leave little behind for constant operands.
type Builder struct {
	Func   *ssa.Func
	Block  ssa.BlockID // where instructions go
	Pos    ir.Position // of the instructions that follow
	Memory *Memory
	fixed  map[fixedKey]ssa.ValueID
}

// NewBuilder gives f an entry block and starts there.
func NewBuilder(f *ssa.Func, memory *Memory) *Builder {
	return &Builder{Func: f, Block: f.NewBlock(), Pos: f.Pos, Memory: memory, fixed: map[fixedKey]ssa.ValueID{}}
}

// List returns a lasting copy of ids.
func (b *Builder) List(ids ...ssa.ValueID) Value { return b.Memory.ids.Of(ids...) }

// Words returns a value of so many words, for the caller to fill.
func (b *Builder) Words(count int) Value { return b.Memory.ids.Make(count) }

// Fixed returns the one ID of a constant or an address.
func (b *Builder) Fixed(value ssa.Value) ssa.ValueID {
	const goldenRatio = 0x9e3779b97f4a7c15
	recent := &b.Memory.recent[(value.Bits+uint64(value.Type)<<16)*goldenRatio>>56]
	if int(*recent) < len(b.Func.Values) && b.Func.Values[*recent] == value {
		return *recent
	}
	key := fixedKey{value.Bits, uint64(value.Kind)<<32 | uint64(value.Type)}
	id, known := b.fixed[key]
	if !known {
		id = b.Func.NewValue(value)
		b.fixed[key] = id
	}
	*recent = id
	return id
}

// Const returns a constant, cut to its type.
func (b *Builder) Const(t arith.Type, bits uint64) ssa.ValueID {
	return b.Fixed(ssa.Value{Kind: ssa.Constant, Type: t, Bits: bits & t.Mask()})
}

// I64 returns a constant of that type.
func (b *Builder) I64(bits uint64) ssa.ValueID { return b.Const(arith.I64, bits) }

// Zero returns zeros of the given types.
func (b *Builder) Zero(types []arith.Type) Value {
	zero := b.Words(len(types))
	for i, t := range types {
		zero[i] = b.Const(t, 0)
	}
	return zero
}

// Locals returns new values of the given types, for the caller to define.
func (b *Builder) Locals(types ...arith.Type) Value {
	locals := b.Words(len(types))
	for i, t := range types {
		locals[i] = b.Func.NewValue(ssa.Value{Type: t})
	}
	return locals
}

// TypeOf returns the type of a word.
func (b *Builder) TypeOf(id ssa.ValueID) arith.Type { return b.Func.Values[id].Type }

// TypesOf returns the types of x's words.
func (b *Builder) TypesOf(x Value) []arith.Type {
	types := make([]arith.Type, len(x))
	for i, id := range x {
		types[i] = b.TypeOf(id)
	}
	return types
}

// Known returns the bits of a word, if it is a constant.
func (b *Builder) Known(id ssa.ValueID) (uint64, bool) {
	value := b.Func.Values[id]
	return value.Bits, value.Kind == ssa.Constant
}

func (b *Builder) is(id ssa.ValueID, want uint64) bool {
	bits, known := b.Known(id)
	return known && bits == want
}

// Emit appends an instruction and returns its results, which have the given types.
func (b *Builder) Emit(instr ssa.Instr, results ...arith.Type) Value {
	emitted := b.extend()
	*emitted = instr
	if len(results) > 0 {
		emitted.Results = b.Locals(results...)
	}
	emitted.Pos = b.Pos
	return emitted.Results
}

// extend returns a blank instruction at the end of the current block.
func (b *Builder) extend() *ssa.Instr {
	block := b.Func.Blocks[b.Block]
	block.Instrs = b.Memory.instrs.Extend(block.Instrs)
	return &block.Instrs[len(block.Instrs)-1]
}

// Op computes an operation other than a conversion at its operands' type. To a
// floating-point operation, an I16 is a number of half precision.
func (b *Builder) Op(op arith.Op, args ...ssa.ValueID) ssa.ValueID {
	t := b.TypeOf(args[0])
	if t == half && takesFloats(op) {
		return b.halfOp(op, args)
	}
	if op == arith.Select {
		t = b.TypeOf(args[1])
	}
	return b.Compute(arith.Operation{Op: op, Type: t}, Promises{}, args...)
}

// OpConst computes a binary operation whose second operand is a constant.
func (b *Builder) OpConst(op arith.Op, x ssa.ValueID, bits uint64) ssa.ValueID {
	return b.Op(op, x, b.Const(b.TypeOf(x), bits))
}

// Convert computes a conversion, unless x has that type already.
func (b *Builder) Convert(op arith.Op, x ssa.ValueID, to arith.Type) ssa.ValueID {
	from := b.TypeOf(x)
	if from == to {
		return x
	}
	return b.Compute(arith.Operation{Op: op, Type: from, To: to}, Promises{}, x)
}

// Offset returns an address a constant number of bytes further on.
func (b *Builder) Offset(address ssa.ValueID, bytes uint64) ssa.ValueID {
	if bytes == 0 {
		return address
	}
	return b.Op(arith.Index, address, b.I64(bytes), b.I64(1))
}

// Promises are the hints of a Compute instruction, as in [ssa.Instr].
type Promises struct{ NoSignedWrap, NoUnsignedWrap, InBounds bool }

// Compute appends a Compute instruction, unless its result is at hand.
func (b *Builder) Compute(operation arith.Operation, promises Promises, args ...ssa.ValueID) ssa.ValueID {
	if result, ok := b.fold(operation, args); ok {
		return result
	}
	if result, ok := b.simplify(operation, args); ok {
		return result
	}
	result := b.Func.NewValue(ssa.Value{Type: operation.Result()})
	instr := b.extend()
	instr.Operation, instr.Args, instr.Results, instr.Pos = operation, b.List(args...), b.List(result), b.Pos
	instr.NoSignedWrap, instr.NoUnsignedWrap, instr.InBounds = promises.NoSignedWrap, promises.NoUnsignedWrap, promises.InBounds
	return result
}

func (b *Builder) fold(operation arith.Operation, args []ssa.ValueID) (ssa.ValueID, bool) {
	var operands [3]uint64
	for i, arg := range args {
		var known bool
		if operands[i], known = b.Known(arg); !known {
			return 0, false
		}
	}
	// An operation that fails must do so when the program reaches it.
	bits, err := operation.Eval(operands[0], operands[1], operands[2])
	if err != nil {
		return 0, false
	}
	return b.Const(operation.Result(), bits), true
}

// simplify finds the operations that only repeat an operand or give a fixed answer.
func (b *Builder) simplify(operation arith.Operation, args []ssa.ValueID) (ssa.ValueID, bool) {
	switch operation.Op {
	case arith.Select:
		if b.is(args[0], 0) {
			return args[2], true
		}
		return args[1], b.is(args[0], 1) || args[1] == args[2]
	case arith.Add, arith.Or, arith.Xor:
		if b.is(args[0], 0) {
			return args[1], true
		}
		return args[0], b.is(args[1], 0)
	case arith.Sub, arith.Shl, arith.LShr, arith.AShr:
		return args[0], b.is(args[1], 0)
	case arith.And, arith.Mul, arith.UMulHigh:
		if b.is(args[0], 0) {
			return args[0], true
		}
		if operation.Op == arith.Mul && b.is(args[1], 1) {
			return args[0], true
		}
		return args[1], b.is(args[1], 0)
	case arith.FShl:
		return args[0], b.is(args[2], 0)
	case arith.FShr:
		return args[1], b.is(args[2], 0)
	case arith.ULt:
		if args[0] == args[1] || b.is(args[1], 0) {
			return b.Const(arith.I1, 0), true
		}
	}
	return 0, false
}

// Select returns x if condition is 1, else y.
func (b *Builder) Select(condition ssa.ValueID, x, y Value) Value {
	result := b.List(x...)
	for i := range x {
		result[i] = b.Op(arith.Select, condition, x[i], y[i])
	}
	return result
}

// End gives the current block its exit.
func (b *Builder) End(exit ssa.Exit) {
	exit.Pos = b.Pos
	b.Func.Blocks[b.Block].Exit = exit
}

// Jump ends the current block with a jump.
func (b *Builder) Jump(edge ssa.Edge) {
	b.End(ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{edge}})
}

func (b *Builder) branch(condition ssa.ValueID, ifTrue, ifFalse ssa.Edge) {
	b.End(ssa.Exit{Kind: ssa.Branch, Args: b.List(condition), Edges: []ssa.Edge{ifTrue, ifFalse}})
}

// enter continues in a block, and gives it parameters of the same types as like.
func (b *Builder) enter(block ssa.BlockID, like Value) Value {
	params := b.Locals(b.TypesOf(like)...)
	b.Block, b.Func.Blocks[block].Params = block, params
	return params
}

// If runs the code that then emits only if condition is 1. It returns that code's
// result, or else otherwise.
func (b *Builder) If(condition ssa.ValueID, then func() Value, otherwise Value) Value {
	if b.is(condition, 0) {
		return otherwise
	}
	if b.is(condition, 1) {
		return then()
	}
	taken, join := b.Func.NewBlock(), b.Func.NewBlock()
	b.branch(condition, ssa.Edge{To: taken}, ssa.Edge{To: join, Args: slices.Clone(otherwise)})
	b.Block = taken
	b.Jump(ssa.Edge{To: join, Args: slices.Clone(then())})
	return b.enter(join, otherwise)
}

// Loop runs the code that body emits until again is 0, and returns the last state.
func (b *Builder) Loop(initial Value, body func(state Value) (next Value, again ssa.ValueID)) Value {
	head := b.Func.NewBlock()
	b.Jump(ssa.Edge{To: head, Args: slices.Clone(initial)})
	next, again := body(b.enter(head, initial))
	after := b.Func.NewBlock()
	b.branch(again, ssa.Edge{To: head, Args: slices.Clone(next)}, ssa.Edge{To: after})
	b.Block = after
	return next
}
