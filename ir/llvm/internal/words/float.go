package words

import (
	"math"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// floatFormat returns the number of fraction bits and the exponent's bias.
func floatFormat(t arith.Type) (fractionBits, bias uint64) {
	switch t {
	case half:
		return 10, 15
	case arith.F32:
		return 23, 127
	default:
		return 52, 1023
	}
}

func (b *Builder) float(t arith.Type, x float64) ssa.ValueID {
	if t == half {
		return b.narrow(b.float(arith.F64, x))
	}
	return b.Const(t, t.FromFloat(x))
}

func (b *Builder) bitsOf(x ssa.ValueID) ssa.ValueID {
	return b.Convert(arith.Bitcast, x, arith.Int(b.TypeOf(x).Bits()))
}

// ResizeFloat rounds a float to another format.
func (b *Builder) ResizeFloat(x ssa.ValueID, to arith.Type) ssa.ValueID {
	if to == half {
		return b.narrow(x)
	}
	return b.Convert(arith.FPConvert, b.widen(x), to)
}

// ToFloat rounds an integer of any width to a float.
func (b *Builder) ToFloat(x Value, sign Signedness, to arith.Type) ssa.ValueID {
	if to == half {
		// An integer that F32 must round is beyond every finite half.
		return b.narrow(b.ToFloat(x, sign, arith.F32))
	}
	if len(x) == 1 {
		return b.Convert(sign.pick(arith.UIToFP, arith.SIToFP), x[0], to)
	}
	if sign == Signed {
		magnitude := b.ToFloat(b.Apply(arith.Abs, x), Unsigned, to)
		return b.Op(arith.Select, b.negative(x), b.Op(arith.FNeg, magnitude), magnitude)
	}
	x = b.pad(x, Unsigned)
	zeros := b.countBits(arith.CtLz, x)
	normal := b.shiftLeft(x, zeros)
	// The lower words affect rounding only by being nonzero, which the last bit records.
	sticky := b.below(b.I64(0), b.anyBits(normal[:len(x)-1]))
	leading := b.Convert(arith.UIToFP, b.Op(arith.Or, top(normal), sticky), to)

	fractionBits, bias := floatFormat(to)
	exponent := b.Op(arith.Sub, b.I64(uint64(64*(len(x)-1))+bias), zeros)
	scale := b.OpConst(arith.Shl, b.OpConst(arith.UMin, exponent, 2*bias), fractionBits)
	scale = b.Convert(arith.Bitcast, b.ResizeWord(scale, arith.Int(to.Bits()), Unsigned), to)
	return b.Op(arith.FMul, leading, scale)
}

// ToIntegerOnX86 is ToInteger for the conversions of C, which do not saturate up to 64 bits.
func (b *Builder) ToIntegerOnX86(x ssa.ValueID, sign Signedness, width int) Value {
	if width > 64 {
		return b.ToInteger(x, sign, width)
	}
	return b.List(b.Convert(sign.pick(arith.FPToUIX86, arith.FPToSIX86), b.widen(x), arith.Int(width)))
}

// ToInteger truncates a float to an integer of any width. It saturates, and
// gives zero for NaN.
func (b *Builder) ToInteger(x ssa.ValueID, sign Signedness, width int) Value {
	x = b.widen(x)
	if width <= 64 {
		return b.List(b.Convert(sign.pick(arith.FPToUI, arith.FPToSI), x, arith.Int(width)))
	}
	x = b.Convert(arith.FPConvert, x, arith.F64)
	result := b.negateIf(b.OpConst(arith.FOLt, x, 0), b.magnitude(x, width))
	lower, upper := 0.0, math.Ldexp(1, width)
	if sign == Signed {
		upper = math.Ldexp(1, width-1)
		lower = -upper
	}
	least, greatest := b.limits(width, sign)
	result = b.Select(b.Op(arith.FOLe, x, b.float(arith.F64, lower)), least, result)
	result = b.Select(b.Op(arith.FOGe, x, b.float(arith.F64, upper)), greatest, result)
	return b.Select(b.isNaN(x), b.Small(width, 0), result)
}

// magnitude returns the integer part of the F64 |x|, provided that it fits.
func (b *Builder) magnitude(x ssa.ValueID, width int) Value {
	fractionBits, bias := floatFormat(arith.F64)
	bits := b.bitsOf(b.Op(arith.FAbs, x))
	exponent := b.OpConst(arith.Sub, b.OpConst(arith.LShr, bits, fractionBits), bias+fractionBits)
	significand := b.OpConst(arith.Or, b.OpConst(arith.And, bits, 1<<fractionBits-1), 1<<fractionBits)
	right := b.OpConst(arith.UMin, b.OpConst(arith.SMax, b.Op(arith.Sub, b.I64(0), exponent), 0), 63)
	whole := b.Resize(Value{b.Op(arith.LShr, significand, right)}, width, Unsigned)
	return b.Apply(arith.Shl, whole, b.Resize(Value{b.OpConst(arith.SMax, exponent, 0)}, width, Unsigned))
}

// InClass tests a float against the mask of llvm.is.fpclass.
func (b *Builder) InClass(x ssa.ValueID, mask uint64) ssa.ValueID {
	t := b.TypeOf(x)
	fractionBits, bias := floatFormat(t)
	sign, normal := uint64(1)<<(t.Bits()-1), uint64(1)<<fractionBits
	infinity := (2*bias + 1) << fractionBits
	quiet := infinity | normal>>1
	// Each class, in the mask's order, is a range of bit patterns. NaNs have either sign.
	const nanClasses = 2
	classes := [...]struct{ first, last uint64 }{
		{infinity + 1, quiet - 1}, {quiet, sign - 1},
		{sign | infinity, sign | infinity}, {sign | normal, sign | (infinity - 1)},
		{sign | 1, sign | (normal - 1)}, {sign, sign},
		{0, 0}, {1, normal - 1}, {normal, infinity - 1}, {infinity, infinity},
	}
	bits := b.bitsOf(x)
	result := b.Const(arith.I1, 0)
	for i, class := range classes {
		if mask>>i&1 == 0 {
			continue
		}
		tested := bits
		if i < nanClasses {
			tested = b.OpConst(arith.And, bits, sign-1)
		}
		inside := b.OpConst(arith.ULe, b.OpConst(arith.Sub, tested, class.first), class.last-class.first)
		result = b.Op(arith.Or, result, inside)
	}
	return result
}

// Power raises a float to an integer word by repeated squaring.
func (b *Builder) Power(base, exponent ssa.ValueID) ssa.ValueID {
	if b.TypeOf(base) == half {
		return b.narrow(b.Power(b.widen(base), exponent))
	}
	one := b.float(b.TypeOf(base), 1)
	power := b.Loop(Value{one, base, b.Op(arith.Abs, exponent)}, func(state Value) (Value, ssa.ValueID) {
		product, square, left := state[0], state[1], state[2]
		odd := b.ResizeWord(left, arith.I1, Unsigned)
		product = b.Op(arith.Select, odd, b.Op(arith.FMul, product, square), product)
		left = b.OpConst(arith.LShr, left, 1)
		return Value{product, b.Op(arith.FMul, square, square), left}, b.OpConst(arith.Ne, left, 0)
	})[0]
	return b.Op(arith.Select, b.OpConst(arith.SLt, exponent, 0), b.Op(arith.FDiv, one, power), power)
}

// Fraction returns the fractional part of a float, as C's modf does.
func (b *Builder) Fraction(x ssa.ValueID) ssa.ValueID {
	whole := b.Op(arith.FTrunc, x)
	// Subtracting would turn an infinity into NaN.
	fraction := b.Op(arith.Select, b.Op(arith.FOEq, x, whole), b.float(b.TypeOf(x), 0), b.Op(arith.FSub, x, whole))
	return b.Op(arith.CopySign, fraction, x)
}

// Scale returns x × 2ⁿ for an I32 n, rounded once.
func (b *Builder) Scale(x, n ssa.ValueID) ssa.ValueID {
	t := b.TypeOf(x)
	if t == half {
		return b.narrow(b.Scale(b.widen(x), n))
	}
	fractionBits, bias := floatFormat(t)
	highest, lowest := b.Const(arith.I32, bias), b.Const(arith.I32, 1-bias)
	times := func(exponent ssa.ValueID) {
		biased := b.Op(arith.Add, exponent, highest)
		if t == arith.F64 {
			biased = b.Convert(arith.ZExt, biased, arith.I64)
		}
		x = b.Op(arith.FMul, x, b.Convert(arith.Bitcast, b.OpConst(arith.Shl, biased, fractionBits), t))
	}
	// Three factors span the format. A step down leaves more than the precision still
	// to go, so if it rounds, the result is zero anyway.
	down := b.OpConst(arith.Add, lowest, fractionBits+1)
	for range 2 {
		step := b.Op(arith.Select, b.Op(arith.SLt, n, lowest), down, b.Const(arith.I32, 0))
		step = b.Op(arith.Select, b.Op(arith.SGt, n, highest), highest, step)
		times(step)
		n = b.Op(arith.Sub, n, step)
	}
	times(b.Op(arith.SMax, lowest, b.Op(arith.SMin, n, highest)))
	return x
}

// Normalise splits a float as C's frexp does, into a fraction and an I32 exponent.
func (b *Builder) Normalise(x ssa.ValueID) (fraction, exponent ssa.ValueID) {
	t := b.TypeOf(x)
	if t == half {
		fraction, exponent = b.Normalise(b.widen(x))
		return b.narrow(fraction), exponent
	}
	fractionBits, bias := floatFormat(t)
	field := (2*bias + 1) << fractionBits
	subnormal := b.OpConst(arith.Eq, b.OpConst(arith.And, b.bitsOf(x), field), 0)
	lifted := b.Op(arith.FMul, x, b.float(t, math.Ldexp(1, int(fractionBits))))
	bits := b.bitsOf(b.Op(arith.Select, subnormal, lifted, x))

	fraction = b.Convert(arith.Bitcast, b.OpConst(arith.Or, b.OpConst(arith.And, bits, ^field), (bias-1)<<fractionBits), t)
	biased := b.ResizeWord(b.OpConst(arith.LShr, b.OpConst(arith.And, bits, field), fractionBits), arith.I32, Unsigned)
	excess := b.Op(arith.Select, subnormal, b.Const(arith.I32, bias-1+fractionBits), b.Const(arith.I32, bias-1))
	// Scaling leaves only zeros, infinities and NaNs as they are.
	special := b.Op(arith.FUEq, x, lifted)
	exponent = b.Op(arith.Select, special, b.Const(arith.I32, 0), b.Op(arith.Sub, biased, excess))
	return b.Op(arith.Select, special, x, fraction), exponent
}

// Quiet returns x, with a signalling NaN made quiet.
func (b *Builder) Quiet(x ssa.ValueID) ssa.ValueID {
	return b.Op(arith.FMul, x, b.float(b.TypeOf(x), 1))
}

// PowerOfTen returns 10ˣ.
func (b *Builder) PowerOfTen(x ssa.ValueID) ssa.ValueID {
	return b.Op(arith.Pow, b.float(b.TypeOf(x), 10), x)
}
