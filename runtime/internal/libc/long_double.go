package libc

import (
	"math"
	"math/big"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/x87"
)

// A long double is two words in a call: the significand, and the sign with the exponent.
const (
	longDoubleSize  = 16
	longDoubleBytes = 10 // without padding
	// routinePrefix begins the names by which translated instructions and intrinsics call.
	routinePrefix = "long double "
)

// lookUpLongDouble finds a function of math.h, such as sqrtl, or a routine.
func (l *Library) lookUpLongDouble(symbol string) (function, bool) {
	name, isRoutine := strings.CutPrefix(symbol, routinePrefix)
	if !isRoutine {
		var endsInL bool
		name, endsInL = strings.CutSuffix(symbol, "l")
		if !endsInL || l.functions[name] == nil || l.functions[name+"f"] == nil {
			return nil, false
		}
	}
	run, ok := l.functions[routinePrefix+name]
	return func(c *call) uint64 {
		if !ok {
			c.refuse("weft lacks this function for long double", "use the one for double")
			return 0
		}
		if !isRoutine {
			c.requireLongDouble()
		}
		return run(c)
	}, true
}

// requireLongDouble fails the call if the program's long double has another format.
func (c *call) requireLongDouble() {
	if c.config.VaList != ssa.VaListSysV {
		c.refuse("long double is supported only for x86-64", "use double")
	}
}

func longDoubleFunctions() functions {
	table := functions{"strtold": (*call).parseLongDouble}
	for _, family := range []functions{longDoubleRoutines(), longDoubleMath()} {
		for name, run := range family {
			table[routinePrefix+name] = run
		}
	}
	return table
}

// longDoubleRoutines stand for instructions.
func longDoubleRoutines() functions {
	return functions{
		"addition": onTwo(x87.Add), "subtraction": onTwo(x87.Sub), "multiplication": onTwo(x87.Mul), "division": onTwo(x87.Div),
		"comparison": func(c *call) uint64 {
			return math.Float64bits(x87.Compare(c.longDoubleArg(0), c.longDoubleArg(2)))
		},
		"classification": inspecting(classMask),
		"conversion from double": func(c *call) uint64 {
			return c.giveLongDouble(x87.FromFloat64(arith.F64.Float(c.arg(0))))
		},
		"conversion from signed":   func(c *call) uint64 { return c.fromInteger(big.NewInt(int64(c.arg(1)))) },
		"conversion from unsigned": func(c *call) uint64 { return c.fromInteger(new(big.Int).SetUint64(c.arg(1))) },
		"conversion to double":     inspecting(func(x x87.Float) uint64 { return math.Float64bits(x.Float64()) }),
		"conversion to float":      inspecting(func(x x87.Float) uint64 { return uint64(x.Float32Bits()) }),
		"conversion to integer":    (*call).toInteger,
	}
}

// longDoubleMath is keyed by the names of the functions for double.
func longDoubleMath() functions {
	ldexp := func(c *call) uint64 { return c.giveLongDouble(x87.Ldexp(c.longDoubleArg(0), c.intArg(2))) }
	table := functions{
		"fabs": onOne(x87.Float.Abs), "sqrt": onOne(x87.Sqrt), "pow": onTwo(x87.Pow), "nextafter": onTwo(x87.NextAfter),
		"log": onOne(x87.BaseE.Log), "log2": onOne(x87.BaseTwo.Log), "log10": onOne(x87.BaseTen.Log),
		"exp": onOne(x87.BaseE.Exp), "exp2": onOne(x87.BaseTwo.Exp), "exp10": onOne(x87.BaseTen.Exp),
		"ldexp": ldexp, "scalbn": ldexp, "frexp": (*call).frexpl, "modf": (*call).modfl,
		"fmin": choosing(-1), "fmax": choosing(1),
		"copysign":  onTwo(func(x, y x87.Float) x87.Float { return x.WithSign(y.Signbit()) }),
		"fmod":      onTwo(func(x, y x87.Float) x87.Float { return x87.Mod(x, y, big.ToZero) }),
		"remainder": onTwo(func(x, y x87.Float) x87.Float { return x87.Mod(x, y, big.ToNearestEven) }),
		"fma": func(c *call) uint64 {
			return c.giveLongDouble(x87.FMA(c.longDoubleArg(0), c.longDoubleArg(2), c.longDoubleArg(4)))
		},
		"lround": roundingToLong(big.ToNearestAway), "llround": roundingToLong(big.ToNearestAway),
		"lrint": roundingToLong(big.ToNearestEven), "llrint": roundingToLong(big.ToNearestEven),
		"nan":          func(c *call) uint64 { return c.giveLongDouble(x87.FromFloat64(arith.F64.Float(quietNaN(arith.F64)))) },
		"__fpclassify": inspecting(func(x x87.Float) uint64 { return uint64(x.Class()) }),
	}
	for name, mode := range map[string]big.RoundingMode{
		"floor": big.ToNegativeInf, "ceil": big.ToPositiveInf, "trunc": big.ToZero, "round": big.ToNearestAway,
		"rint": big.ToNearestEven, "nearbyint": big.ToNearestEven, "roundeven": big.ToNearestEven,
	} {
		table[name] = onOne(func(x x87.Float) x87.Float { return x87.Whole(x, mode) })
	}
	return table
}

func longDoubleOf(low, high uint64) x87.Float {
	return x87.Float{Significand: low, SignExponent: uint16(high)}
}

func longDoubleData(x x87.Float) []byte {
	return words(x.Significand, uint64(x.SignExponent))[:longDoubleBytes]
}

// longDoubleArg returns the argument that starts at word i.
func (c *call) longDoubleArg(i int) x87.Float { return longDoubleOf(c.arg(i), c.arg(i+1)) }

func (c *call) giveLongDouble(x x87.Float) uint64 {
	c.secondResult = uint64(x.SignExponent)
	return x.Significand
}

func inspecting(f func(x87.Float) uint64) function {
	return func(c *call) uint64 { return f(c.longDoubleArg(0)) }
}

func onOne(f func(x x87.Float) x87.Float) function {
	return func(c *call) uint64 { return c.giveLongDouble(f(c.longDoubleArg(0))) }
}

func onTwo(f func(x, y x87.Float) x87.Float) function {
	return func(c *call) uint64 { return c.giveLongDouble(f(c.longDoubleArg(0), c.longDoubleArg(2))) }
}

// choosing makes fminl or fmaxl, by the order in which the chosen one stands to the other.
func choosing(order float64) function {
	return onTwo(func(x, y x87.Float) x87.Float {
		if x.Class() == x87.NaN || x87.Compare(y, x) == order {
			return y
		}
		return x
	})
}

// classMask returns the bit of llvm.is.fpclass's mask that stands for x.
func classMask(x x87.Float) uint64 {
	if x.Class() == x87.NaN {
		return 1 << arith.Bool(x.IsQuiet())
	}
	// The others lie in order on both sides of the two zeros.
	const negativeZero, positiveZero = 1 << 5, 1 << 6
	distance := [...]int{x87.Zero: 0, x87.Subnormal: 1, x87.Normal: 2, x87.Infinite: 3}[x.Class()]
	if x.Signbit() {
		return negativeZero >> distance
	}
	return positiveZero << distance
}

// fromInteger converts 128 bits, of which the first argument is the low half.
func (c *call) fromInteger(high *big.Int) uint64 {
	whole := high.Add(high.Lsh(high, 64), new(big.Int).SetUint64(c.arg(0)))
	return c.giveLongDouble(x87.Round(new(big.Float).SetInt(whole)))
}

// noInteger is the processor's answer for a number that no long can hold.
const noInteger = 1 << 63

// toInteger gives the low 128 bits of the integer part.
func (c *call) toInteger() uint64 {
	x := c.longDoubleArg(0)
	if !x.IsFinite() {
		return noInteger
	}
	whole, _ := x.Big().Int(nil)
	mask := new(big.Int).SetUint64(math.MaxUint64)
	low := new(big.Int).And(whole, mask).Uint64()
	c.secondResult = whole.And(whole.Rsh(whole, 64), mask).Uint64()
	return low
}

func roundingToLong(mode big.RoundingMode) function {
	return inspecting(func(x x87.Float) uint64 {
		if x.IsFinite() {
			if whole, accuracy := x87.Whole(x, mode).Big().Int64(); accuracy == big.Exact {
				return uint64(whole)
			}
		}
		return noInteger
	})
}

func (c *call) frexpl() uint64 {
	fraction, exponent := x87.Frexp(c.longDoubleArg(0))
	c.store(c.arg(2), intSize, uint64(exponent))
	return c.giveLongDouble(fraction)
}

func (c *call) modfl() uint64 {
	x := c.longDoubleArg(0)
	whole := x87.Whole(x, big.ToZero)
	c.write(c.arg(2), longDoubleData(whole))
	var fraction x87.Float
	if x.Class() != x87.Infinite {
		fraction = x87.Sub(x, whole)
	}
	return c.giveLongDouble(fraction.WithSign(x.Signbit()))
}
