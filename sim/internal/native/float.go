package native

import (
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// scalar returns the form of an instruction for a float's type.
func scalar(op x86.Opcode, of arith.Type) x86.Opcode {
	if of == arith.F64 {
		return op.Double()
	}
	return op
}

func (t *translator) float(in *code.Instr) {
	switch in.Operation.Op {
	case arith.FAdd:
		t.floatArithmetic(in, x86.AddFloat)
	case arith.FSub:
		t.floatArithmetic(in, x86.SubtractFloat)
	case arith.FMul:
		t.floatArithmetic(in, x86.MultiplyFloat)
	case arith.FDiv:
		t.floatArithmetic(in, x86.DivideFloat)
	case arith.FMulAdd:
		t.multiplyThenAdd(in)
	case arith.FMA, arith.Sqrt, arith.FPConvert, arith.RoundEven, arith.Floor, arith.Ceil, arith.FTrunc:
		t.floatFunction(in)
	case arith.FNeg, arith.FAbs, arith.CopySign:
		t.changeSign(in)
	case arith.MinNum, arith.MaxNum:
		t.pickNumber(in)
	case arith.SIToFP, arith.UIToFP:
		t.toFloat(in)
	case arith.FPToSI, arith.FPToUI:
		t.toInteger(in)
	case arith.FPToSIX86, arith.FPToUIX86:
		t.toIntegerOnX86(in)
	default:
		t.leaveToGo()
	}
}

// writeFloat clears the bits above a float of 32, which its instruction took from an operand.
func (t *translator) writeFloat(dst code.Register, from x86.Register, of arith.Type) {
	const keepOnlyFirst = 0b1110
	switch home := t.homes[dst]; {
	case of == arith.F64:
		t.write(dst, from)
	case home.IsVector():
		t.EmitThree(x86.InsertFloat, home, from, x86.In(from), keepOnlyFirst)
	default:
		result := t.work(dst, x86.RAX)
		t.Emit(x86.FromVector, from, x86.In(result))
		t.write(dst, result)
	}
}

// floatArithmetic needs no check for NaN. Eval picks one as this machine does, if the operands keep their order.
func (t *translator) floatArithmetic(in *code.Instr, op x86.Opcode) {
	of, result := in.Operation.Type, t.work(in.Dst, x86.X0)
	t.EmitThree(scalar(op, of), result, t.read(in.A, x86.X0), t.source(in.B, x86.X1))
	t.writeFloat(in.Dst, result, of)
}

func (t *translator) multiplyThenAdd(in *code.Instr) {
	of, result := in.Operation.Type, t.work(in.Dst, x86.X0)
	t.EmitThree(scalar(x86.MultiplyFloat, of), x86.X0, t.read(in.A, x86.X0), t.source(in.B, x86.X1))
	t.EmitThree(scalar(x86.AddFloat, of), result, x86.X0, t.source(in.C, x86.X1))
	t.writeFloat(in.Dst, result, of)
}

var roundingModes = [...]int32{arith.RoundEven: 8, arith.Floor: 9, arith.Ceil: 10, arith.FTrunc: 11}

// floatFunction leaves a result that is NaN to Go.
func (t *translator) floatFunction(in *code.Instr) {
	of, a := in.Operation.Type, t.read(in.A, x86.X1)
	switch op := in.Operation.Op; op {
	case arith.FMA:
		t.moveTo(x86.X0, in.C)
		t.EmitThree(scalar(x86.FuseFloats, of), x86.X0, a, t.source(in.B, x86.X2))
	case arith.Sqrt:
		t.EmitThree(scalar(x86.SqrtFloat, of), x86.X0, a, x86.In(a))
	case arith.FPConvert:
		t.EmitThree(scalar(x86.ResizeFloat, of), x86.X0, a, x86.In(a))
	default:
		t.EmitThree(scalar(x86.RoundFloat, of), x86.X0, a, x86.In(a), roundingModes[op])
	}
	t.Emit(scalar(x86.OrderFloats, in.Operation.Result()), x86.X0, x86.In(x86.X0))
	t.stopIf(x86.Parity)
	t.writeFloat(in.Dst, x86.X0, in.Operation.Result())
}

func (t *translator) changeSign(in *code.Instr) {
	sign := uint64(1) << (in.Operation.Type.Bits() - 1)
	a, result := t.read(in.A, x86.X0), t.work(in.Dst, x86.X0)
	switch in.Operation.Op {
	case arith.FNeg:
		t.EmitThree(x86.XorVector, result, a, t.pooled(sign))
	case arith.FAbs:
		t.EmitThree(x86.AndVector, result, a, t.pooled(^sign))
	default:
		t.EmitThree(x86.XorVector, x86.X1, a, x86.In(t.read(in.B, x86.X1)))
		t.EmitThree(x86.AndVector, x86.X1, x86.X1, t.pooled(sign))
		t.EmitThree(x86.XorVector, result, a, x86.In(x86.X1))
	}
	t.write(in.Dst, result)
}

func (t *translator) pickNumber(in *code.Instr) {
	greater, less := in.A, in.B // if B is picked
	if in.Operation.Op == arith.MaxNum {
		greater, less = less, greater
	}
	t.Emit(scalar(x86.OrderFloats, in.Operation.Type), t.read(greater, x86.X0), t.source(less, x86.X1))
	t.stopIf(x86.Parity)
	t.moveTo(x86.RAX, in.A)
	t.Emit(x86.MoveIf(x86.Above).Wide(), x86.RAX, t.source(in.B, x86.RCX))
	t.write(in.Dst, x86.RAX)
}

func (t *translator) toFloat(in *code.Instr) {
	if in.Operation.Op == arith.SIToFP {
		t.signed(x86.RAX, in.A, in.Operation.Type)
	} else {
		t.moveTo(x86.RAX, in.A)
		t.Emit(x86.Test.Wide(), x86.RAX, x86.In(x86.RAX))
		t.stopIf(x86.Sign)
	}
	result := t.work(in.Dst, x86.X0)
	t.EmitThree(x86.XorVector, x86.X0, x86.X0, x86.In(x86.X0))
	t.EmitThree(scalar(x86.IntToFloat, in.Operation.To), result, x86.X0, x86.In(x86.RAX))
	t.write(in.Dst, result)
}

// toInteger leaves a number that does not fit to Go. The machine gives the most negative word for those beyond 64 bits.
func (t *translator) toInteger(in *code.Instr) {
	to, rax := in.Operation.To, x86.In(x86.RAX)
	t.Emit(scalar(x86.FloatToInt.Wide(), in.Operation.Type), x86.RAX, t.source(in.A, x86.X0))
	switch {
	case in.Operation.Op == arith.FPToUI:
		t.Emit(x86.Cmp.From().Wide(), x86.RAX, t.pooled(min(to.Mask(), 1<<63-1)))
		t.stopIf(x86.Above)
	case to == arith.I64:
		t.withImmediate(x86.Cmp, 8, rax, 1)
		t.stopIf(x86.Overflow)
	default:
		t.extend(x86.RCX, rax, to)
		t.Emit(x86.Cmp.From().Wide(), x86.RCX, rax)
		t.stopIf(x86.NotEqual)
	}
	t.writeMasked(in.Dst, x86.RAX, to)
}

func (t *translator) toIntegerOnX86(in *code.Instr) {
	to, convert := in.Operation.To, scalar(x86.FloatToInt, in.Operation.Type)
	needed := to.Bits()
	if in.Operation.Op == arith.FPToUIX86 {
		needed++
	}
	if needed > 32 {
		convert = convert.Wide()
	}
	t.Emit(convert, x86.RAX, t.source(in.A, x86.X0))
	if needed > 64 {
		t.withImmediate(x86.Cmp, 8, x86.In(x86.RAX), 1)
		t.stopIf(x86.Overflow)
	}
	t.writeMasked(in.Dst, x86.RAX, to)
}

// floatConditions gives the state of the flags after an ordering, in which a NaN sets them all.
var floatConditions = [...]struct {
	condition x86.Condition
	swapped   bool
}{
	arith.FOGt: {x86.Above, false}, arith.FOGe: {x86.AboveOrEqual, false},
	arith.FOLt: {x86.Above, true}, arith.FOLe: {x86.AboveOrEqual, true},
	arith.FULt: {x86.Below, false}, arith.FULe: {x86.BelowOrEqual, false},
	arith.FUGt: {x86.Below, true}, arith.FUGe: {x86.BelowOrEqual, true},
	arith.FONe: {x86.NotEqual, false}, arith.FUEq: {x86.Equal, false},
	arith.FOrd: {x86.NoParity, false}, arith.FUno: {x86.Parity, false},
}

func (t *translator) floatCondition(in *code.Instr) x86.Condition {
	op, of, a, b := in.Operation.Op, in.Operation.Type, in.A, in.B
	if op == arith.FOEq || op == arith.FUNe { // no one state of the flags tells these
		const orderedAndEqual = 0
		t.EmitThree(scalar(x86.CompareFloats, of), x86.X0, t.read(a, x86.X0), t.source(b, x86.X1), orderedAndEqual)
		t.Emit(x86.FromVector, x86.X0, x86.In(x86.RAX))
		t.Emit(x86.Test, x86.RAX, x86.In(x86.RAX))
		return negatedIf(op == arith.FUNe, x86.NotEqual)
	}
	if floatConditions[op].swapped {
		a, b = b, a
	}
	t.Emit(scalar(x86.OrderFloats, of), t.read(a, x86.X0), t.source(b, x86.X1))
	return floatConditions[op].condition
}
