package translate

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// An atomic access of two words is a routine of the C library.

const (
	wideAtomicBits   = 128
	wideAtomicPrefix = "16-byte "
)

var wideUpdates = map[ir.RMWKind]string{
	ir.RMWXchg: "exchange", ir.RMWAdd: "add", ir.RMWSub: "sub", ir.RMWAnd: "and", ir.RMWOr: "or", ir.RMWXor: "xor", ir.RMWNand: "nand",
}

// atomicPayload returns the type of what an atomic access moves.
func atomicPayload(instr *syntax.Instr) *syntax.Type {
	switch instr.Opcode {
	case syntax.Load:
		return instr.Type
	case syntax.Store:
		return instr.Operands[0].Type
	default:
		return instr.Operands[1].Type
	}
}

func (t *translator) wideAtomicAccess(instr *syntax.Instr, values []words.Value) words.Value {
	pair := []arith.Type{arith.I64, arith.I64}
	access, _ := ir.AccessOf(instr.Detail.Contract)
	call := func(name string, args ...words.Value) words.Value {
		return t.callLibrary(wideAtomicPrefix+name, slices.Concat(args...), pair...)
	}
	switch contract := instr.Detail.Contract.(type) {
	case ir.CompareExchange:
		old := call("compare-exchange", slices.Concat(values...), t.memoryOrder(contract.Success), t.memoryOrder(contract.Failure))
		same := func(half int) ssa.ValueID { return t.Op(arith.Eq, old[half], values[1][half]) }
		return t.List(old[0], old[1], t.Op(arith.And, same(0), same(1)))
	case ir.RMW:
		if wideUpdates[contract.Kind] == "" {
			t.unsupported("use a cmpxchg loop", "atomicrmw %s of 128 bits is not supported", contract.Kind)
		}
		return call(wideUpdates[contract.Kind], values[0], values[1], t.memoryOrder(access.Ordering))
	}
	if instr.Opcode == syntax.Load {
		return call("load", values[0], t.memoryOrder(access.Ordering))
	}
	call("store", values[1], values[0], t.memoryOrder(access.Ordering))
	return nil
}

// memoryOrder returns C's number for an ordering.
func (t *translator) memoryOrder(ordering ir.Ordering) words.Value {
	return t.List(t.I64(uint64(max(slices.Index(cOrderings, ordering), 0))))
}
