package libc

import (
	"math"

	"github.com/weft/weft/ir/arith"
)

func mathFunctions() functions {
	table := functions{}
	for suffix, t := range map[string]arith.Type{"": arith.F64, "f": arith.F32} {
		for name, run := range mathFunctionsAt(t) {
			table[name+suffix] = run
		}
	}
	return table
}

func mathFunctionsAt(t arith.Type) functions {
	m := precision{t}
	table := functions{
		"ldexp": m.settingErrno(1, m.ldexp), "scalbn": m.settingErrno(1, m.ldexp),
		"frexp": m.frexp, "modf": m.modf, "ilogb": m.ilogb, "sincos": m.sincos,
		"nextafter": m.nextafter,
		"lround":    m.toLong(math.Round), "llround": m.toLong(math.Round),
		"lrint": m.toLong(math.RoundToEven), "llrint": m.toLong(math.RoundToEven),
		"logb":      func(c *call) uint64 { return m.FromFloat(math.Logb(m.arg(c, 0))) },
		"fdim":      m.binary(positiveDifference),
		"remainder": m.binary(arith.Libm("remainder")),
		"hypot":     m.binary(arith.Libm("hypot")),
		"nan":       returning(quietNaN(t)),

		"isnan": m.isnan, "__isnan": m.isnan,
		"isinf": m.isinf, "__isinf": m.isinf,
		"finite": m.finite, "__finite": m.finite,
		"__fpclassify": m.fpclassify,
	}
	for _, name := range []string{"cbrt", "exp10", "expm1", "log1p", "asinh", "acosh", "atanh", "erf", "erfc", "lgamma", "tgamma"} {
		compute := arith.Libm(name)
		table[name] = m.unary(func(x float64) float64 { return compute(x, 0) })
	}
	for name, op := range arith.LibmOps() {
		table[name] = m.settingErrno(op.Arity(), evaluating(op, t))
	}
	return table
}

// precision makes the functions of libm for float or for double.
type precision struct{ arith.Type }

func (m precision) arg(c *call, i int) float64 { return m.Float(c.arg(i)) }

func (m precision) unary(f func(x float64) float64) function {
	return m.settingErrno(1, func(c *call) uint64 { return m.FromFloat(f(m.arg(c, 0))) })
}

func (m precision) binary(f func(x, y float64) float64) function {
	return m.settingErrno(2, func(c *call) uint64 { return m.FromFloat(f(m.arg(c, 0), m.arg(c, 1))) })
}

// settingErrno reports a NaN or an infinity that did not come from an argument.
func (m precision) settingErrno(arity int, run function) function {
	return func(c *call) uint64 {
		word := run(c)
		result := m.Float(word)
		if isFinite(result) {
			return word
		}
		var largest float64
		for i := range arity {
			largest = max(largest, math.Abs(m.arg(c, i)))
		}
		switch {
		case math.IsNaN(result) && !math.IsNaN(largest):
			c.setMathErrno(eDomain)
		case isFinite(largest):
			c.setMathErrno(eRange)
		}
		return word
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// positiveDifference differs from math.Dim for equal infinities.
func positiveDifference(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

// toLong gives the most negative long for a number out of range, as x86-64 does.
func (m precision) toLong(round func(float64) float64) function {
	return func(c *call) uint64 {
		if rounded := round(m.arg(c, 0)); math.Abs(rounded) < 0x1p63 {
			return uint64(int64(rounded))
		}
		return 1 << 63
	}
}

func (m precision) ldexp(c *call) uint64 { return m.FromFloat(math.Ldexp(m.arg(c, 0), c.intArg(1))) }

func (m precision) frexp(c *call) uint64 {
	fraction, exponent := math.Frexp(m.arg(c, 0))
	c.store(c.arg(1), intSize, uint64(exponent))
	return m.FromFloat(fraction)
}

func (m precision) modf(c *call) uint64 {
	x := m.arg(c, 0)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	c.store(c.arg(1), m.Bytes(), m.FromFloat(whole))
	return m.FromFloat(fraction)
}

func (m precision) ilogb(c *call) uint64 {
	x := m.arg(c, 0)
	if x == 0 || !isFinite(x) {
		c.setMathErrno(eDomain)
	}
	if math.IsNaN(x) {
		x = 0 // FP_ILOGBNAN equals FP_ILOGB0
	}
	return uint64(math.Ilogb(x))
}

func (m precision) sincos(c *call) uint64 {
	c.store(c.arg(1), m.Bytes(), evaluating(arith.Sin, m.Type)(c))
	c.store(c.arg(2), m.Bytes(), evaluating(arith.Cos, m.Type)(c))
	return 0
}

func (m precision) nextafter(c *call) uint64 {
	x, y := m.arg(c, 0), m.arg(c, 1)
	switch {
	case math.IsNaN(x):
		return c.arg(0)
	case math.IsNaN(y), x == y:
		return c.arg(1)
	case m.Type == arith.F32:
		return m.FromFloat(float64(math.Nextafter32(float32(x), float32(y))))
	default:
		return m.FromFloat(math.Nextafter(x, y))
	}
}

func (m precision) isnan(c *call) uint64 { return arith.Bool(math.IsNaN(m.arg(c, 0))) }

func (m precision) finite(c *call) uint64 { return arith.Bool(isFinite(m.arg(c, 0))) }

func (m precision) isinf(c *call) uint64 {
	x := m.arg(c, 0)
	return arith.Bool(math.IsInf(x, 1)) - arith.Bool(math.IsInf(x, -1))
}

func (m precision) fpclassify(c *call) uint64 {
	const nan, infinite, zero, subnormal, normal = 0, 1, 2, 3, 4
	switch magnitude := math.Abs(m.arg(c, 0)); {
	case math.IsNaN(magnitude):
		return nan
	case !isFinite(magnitude):
		return infinite
	case magnitude == 0:
		return zero
	case magnitude < smallestNormal(m.Type):
		return subnormal
	default:
		return normal
	}
}

// setMathErrno does nothing in a trial of a kernel, whose own math.h sets no errno either.
func (c *call) setMathErrno(cause errno) {
	if !c.thread.IsScratch() {
		c.setErrno(cause)
	}
}
