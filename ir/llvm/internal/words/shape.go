package words

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Signedness says how an integer is read.
type Signedness bool

// The two readings.
const (
	Unsigned Signedness = false
	Signed   Signedness = true
)

// pick returns the operation for this reading.
func (s Signedness) pick(unsigned, signed arith.Op) arith.Op {
	if s == Signed {
		return signed
	}
	return unsigned
}

// width returns the number of bits in the integer x.
func (b *Builder) width(x Value) int {
	return 64*(len(x)-1) + b.TypeOf(top(x)).Bits()
}

func top(x Value) ssa.ValueID { return x[len(x)-1] }

// ResizeWord truncates or extends an integer word.
func (b *Builder) ResizeWord(x ssa.ValueID, to arith.Type, sign Signedness) ssa.ValueID {
	if to < b.TypeOf(x) {
		return b.Convert(arith.Trunc, x, to)
	}
	return b.Convert(sign.pick(arith.ZExt, arith.SExt), x, to)
}

// Resize truncates or extends an integer.
func (b *Builder) Resize(x Value, width int, sign Signedness) Value {
	result := b.Words((width + 63) / 64)
	var fill ssa.ValueID
	for i := range result {
		t := arith.Int(min(width-64*i, 64))
		if i < len(x) {
			result[i] = b.ResizeWord(x[i], t, sign)
			continue
		}
		if i == len(x) {
			fill = b.fill(result[i-1], sign)
		}
		result[i] = b.ResizeWord(fill, t, sign)
	}
	return result
}

// fill returns the word that extends an integer whose top word is the I64 high.
func (b *Builder) fill(high ssa.ValueID, sign Signedness) ssa.ValueID {
	if sign == Signed {
		return b.OpConst(arith.AShr, high, 63)
	}
	return b.I64(0)
}

// pad extends x to whole I64 words.
func (b *Builder) pad(x Value, sign Signedness) Value { return b.Resize(x, 64*len(x), sign) }

// Small returns n as an integer of any width.
func (b *Builder) Small(width int, n int64) Value {
	return b.Resize(Value{b.I64(uint64(n))}, width, Signed)
}

// limits returns the least and the greatest integer of a width.
func (b *Builder) limits(width int, sign Signedness) (least, greatest Value) {
	least, greatest = b.Small(width, 0), b.Small(width, -1)
	if sign == Signed {
		last := len(least) - 1
		t := b.TypeOf(least[last])
		least[last], greatest[last] = b.Const(t, t.Mask()>>1+1), b.Const(t, t.Mask()>>1)
	}
	return least, greatest
}

// Repack lays the bits of x end to end and cuts them into words of the given
// types, which must have as many bits in all.
func (b *Builder) Repack(x Value, types []arith.Type) Value {
	result := b.Words(len(types))
	used := 0 // bits of x[0] that earlier words took
	for i, t := range types {
		if used == 0 && b.TypeOf(x[0]).Bits() == t.Bits() {
			result[i], x = b.Convert(arith.Bitcast, x[0], t), x[1:]
			continue
		}
		integer := arith.Int(t.Bits())
		word := b.Const(integer, 0)
		for filled := 0; filled < t.Bits(); {
			width := b.TypeOf(x[0]).Bits()
			piece := b.OpConst(arith.LShr, b.bitsOf(x[0]), uint64(used))
			piece = b.OpConst(arith.Shl, b.ResizeWord(piece, integer, Unsigned), uint64(filled))
			word = b.Op(arith.Or, word, piece)
			taken := min(width-used, t.Bits()-filled)
			filled += taken
			if used += taken; used == width {
				x, used = x[1:], 0
			}
		}
		result[i] = b.Convert(arith.Bitcast, word, t)
	}
	return result
}
