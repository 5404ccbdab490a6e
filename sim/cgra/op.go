package cgra

import (
	"math"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// address indexes recorded code.
type address int32

// unrecorded is the exit of a guard that has not failed yet. No guard can lead
// to address 0, as it would have to be recorded before that.
const unrecorded address = 0

// op is one step of recorded code. A guard is an op that goes to exit, having
// changed nothing that is live, if things turn out otherwise than recorded.
type op struct {
	code   opcode
	unused uint8 // the upper bits that the type leaves zero
	// truth is what a guard expects, or what a comparison gives if its relation holds.
	truth bool
	// fresh marks a cycle's first memory access, for which all banks are free.
	fresh     bool
	size      uint8
	operation arith.Operation

	result  register // for a store, the value
	a, b, c register
	next    register // gets the c of a memory access, plus one

	exit address // for opLink, an index into the links
	// A memory access is at a + b×c×scale + offset. A cast's From is in scale, and so
	// is a bit for each [order] in which a comparison of floats holds.
	scale, offset int32

	mask uint64 // the bits that are not unused
}

// ofType returns o for words of type t.
func (o op) ofType(t arith.Type) op {
	o.unused, o.mask = uint8(64-t.Bits()), t.Mask()
	return o
}

type opcode uint8

const (
	opEval opcode = iota // anything that has no code of its own
	opMask
	opCast
	opSelect
	opAdd
	opSub
	opAnd
	opOr
	opXor
	opShl
	opLShr
	opAShr
	opSMin
	opSMax
	opAbs
	opIndex
	opMul
	opMulAdd
	opEq
	opULt
	opSLt
	opFCompare32
	opFCompare64
	opFAdd32
	opFAdd64
	opFSub32
	opFSub64
	opFMul32
	opFMul64
	opFMulAdd32
	opFMulAdd64

	// The guards. A stream compares its index a with its limit b, or b with a if it
	// counts down, and gives a + c.
	opTest
	opStreamEq
	opStreamULt
	opStreamUGt
	opStreamSLt
	opStreamSGt
	opLoad // expects its banks to be free, as do the next five
	opLoad32
	opLoad64
	opStore
	opStore32
	opStore64
	opRefused // expects one of them to be taken
	opLeave   // always fails

	// These are guards too, on the access of the slot numbered scale, in the cycle at offset
	// in their tree. They need calls.
	opClaim   // expects its banks to be granted or not, by truth
	opPerform // has b and c as the instruction does, and expects a compare-exchange's success

	opStamp // sets ledger.firedUntil[scale] to the cycle at offset in its tree
	opLink
)

var integerCodes = map[arith.Op]opcode{
	arith.Select: opSelect, arith.Add: opAdd, arith.Sub: opSub,
	arith.And: opAnd, arith.Or: opOr, arith.Xor: opXor,
	arith.Shl: opShl, arith.LShr: opLShr, arith.AShr: opAShr,
	arith.SMin: opSMin, arith.SMax: opSMax, arith.Abs: opAbs,
	arith.Index: opIndex, arith.Mul: opMul, arith.MulAdd: opMulAdd,
	arith.Copy: opMask, arith.Trunc: opMask, arith.ZExt: opMask, arith.Bitcast: opMask,
	arith.SExt: opCast,
}

var floatCodes = map[arith.Operation]opcode{
	{Op: arith.FAdd, Type: arith.F32}: opFAdd32, {Op: arith.FAdd, Type: arith.F64}: opFAdd64,
	{Op: arith.FSub, Type: arith.F32}: opFSub32, {Op: arith.FSub, Type: arith.F64}: opFSub64,
	{Op: arith.FMul, Type: arith.F32}: opFMul32, {Op: arith.FMul, Type: arith.F64}: opFMul64,
	{Op: arith.FMulAdd, Type: arith.F32}: opFMulAdd32, {Op: arith.FMulAdd, Type: arith.F64}: opFMulAdd64,
}

// relation expresses an integer comparison by fewer ones.
type relation struct {
	compare, stream  opcode
	swapped, negated bool // swapped applies to compare only
}

var relations = map[arith.Op]relation{
	arith.Eq:  {compare: opEq, stream: opStreamEq},
	arith.Ne:  {compare: opEq, stream: opStreamEq, negated: true},
	arith.ULt: {compare: opULt, stream: opStreamULt},
	arith.UGe: {compare: opULt, stream: opStreamULt, negated: true},
	arith.UGt: {compare: opULt, stream: opStreamUGt, swapped: true},
	arith.ULe: {compare: opULt, stream: opStreamUGt, swapped: true, negated: true},
	arith.SLt: {compare: opSLt, stream: opStreamSLt},
	arith.SGe: {compare: opSLt, stream: opStreamSLt, negated: true},
	arith.SGt: {compare: opSLt, stream: opStreamSGt, swapped: true},
	arith.SLe: {compare: opSLt, stream: opStreamSGt, swapped: true, negated: true},
}

// template is a slot's op without its registers.
type template struct {
	op
	swapped bool
}

func templateOf(in *fabric.Instruction) template {
	operation := in.Operation
	switch {
	case in.Kind == fabric.Load:
		return template{op: accessOp(byWidth(in.Access, opLoad32, opLoad64, opLoad), in)}
	case in.Kind == fabric.Store:
		return template{op: accessOp(byWidth(in.Access, opStore32, opStore64, opStore), in)}
	case in.Kind == fabric.AtomicRMW:
		return template{op: accessOp(opClaim, in)}
	case in.Kind == fabric.CmpXchg:
		claim := accessOp(opClaim, in)
		claim.scale = 0 // B is no index
		return template{op: claim}
	case operation.Op.ComparesIntegers():
		r := relations[operation.Op]
		compare := op{code: r.compare, truth: !r.negated}.ofType(operation.Type)
		if in.Kind == fabric.Stream {
			compare.code = r.stream
			return template{op: compare}
		}
		return template{op: compare, swapped: r.swapped}
	case operation.Op.ComparesFloats():
		return template{op: floatComparison(operation)}
	}
	code, isInteger := integerCodes[operation.Op]
	if !isInteger {
		code = floatCodes[operation]
	}
	compute := op{code: code, operation: operation, scale: int32(operation.Type.Bits())}
	return template{op: compute.ofType(operation.Result())}
}

// floatComparison asks the operation for its answer in each order.
func floatComparison(operation arith.Operation) op {
	compare := op{code: byWidth(operation.Type, opFCompare32, opFCompare64, opEval), operation: operation}
	for _, x := range []float64{-1, 0, 1, math.NaN()} {
		holds, _ := operation.Eval(operation.Type.FromFloat(x), 0, 0) // a comparison cannot fail
		compare.scale |= int32(holds) << order(x, 0)
	}
	return compare
}

func byWidth(t arith.Type, of32, of64, other opcode) opcode {
	switch t.Bits() {
	case 32:
		return of32
	case 64:
		return of64
	default:
		return other
	}
}

func accessOp(code opcode, in *fabric.Instruction) op {
	return op{code: code, size: uint8(in.Access.Bytes()), scale: in.Scale, offset: in.Offset}.ofType(in.Access)
}
