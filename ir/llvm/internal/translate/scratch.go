package translate

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// scratchBuffer is stack memory that a function's calls use in turn.
type scratchBuffer struct {
	address ssa.ValueID
	size    uint64 // zero until something needs it
}

// reserveScratch returns the address of at least size bytes.
func (t *translator) reserveScratch(size uint64) ssa.ValueID {
	if t.scratch.size == 0 {
		t.scratch.address = t.Locals(arith.Ptr)[0]
	}
	t.scratch.size = max(t.scratch.size, size, slotBytes)
	return t.scratch.address
}

func (t *translator) allocateScratch() {
	if t.scratch.size == 0 {
		return
	}
	entry := t.Func.Blocks[0]
	entry.Instrs = slices.Insert(entry.Instrs, 0, ssa.Instr{
		Kind: ssa.Alloca, Args: t.List(t.I64(t.scratch.size)), Results: t.List(t.scratch.address),
		Name: "variadic arguments", Pos: t.Func.Pos,
	})
}
