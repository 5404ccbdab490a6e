package arith

import (
	"math"

	"github.com/weft/weft/ir/arith/internal/elementary"
)

// function is a function of C's libm. One of a single argument ignores y.
type function struct {
	compute func(x, y float64) float64
	unary   bool
	// invalid is the NaN that glibc returns on x86-64 outside the domain. Its
	// sign shows in print.
	invalid uint64
}

const (
	positiveNaN = 0x7ff8 << 48
	negativeNaN = 0xfff8 << 48
)

func unary(compute func(float64) float64, invalid uint64) function {
	return function{func(x, _ float64) float64 { return compute(x) }, true, invalid}
}

// The functions taken from package math are the exact ones.
var opFunctions = [opCount]function{
	Minimum:   {compute: func(x, y float64) float64 { return min(x, y) }},
	Maximum:   {compute: func(x, y float64) float64 { return max(x, y) }},
	FRem:      {compute: math.Mod, invalid: negativeNaN},
	Pow:       {compute: elementary.Pow, invalid: negativeNaN},
	Atan2:     {compute: elementary.Atan2, invalid: negativeNaN},
	FTrunc:    unary(math.Trunc, negativeNaN),
	RoundEven: unary(math.RoundToEven, negativeNaN),
	Floor:     unary(math.Floor, negativeNaN),
	Ceil:      unary(math.Ceil, negativeNaN),
	Round:     unary(math.Round, negativeNaN),
	Sqrt:      unary(math.Sqrt, negativeNaN),
	Sin:       unary(elementary.Sin, negativeNaN),
	Cos:       unary(elementary.Cos, negativeNaN),
	Tan:       unary(elementary.Tan, negativeNaN),
	Asin:      unary(elementary.Asin, positiveNaN),
	Acos:      unary(elementary.Acos, positiveNaN),
	Atan:      unary(elementary.Atan, negativeNaN),
	Sinh:      unary(elementary.Sinh, negativeNaN),
	Cosh:      unary(elementary.Cosh, negativeNaN),
	Tanh:      unary(elementary.Tanh, negativeNaN),
	Exp:       unary(elementary.Exp, negativeNaN),
	Exp2:      unary(elementary.Exp2, negativeNaN),
	Log:       unary(elementary.Log, negativeNaN),
	Log2:      unary(elementary.Log2, negativeNaN),
	Log10:     unary(elementary.Log10, positiveNaN),
}

var otherFunctions = map[string]function{
	"remainder": {compute: math.Remainder, invalid: negativeNaN},
	"hypot":     {compute: elementary.Hypot, invalid: negativeNaN},
	"cbrt":      unary(elementary.Cbrt, negativeNaN),
	"exp10":     unary(elementary.Exp10, negativeNaN),
	"expm1":     unary(elementary.Expm1, negativeNaN),
	"log1p":     unary(elementary.Log1p, negativeNaN),
	"asinh":     unary(elementary.Asinh, negativeNaN),
	"acosh":     unary(elementary.Acosh, negativeNaN),
	"atanh":     unary(elementary.Atanh, negativeNaN),
	"erf":       unary(elementary.Erf, negativeNaN),
	"erfc":      unary(elementary.Erfc, negativeNaN),
	"lgamma":    unary(elementary.Lgamma, negativeNaN),
	"tgamma":    unary(elementary.Tgamma, positiveNaN),
}

// LibmOps returns the functions of C's libm that are one [Op], by the name of their
// double version.
func LibmOps() map[string]Op {
	return map[string]Op{
		"sqrt": Sqrt, "fabs": FAbs, "copysign": CopySign, "fma": FMA,
		"fmin": MinNum, "fmax": MaxNum, "fmod": FRem,
		"floor": Floor, "ceil": Ceil, "trunc": FTrunc, "round": Round,
		"roundeven": RoundEven, "rint": RoundEven, "nearbyint": RoundEven,
		"sin": Sin, "cos": Cos, "tan": Tan,
		"asin": Asin, "acos": Acos, "atan": Atan, "atan2": Atan2,
		"sinh": Sinh, "cosh": Cosh, "tanh": Tanh,
		"exp": Exp, "exp2": Exp2, "pow": Pow,
		"log": Log, "log2": Log2, "log10": Log10,
	}
}

// Libm returns a function of C's libm that is not an [Op], such as "cbrt" or
// "hypot", or nil. Like the operations, it gives the same bits on every machine.
// A function of one argument ignores y.
func Libm(name string) func(x, y float64) float64 {
	if f, ok := otherFunctions[name]; ok {
		return f.eval
	}
	return nil
}

// LibmTable returns a table with which other code can round just as [Libm] does.
func LibmTable(name string) []float64 { return elementary.Table(name) }

// eval chooses among NaNs itself, as machines differ in that.
func (f function) eval(x, y float64) float64 {
	result := f.compute(x, y)
	switch {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(x):
		return x
	case math.IsNaN(y) && !f.unary:
		return y
	default:
		return math.Float64frombits(f.invalid)
	}
}
