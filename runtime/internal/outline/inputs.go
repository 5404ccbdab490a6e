package outline

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// maxRecomputed is how long a chain of operations a part may repeat for one input.
const maxRecomputed = 6

// definition is where a local value comes from. Both fields are zero for a parameter of the function.
type definition struct {
	block ssa.BlockID
	instr *ssa.Instr // nil for a parameter
}

func definitionsOf(f *ssa.Func) []definition {
	found := make([]definition, len(f.Values))
	for id, block := range f.Blocks {
		for _, param := range block.Params {
			found[param].block = ssa.BlockID(id)
		}
		for i := range block.Instrs {
			for _, result := range block.Instrs[i].Results {
				found[result] = definition{ssa.BlockID(id), &block.Instrs[i]}
			}
		}
	}
	return found
}

// inputs decides how a part gets the values that were computed before it. Passing each would
// hide from the optimiser that a bound and a stride both come from n, so the part computes those again.
type inputs struct {
	*cutter
	start ssa.BlockID
	// sharers counts the needed values that are, or are computed from, each value.
	sharers map[ssa.ValueID]int
	have    map[ssa.ValueID]bool

	passed   []ssa.ValueID
	prologue []ssa.Instr
}

func (c *cutter) inputsOf(start ssa.BlockID, needed []ssa.ValueID) *inputs {
	in := &inputs{cutter: c, start: start, sharers: map[ssa.ValueID]int{}, have: map[ssa.ValueID]bool{}}
	slices.Sort(needed)
	needed = slices.Compact(needed)
	for _, id := range needed {
		for source := range in.sourcesOf(id, maxRecomputed, map[ssa.ValueID]bool{}) {
			in.sharers[source]++
		}
	}
	for _, id := range needed {
		in.obtain(id, maxRecomputed)
	}
	slices.Sort(in.passed)
	return in
}

// recipe returns the instruction that gives a value, if the part could repeat it.
func (in *inputs) recipe(id ssa.ValueID) *ssa.Instr {
	from := in.definitions[id]
	if from.instr == nil || from.instr.Kind != ssa.Compute || !in.source.loopOf[from.block].holds(in.start) {
		return nil
	}
	if o := from.instr.Operation; o.Op.CanFail() || o.Type.IsFloat() || o.Result().IsFloat() {
		return nil
	}
	return from.instr
}

// sourcesOf adds a local value, and those that it can be computed from in so many steps.
func (in *inputs) sourcesOf(id ssa.ValueID, steps int, found map[ssa.ValueID]bool) map[ssa.ValueID]bool {
	if in.source.Values[id].Kind != ssa.Local || found[id] {
		return found
	}
	found[id] = true
	if instr := in.recipe(id); instr != nil && steps > 0 {
		for _, arg := range instr.Args {
			in.sourcesOf(arg, steps-1, found)
		}
	}
	return found
}

func (in *inputs) obtain(id ssa.ValueID, steps int) {
	if in.source.Values[id].Kind != ssa.Local || in.have[id] {
		return
	}
	in.have[id] = true
	instr := in.recipe(id)
	if instr == nil || steps == 0 || !in.tellsMore(instr, steps) {
		in.passed = append(in.passed, id)
		return
	}
	for _, arg := range instr.Args {
		in.obtain(arg, steps-1)
	}
	in.prologue = append(in.prologue, *instr)
}

// tellsMore reports whether repeating an instruction in the part shows the optimiser something: a
// value's range, the global that it points into, or a source that it shares with another input.
func (in *inputs) tellsMore(instr *ssa.Instr, steps int) bool {
	op, result := instr.Operation.Op, instr.Results[0]
	if op == arith.ZExt || op == arith.SExt || in.source.Values[instr.Args[0]].Kind == ssa.GlobalAddress {
		return true
	}
	for source := range in.sourcesOf(result, steps, map[ssa.ValueID]bool{}) {
		if in.sharers[source] > in.sharers[result] {
			return true
		}
	}
	return false
}
