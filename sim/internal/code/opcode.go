package code

import (
	"math"

	"github.com/weft/weft/ir/arith"
)

// opcode is a case of the interpreter. It serves every width through Instr.mask and Instr.unused.
type opcode uint8

const (
	opStop opcode = iota // what has no case of its own
	opMove
	opMask
	opSExt
	opSelect
	opAdd
	opSub
	opAnd
	opOr
	opXor
	opShl
	opLShr
	opAShr
	opShlX86
	opLShrX86
	opAShrX86
	opFShl
	opSMin
	opSMax
	opUMin
	opUMax
	opAbs
	opIndex
	opMul
	opMulAdd
	opUDiv
	opURem
	opSDiv
	opSRem

	// A comparison has a bit in Instr.mask for each order of its operands in which it holds.
	opCompareUnsigned
	opCompareSigned
	opCompare32
	opCompare64

	opFAdd32
	opFAdd64
	opFSub32
	opFSub64
	opFMul32
	opFMul64
	opFDiv32
	opFDiv64
	opFMulAdd32
	opFMulAdd64
	opSignedTo32
	opSignedTo64
	opTruncate32
	opTruncate64

	opPlus
	opLaterOfTwo
	opLater
	opLoad8
	opLoad32
	opLoad64
	opLoad
	opStore8
	opStore32
	opStore64
	opStore

	opJump
	opBranchEq
	opBranchNe
	opBranchUnsigned
	opBranchSigned
	opBranch32
	opBranch64
	opBranchAnd
	opClaim
	opSwitch
	opDispatch

	// These are in the same order as the ones that do not charge.
	opChargeJump
	opChargeEq
	opChargeNe
	opChargeUnsigned
	opChargeSigned
)

// decode works out what the interpreter needs.
func (in *Instr) decode() {
	t := in.Operation.Type
	in.unused, in.size, in.mask = uint8(64-t.Bits()), uint8(t.Bytes()), t.Mask()
	switch in.Kind {
	case Compute:
		in.decodeCompute()
	case Later:
		in.opcode = opLater
		if in.B == Zero && in.C == Zero {
			in.opcode = opPlus
		} else if in.C == Zero {
			in.opcode = opLaterOfTwo
		}
	case Load:
		in.opcode = bySize(t, opLoad8, opLoad32, opLoad64, opLoad)
	case Store:
		in.opcode = bySize(t, opStore8, opStore32, opStore64, opStore)
	case Jump:
		in.opcode = opJump
	case Branch:
		in.decodeBranch()
	case Claim:
		in.opcode = opClaim
	case Switch:
		in.opcode = opSwitch
	case Dispatch:
		in.opcode = opDispatch
	default:
		in.opcode = opStop
	}
}

func (in *Instr) decodeCompute() {
	op, t := in.Operation.Op, in.Operation.Type
	in.mask = in.Operation.Result().Mask()
	switch {
	case op.ComparesIntegers() || op.ComparesFloats():
		in.opcode = byComparison(in.Operation, opCompareUnsigned, opCompareSigned, opCompare32, opCompare64)
		in.mask = ordersOf(in.Operation)
	case in.Operation == Word(arith.Copy):
		in.opcode = opMove
	case op == arith.SIToFP:
		in.opcode = byFloat(in.Operation.To, opSignedTo32, opSignedTo64)
	case op == arith.FPToSI || op == arith.FPToSIX86:
		in.opcode = byFloat(t, opTruncate32, opTruncate64)
	case int(op) < len(floatOpcodes) && floatOpcodes[op] != [2]opcode{}:
		in.opcode = byFloat(t, floatOpcodes[op][0], floatOpcodes[op][1])
	case int(op) < len(integerOpcodes):
		in.opcode = integerOpcodes[op]
	default:
		in.opcode = opStop
	}
}

var integerOpcodes = [...]opcode{
	arith.Copy: opMask, arith.Trunc: opMask, arith.ZExt: opMask, arith.Bitcast: opMask, arith.SExt: opSExt,
	arith.Select: opSelect, arith.Add: opAdd, arith.Sub: opSub,
	arith.And: opAnd, arith.Or: opOr, arith.Xor: opXor,
	arith.Shl: opShl, arith.LShr: opLShr, arith.AShr: opAShr, arith.FShl: opFShl,
	arith.ShlX86: opShlX86, arith.LShrX86: opLShrX86, arith.AShrX86: opAShrX86,
	arith.SMin: opSMin, arith.SMax: opSMax, arith.UMin: opUMin, arith.UMax: opUMax, arith.Abs: opAbs,
	arith.Index: opIndex, arith.Mul: opMul, arith.MulAdd: opMulAdd,
	arith.UDiv: opUDiv, arith.URem: opURem, arith.SDiv: opSDiv, arith.SRem: opSRem,
}

var floatOpcodes = [...][2]opcode{
	arith.FAdd: {opFAdd32, opFAdd64}, arith.FSub: {opFSub32, opFSub64},
	arith.FMul: {opFMul32, opFMul64}, arith.FDiv: {opFDiv32, opFDiv64},
	arith.FMulAdd: {opFMulAdd32, opFMulAdd64},
}

func (in *Instr) decodeBranch() {
	op := in.Operation.Op
	switch {
	case op == arith.And:
		in.opcode = opBranchAnd
	case op == arith.Eq && !in.Negated, op == arith.Ne && in.Negated:
		in.opcode = opBranchEq
	case op == arith.Eq, op == arith.Ne:
		in.opcode = opBranchNe
	default:
		in.opcode = byComparison(in.Operation, opBranchUnsigned, opBranchSigned, opBranch32, opBranch64)
		if in.mask = ordersOf(in.Operation); in.Negated {
			in.mask = ^in.mask
		}
	}
}

// order numbers the ways in which two numbers can compare. Zero is for a NaN.
func order[N uint64 | int64 | float32 | float64](x, y N) uint64 {
	return arith.Bool(x <= y) | arith.Bool(x >= y)<<1
}

// ordersOf asks a comparison for its answer in each order.
func ordersOf(comparison arith.Operation) (orders uint64) {
	t := comparison.Type
	for _, x := range [...]float64{0, 1, 2, math.NaN()} {
		var holds uint64 // a comparison cannot fail
		if t.IsFloat() {
			holds, _ = comparison.Eval(t.FromFloat(x), t.FromFloat(1), 0)
		} else if !math.IsNaN(x) {
			holds, _ = Word(comparison.Op).Eval(uint64(x), 1, 0)
		}
		orders |= holds << order(x, 1)
	}
	return orders
}

func byComparison(comparison arith.Operation, unsigned, signed, of32, of64 opcode) opcode {
	switch op := comparison.Op; {
	case op.ComparesFloats():
		return byFloat(comparison.Type, of32, of64)
	case op >= arith.SLt && op <= arith.SGe:
		return signed
	default:
		return unsigned
	}
}

func byFloat(t arith.Type, of32, of64 opcode) opcode {
	if t == arith.F32 {
		return of32
	}
	return of64
}

func bySize(t arith.Type, of8, of32, of64, other opcode) opcode {
	switch t.Bytes() {
	case 1:
		return of8
	case 4:
		return of32
	case 8:
		return of64
	default:
		return other
	}
}
