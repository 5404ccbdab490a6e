package words

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Apply computes an operation whose result has its operands' type. They are
// single words of any type, or integers of any width.
func (b *Builder) Apply(op arith.Op, operands ...Value) Value {
	x := operands[0]
	if len(x) == 1 {
		return b.wordwise(op, operands...)
	}
	y, width := operands[len(operands)-1], b.width(x)
	switch op {
	case arith.And, arith.Or, arith.Xor:
		return b.wordwise(op, x, y)
	case arith.SMin:
		return b.Select(b.Compare(arith.SLt, x, y), x, y)
	case arith.SMax:
		return b.Select(b.Compare(arith.SLt, x, y), y, x)
	case arith.UMin:
		return b.Select(b.Compare(arith.ULt, x, y), x, y)
	case arith.UMax:
		return b.Select(b.Compare(arith.ULt, x, y), y, x)
	case arith.Abs:
		return b.negateIf(b.negative(x), x)
	case arith.CtPop, arith.CtLz, arith.CtTz:
		return b.Resize(Value{b.countBits(op, x)}, width, Unsigned)
	case arith.FShl, arith.FShr:
		return b.funnelShift(op, x, operands[1], operands[2])
	case arith.SDiv, arith.SRem:
		return b.divideSigned(op, x, y)
	}
	sign := Signedness(op == arith.AShr)
	return b.Resize(b.applyPadded(op, b.pad(x, sign), b.pad(y, Unsigned), width), width, Unsigned)
}

// applyPadded works on whole words, of which width bits matter.
func (b *Builder) applyPadded(op arith.Op, x, y Value, width int) Value {
	switch op {
	case arith.Add:
		return b.add(x, y)
	case arith.Sub:
		return b.subtract(x, y)
	case arith.Mul:
		return b.multiply(x, y)
	case arith.UDiv:
		return b.divide(x, y)[:len(x)]
	case arith.URem:
		return b.divide(x, y)[len(x):]
	case arith.Shl:
		return b.shiftLeft(x, y[0])
	case arith.LShr, arith.AShr:
		return b.shiftRight(x, y[0], op == arith.AShr)
	default: // BSwap, BitReverse
		reversed := b.wordwise(op, x)
		slices.Reverse(reversed)
		return b.shiftRight(reversed, b.I64(uint64(64*len(x)-width)), Unsigned)
	}
}

func (b *Builder) wordwise(op arith.Op, operands ...Value) Value {
	result := b.List(operands[0]...)
	for i := range result {
		var args [3]ssa.ValueID
		for k, operand := range operands {
			args[k] = operand[i]
		}
		result[i] = b.Op(op, args[:len(operands)]...)
	}
	return result
}

// Compare compares two words, or two integers of any width.
func (b *Builder) Compare(op arith.Op, x, y Value) ssa.ValueID {
	if len(x) == 1 {
		return b.Op(op, x[0], y[0])
	}
	if op == arith.Eq || op == arith.Ne {
		return b.OpConst(op, b.anyBits(b.wordwise(arith.Xor, x, y)), 0)
	}
	unsigned := op
	if op >= arith.SLt {
		unsigned = op - arith.SLt + arith.ULt
	}
	// The most significant words that differ decide, and only the top one has a sign.
	result := b.Op(unsigned, x[0], y[0])
	for i := 1; i < len(x); i++ {
		order := unsigned
		if i == len(x)-1 {
			order = op
		}
		result = b.Op(arith.Select, b.Op(arith.Eq, x[i], y[i]), result, b.Op(order, x[i], y[i]))
	}
	return result
}

// anyBits returns an I64 that is zero only if all of x is.
func (b *Builder) anyBits(x Value) ssa.ValueID {
	bits := b.I64(0)
	for _, word := range x {
		bits = b.Op(arith.Or, bits, b.ResizeWord(word, arith.I64, Unsigned))
	}
	return bits
}

func (b *Builder) negative(x Value) ssa.ValueID { return b.OpConst(arith.SLt, top(x), 0) }

func (b *Builder) negateIf(condition ssa.ValueID, x Value) Value {
	return b.Select(condition, b.Apply(arith.Sub, b.Small(b.width(x), 0), x), x)
}

// below returns the I64 1 if x < y, else 0.
func (b *Builder) below(x, y ssa.ValueID) ssa.ValueID {
	return b.Convert(arith.ZExt, b.Op(arith.ULt, x, y), arith.I64)
}

// addWords returns x + y + carry and what that carries.
func (b *Builder) addWords(x, y, carry ssa.ValueID) (sum, carried ssa.ValueID) {
	partial := b.Op(arith.Add, x, y)
	sum = b.Op(arith.Add, partial, carry)
	return sum, b.Op(arith.Add, b.below(partial, x), b.below(sum, partial))
}

func (b *Builder) add(x, y Value) Value {
	sum, carry := b.Words(len(x)), b.I64(0)
	for i := range x {
		sum[i], carry = b.addWords(x[i], y[i], carry)
	}
	return sum
}

func (b *Builder) subtract(x, y Value) Value {
	difference, borrow := b.Words(len(x)), b.I64(0)
	for i := range x {
		partial := b.Op(arith.Sub, x[i], y[i])
		difference[i] = b.Op(arith.Sub, partial, borrow)
		borrow = b.Op(arith.Or, b.below(x[i], y[i]), b.below(partial, borrow))
	}
	return difference
}

func (b *Builder) multiply(x, y Value) Value {
	product := b.Small(64*len(x), 0)
	for i := range x {
		carry := b.I64(0)
		for k := range len(x) - i {
			product[i+k], carry = b.addWords(product[i+k], b.Op(arith.Mul, x[i], y[k]), carry)
			carry = b.Op(arith.Add, carry, b.Op(arith.UMulHigh, x[i], y[k]))
		}
	}
	return product
}

// dropWords moves x down by the whole words in a shift of amount bits.
func (b *Builder) dropWords(x Value, amount, fill ssa.ValueID) Value {
	for step := 1; step < len(x); step *= 2 {
		moved := slices.Concat(x[step:], slices.Repeat(Value{fill}, step))
		x = b.Select(b.OpConst(arith.Ne, b.OpConst(arith.And, amount, uint64(64*step)), 0), moved, x)
	}
	return x
}

func (b *Builder) shiftRight(x Value, amount ssa.ValueID, sign Signedness) Value {
	x = b.dropWords(x, amount, b.fill(top(x), sign))
	within := b.OpConst(arith.And, amount, 63)
	result := b.Words(len(x))
	for i := range len(x) - 1 {
		result[i] = b.Op(arith.FShr, x[i+1], x[i], within)
	}
	result[len(x)-1] = b.Op(sign.pick(arith.LShr, arith.AShr), top(x), within)
	return result
}

func (b *Builder) shiftLeft(x Value, amount ssa.ValueID) Value {
	x = slices.Clone(x)
	slices.Reverse(x)
	x = b.dropWords(x, amount, b.I64(0))
	slices.Reverse(x)
	within := b.OpConst(arith.And, amount, 63)
	result := Value{b.Op(arith.Shl, x[0], within)}
	for i := 1; i < len(x); i++ {
		result = append(result, b.Op(arith.FShl, x[i], x[i-1], within))
	}
	return result
}

func (b *Builder) funnelShift(op arith.Op, high, low, amount Value) Value {
	width := b.width(high)
	shift := b.OpConst(arith.And, amount[0], uint64(width-1))
	if width&(width-1) != 0 {
		shift = b.Apply(arith.URem, amount, b.Small(width, int64(width)))[0]
	}
	left, right, unshifted := shift, b.Op(arith.Sub, b.I64(uint64(width)), shift), high
	if op == arith.FShr {
		left, right, unshifted = right, left, low
	}
	upper := b.shiftLeft(b.pad(high, Unsigned), left)
	lower := b.shiftRight(b.pad(low, Unsigned), right, Unsigned)
	joined := b.Resize(b.wordwise(arith.Or, upper, lower), width, Unsigned)
	return b.Select(b.OpConst(arith.Eq, shift, 0), unshifted, joined)
}

// countBits computes CtPop, CtLz or CtTz as an I64.
func (b *Builder) countBits(op arith.Op, x Value) ssa.ValueID {
	count := b.I64(0)
	for i := range x {
		word := x[i]
		if op == arith.CtTz {
			word = x[len(x)-1-i]
		}
		if op != arith.CtPop {
			// A run of zeros goes on into the earlier words only if it fills this one.
			count = b.Op(arith.Select, b.OpConst(arith.Eq, word, 0), count, b.I64(0))
		}
		count = b.Op(arith.Add, count, b.ResizeWord(b.Op(op, word), arith.I64, Unsigned))
	}
	return count
}
