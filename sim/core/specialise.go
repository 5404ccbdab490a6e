package core

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
)

// form says how an opcode of the inner loop computes an operation.
type form struct {
	op      opcode
	op64F   opcode // replaces op if the operation takes or gives F64
	signed  bool
	swapped bool // a and b change places; such an opcode never defers to Eval
}

// forms is indexed by arith.Op. The zero form leaves an operation to Eval.
var forms = [256]form{
	arith.Select: {op: opSelect, op64F: opSelect},
	arith.Add:    {op: opAdd},
	arith.Sub:    {op: opSub},
	arith.Mul:    {op: opMul},
	arith.MulAdd: {op: opMulAdd},
	arith.And:    {op: opAnd},
	arith.Or:     {op: opOr},
	arith.Xor:    {op: opXor},
	arith.Shl:    {op: opShl},
	arith.LShr:   {op: opLShr},
	arith.AShr:   {op: opAShr, signed: true},
	arith.FShl:   {op: opFShl},
	arith.SMin:   {op: opMin, signed: true},
	arith.SMax:   {op: opMax, signed: true},
	arith.UMin:   {op: opMin},
	arith.UMax:   {op: opMax},
	arith.Abs:    {op: opAbs, signed: true},
	arith.Trunc:  {op: opTrunc},
	arith.SExt:   {op: opSExt, signed: true},
	arith.UDiv:   {op: opUDiv},
	arith.URem:   {op: opURem},
	arith.SDiv:   {op: opSDiv, signed: true},
	arith.SRem:   {op: opSRem, signed: true},
	arith.Eq:     {op: opEq},
	arith.Ne:     {op: opNe},
	arith.ULt:    {op: opLt},
	arith.ULe:    {op: opLe},
	arith.UGt:    {op: opLt, swapped: true},
	arith.UGe:    {op: opLe, swapped: true},
	arith.SLt:    {op: opLt, signed: true},
	arith.SLe:    {op: opLe, signed: true},
	arith.SGt:    {op: opLt, signed: true, swapped: true},
	arith.SGe:    {op: opLe, signed: true, swapped: true},
	arith.FAdd:   {op: opAdd32F, op64F: opAdd64F},
	arith.FSub:   {op: opSub32F, op64F: opSub64F},
	arith.FMul:   {op: opMul32F, op64F: opMul64F},
	arith.FDiv:   {op: opDiv32F, op64F: opDiv64F},
	arith.FOLt:   {op: opLt32F, op64F: opLt64F},
	arith.FOLe:   {op: opLe32F, op64F: opLe64F},
	arith.FOGt:   {op: opLt32F, op64F: opLt64F, swapped: true},
	arith.FOGe:   {op: opLe32F, op64F: opLe64F, swapped: true},
	arith.SIToFP: {op: opSignedTo32F, op64F: opSignedTo64F, signed: true},
}

// specialise picks the opcode for operation, whose operands in already holds.
func specialise(in *instruction, operation arith.Operation) {
	chosen, width := forms[operation.Op], uint64(operation.Type.Bits())
	if chosen.op == opFShl && bits.OnesCount64(width) != 1 {
		return
	}
	in.op, in.mask, in.scale = chosen.op, operation.Result().Mask(), width
	if operation.Type == arith.F64 || operation.To == arith.F64 {
		in.op = chosen.op64F
	}
	if chosen.signed {
		in.sign = 1 << (width - 1)
	}
	if chosen.swapped {
		in.a, in.b = in.b, in.a
	}
}

func branchOpcode(compare opcode) opcode {
	switch compare {
	case opEq:
		return opBranchEq
	case opNe:
		return opBranchNe
	case opLt:
		return opBranchLt
	default:
		return opBranchLe
	}
}

// The opcodes of loads and stores, by size in bytes.
var (
	loadOpcodes  = [9]opcode{1: opLoad8, 2: opLoad16, 4: opLoad32, 8: opLoad64}
	storeOpcodes = [9]opcode{1: opStore8, 2: opStore16, 4: opStore32, 8: opStore64}
)

func loadOpcode(t arith.Type) opcode  { return loadOpcodes[t.Bytes()] }
func storeOpcode(t arith.Type) opcode { return storeOpcodes[t.Bytes()] }
