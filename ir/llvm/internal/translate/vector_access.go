package translate

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// pairBits is the width of the widest atomic access.
const pairBits = 128

// shapeOf returns the shape of a vector type, if an access can have it.
func shapeOf(of *syntax.Type) (shape ir.Vector, ok bool) {
	if of.Kind != syntax.VectorType || of.BitPacked() || of.Length > ir.MaxLanes || uint64(len(of.Words)) != of.Length {
		return shape, false
	}
	shape = ir.Vector{Lanes: len(of.Words), Lane: of.Words[0]}
	return shape, ir.CanBeLane(shape.Lane)
}

// beatOf returns the part of a vector that a plain access at an offset is, or nil if the value is no vector.
func beatOf(of *syntax.Type, offset uint64) *ir.Beat {
	if shape, ok := shapeOf(of); ok && shape.Lanes > 1 {
		return &ir.Beat{Whole: shape, Offset: int(offset)}
	}
	return nil
}

// mustStayWhole reports whether a value of several words has to be one access when it is volatile.
// LLVM makes no such promise for a struct, an array or a long double.
func mustStayWhole(of *syntax.Type) bool {
	isInteger := of.Kind == syntax.IntegerType && of.Bits%8 == 0
	return (isInteger || of.Kind == syntax.VectorType) && len(memoryLayout(of)) > 1
}

// wholeShape returns a shape with the bytes of a type, which is the type's own if an access can have that.
func (t *translator) wholeShape(of *syntax.Type) ir.Vector {
	if shape, ok := shapeOf(of); ok {
		return shape
	}
	laneBits := 64
	for laneBits > 8 && of.Bits%laneBits != 0 {
		laneBits /= 2
	}
	if of.Bits%laneBits != 0 || of.Bits/laneBits > ir.MaxLanes {
		t.unsupported("access it in smaller parts", "a volatile access of type %s cannot be made as one", of)
	}
	return ir.Vector{Lanes: of.Bits / laneBits, Lane: arith.Int(laneBits)}
}

func laneTypes(shape ir.Vector) []arith.Type {
	return slices.Repeat([]arith.Type{shape.Lane}, shape.Lanes)
}

// emitVector makes one access to lanes. Each operand is a value of any type that fills them.
func (t *translator) emitVector(shape ssa.Shape, contract ir.Contract, address ssa.ValueID, mask words.Value, operands ...words.Value) words.Value {
	args := t.List(address)
	for _, operand := range operands {
		args = slices.Concat(args, t.Repack(operand, laneTypes(shape.Vector)))
	}
	var results []arith.Type
	if shape.Kind != ir.Store {
		results = laneTypes(shape.Vector)
	}
	if shape.Kind == ir.CmpXchg {
		results = append(results, arith.I1)
	}
	return t.Emit(ssa.Instr{Kind: ssa.Vector, Shape: &shape, Contract: contract, Args: slices.Concat(args, mask)}, results...)
}

var accessKinds = map[syntax.Opcode]ir.Kind{
	syntax.Load: ir.Load, syntax.Store: ir.Store, syntax.AtomicRMW: ir.AtomicRMW, syntax.CmpXchg: ir.CmpXchg,
}

// wholeAccess translates a volatile or atomic access of several words.
func (t *translator) wholeAccess(instr *syntax.Instr, vector ir.Vector) words.Value {
	shape, values := ssa.Shape{Kind: accessKinds[instr.Opcode], Vector: vector}, t.values(instr.Operands)
	if shape.Kind == ir.Store {
		return t.emitVector(shape, instr.Detail.Contract, values[1][0], nil, values[0])
	}
	results := t.emitVector(shape, instr.Detail.Contract, values[0][0], nil, values[1:]...)
	return slices.Concat(t.Repack(results[:vector.Lanes], payloadOf(instr).Words), results[vector.Lanes:])
}

// payloadOf returns the type of what an access moves.
func payloadOf(instr *syntax.Instr) *syntax.Type {
	switch instr.Opcode {
	case syntax.Load:
		return instr.Type
	case syntax.Store:
		return instr.Operands[0].Type
	default:
		return instr.Operands[1].Type
	}
}

// pairAccess translates an atomic access of two words.
func (t *translator) pairAccess(instr *syntax.Instr) words.Value {
	payload := payloadOf(instr)
	update, isUpdate := instr.Detail.Contract.(ir.RMW)
	switch {
	case instr.Detail.MMIO:
		t.deviceWord(payload) // which refuses it
	case !isUpdate || update.Kind == ir.RMWXchg:
	case payload.Kind == syntax.VectorType:
		t.requireComputable(payload)
		return t.updateVector(t.word(&instr.Operands[0]), payload, t.value(&instr.Operands[1]), update)
	case update.Kind > ir.RMWXor:
		t.unsupported("use a cmpxchg loop", "atomicrmw %s of 128 bits is not supported", update.Kind)
	}
	return t.wholeAccess(instr, ir.AtomicPair())
}

// maskedShape returns the shape of llvm.masked.load or llvm.masked.store, if it can be one access.
func (c *intrinsicCall) maskedShape(kind ir.Kind, of *syntax.Type, addressArg int) (shape ssa.Shape, ok bool) {
	shape.Vector, ok = shapeOf(of)
	shape.Kind, shape.Masked = kind, true
	return shape, ok && (c.name == "masked.load" || c.name == "masked.store") && c.arg(addressArg).Type.Kind == syntax.PointerType
}
