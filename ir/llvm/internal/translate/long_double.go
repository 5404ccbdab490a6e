package translate

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// An x86_fp80 is two words: the significand, and the sign with the exponent. The C
// library computes on it, in routines whose names no C function can have and that
// explain themselves when a kernel is refused for calling one.

const (
	routinePrefix  = "long double "
	longDoubleSign = 1 << 15
	widestInteger  = 128 // that the routines convert
)

var longDoubleWords = []arith.Type{arith.I64, arith.I16}

func isLongDouble(of *syntax.Type) bool { return of.Name == "x86_fp80" }

var arithmeticRoutines = map[arith.Op]string{
	arith.FAdd: "addition", arith.FSub: "subtraction", arith.FMul: "multiplication", arith.FDiv: "division", arith.FRem: "fmod",
}

func (t *translator) callRoutine(name string, args words.Value, results ...arith.Type) words.Value {
	return t.callLibrary(routinePrefix+name, args, results...)
}

// callLibrary calls a routine, which its first use declares.
func (t *translator) callLibrary(name string, args words.Value, results ...arith.Type) words.Value {
	l := t.linker
	address, declared := l.routines[name]
	if !declared {
		if l.names[name] != nil {
			refuse(t.Pos, "rename it", "the program has a symbol called %q, which weft's C library needs", name)
		}
		f := &ssa.Func{Name: name, Pos: t.Pos, Results: slices.Clone(results)}
		addParam(f, ssa.Param{}, t.TypesOf(args))
		address = l.enterFunction(f)
		l.routines[name] = address
	}
	return t.emitCall(t.Fixed(address), args, results)
}

func (t *translator) computeLongDouble(routine string, args ...words.Value) words.Value {
	return t.callRoutine(routine, slices.Concat(args...), longDoubleWords...)
}

// longDoubleScalar is [translator.scalar] where an operand or the result is a long double.
func (t *translator) longDoubleScalar(instr *syntax.Instr, lane []words.Value) words.Value {
	x := lane[0]
	switch {
	case instr.Opcode == syntax.ConstantCompare:
		return t.scalar(instr, lane)
	case instr.Opcode == syntax.FloatCompare:
		// The order is -1, 0, 1 or NaN, so it compares with zero as the operands do with each other.
		order := t.callRoutine("comparison", slices.Concat(lane...), arith.F64)
		return t.List(t.OpConst(instr.Op, order[0], 0))
	case instr.Op == arith.FNeg:
		return t.List(x[0], t.OpConst(arith.Xor, x[1], longDoubleSign))
	case instr.Opcode == syntax.FloatArithmetic:
		return t.computeLongDouble(arithmeticRoutines[instr.Op], lane...)
	case isLongDouble(instr.Type.Lane()):
		return t.toLongDouble(x, instr.Operands[0].Type.Lane(), instr.Op == arith.SIToFP)
	default:
		return t.fromLongDouble(x, instr.Type.Lane())
	}
}

func (t *translator) toLongDouble(x words.Value, from *syntax.Type, sign words.Signedness) words.Value {
	t.requireConvertible(from)
	switch {
	case from.Kind == syntax.FloatType:
		return t.computeLongDouble("conversion from double", t.List(t.ResizeFloat(x[0], arith.F64)))
	case sign == words.Signed:
		return t.computeLongDouble("conversion from signed", t.Resize(x, widestInteger, sign))
	default:
		return t.computeLongDouble("conversion from unsigned", t.Resize(x, widestInteger, sign))
	}
}

func (t *translator) fromLongDouble(x words.Value, to *syntax.Type) words.Value {
	t.requireConvertible(to)
	if to.Kind == syntax.FloatType {
		return t.callRoutine("conversion to "+to.Name, x, to.Words...)
	}
	return t.Resize(t.callRoutine("conversion to integer", x, arith.I64, arith.I64), to.Bits, words.Unsigned)
}

func (t *translator) requireConvertible(of *syntax.Type) {
	if !of.Computable() || of.Bits > widestInteger {
		t.unsupported("convert to double first", "a conversion between long double and %s is not supported", of)
	}
}

// longDouble expands the intrinsics of floating point for a scalar long double.
func (c *intrinsicCall) longDouble() (words.Value, bool) {
	if len(c.args) == 0 || !isLongDouble(c.arg(0).Type) {
		return nil, false
	}
	x := c.value(c.arg(0))
	operand := func(i int) words.Value {
		c.require(isLongDouble(c.arg(i).Type))
		return c.value(c.arg(i))
	}
	switch c.name {
	case "fabs":
		return c.List(x[0], c.OpConst(arith.And, x[1], longDoubleSign-1)), true
	case "fmuladd":
		return c.computeLongDouble("addition", c.computeLongDouble("multiplication", x, operand(1)), operand(2)), true
	case "minnum":
		return c.computeLongDouble("fmin", x, operand(1)), true
	case "maxnum":
		return c.computeLongDouble("fmax", x, operand(1)), true
	case "lround", "llround", "lrint", "llrint":
		return c.Resize(c.callRoutine(c.name, x, arith.I64), c.resultWidth(), words.Signed), true
	case "is.fpclass":
		class := c.callRoutine("classification", x, arith.I32)[0]
		return c.List(c.OpConst(arith.Ne, c.OpConst(arith.And, class, c.constantArg(1)), 0)), true
	case "ldexp":
		c.require(c.arg(1).Type.Name == "i32")
		return c.computeLongDouble(c.name, x, c.value(c.arg(1))), true
	case "frexp", "modf":
		c.require(c.result.Kind == syntax.StructType && len(c.result.Fields) == 2)
		second := c.reserveScratch(c.arg(0).Type.Size)
		first := c.computeLongDouble(c.name, x, c.List(second))
		return slices.Concat(first, c.load(second, c.result.Fields[1], ir.Plain{})), true
	}
	op, ok := mathFunctions[c.name]
	if !ok {
		c.unsupported("use double", "llvm.%s is not supported for long double", c.name)
	}
	for i := 1; i < op.Arity(); i++ {
		x = slices.Concat(x, operand(i))
	}
	return c.computeLongDouble(c.name, x), true
}
