package translate

import (
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

var integerIntrinsics = map[string]arith.Op{
	"abs": arith.Abs, "smin": arith.SMin, "smax": arith.SMax, "umin": arith.UMin, "umax": arith.UMax,
	"ctpop": arith.CtPop, "ctlz": arith.CtLz, "cttz": arith.CtTz,
	"bswap": arith.BSwap, "bitreverse": arith.BitReverse, "fshl": arith.FShl, "fshr": arith.FShr,
}

// checkedOps are the operations that can report overflow or saturate.
var checkedOps = map[string]arith.Op{
	"sadd": arith.Add, "uadd": arith.Add, "ssub": arith.Sub, "usub": arith.Sub,
	"smul": arith.Mul, "umul": arith.Mul, "sshl": arith.Shl, "ushl": arith.Shl,
}

// floatIntrinsics are those that are not in [mathFunctions].
var floatIntrinsics = map[string]arith.Op{
	"fmuladd": arith.FMulAdd, "minnum": arith.MinNum, "maxnum": arith.MaxNum, "minimum": arith.Minimum, "maximum": arith.Maximum,
}

func (c *intrinsicCall) applyToLanes(op arith.Op, kind syntax.TypeKind) words.Value {
	return c.each(c.uniformArgs(op.Arity(), kind), func(lane []words.Value) words.Value {
		return c.Apply(op, lane...)
	})
}

func (c *intrinsicCall) integer() (words.Value, bool) {
	if op, ok := integerIntrinsics[c.name]; ok {
		c.require(op != arith.BSwap || c.arg(0).Type.Lane().Bits%16 == 0)
		return c.applyToLanes(op, syntax.IntegerType), true
	}
	sign := words.Signedness(strings.HasPrefix(c.name, "s"))
	name, variant, _ := strings.Cut(c.name, ".")
	switch op, checked := checkedOps[name]; {
	case c.name == "scmp" || c.name == "ucmp":
		return c.each(c.uniformArgs(2, syntax.IntegerType), func(lane []words.Value) words.Value {
			return c.Order(sign, lane[0], lane[1], c.resultWidth())
		}), true
	case checked && variant == "sat" && op != arith.Mul:
		return c.each(c.uniformArgs(2, syntax.IntegerType), func(lane []words.Value) words.Value {
			return c.Saturating(op, sign, lane[0], lane[1])
		}), true
	case checked && variant == "with.overflow" && op != arith.Shl:
		return c.eachPair(c.uniformArgs(2, syntax.IntegerType), func(lane []words.Value) (words.Value, words.Value) {
			result, wrapped := c.Overflowing(op, sign, lane[0], lane[1])
			return result, c.List(wrapped)
		}), true
	}
	return nil, false
}

func (c *intrinsicCall) float() (words.Value, bool) {
	op, ok := mathFunctions[c.name]
	if !ok {
		op, ok = floatIntrinsics[c.name]
	}
	if ok {
		return c.applyToLanes(op, syntax.FloatType), true
	}
	switch c.name {
	case "minimumnum":
		return c.pickNumber(arith.MinNum, arith.Minimum), true
	case "maximumnum":
		return c.pickNumber(arith.MaxNum, arith.Maximum), true
	case "canonicalize":
		return c.eachFloat(func(x ssa.ValueID) words.Value { return c.List(c.Quiet(x)) }), true
	case "convert.to.fp16":
		c.require(c.arg(0).Type.Bits > 16)
		return c.eachFloat(func(x ssa.ValueID) words.Value { return c.List(c.ResizeFloat(x, arith.I16)) }), true
	case "convert.from.fp16":
		c.require(c.arg(0).Type.Name == "i16" && c.result.Kind == syntax.FloatType && c.result.Bits > 16)
		c.requireArithmetic(c.result)
		return c.List(c.ResizeFloat(c.word(c.arg(0)), c.result.Words[0])), true
	case "fptosi.sat", "fptoui.sat":
		return c.eachFloat(func(x ssa.ValueID) words.Value {
			return c.ToInteger(x, c.name == "fptosi.sat", c.resultWidth())
		}), true
	case "lround", "llround", "lrint", "llrint":
		return c.eachFloat(func(x ssa.ValueID) words.Value {
			return c.ToIntegerOnX86(c.Op(mathFunctions[strings.TrimLeft(c.name, "l")], x), words.Signed, c.resultWidth())
		}), true
	case "is.fpclass":
		return c.eachFloat(func(x ssa.ValueID) words.Value { return c.List(c.InClass(x, c.constantArg(1))) }), true
	case "powi":
		return c.eachFloat(func(x ssa.ValueID) words.Value {
			return c.List(c.Power(x, c.scalarArg(1, syntax.IntegerType)))
		}), true
	case "exp10":
		return c.eachFloat(func(x ssa.ValueID) words.Value { return c.List(c.PowerOfTen(x)) }), true
	case "ldexp":
		c.uniformArgs(1, syntax.FloatType)
		c.require(c.arg(1).Type.Lane().Name == "i32")
		return c.each(c.args[:2], func(lane []words.Value) words.Value {
			return c.List(c.Scale(lane[0][0], lane[1][0]))
		}), true
	case "sincos", "modf", "frexp":
		return c.eachPair(c.uniformArgs(1, syntax.FloatType), c.splitFloat), true
	}
	return nil, false
}

// pickNumber ignores a NaN, as loose does, and puts -0 below +0, as strict does. Of
// equal operands, loose gives the first.
func (c *intrinsicCall) pickNumber(loose, strict arith.Op) words.Value {
	return c.each(c.uniformArgs(2, syntax.FloatType), func(lane []words.Value) words.Value {
		x, y := lane[0], lane[1]
		return c.Apply(strict, c.Apply(loose, x, y), c.Apply(loose, y, x))
	})
}

// eachFloat computes the result from each lane of the first argument.
func (c *intrinsicCall) eachFloat(compute func(x ssa.ValueID) words.Value) words.Value {
	return c.each(c.uniformArgs(1, syntax.FloatType), func(lane []words.Value) words.Value {
		return compute(lane[0][0])
	})
}

// splitFloat computes a lane of an intrinsic that gives two results for a float.
func (c *intrinsicCall) splitFloat(lane []words.Value) (first, second words.Value) {
	x := lane[0][0]
	switch c.name {
	case "sincos":
		return c.List(c.Op(arith.Sin, x)), c.List(c.Op(arith.Cos, x))
	case "modf":
		return c.List(c.Fraction(x)), c.List(c.Op(arith.FTrunc, x))
	default:
		fraction, exponent := c.Normalise(x)
		return c.List(fraction), c.List(exponent)
	}
}
