package ir

import (
	"slices"

	"github.com/weft/weft/ir/arith"
)

var rmwNames = []string{
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
	"fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum",
	"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
}

// rmwOps holds the kinds that are one ordinary operation.
var rmwOps = [...]arith.Op{
	RMWAdd: arith.Add, RMWSub: arith.Sub,
	RMWAnd: arith.And, RMWOr: arith.Or, RMWXor: arith.Xor,
	RMWMax: arith.SMax, RMWMin: arith.SMin, RMWUMax: arith.UMax, RMWUMin: arith.UMin,
	RMWFAdd: arith.FAdd, RMWFSub: arith.FSub, RMWFMax: arith.MaxNum, RMWFMin: arith.MinNum,
	RMWFMaximum: arith.Maximum, RMWFMinimum: arith.Minimum,
}

// String returns LLVM's spelling of k.
func (k RMWKind) String() string {
	if int(k) >= len(rmwNames) {
		return "invalid"
	}
	return rmwNames[k]
}

// ParseRMWKind is the inverse of [RMWKind.String].
func ParseRMWKind(name string) (RMWKind, bool) {
	index := slices.Index(rmwNames, name)
	return RMWKind(index), index >= 0
}

// Op returns the one ordinary operation that k is, if it is one.
func (k RMWKind) Op() (op arith.Op, ok bool) {
	if int(k) >= len(rmwOps) || k == RMWXchg || k == RMWNand {
		return 0, false
	}
	return rmwOps[k], true
}

// Apply returns the value that a read-modify-write of type t stores.
func (k RMWKind) Apply(t arith.Type, old, operand uint64) uint64 {
	switch k {
	case RMWXchg:
		return operand
	case RMWNand:
		return ^(old & operand) & t.Mask()
	case RMWUIncWrap:
		if old >= operand {
			return 0
		}
		return old + 1
	case RMWUDecWrap:
		if old == 0 || old > operand {
			return operand
		}
		return old - 1
	case RMWUSubCond:
		if old < operand {
			return old
		}
		return old - operand
	case RMWUSubSat:
		return old - min(old, operand)
	default:
		// None of these operations can fail.
		updated, _ := arith.Operation{Op: rmwOps[k], Type: t}.Eval(old, operand, 0)
		return updated
	}
}

// ApplyToPair is [RMWKind.Apply] for an integer of two words, the low one first. It knows the kinds up to RMWXor.
func (k RMWKind) ApplyToPair(old, operand [2]uint64) [2]uint64 {
	high := k.Apply(arith.I64, old[1], operand[1])
	switch k {
	case RMWAdd:
		high += arith.Bool(old[0]+operand[0] < old[0])
	case RMWSub:
		high -= arith.Bool(old[0] < operand[0])
	default:
	}
	return [2]uint64{k.Apply(arith.I64, old[0], operand[0]), high}
}
