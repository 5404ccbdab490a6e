package ssaedit

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Inline replaces a call that has no landing by a copy of its callee. It returns the block that has what followed the call,
// and the copy's blocks. [Editor.Tidy] must follow.
func (e *Editor) Inline(block *ssa.Block, index int, callee *ssa.Func) (rest *ssa.Block, copied []*ssa.Block) {
	call := block.Instrs[index]
	rest = &ssa.Block{Params: call.Results, Instrs: slices.Clone(block.Instrs[index+1:]), Exit: block.Exit}
	restID, entry, firstValue := ssa.BlockID(len(e.Blocks)), ssa.BlockID(len(e.Blocks)+1), ssa.ValueID(len(e.Values))
	block.Instrs, block.Exit = block.Instrs[:index], ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{{To: entry}}, Pos: call.Pos}
	e.Blocks, e.Values = append(e.Blocks, rest), append(e.Values, callee.Values...)
	if HasLocals(callee) {
		mark := []ssa.ValueID{e.NewValue(ssa.Value{Type: arith.Ptr})}
		block.Instrs = append(block.Instrs, ssa.Instr{Kind: ssa.StackSave, Results: mark, Pos: call.Pos})
		rest.Instrs = slices.Insert(rest.Instrs, 0, ssa.Instr{Kind: ssa.StackRestore, Args: slices.Clone(mark), Pos: call.Pos})
	}
	for i, param := range callee.Params {
		e.standIn[firstValue+param.Value] = call.Args[1+i]
	}
	for _, original := range callee.Blocks {
		own := CloneBlock(original)
		renumber(own, firstValue, entry)
		if exit := &own.Exit; exit.Kind == ssa.Return {
			exit.Kind, exit.Args, exit.Edges = ssa.Jump, nil, []ssa.Edge{{To: restID, Args: exit.Args}}
		}
		e.Blocks = append(e.Blocks, own)
	}
	return rest, e.Blocks[entry:]
}

func renumber(block *ssa.Block, firstValue ssa.ValueID, firstBlock ssa.BlockID) {
	shift := func(ids []ssa.ValueID) {
		for i := range ids {
			ids[i] += firstValue
		}
	}
	EachUse(block, func(id *ssa.ValueID) { *id += firstValue })
	shift(block.Params)
	for i := range block.Instrs {
		shift(block.Instrs[i].Results)
	}
	for i := range block.Exit.Edges {
		block.Exit.Edges[i].To += firstBlock
	}
}
