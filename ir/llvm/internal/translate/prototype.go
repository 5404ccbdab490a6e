package translate

import (
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// bareCall is a call through a pointer that passes an empty va_list. Clang writes a call
// through a pointer without a prototype in that way.
type bareCall struct {
	caller *ssa.Func
	args   []ssa.ValueID // the pointer first, and the va_list last
}

// dropEmptyLists takes the va_list from each bare call that can reach no variadic function,
// so that the call has the type of those that it can reach.
func (l *linker) dropEmptyLists() {
	if len(l.bareCalls) == 0 {
		return
	}
	pointees := l.program.AddressTaken()
	for _, bare := range l.bareCalls {
		for _, block := range bare.caller.Blocks {
			for i := range block.Instrs {
				call := &block.Instrs[i]
				last := len(call.Args) - 1
				if call.Kind != ssa.Call || !slices.Equal(call.Args, bare.args) {
					continue
				}
				takesList := func(id ssa.FuncID) bool {
					callee := l.program.Funcs[id]
					return callee.Variadic && len(callee.Params) <= last
				}
				if !slices.ContainsFunc(pointees, takesList) {
					call.Args = call.Args[:last]
				}
			}
		}
	}
}
