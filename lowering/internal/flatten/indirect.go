package flatten

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// resolver rewrites the functions that a kernel can reach.
type resolver struct {
	program *ssa.Program
	// pointees are the functions whose address is taken, found when first needed.
	pointees []ssa.FuncID
	first    *ir.Position
}

// ResolveCalls returns program with each call through a pointer that kernel can reach
// turned into a choice among direct calls: one for each function of the call's type
// whose address is taken. It also returns where the first such call is, or nil.
// The result shares with program whatever has not changed.
func ResolveCalls(program *ssa.Program, kernel ssa.FuncID) (*ssa.Program, *ir.Position) {
	resolved := *program
	resolved.Funcs = slices.Clone(program.Funcs)
	r := &resolver{program: program}
	reached, seen := []ssa.FuncID{kernel}, map[ssa.FuncID]bool{kernel: true}
	for i := 0; i < len(reached); i++ {
		f := r.resolve(program.Funcs[reached[i]])
		resolved.Funcs[reached[i]] = f
		for _, block := range f.Blocks {
			for _, instr := range block.Instrs {
				if instr.Kind != ssa.Call || isIndirect(f, instr) {
					continue
				}
				if callee := ssa.FuncID(f.Values[instr.Args[0]].Bits); !seen[callee] {
					reached, seen[callee] = append(reached, callee), true
				}
			}
		}
	}
	return &resolved, r.first
}

func isIndirect(f *ssa.Func, instr ssa.Instr) bool {
	return instr.Kind == ssa.Call && f.Values[instr.Args[0]].Kind != ssa.FuncAddress
}

func (r *resolver) resolve(source *ssa.Func) *ssa.Func {
	callsIndirectly := func(block *ssa.Block) bool {
		return slices.ContainsFunc(block.Instrs, func(instr ssa.Instr) bool { return isIndirect(source, instr) })
	}
	if !slices.ContainsFunc(source.Blocks, callsIndirectly) {
		return source
	}
	f := *source
	f.Values, f.Blocks = slices.Clone(source.Values), slices.Clone(source.Blocks)
	for id, block := range source.Blocks {
		f.Blocks[id] = &ssa.Block{Params: block.Params}
		c := &cursor{f: &f, block: f.Blocks[id]}
		for _, instr := range block.Instrs {
			if callees := r.calleesOf(source, instr); callees != nil {
				c.chooseCallee(instr, callees)
			} else {
				c.block.Instrs = append(c.block.Instrs, instr)
			}
		}
		c.block.Exit = block.Exit
	}
	return &f
}

// calleesOf returns the functions that instr may reach, if it calls through a pointer.
func (r *resolver) calleesOf(f *ssa.Func, instr ssa.Instr) []ssa.FuncID {
	if !isIndirect(f, instr) {
		return nil
	}
	if r.pointees == nil {
		r.pointees = r.program.AddressTaken()
	}
	var callees []ssa.FuncID
	for _, id := range r.pointees {
		callee := r.program.Funcs[id]
		sameShape := len(callee.Params) == len(instr.Args)-1 && len(callee.Results) == len(instr.Results)
		if sameShape && fits(f, instr, callee) {
			callees = append(callees, id)
		}
	}
	if callees != nil && r.first == nil {
		r.first = &instr.Pos
	}
	return callees
}

// chooseCallee compares call's pointer with each of callees in turn.
func (c *cursor) chooseCallee(call ssa.Instr, callees []ssa.FuncID) {
	c.pos = call.Pos
	after := c.f.NewBlock()
	c.f.Blocks[after].Params = call.Results
	for _, id := range callees {
		callee := c.f.NewValue(ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(id)})
		chosen, other := c.f.NewBlock(), c.f.NewBlock()
		c.branch(c.op(arith.Eq, call.Args[0], callee), ssa.Edge{To: chosen}, ssa.Edge{To: other})

		direct := call
		direct.Args, direct.Results = slices.Concat([]ssa.ValueID{callee}, call.Args[1:]), nil
		for _, result := range call.Results {
			direct.Results = append(direct.Results, c.f.NewValue(c.f.Values[result]))
		}
		*c.f.Blocks[chosen] = ssa.Block{Instrs: []ssa.Instr{direct}, Exit: jump(after, c.pos, direct.Results...)}
		c.moveTo(other)
	}
	c.block.Exit = ssa.Exit{Kind: ssa.Trap, Reason: "call through a pointer that is not to a function of the call's type", Pos: c.pos}
	c.moveTo(after)
}
