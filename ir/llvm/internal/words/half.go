package words

import (
	"math"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// half is the word that holds an IEEE 754 binary16 number. No unit computes with one.
const half = arith.I16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfQuietNaN = 0x7e00
)

func takesFloats(op arith.Op) bool {
	unit := op.Unit()
	return unit == arith.Float || unit == arith.FloatDivide || unit == arith.Elementary
}

// halfOp computes in a wider format. For +, −, ×, ÷ and the square root, rounding an
// F32 result again is exact, as 24 ≥ 2×11 + 2.
func (b *Builder) halfOp(op arith.Op, args Value) ssa.ValueID {
	wider := arith.F32
	switch op {
	case arith.FNeg:
		return b.OpConst(arith.Xor, args[0], halfSign)
	case arith.FAbs:
		return b.OpConst(arith.And, args[0], halfSign-1)
	case arith.CopySign:
		return b.Op(arith.Or, b.Op(arith.FAbs, args[0]), b.OpConst(arith.And, args[1], halfSign))
	case arith.FMulAdd:
		return b.Op(arith.FAdd, b.Op(arith.FMul, args[0], args[1]), args[2])
	case arith.FMA:
		wider = arith.F64
	}
	operands := make(Value, len(args))
	for i, arg := range args {
		operands[i] = b.ResizeFloat(arg, wider)
	}
	result := b.Op(op, operands...)
	if b.TypeOf(result) == arith.I1 {
		return result
	}
	return b.narrow(result)
}

// widen returns a half as an F32, and any other float as it is.
func (b *Builder) widen(x ssa.ValueID) ssa.ValueID {
	if b.TypeOf(x) != half {
		return x
	}
	fractionBits, bias := floatFormat(arith.F32)
	halfFractionBits, halfBias := floatFormat(half)
	exponentField := (2*bias + 1) << fractionBits
	// The fields move into place, with copies of the sign above them. The product then
	// corrects the bias, which suits subnormals too.
	moved := b.OpConst(arith.Shl, b.Convert(arith.SExt, x, arith.I32), fractionBits-halfFractionBits)
	unscaled := b.OpConst(arith.And, moved, ^(2 * (bias - halfBias) << fractionBits))
	finite := b.Op(arith.FMul, b.Convert(arith.Bitcast, unscaled, arith.F32), b.float(arith.F32, math.Ldexp(1, int(bias-halfBias))))
	special := b.Convert(arith.Bitcast, b.OpConst(arith.Or, moved, exponentField), arith.F32)
	return b.Op(arith.Select, b.OpConst(arith.ULt, b.Op(arith.FAbs, x), halfInfinity), finite, special)
}

// narrow rounds an F32 or an F64 to a half.
func (b *Builder) narrow(x ssa.ValueID) ssa.ValueID {
	t := b.TypeOf(x)
	fractionBits, bias := floatFormat(t)
	halfFractionBits, halfBias := floatFormat(half)
	dropped, magnitude := fractionBits-halfFractionBits, b.Op(arith.FAbs, x)
	bits := b.bitsOf(magnitude)
	kept := b.OpConst(arith.LShr, bits, dropped)

	// Just under half a unit, and the unit's own last bit, round to nearest even.
	rebiased := b.OpConst(arith.Add, bits, 1<<(dropped-1)-1-(bias-halfBias)<<fractionBits)
	normal := b.OpConst(arith.LShr, b.Op(arith.Add, rebiased, b.OpConst(arith.And, kept, 1)), dropped)
	// The last place of anchor is worth the least half, so adding it does the rounding.
	anchor := b.float(t, math.Ldexp(1, int(dropped)+1-int(halfBias)))
	subnormal := b.Op(arith.Sub, b.bitsOf(b.Op(arith.FAdd, magnitude, anchor)), b.bitsOf(anchor))
	nan := b.OpConst(arith.Or, b.OpConst(arith.And, kept, halfSign-1), halfQuietNaN)

	tiny := b.OpConst(arith.ULt, bits, (bias-halfBias+1)<<fractionBits)
	result := b.Op(arith.Select, tiny, subnormal, b.OpConst(arith.UMin, normal, halfInfinity))
	result = b.Op(arith.Select, b.isNaN(x), nan, result)
	sign := b.OpConst(arith.And, b.OpConst(arith.LShr, b.bitsOf(x), uint64(t.Bits()-half.Bits())), halfSign)
	return b.Convert(arith.Trunc, b.Op(arith.Or, result, sign), half)
}
