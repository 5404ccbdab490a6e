package translate

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// instruction translates anything but a phi or a terminator, and returns its result.
func (t *translator) instruction(instr *syntax.Instr) words.Value {
	t.wordsOf(instr.Type)
	switch instr.Opcode {
	case syntax.Freeze:
		return t.value(&instr.Operands[0])
	case syntax.GetElementPtr:
		return t.lanewise(instr.Type, instr.Operands, func(lane []words.Value) words.Value {
			return t.List(t.elementAddress(instr, lane[0][0], lane[1:]))
		})
	case syntax.ExtractElement, syntax.InsertElement:
		return t.accessLane(instr)
	case syntax.ShuffleVector:
		return t.shuffle(instr)
	case syntax.ExtractValue, syntax.InsertValue:
		return t.accessMember(instr)
	case syntax.Alloca:
		return t.alloca(instr)
	case syntax.Load, syntax.Store, syntax.AtomicRMW, syntax.CmpXchg, syntax.Fence:
		return t.access(instr)
	case syntax.VaArg:
		return t.nextVariadic(t.word(&instr.Operands[0]), instr.Type)
	case syntax.Call:
		return t.call(instr)
	case syntax.LandingPad:
		return t.landingPad(instr)
	case syntax.Convert:
		if instr.Op == arith.Bitcast {
			return t.Repack(t.value(&instr.Operands[0]), instr.Type.Words)
		}
	}
	if instr.Opcode != syntax.Select {
		if isLongDouble(instr.Type.Lane()) || isLongDouble(instr.Operands[0].Type.Lane()) {
			return t.lanewise(instr.Type, instr.Operands, func(lane []words.Value) words.Value {
				return t.longDoubleScalar(instr, lane)
			})
		}
		t.requireArithmetic(instr.Type)
		t.requireArithmetic(instr.Operands[0].Type)
	}
	return t.lanewise(instr.Type, instr.Operands, func(lane []words.Value) words.Value {
		return t.scalar(instr, lane)
	})
}

// requireArithmetic refuses the floating-point formats that weft only moves.
func (t *translator) requireArithmetic(of *syntax.Type) {
	if of.Lane().Name != "half" {
		t.requireComputable(of)
	}
}

func (t *translator) requireComputable(of *syntax.Type) {
	if !of.Computable() {
		t.unsupported("use float or double", "arithmetic on %s is not supported", of.Lane())
	}
}

// lanewise computes each lane of a result from the same lane of the vector
// operands and the whole of the others.
func (t *translator) lanewise(result *syntax.Type, operands []syntax.Operand, compute func([]words.Value) words.Value) words.Value {
	values := t.values(operands)
	if result.Kind != syntax.VectorType {
		return compute(values)
	}
	all := make(words.Value, 0, len(result.Words))
	lane := make([]words.Value, len(values))
	for i := range result.Lanes() {
		for k, value := range values {
			lane[k] = laneOf(operands[k].Type, value, i)
		}
		all = append(all, compute(lane)...)
	}
	return all
}

// laneOf returns a lane of a vector, and any other value whole.
func laneOf(of *syntax.Type, value words.Value, i int) words.Value {
	if of.Kind != syntax.VectorType {
		return value
	}
	size := len(of.Element.Words)
	return value[i*size : (i+1)*size : (i+1)*size]
}

// scalar computes one lane of an arithmetic instruction, comparison, conversion or select.
func (t *translator) scalar(instr *syntax.Instr, lane []words.Value) words.Value {
	x, to := lane[0], instr.Type.Lane()
	switch instr.Opcode {
	case syntax.IntegerArithmetic:
		return t.integerArithmetic(instr, x, lane[1])
	case syntax.FloatArithmetic:
		return t.Apply(instr.Op, lane...)
	case syntax.IntegerCompare, syntax.FloatCompare:
		return t.List(t.Compare(instr.Op, x, lane[1]))
	case syntax.ConstantCompare:
		return t.List(t.Const(arith.I1, arith.Bool(instr.Flags&syntax.AlwaysTrue != 0)))
	case syntax.Select:
		return t.Select(x[0], lane[1], lane[2])
	case syntax.PointerToInteger:
		return t.Resize(t.List(t.Convert(arith.Bitcast, x[0], arith.I64)), to.Bits, words.Unsigned)
	case syntax.IntegerToPointer:
		return t.List(t.Convert(arith.Bitcast, t.toI64(x, words.Unsigned), arith.Ptr))
	}
	switch instr.Op {
	case arith.FPConvert:
		return t.List(t.ResizeFloat(x[0], to.Words[0]))
	case arith.FPToSI, arith.FPToUI:
		return t.ToIntegerOnX86(x[0], instr.Op == arith.FPToSI, to.Bits)
	case arith.SIToFP, arith.UIToFP:
		return t.List(t.ToFloat(x, instr.Op == arith.SIToFP, to.Words[0]))
	default:
		// Both extensions agree on a value that is not negative, and the signed one
		// lets analyses follow an nsw index.
		return t.Resize(x, to.Bits, instr.Op == arith.SExt || instr.Flags&syntax.NonNegative != 0)
	}
}

func (t *translator) toI64(x words.Value, sign words.Signedness) ssa.ValueID {
	return t.ResizeWord(x[0], arith.I64, sign)
}

func (t *translator) integerArithmetic(instr *syntax.Instr, x, y words.Value) words.Value {
	if len(x) > 1 {
		return t.Apply(instr.Op, x, y)
	}
	op, flags := instr.Op, instr.Flags
	if op == arith.Or && flags&syntax.Disjoint != 0 {
		op, flags = arith.Add, syntax.NoSignedWrap|syntax.NoUnsignedWrap
	}
	if count, known := t.Known(y[0]); !known || count >= uint64(t.TypeOf(y[0]).Bits()) {
		op = op.OnX86()
	}
	return t.List(t.Compute(arith.Operation{Op: op, Type: t.TypeOf(x[0])}, words.Promises{
		NoSignedWrap:   flags&syntax.NoSignedWrap != 0,
		NoUnsignedWrap: flags&syntax.NoUnsignedWrap != 0,
	}, x[0], y[0]))
}

// accessLane translates extractelement and insertelement. An index out of range
// gives poison, so any lane will do.
func (t *translator) accessLane(instr *syntax.Instr) words.Value {
	values := t.values(instr.Operands)
	shape, vector := instr.Operands[0].Type, values[0]
	index := t.toI64(values[len(values)-1], words.Unsigned)
	if bits, known := t.Known(index); known {
		chosen := int(bits % shape.Length)
		if instr.Opcode == syntax.ExtractElement {
			return laneOf(shape, vector, chosen)
		}
		vector = slices.Clone(vector)
		copy(laneOf(shape, vector, chosen), values[1])
		return vector
	}
	var result words.Value
	for i := range shape.Lanes() {
		lane, chosen := laneOf(shape, vector, i), t.OpConst(arith.Eq, index, uint64(i))
		switch {
		case instr.Opcode == syntax.InsertElement:
			result = append(result, t.Select(chosen, values[1], lane)...)
		case i == 0:
			result = lane
		default:
			result = t.Select(chosen, lane, result)
		}
	}
	return result
}

func (t *translator) shuffle(instr *syntax.Instr) words.Value {
	values := t.values(instr.Operands)
	shape, both := instr.Operands[0].Type, slices.Concat(values[0], values[1])
	var result words.Value
	for _, id := range values[2] {
		index := t.constant(id, "a shuffle mask")
		if index >= 2*shape.Length {
			t.fail("two vectors of type %s have no lane %d", shape, index)
		}
		result = append(result, laneOf(shape, both, int(index))...)
	}
	return result
}

// accessMember translates extractvalue and insertvalue.
func (t *translator) accessMember(instr *syntax.Instr) words.Value {
	values := t.values(instr.Operands)
	member, start := instr.Operands[0].Type, 0
	for _, index := range instr.Detail.Path {
		if member.Kind == syntax.StructType {
			for _, field := range member.Fields[:index] {
				start += len(field.Words)
			}
		} else {
			start += int(index) * len(member.Element.Words)
		}
		member = member.Member(index)
	}
	end := start + len(member.Words)
	if instr.Opcode == syntax.ExtractValue {
		return values[0][start:end:end]
	}
	return slices.Concat(values[0][:start], values[1], values[0][end:])
}
