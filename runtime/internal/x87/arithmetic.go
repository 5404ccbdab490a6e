package x87

import (
	"math"
	"math/big"
)

func exact() *big.Float { return new(big.Float).SetPrec(exactBits) }

func working() *big.Float { return new(big.Float).SetPrec(workingBits) }

// operate rounds what compute gives, unless the outcome for the stand-ins is a NaN.
func operate(outcome float64, compute func() *big.Float, operands ...Float) Float {
	if nan, ok := propagate(operands...); ok {
		return nan
	}
	if math.IsNaN(outcome) {
		return invalid()
	}
	return Round(compute())
}

// Add returns x + y.
func Add(x, y Float) Float {
	return operate(x.standIn()+y.standIn(), func() *big.Float { return exact().Add(x.Big(), y.Big()) }, x, y)
}

// Sub returns x - y.
func Sub(x, y Float) Float {
	return operate(x.standIn()-y.standIn(), func() *big.Float { return exact().Sub(x.Big(), y.Big()) }, x, y)
}

// Mul returns x × y.
func Mul(x, y Float) Float {
	return operate(x.standIn()*y.standIn(), func() *big.Float { return exact().Mul(x.Big(), y.Big()) }, x, y)
}

// Div returns x / y.
func Div(x, y Float) Float {
	return operate(x.standIn()/y.standIn(), func() *big.Float { return working().Quo(x.Big(), y.Big()) }, x, y)
}

// FMA returns x × y + z, rounded once.
func FMA(x, y, z Float) Float {
	compute := func() *big.Float { return exact().Add(exact().Mul(x.Big(), y.Big()), z.Big()) }
	return operate(x.standIn()*y.standIn()+z.standIn(), compute, x, y, z)
}

// Sqrt returns the square root of x.
func Sqrt(x Float) Float {
	return operate(math.Sqrt(x.standIn()), func() *big.Float { return working().Sqrt(x.Big()) }, x)
}

// Ldexp returns x × 2ⁿ.
func Ldexp(x Float, n int) Float {
	n = max(-exactBits, min(n, exactBits))
	return operate(0, func() *big.Float { return exact().SetMantExp(x.Big(), n) }, x)
}

// Frexp splits x into a fraction from ½ up to 1 and a power of two.
func Frexp(x Float) (fraction Float, exponent int) {
	if x.isFiniteNonzero() {
		exponent = x.Big().MantExp(nil)
	}
	return Ldexp(x, -exponent), exponent
}

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y, and else a NaN.
func Compare(x, y Float) float64 {
	if x.Class() == NaN || y.Class() == NaN {
		return math.NaN()
	}
	return float64(x.Big().Cmp(y.Big()))
}

// Mod returns what is left of x after a multiple of y, with the quotient rounded in some mode.
func Mod(x, y Float, mode big.RoundingMode) Float {
	return operate(math.Mod(x.standIn(), y.standIn()), func() *big.Float {
		if y.Class() == Infinite {
			return x.Big()
		}
		quotient := new(big.Float).SetPrec(uint(max(x.Scale()-y.Scale(), 0)+workingBits)).Quo(x.Big(), y.Big())
		rest := exact().Sub(x.Big(), exact().Mul(whole(quotient, mode), y.Big()))
		if rest.Sign() == 0 {
			return Float{}.WithSign(x.Signbit()).Big()
		}
		return rest
	}, x, y)
}

// Whole rounds x to an integer.
func Whole(x Float, mode big.RoundingMode) Float {
	return operate(0, func() *big.Float { return whole(x.Big(), mode) }, x)
}

func whole(z *big.Float, mode big.RoundingMode) *big.Float {
	if z.IsInf() || z.IsInt() {
		return z
	}
	// Adding an even number gives the result a known count of bits, even if z is below 1.
	bits := max(z.MantExp(nil), 1)
	anchor := new(big.Float).SetMantExp(big.NewFloat(float64(z.Sign())), bits)
	sum := new(big.Float).SetPrec(uint(bits+1)).SetMode(mode).Add(z, anchor)
	magnitude := exact().Abs(exact().Sub(sum, anchor))
	if z.Signbit() {
		return magnitude.Neg(magnitude)
	}
	return magnitude
}

// NextAfter returns the neighbour of x in the direction of y.
func NextAfter(x, y Float) Float {
	order := Compare(y, x)
	switch {
	case math.IsNaN(order):
		return Add(x, y)
	case order == 0:
		return y
	case x.Class() == Infinite:
		return Float{math.MaxUint64, topExponent - 1}.WithSign(x.Signbit())
	}
	scale := x.Scale()
	if x.Significand == leadingBit && x.exponent() > 1 && (order > 0) == x.Signbit() {
		scale-- // the steps are shorter below a power of two
	}
	next := Add(x, Ldexp(FromFloat64(order), scale))
	if next.Class() == Zero {
		return next.WithSign(x.Signbit())
	}
	return next
}
