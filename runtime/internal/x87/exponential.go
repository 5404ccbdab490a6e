package x87

import (
	"math"
	"math/big"
	"sync"
)

// These functions sum series in [workingBits] and round once.

// Base is that of a logarithm or a power.
type Base uint8

// The bases.
const (
	BaseE Base = iota
	BaseTwo
	BaseTen
)

// Nothing changes what these return.
var (
	lnTwo = sync.OnceValue(func() *big.Float { return logNearOne(number(2)) })
	lnTen = sync.OnceValue(func() *big.Float { return logarithm(number(10)) })
)

func (b Base) ln() *big.Float {
	switch b {
	case BaseTwo:
		return lnTwo()
	case BaseTen:
		return lnTen()
	default:
		return number(1)
	}
}

func number(n int) *big.Float { return big.NewFloat(float64(n)) }

func matters(term, sum *big.Float) bool {
	return term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-workingBits
}

// logNearOne sums the series of 2 atanh((x-1) / (x+1)).
func logNearOne(x *big.Float) *big.Float {
	power := working().Quo(working().Sub(x, number(1)), working().Add(x, number(1)))
	square, sum := working().Mul(power, power), working().Set(power)
	for n := 3; matters(power, sum); n += 2 {
		sum.Add(sum, working().Quo(power.Mul(power, square), number(n)))
	}
	return sum.SetMantExp(sum, 1)
}

// logarithm takes a positive, finite number.
func logarithm(x *big.Float) *big.Float {
	exponent := working().Mul(x, big.NewFloat(math.Sqrt2)).MantExp(nil) - 1
	sum := logNearOne(working().SetMantExp(x, -exponent))
	return sum.Add(sum, working().Mul(number(exponent), lnTwo()))
}

func exponential(x *big.Float) *big.Float {
	estimate, _ := x.Float64()
	if math.Abs(estimate) > bias {
		// The result is far out of range.
		return working().SetMantExp(number(1), x.Sign()*exactBits)
	}
	exponent := int(math.Round(estimate / math.Ln2))
	rest := working().Sub(x, working().Mul(number(exponent), lnTwo()))
	term, sum := working().SetInt64(1), working().SetInt64(1)
	for n := 1; matters(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, rest), number(n)))
	}
	// Dropping the series' error lets an exact power that lies halfway round to even.
	return sum.SetMantExp(sum, exponent).SetPrec(workingBits - 32)
}

// Log returns the logarithm of x.
func (b Base) Log(x Float) Float {
	outcome := math.Log(x.standIn())
	if math.IsNaN(outcome) && x.Class() != NaN {
		return invalid().Abs() // as in glibc
	}
	return operate(outcome, func() *big.Float {
		if math.IsInf(outcome, 0) {
			return big.NewFloat(outcome)
		}
		return working().Quo(logarithm(x.Big()), b.ln())
	}, x)
}

// Exp raises the base to the power of x.
func (b Base) Exp(x Float) Float {
	return operate(0, func() *big.Float { return exponential(working().Mul(x.Big(), b.ln())) }, x)
}

// Pow returns x to the power of y, with the special cases of C.
func Pow(x, y Float) Float {
	one := FromFloat64(1)
	if y.Class() == Zero || x == one || (x.Abs() == one && y.Class() == Infinite) {
		return one
	}
	if nan, ok := propagate(x, y); ok {
		return nan
	}
	if x.Signbit() && x.isFiniteNonzero() && y.IsFinite() && !y.Big().IsInt() {
		return invalid()
	}
	log := new(big.Float).SetInf(x.Class() == Zero)
	if x.isFiniteNonzero() {
		log = logarithm(x.Abs().Big())
	}
	isOdd := Mod(y.Abs(), FromFloat64(2), big.ToZero) == one
	return Round(exponential(working().Mul(log, y.Big()))).WithSign(x.Signbit() && isOdd)
}
