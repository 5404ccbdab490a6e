package words

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

func (b *Builder) divideSigned(op arith.Op, x, y Value) Value {
	width := b.width(x)
	least, _ := b.limits(width, Signed)
	overflows := b.Op(arith.And, b.Compare(arith.Eq, x, least), b.Compare(arith.Eq, y, b.Small(width, -1)))
	// This division fails exactly when the wide one overflows, and for the same reason.
	b.Op(arith.SDiv, b.Op(arith.Select, overflows, b.I64(1<<63), b.I64(0)), b.I64(^uint64(0)))

	dividend, divisor := b.Apply(arith.Abs, x), b.Apply(arith.Abs, y)
	if op == arith.SRem {
		return b.negateIf(b.negative(x), b.Apply(arith.URem, dividend, divisor))
	}
	return b.negateIf(b.Op(arith.Xor, b.negative(x), b.negative(y)), b.Apply(arith.UDiv, dividend, divisor))
}

// divide returns the words of the quotient followed by those of the remainder.
// A divisor that fits a word is by far the most common, and much cheaper.
func (b *Builder) divide(x, y Value) Value {
	upper := b.anyBits(y[1:])
	zero := b.Small(128*len(x), 0)
	short := b.If(b.OpConst(arith.Eq, upper, 0), func() Value { return b.divideByWord(x, y[0]) }, zero)
	return b.If(b.OpConst(arith.Ne, upper, 0), func() Value { return b.divideBitByBit(x, y) }, short)
}

// divideByWord is long division in base 2^32 (Knuth's algorithm D). It fails,
// through its first word division, if the divisor is zero.
func (b *Builder) divideByWord(x Value, divisor ssa.ValueID) Value {
	shift := b.Op(arith.CtLz, divisor)
	divisor = b.Op(arith.Shl, divisor, shift)
	scaled := b.shiftLeft(b.Resize(x, 64*len(x)+64, Unsigned), shift)
	result, remainder := b.Small(128*len(x), 0), top(scaled)
	for i := len(x) - 1; i >= 0; i-- {
		var high, low ssa.ValueID
		high, remainder = b.divideDigit(remainder, b.OpConst(arith.LShr, scaled[i], 32), divisor)
		low, remainder = b.divideDigit(remainder, b.OpConst(arith.And, scaled[i], 1<<32-1), divisor)
		result[i] = b.Op(arith.Or, b.OpConst(arith.Shl, high, 32), low)
	}
	result[len(x)] = b.Op(arith.LShr, remainder, shift)
	return result
}

// divideDigit divides upper×2^32 + digit by a divisor that exceeds upper and has
// its top bit set. The estimate from the divisor's upper half is at most 2 too high.
func (b *Builder) divideDigit(upper, digit, divisor ssa.ValueID) (quotient, remainder ssa.ValueID) {
	withDigit := func(x ssa.ValueID) ssa.ValueID { return b.Op(arith.Or, b.OpConst(arith.Shl, x, 32), digit) }
	divisorHigh := b.OpConst(arith.LShr, divisor, 32)
	estimate := b.Op(arith.UDiv, upper, divisorHigh)
	available := withDigit(b.Op(arith.Sub, upper, b.Op(arith.Mul, estimate, divisorHigh)))
	needed := b.Op(arith.Mul, estimate, b.OpConst(arith.And, divisor, 1<<32-1))
	excess := b.OpConst(arith.Add, b.below(divisor, b.Op(arith.Sub, needed, available)), 1)
	quotient = b.Op(arith.Select, b.Op(arith.ULt, available, needed), b.Op(arith.Sub, estimate, excess), estimate)
	return quotient, b.Op(arith.Sub, withDigit(upper), b.Op(arith.Mul, quotient, divisor))
}

// divideBitByBit shifts the dividend into the remainder, and the quotient into
// the room that leaves.
func (b *Builder) divideBitByBit(x, y Value) Value {
	n := len(x)
	initial := slices.Concat(x, b.Small(64*n, 0), Value{b.I64(uint64(64 * n))})
	final := b.Loop(initial, func(state Value) (Value, ssa.ValueID) {
		shifted := b.shiftLeft(state[:2*n], b.I64(1))
		quotient, remainder := shifted[:n], shifted[n:]
		fits := b.Compare(arith.UGe, remainder, y)
		quotient[0] = b.Op(arith.Or, quotient[0], b.Convert(arith.ZExt, fits, arith.I64))
		remainder = b.Select(fits, b.subtract(remainder, y), remainder)
		left := b.OpConst(arith.Sub, top(state), 1)
		return slices.Concat(quotient, remainder, Value{left}), b.OpConst(arith.Ne, left, 0)
	})
	return final[:2*n]
}
