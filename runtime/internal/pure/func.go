package pure

import (
	"iter"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

func instructions(f *ssa.Func) iter.Seq[*ssa.Instr] {
	return func(yield func(*ssa.Instr) bool) {
		for _, block := range f.Blocks {
			for i := range block.Instrs {
				if !yield(&block.Instrs[i]) {
					return
				}
			}
		}
	}
}

func calleeOf(f *ssa.Func, instr *ssa.Instr) (callee ssa.FuncID, direct bool) {
	if instr.Kind != ssa.Call || f.Values[instr.Args[0]].Kind != ssa.FuncAddress {
		return 0, false
	}
	return ssa.FuncID(f.Values[instr.Args[0]].Bits), true
}

// clone returns a function whose values, blocks, instructions and operands may be changed.
func clone(source *ssa.Func) *ssa.Func {
	f := *source
	f.Values, f.Blocks = slices.Clone(f.Values), slices.Clone(f.Blocks)
	for i, block := range f.Blocks {
		own := *block
		own.Instrs = slices.Clone(own.Instrs)
		f.Blocks[i] = &own
	}
	for instr := range instructions(&f) {
		instr.Args = slices.Clone(instr.Args)
	}
	return &f
}
