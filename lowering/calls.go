package lowering

import (
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/flatten"
)

// NeedsNoBody reports whether a kernel may call a function that is only declared.
func NeedsNoBody(declared *ssa.Func) bool { return flatten.EndsProgram(declared.Name) }

// MayReach reports whether a kernel's call through a pointer has the type of callee.
func MayReach(caller *ssa.Func, call ssa.Instr, callee *ssa.Func) bool {
	return flatten.MayReach(caller, call, callee)
}

// TryDirectCalls returns f with a test before each call through a pointer: if the pointer is one of
// the call's callees, that function is called directly. The result may share parts with f.
func TryDirectCalls(f *ssa.Func, callees func(call ssa.Instr) []ssa.FuncID) *ssa.Func {
	return flatten.TryDirectCalls(f, callees)
}
