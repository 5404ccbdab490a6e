package native

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// compute agrees with Eval on any words, even those with bits beyond their type. It leaves
// rare operations to Go, and the rare operands of the others.
func (t *translator) compute(in *code.Instr) {
	switch op := in.Operation.Op; op {
	case arith.Copy, arith.Trunc, arith.ZExt, arith.Bitcast:
		t.copy(in)
	case arith.SExt:
		result := t.work(in.Dst, x86.RAX)
		t.signed(result, in.A, in.Operation.Type)
		t.writeMasked(in.Dst, result, in.Operation.To)
	case arith.Select:
		t.choose(in)
	case arith.Add, arith.Sub, arith.And, arith.Or, arith.Xor:
		t.arithmetic(in)
	case arith.Mul, arith.MulAdd:
		t.multiplyAdd(in, in.A, in.B, in.C)
	case arith.Index:
		t.multiplyAdd(in, in.B, in.C, in.A)
	case arith.Shl, arith.LShr, arith.AShr:
		t.shiftBy(in)
	case arith.ShlX86, arith.LShrX86, arith.AShrX86:
		t.shiftOnX86(in)
	case arith.FShl, arith.FShr:
		t.funnel(in)
	case arith.SMin, arith.SMax, arith.UMin, arith.UMax, arith.Abs:
		t.extreme(in)
	case arith.CtPop, arith.CtLz, arith.CtTz, arith.BSwap, arith.UMulHigh:
		t.bitwise(in)
	case arith.UDiv, arith.URem, arith.SDiv, arith.SRem:
		t.divide(in)
	default:
		if op.ComparesIntegers() || op.ComparesFloats() {
			t.compare(in)
		} else {
			t.float(in)
		}
	}
}

func (t *translator) copy(in *code.Instr) {
	of := in.Operation.Result()
	switch {
	case of.Bits() < 64:
		result := t.work(in.Dst, x86.RAX)
		t.mask(result, t.source(in.A, x86.RAX), of)
		t.write(in.Dst, result)
	case t.homes[in.Dst] != inFrame:
		t.moveTo(t.homes[in.Dst], in.A)
	default:
		t.storeWord(cellOf(in.Dst), in.A, 8)
	}
}

func (t *translator) choose(in *code.Instr) {
	chosen := t.flags.condition
	if previous := t.pc - 1; t.flags.pc == previous && t.program.Instrs()[previous].Dst == in.A && t.canShareFlags() {
		t.entries[t.pc] = 0
	} else {
		t.withImmediate(x86.Cmp, 8, t.source(in.A, x86.RAX), 0)
		chosen = x86.NotEqual
	}
	first, second := in.C, in.B
	if t.homes[in.Dst] == t.homes[second] {
		first, second, chosen = second, first, chosen.Not()
	}
	result := t.work(in.Dst, x86.RAX, second)
	t.moveTo(result, first)
	t.Emit(x86.MoveIf(chosen).Wide(), result, t.source(second, x86.RCX))
	t.writeMasked(in.Dst, result, in.Operation.Type)
}

// canShareFlags reports whether only the previous instruction leads to this one.
func (t *translator) canShareFlags() bool { return !t.isTarget[t.pc] && !t.resumes[t.pc] }

// sizeFor returns the operand size for an operation, such as Add, whose low bits
// do not depend on higher ones.
func sizeFor(of arith.Type) int {
	if of.Bits() <= 32 {
		return 4
	}
	return 8
}

// writeSized is writeMasked after an instruction of sizeFor(of) bytes.
func (t *translator) writeSized(dst code.Register, from x86.Register, of arith.Type) {
	if of.Bits() == 32 {
		t.write(dst, from)
	} else {
		t.writeMasked(dst, from, of)
	}
}

var aluOps = [...]x86.ALU{arith.Add: x86.Add, arith.Sub: x86.Sub, arith.And: x86.And, arith.Or: x86.Or, arith.Xor: x86.Xor}

func (t *translator) arithmetic(in *code.Instr) {
	op, of, a, b := aluOps[in.Operation.Op], in.Operation.Type, in.A, in.B
	if _, isConstant := t.constant(a); op != x86.Sub && (isConstant || b == in.Dst || t.inGeneral(b) && t.homes[b] == t.homes[in.Dst]) {
		a, b = b, a
	}
	if a == in.Dst && t.homes[a] == inFrame && of == arith.I64 {
		t.change(op, cellOf(a), b, 8)
		return
	}
	size, result := sizeFor(of), t.work(in.Dst, x86.RAX, b)
	n, fits := t.immediate(b, size)
	switch keepsA := t.inGeneral(a) && t.homes[a] != result; {
	case op == x86.Add && keepsA && fits:
		t.Emit(x86.Lea.Sized(size), result, x86.At(t.homes[a], n))
	case op == x86.Add && keepsA && t.inGeneral(b):
		t.Emit(x86.Lea.Sized(size), result, x86.Indexed(t.homes[a], t.homes[b], 1, 0))
	default:
		t.moveTo(result, a)
		t.alu(op, size, result, b)
	}
	t.writeSized(in.Dst, result, of)
}

// multiplyAdd computes x×y + addend.
func (t *translator) multiplyAdd(in *code.Instr, x, y, addend code.Register) {
	if in.Operation.Op == arith.Mul {
		addend = code.Zero
	}
	if _, isConstant := t.constant(x); isConstant {
		x, y = y, x
	}
	of := in.Operation.Type
	size, result := sizeFor(of), t.work(in.Dst, x86.RAX, y, addend)
	n, fits := t.immediate(y, size)
	switch {
	case fits && isScale(n) && addend != code.Zero:
		result = t.work(in.Dst, x86.RAX)
		t.Emit(x86.Lea.Sized(size), result, x86.Indexed(t.read(addend, x86.RAX), t.read(x, x86.RCX), uint8(n), 0))
		addend = code.Zero
	case fits:
		t.Emit(x86.MultiplyBy.Sized(size), result, t.source(x, x86.RAX), n)
	default:
		t.moveTo(result, x)
		t.Emit(x86.Multiply.Sized(size), result, t.source(y, x86.RCX))
	}
	if addend != code.Zero {
		t.alu(x86.Add, size, result, addend)
	}
	t.writeSized(in.Dst, result, of)
}

func isScale(n int32) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// readCount reads a count of bits, and leaves the instruction to Go unless it is below the width.
func (t *translator) readCount(r code.Register, of arith.Type) x86.Register {
	count := t.read(r, x86.RCX)
	if word, isConstant := t.constant(r); !isConstant || word >= uint64(of.Bits()) {
		t.withImmediate(x86.Cmp, 8, x86.In(count), int32(of.Bits()))
		t.stopIf(x86.AboveOrEqual)
	}
	return count
}

var shifts = [...]struct{ byConstant, byRegister x86.Opcode }{
	arith.Shl: {x86.ShlBy, x86.Shlx}, arith.LShr: {x86.ShrBy, x86.Shrx}, arith.AShr: {x86.SarBy, x86.Sarx},
}

func (t *translator) shiftBy(in *code.Instr) {
	of := in.Operation.Type
	if count, isConstant := t.constant(in.B); isConstant && count < uint64(of.Bits()) {
		result := t.work(in.Dst, x86.RAX)
		t.move(result, t.shifted(in, result))
		t.shift(shifts[in.Operation.Op].byConstant, result, int(count))
		t.writeMasked(in.Dst, result, of)
		return
	}
	t.shiftByRegister(in, t.readCount(in.B, of))
}

func (t *translator) shiftOnX86(in *code.Instr) {
	count := t.read(in.B, x86.RCX)
	if mask := in.Operation.Type.ShiftMask(); mask != 63 {
		t.move(x86.RCX, count)
		t.withImmediate(x86.And, 4, x86.In(x86.RCX), int32(mask))
		count = x86.RCX
	}
	t.shiftByRegister(in, count)
}

func (t *translator) shiftByRegister(in *code.Instr, count x86.Register) {
	result := t.work(in.Dst, x86.RAX)
	t.EmitThree(shifts[in.Operation.Op.Base()].byRegister.Wide(), result, count, x86.In(t.shifted(in, x86.RAX)))
	t.writeMasked(in.Dst, result, in.Operation.Type)
}

// shifted reads the operand of a shift.
func (t *translator) shifted(in *code.Instr, scratch x86.Register) x86.Register {
	if in.Operation.Op.Base() != arith.AShr {
		return t.read(in.A, scratch)
	}
	t.signed(scratch, in.A, in.Operation.Type)
	return scratch
}

func (t *translator) funnel(in *code.Instr) {
	of, left := in.Operation.Type, in.Operation.Op == arith.FShl
	if width := of.Bits(); bits.OnesCount(uint(width)) == 1 {
		t.moveTo(x86.RCX, in.C)
		t.withImmediate(x86.And, 4, x86.In(x86.RCX), int32(width-1))
	} else {
		t.move(x86.RCX, t.readCount(in.C, of))
	}
	switch {
	case of == arith.I64 && left:
		t.moveTo(x86.RAX, in.A)
		t.Emit(x86.ShldByCL.Wide(), t.read(in.B, x86.RDX), x86.In(x86.RAX))
	case of == arith.I64:
		t.moveTo(x86.RAX, in.B)
		t.Emit(x86.ShrdByCL.Wide(), t.read(in.A, x86.RDX), x86.In(x86.RAX))
	default:
		t.Set(x86.RDX, uint64(of.Bits()))
		t.Emit(x86.Sub.From(), x86.RDX, x86.In(x86.RCX))
		leftBy, rightBy := x86.RCX, x86.RDX
		if !left {
			leftBy, rightBy = rightBy, leftBy
		}
		t.EmitThree(x86.Shlx.Wide(), leftBy, leftBy, t.source(in.A, x86.RAX))
		t.EmitThree(x86.Shrx.Wide(), x86.RAX, rightBy, t.source(in.B, x86.RAX))
		t.Emit(x86.Or.From().Wide(), x86.RAX, x86.In(leftBy))
	}
	t.writeMasked(in.Dst, x86.RAX, of)
}

func (t *translator) extreme(in *code.Instr) {
	op, of := in.Operation.Op, in.Operation.Type
	result, other := t.work(in.Dst, x86.RAX, in.B), x86.In(x86.RCX)
	switch op {
	case arith.UMin, arith.UMax:
		t.moveTo(result, in.A)
		other = t.source(in.B, x86.RCX)
	case arith.Abs:
		t.signed(result, in.A, of)
		t.move(x86.RCX, result)
		t.EmitOne(x86.Negate.Wide(), other)
	default:
		t.signed(result, in.A, of)
		t.signed(x86.RCX, in.B, of)
	}
	replaced := [...]x86.Condition{
		arith.SMin: x86.Greater, arith.SMax: x86.Less, arith.UMin: x86.Above, arith.UMax: x86.Below, arith.Abs: x86.Less,
	}
	t.replaceIf(replaced[op], result, other)
	t.writeMasked(in.Dst, result, of)
}

// replaceIf compares r with other, and gives it that word on a condition.
func (t *translator) replaceIf(c x86.Condition, r x86.Register, other x86.Operand) {
	t.Emit(x86.Cmp.From().Wide(), r, other)
	t.Emit(x86.MoveIf(c).Wide(), r, other)
}

func (t *translator) later(in *code.Instr) {
	first, others := in.A, [...]code.Register{in.B, in.C}
	for i, r := range others {
		if t.inGeneral(r) && t.homes[r] == t.homes[in.Dst] {
			first, others[i] = r, first
		}
	}
	result := t.work(in.Dst, x86.RAX, others[:]...)
	t.moveTo(result, first)
	for _, r := range others {
		if r != code.Zero {
			t.replaceIf(x86.Below, result, x86.In(t.read(r, x86.RCX)))
		}
	}
	if in.Offset != 0 {
		t.withImmediate(x86.Add, 8, x86.In(result), in.Offset)
	}
	t.write(in.Dst, result)
}

func (t *translator) bitwise(in *code.Instr) {
	of, result := in.Operation.Type, t.work(in.Dst, x86.RAX)
	unused := 64 - of.Bits()
	switch in.Operation.Op {
	case arith.CtPop:
		t.Emit(x86.Popcnt.Wide(), result, t.source(in.A, x86.RAX))
	case arith.CtLz:
		t.Emit(x86.Lzcnt.Wide(), result, t.source(in.A, x86.RAX))
		t.withImmediate(x86.Sub, 8, x86.In(result), int32(unused))
	case arith.CtTz:
		t.Emit(x86.Tzcnt.Wide(), result, t.source(in.A, x86.RAX))
		if unused != 0 {
			t.replaceIf(x86.Above, result, t.pooled(uint64(of.Bits())))
		}
	case arith.BSwap:
		t.moveTo(result, in.A)
		t.SwapBytes(result)
		t.shift(x86.ShrBy, result, unused)
	default: // UMulHigh
		t.moveTo(x86.RAX, in.A)
		t.shift(x86.ShlBy, x86.RAX, unused)
		t.EmitOne(x86.MultiplyWide.Wide(), t.source(in.B, x86.RCX))
		result = x86.RDX
	}
	t.writeMasked(in.Dst, result, of)
}

func (t *translator) divide(in *code.Instr) {
	op, of, result := in.Operation.Op, in.Operation.Type, x86.RAX
	if op == arith.URem || op == arith.SRem {
		result = x86.RDX
	}
	if op == arith.UDiv || op == arith.URem {
		divisor := t.source(in.B, x86.RCX)
		t.mask(x86.RAX, divisor, of)
		t.Emit(x86.Test.Wide(), x86.RAX, x86.In(x86.RAX))
		t.stopIf(x86.Equal)
		t.moveTo(x86.RAX, in.A)
		t.Set(x86.RDX, 0)
		t.EmitOne(x86.Divide.Wide(), divisor)
		t.write(in.Dst, result)
		return
	}
	// Only a divisor of -1 or 0 can fail.
	t.signed(x86.RCX, in.B, of)
	t.Emit(x86.Lea.Wide(), x86.RAX, x86.At(x86.RCX, 1))
	t.withImmediate(x86.Cmp, 8, x86.In(x86.RAX), 1)
	t.stopIf(x86.BelowOrEqual)
	t.signed(x86.RAX, in.A, of)
	t.SpreadSign()
	t.EmitOne(x86.DivideSigned.Wide(), x86.In(x86.RCX))
	t.writeMasked(in.Dst, result, of)
}

func (t *translator) compare(in *code.Instr) {
	condition, result := t.condition(in), t.work(in.Dst, x86.RAX)
	t.EmitOne(x86.SetIf(condition), x86.In(x86.RAX))
	t.Emit(x86.ZeroExtend8, result, x86.In(x86.RAX))
	t.write(in.Dst, result)
	t.flags.pc, t.flags.condition = t.pc, condition
}

var integerConditions = [...]x86.Condition{
	arith.Eq: x86.Equal, arith.Ne: x86.NotEqual,
	arith.ULt: x86.Below, arith.ULe: x86.BelowOrEqual, arith.UGt: x86.Above, arith.UGe: x86.AboveOrEqual,
	arith.SLt: x86.Less, arith.SLe: x86.LessOrEqual, arith.SGt: x86.Greater, arith.SGe: x86.GreaterOrEqual,
}

// condition sets the flags, and returns their state if the operation gives anything but zero.
func (t *translator) condition(in *code.Instr) x86.Condition {
	op, of, size := in.Operation.Op, in.Operation.Type, 8
	switch isSigned := op >= arith.SLt && op <= arith.SGe; {
	case op.ComparesFloats():
		return t.floatCondition(in)
	case op == arith.And:
		t.test(t.read(in.A, x86.RAX), in.B)
		return x86.NotEqual
	case isSigned && of == arith.I32:
		size = 4
	case isSigned && of.Bits() < 64:
		t.signed(x86.RAX, in.A, of)
		t.signed(x86.RCX, in.B, of)
		t.Emit(x86.Cmp.From().Wide(), x86.RAX, x86.In(x86.RCX))
		return integerConditions[op]
	}
	if n, fits := t.immediate(in.B, size); fits {
		t.withImmediate(x86.Cmp, size, t.source(in.A, x86.RAX), n)
	} else {
		t.alu(x86.Cmp, size, t.read(in.A, x86.RAX), in.B)
	}
	return integerConditions[op]
}

// test may use RCX.
func (t *translator) test(bits x86.Register, mask code.Register) {
	switch n, fits := t.immediate(mask, 8); {
	case fits && n == int32(uint8(n)):
		t.EmitOne(x86.TestByte, x86.In(bits), n)
	case fits:
		t.EmitOne(x86.TestImmediate.Wide(), x86.In(bits), n)
	default:
		t.Emit(x86.Test.Wide(), bits, t.source(mask, x86.RCX))
	}
}
