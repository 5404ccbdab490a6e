package translate

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// removeUnusedComputation drops the lanes and words that splitting a value made
// and nothing reads. An operation that can fail stays.
func removeUnusedComputation(f *ssa.Func, spare *spare) {
	uses, definitions := zeroed(&spare.uses, len(f.Values)), zeroed(&spare.definitions, len(f.Values))
	use := func(ids []ssa.ValueID) {
		for _, id := range ids {
			uses[id]++
		}
	}
	for _, block := range f.Blocks {
		for i := range block.Instrs {
			instr := &block.Instrs[i]
			use(instr.Args)
			if removable(instr) {
				definitions[instr.Results[0]] = instr
			}
		}
		use(block.Exit.Args)
		for _, edge := range block.Exit.Edges {
			use(edge.Args)
		}
	}
	// An operation is numbered after its operands, so one pass backwards finds all that are unused.
	anyUnused := false
	for id, instr := range slices.Backward(definitions) {
		if instr != nil && uses[id] == 0 {
			anyUnused = true
			for _, operand := range instr.Args {
				uses[operand]--
			}
		}
	}
	if !anyUnused {
		return
	}
	for _, block := range f.Blocks {
		kept := 0
		for i := range block.Instrs {
			if instr := &block.Instrs[i]; removable(instr) && uses[instr.Results[0]] == 0 {
				continue
			}
			if kept != i {
				block.Instrs[kept] = block.Instrs[i]
			}
			kept++
		}
		block.Instrs = block.Instrs[:kept]
	}
}

func removable(instr *ssa.Instr) bool {
	return instr.Kind == ssa.Compute && !instr.Operation.Op.CanFail()
}

// sortBlocks restores the order of the text, in which the compiler has placed
// likely successors next. lines holds a line for each block.
func sortBlocks(f *ssa.Func, lines []int32) {
	if slices.IsSorted(lines) {
		return
	}
	order := make([]ssa.BlockID, len(f.Blocks))
	for i := range order {
		order[i] = ssa.BlockID(i)
	}
	slices.SortStableFunc(order, func(a, b ssa.BlockID) int { return cmp.Compare(lines[a], lines[b]) })
	blocks := make([]*ssa.Block, len(order))
	renamed := make([]ssa.BlockID, len(order))
	for id, old := range order {
		blocks[id], renamed[old] = f.Blocks[old], ssa.BlockID(id)
	}
	for _, block := range blocks {
		for i, edge := range block.Exit.Edges {
			block.Exit.Edges[i].To = renamed[edge.To]
		}
	}
	f.Blocks = blocks
}
