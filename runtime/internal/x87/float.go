// Package x87 computes on the 80-bit numbers that are C's long double on x86-64.
// Its arithmetic gives the bits that the processor gives when it rounds to nearest.
package x87

import (
	"math"
	"math/big"
)

// Float is a number as memory holds it.
type Float struct {
	Significand  uint64 // with its leading bit
	SignExponent uint16
}

const (
	signBit       = 1 << 15
	topExponent   = signBit - 1 // of infinities and NaNs
	bias          = 16383
	leadingBit    = 1 << 63
	quietBit      = 1 << 62
	precision     = 64
	leastExponent = 2 - bias // of a normal number, as big.Float counts

	// exactBits holds any sum or product. A big.Float takes only the room that it needs.
	exactBits = 1 << 17
	// workingBits is so much that rounding a quotient or a root twice does no harm.
	workingBits = 192
)

// invalid is the result of an operation that has none.
func invalid() Float { return Float{leadingBit | quietBit, signBit | topExponent} }

func infinity() Float { return Float{leadingBit, topExponent} }

// SmallestNormal returns C's LDBL_MIN.
func SmallestNormal() Float { return Float{leadingBit, 1} }

// Class is a kind of number, whatever its sign.
type Class uint8

// The classes, in the order of C's FP_NAN to FP_NORMAL.
const (
	NaN Class = iota
	Infinite
	Zero
	Subnormal
	Normal
)

func (x Float) exponent() int { return int(x.SignExponent &^ signBit) }

// malformed reports an encoding that the processor takes for an invalid operand.
func (x Float) malformed() bool { return x.exponent() != 0 && x.Significand < leadingBit }

// Class returns the kind of x.
func (x Float) Class() Class {
	switch {
	case x.Abs() == infinity():
		return Infinite
	case x.exponent() == topExponent || x.malformed():
		return NaN
	case x.Significand == 0:
		return Zero
	case x.Significand < leadingBit:
		return Subnormal
	default:
		return Normal
	}
}

// IsFinite reports whether x is neither infinite nor a NaN.
func (x Float) IsFinite() bool { return x.Class() >= Zero }

func (x Float) isFiniteNonzero() bool { return x.Class() > Zero }

// IsQuiet reports whether a NaN is a quiet one.
func (x Float) IsQuiet() bool { return x.Significand&quietBit != 0 }

// Signbit reports whether x is negative or -0.
func (x Float) Signbit() bool { return x.SignExponent&signBit != 0 }

// WithSign returns the magnitude of x with a sign.
func (x Float) WithSign(negative bool) Float {
	if x.SignExponent &^= signBit; negative {
		x.SignExponent |= signBit
	}
	return x
}

// Abs returns the magnitude of x.
func (x Float) Abs() Float { return x.WithSign(false) }

// Scale returns the power of two by which the significand of a finite x is multiplied.
func (x Float) Scale() int { return max(x.exponent(), 1) - bias - (precision - 1) }

// Big returns x, which must not be a NaN, with the precision of its significand.
func (x Float) Big() *big.Float {
	z := new(big.Float).SetUint64(x.Significand)
	if x.Class() == Infinite {
		z.SetInf(false)
	}
	if x.Signbit() {
		z.Neg(z)
	}
	return z.SetMantExp(z, x.Scale())
}

// Round returns the nearest number, or of two the even one.
func Round(z *big.Float) Float {
	exponent := max(z.MantExp(nil), leastExponent)
	if z.IsInf() || exponent > bias+1 {
		return infinity().WithSign(z.Signbit())
	}
	scaled := new(big.Float).SetMantExp(z, precision-exponent)
	significand, _ := scaled.Abs(scaled).Uint64()
	excess := scaled.Sub(scaled, new(big.Float).SetUint64(significand)).Cmp(big.NewFloat(0.5))
	if excess > 0 || (excess == 0 && significand&1 != 0) {
		if significand++; significand == 0 {
			significand, exponent = leadingBit, exponent+1
		}
	}
	x := Float{Significand: significand}
	if significand >= leadingBit {
		x.SignExponent = uint16(exponent - leastExponent + 1)
	}
	return x.WithSign(z.Signbit())
}

// droppedBits is how much shorter a float64's significand is.
const droppedBits = precision - 53

// FromFloat64 is exact, but makes a NaN quiet.
func FromFloat64(x float64) Float {
	if math.IsNaN(x) {
		return Float{math.Float64bits(x)<<droppedBits | leadingBit | quietBit, topExponent}.WithSign(math.Signbit(x))
	}
	return Round(big.NewFloat(x))
}

// Float64 rounds x.
func (x Float) Float64() float64 {
	if nan, ok := propagate(x); ok {
		return math.Float64frombits(uint64(nan.SignExponent>>15)<<63 | 0x7ff<<52 | nan.Significand>>droppedBits)
	}
	rounded, _ := x.Big().Float64()
	return rounded
}

// Float32Bits rounds x, and returns bits so that those of a NaN are the same on every machine.
func (x Float) Float32Bits() uint32 {
	if nan, ok := propagate(x); ok {
		return uint32(nan.SignExponent>>15)<<31 | 0xff<<23 | uint32(nan.Significand>>(precision-24))
	}
	rounded, _ := x.Big().Float32()
	return math.Float32bits(rounded)
}

// propagate returns the result of an operation on these operands, if one is a NaN.
// Of two, that with the larger significand wins, or else the positive one.
func propagate(operands ...Float) (nan Float, found bool) {
	for _, x := range operands {
		switch {
		case x.malformed():
			return invalid(), true
		case x.Class() != NaN:
		case x.Significand > nan.Significand, x.Significand == nan.Significand && !x.Signbit():
			nan, found = x, true
		}
	}
	nan.Significand |= quietBit
	return nan, found
}

// standIn returns ±1 for a number that is finite and not zero, and any other as it is.
// An operation is invalid for the stand-ins just if it is for the numbers.
func (x Float) standIn() float64 {
	switch {
	case !x.isFiniteNonzero():
		return x.Float64()
	case x.Signbit():
		return -1
	default:
		return 1
	}
}
