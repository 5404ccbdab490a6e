package words

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Overflowing computes Add, Sub, Mul or Shl, and whether the result wrapped.
func (b *Builder) Overflowing(op arith.Op, sign Signedness, x, y Value) (Value, ssa.ValueID) {
	result := b.Apply(op, x, y)
	switch {
	case op == arith.Shl:
		return result, b.Compare(arith.Ne, b.Apply(sign.pick(arith.LShr, arith.AShr), result, y), x)
	case op == arith.Mul:
		double := 2 * b.width(x)
		exact := b.Apply(arith.Mul, b.Resize(x, double, sign), b.Resize(y, double, sign))
		return result, b.Compare(arith.Ne, exact, b.Resize(result, double, sign))
	case sign == Unsigned && op == arith.Add:
		return result, b.Compare(arith.ULt, result, x)
	case sign == Unsigned:
		return result, b.Compare(arith.ULt, x, y)
	case op == arith.Add:
		return result, b.Op(arith.Xor, b.Compare(arith.SLt, result, x), b.negative(y))
	default:
		return result, b.Op(arith.Xor, b.Compare(arith.SGt, result, x), b.negative(y))
	}
}

// Saturating computes Add, Sub or Shl, and gives the nearest limit instead of wrapping.
func (b *Builder) Saturating(op arith.Op, sign Signedness, x, y Value) Value {
	result, wrapped := b.Overflowing(op, sign, x, y)
	least, limit := b.limits(b.width(x), sign)
	if sign == Signed {
		limit = b.Select(b.negative(x), least, limit)
	} else if op == arith.Sub {
		limit = least
	}
	return b.Select(wrapped, limit, result)
}

// Order returns -1, 0 or 1, at the given width, as x is below, equal to or above y.
func (b *Builder) Order(sign Signedness, x, y Value, width int) Value {
	above := b.Resize(Value{b.Compare(sign.pick(arith.UGt, arith.SGt), x, y)}, width, Unsigned)
	return b.Select(b.Compare(sign.pick(arith.ULt, arith.SLt), x, y), b.Small(width, -1), above)
}
