package codegen

import (
	"math"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// Operations run on rejected bindings too, so none may trap, whatever its operands.

func (e *emitter) compare(comparison program.Comparison, t program.Type, left, right value.Value) value.Value {
	signed := [...]enum.IPred{enum.IPredEQ, enum.IPredNE, enum.IPredSLT, enum.IPredSLE, enum.IPredSGT, enum.IPredSGE}
	unsigned := [...]enum.IPred{enum.IPredEQ, enum.IPredNE, enum.IPredULT, enum.IPredULE, enum.IPredUGT, enum.IPredUGE}
	switch t {
	case program.Number:
		return e.NewICmp(signed[comparison], left, right)
	case program.Float:
		return e.NewICmp(signed[comparison], e.floatRank(left), e.floatRank(right))
	default:
		return e.NewICmp(unsigned[comparison], left, right)
	}
}

// floatRank maps canonical floats to signed integers in the same order, with NaN last.
func (e *emitter) floatRank(bits value.Value) value.Value {
	return e.NewXor(bits, e.NewLShr(e.NewAShr(bits, word(63)), word(1)))
}

func (e *emitter) equals(v value.Value, n int) value.Value {
	return e.NewICmp(enum.IPredEQ, v, word(n))
}

func (b *kernelBuilder) compute(op *plan.Op) {
	args := []value.Value{b.operand(op.Args[0])}
	for _, arg := range op.Args[1:] {
		// A division or a power is much quicker by a constant than by a parameter.
		if slow := op.Operator == program.Divide || op.Operator == program.Remainder || op.Operator == program.Power; slow && arg.Slot == 0 {
			args = append(args, word(arg.Bits))
		} else {
			args = append(args, b.operand(arg))
		}
	}
	var result value.Value
	switch {
	case op.Operator == program.Min:
		result = b.NewSelect(b.compare(program.Less, op.Type, args[0], args[1]), args[0], args[1])
	case op.Operator == program.Max:
		result = b.NewSelect(b.compare(program.Greater, op.Type, args[0], args[1]), args[0], args[1])
	case op.Operator == program.Differs:
		result = b.flag(b.NewICmp(enum.IPredNE, args[0], args[1]))
	case op.Operator == program.Convert:
		result = b.convert(args[0], op.Type, op.ResultType)
	case op.Operator == program.Reinterpret && op.ResultType == program.Float:
		result = b.canonical(b.NewBitCast(args[0], types.Double))
	case op.Operator == program.Reinterpret:
		result = args[0]
	case op.Type == program.Float:
		result = b.canonical(b.floatOperation(op.Operator, args))
	default:
		result = b.integerOperation(op.Operator, op.Type == program.Number, args[0], args[len(args)-1])
	}
	b.define(op.Results[0], result)

	if len(op.Results) > 1 {
		failed := b.equals(args[1], 0)
		if op.Operator == program.Power {
			failed = b.NewAnd(b.equals(args[0], 0), b.NewICmp(enum.IPredSLT, args[1], word(0)))
		}
		b.define(op.Results[1], b.flag(failed))
	}
}

func (e *emitter) convert(bits value.Value, from, to program.Type) value.Value {
	switch {
	case from == program.Float:
		return e.truncate(e.NewBitCast(bits, types.Double), to == program.Number)
	case to != program.Float:
		return bits
	case from == program.Number:
		return e.NewBitCast(e.NewSIToFP(bits, types.Double), types.I64)
	default:
		return e.NewBitCast(e.NewUIToFP(bits, types.Double), types.I64)
	}
}

// truncate saturates, and gives zero for NaN.
func (e *emitter) truncate(f value.Value, signed bool) value.Value {
	float := func(x float64) value.Value { return constant.NewFloat(types.Double, x) }
	lowest, beyond, least, greatest := float(0), float(1<<64), word(0), word(-1)
	if signed {
		lowest, beyond, least, greatest = float(-1<<63), float(1<<63), word(int64(math.MinInt64)), word(int64(math.MaxInt64))
	}
	fits := e.NewAnd(e.NewFCmp(enum.FPredOGE, f, lowest), e.NewFCmp(enum.FPredOLT, f, beyond))
	safe := e.NewSelect(fits, f, float(0))
	var whole value.Value
	if signed {
		whole = e.NewFPToSI(safe, types.I64)
	} else {
		whole = e.NewFPToUI(safe, types.I64)
	}
	return e.NewSelect(e.NewFCmp(enum.FPredOGE, f, beyond), greatest, e.NewSelect(e.NewFCmp(enum.FPredOLT, f, lowest), least, whole))
}

func (b *kernelBuilder) floatOperation(op program.Op, args []value.Value) value.Value {
	x, y := b.NewBitCast(args[0], types.Double), b.NewBitCast(args[len(args)-1], types.Double)
	switch op {
	case program.Add:
		return b.NewFAdd(x, y)
	case program.Subtract:
		return b.NewFSub(x, y)
	case program.Multiply:
		return b.NewFMul(x, y)
	case program.Divide:
		return b.NewFDiv(x, y)
	case program.Power:
		return b.NewCall(b.power, x, y)
	default:
		return b.NewFNeg(x)
	}
}

// canonical returns the bits of a float, with one zero and one NaN.
func (e *emitter) canonical(f value.Value) value.Value {
	isZero := e.NewFCmp(enum.FPredOEQ, f, constant.NewFloat(types.Double, 0))
	bits := e.NewSelect(isZero, word(0), e.NewBitCast(f, types.I64))
	return e.NewSelect(e.NewFCmp(enum.FPredUNO, f, f), word(int64(program.CanonicalNaN)), bits)
}

func (e *emitter) integerOperation(op program.Op, signed bool, x, y value.Value) value.Value {
	switch op {
	case program.Add:
		return e.NewAdd(x, y)
	case program.Subtract:
		return e.NewSub(x, y)
	case program.Multiply:
		return e.NewMul(x, y)
	case program.Divide, program.Remainder:
		return e.divide(op == program.Remainder, signed, x, y)
	case program.Power:
		return e.integerPower(signed, x, y)
	case program.Negate:
		return e.NewSub(word(0), x)
	case program.BitAnd:
		return e.NewAnd(x, y)
	case program.BitOr:
		return e.NewOr(x, y)
	case program.BitXor:
		return e.NewXor(x, y)
	case program.BitNot:
		return e.NewXor(x, word(-1))
	}
	count := e.NewAnd(y, word(63))
	switch {
	case op == program.ShiftLeft:
		return e.NewShl(x, count)
	case op == program.ShiftRight && signed:
		return e.NewAShr(x, count)
	default:
		return e.NewLShr(x, count)
	}
}

// divide replaces the divisors that could trap, 0 and -1, by 1.
func (e *emitter) divide(remainder, signed bool, x, y value.Value) value.Value {
	if !signed {
		divisor := e.NewSelect(e.equals(y, 0), word(1), y)
		if remainder {
			return e.NewURem(x, divisor)
		}
		return e.NewUDiv(x, divisor)
	}
	negates := e.equals(y, -1)
	divisor := e.NewSelect(e.NewOr(negates, e.equals(y, 0)), word(1), y)
	if remainder {
		return e.NewSRem(x, divisor)
	}
	return e.NewSelect(negates, e.NewSub(word(0), x), e.NewSDiv(x, divisor))
}

// integerPower squares and multiplies. A negative exponent keeps its parity when read as
// unsigned, which gives the right result for the bases 1 and -1.
func (e *emitter) integerPower(signed bool, base, exponent value.Value) value.Value {
	power := e.loop(e.isSet(exponent), []value.Value{word(1), base, exponent}, func(carried []value.Value) ([]value.Value, value.Value) {
		product, square, bits := carried[0], carried[1], carried[2]
		factor := e.NewSelect(e.isSet(e.NewAnd(bits, word(1))), square, word(1))
		rest := e.NewLShr(bits, word(1))
		return []value.Value{e.NewMul(product, factor), e.NewMul(square, square), rest}, e.isSet(rest)
	})[0]
	if !signed {
		return power
	}
	isUnit := e.NewOr(e.equals(base, 1), e.equals(base, -1))
	return e.NewSelect(e.NewOr(isUnit, e.NewICmp(enum.IPredSGE, exponent, word(0))), power, word(0))
}
