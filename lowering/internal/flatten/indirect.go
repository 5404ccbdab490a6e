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
	return chooseCallees(source, func(call ssa.Instr) []ssa.FuncID { return r.calleesOf(source, call) }, false)
}

// TryDirectCalls returns source with a choice among callees before each call through a pointer.
func TryDirectCalls(source *ssa.Func, callees func(call ssa.Instr) []ssa.FuncID) *ssa.Func {
	return chooseCallees(source, callees, true)
}

// chooseCallees turns each call through a pointer into a choice among direct calls. A pointer to any
// other function traps, or with keepsCall takes the original call.
func chooseCallees(source *ssa.Func, calleesOf func(call ssa.Instr) []ssa.FuncID, keepsCall bool) *ssa.Func {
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
			var callees []ssa.FuncID
			if isIndirect(source, instr) {
				callees = calleesOf(instr)
			}
			if len(callees) > 0 {
				c.chooseCallee(instr, callees, keepsCall)
			} else {
				c.block.Instrs = append(c.block.Instrs, instr)
			}
		}
		c.block.Exit = block.Exit
	}
	return &f
}

// MayReach reports whether a call through a pointer has the type of callee.
func MayReach(caller *ssa.Func, call ssa.Instr, callee *ssa.Func) bool {
	return len(callee.Params) == len(call.Args)-1 && len(callee.Results) == len(call.Results) && fits(caller, call, callee)
}

// calleesOf returns the functions that a call through a pointer may reach.
func (r *resolver) calleesOf(f *ssa.Func, instr ssa.Instr) []ssa.FuncID {
	if r.pointees == nil {
		r.pointees = r.program.AddressTaken()
	}
	var callees []ssa.FuncID
	for _, id := range r.pointees {
		if MayReach(f, instr, r.program.Funcs[id]) {
			callees = append(callees, id)
		}
	}
	if callees != nil && r.first == nil {
		r.first = &instr.Pos
	}
	return callees
}

// chooseCallee compares call's pointer with each of callees in turn.
func (c *cursor) chooseCallee(call ssa.Instr, callees []ssa.FuncID, keepsCall bool) {
	c.pos = call.Pos
	after := c.f.NewBlock()
	c.f.Blocks[after].Params = call.Results
	calling := func(callee ssa.ValueID) ssa.Block {
		own := call
		own.Args, own.Results = slices.Concat([]ssa.ValueID{callee}, call.Args[1:]), nil
		for _, result := range call.Results {
			own.Results = append(own.Results, c.f.NewValue(c.f.Values[result]))
		}
		return ssa.Block{Instrs: []ssa.Instr{own}, Exit: jump(after, c.pos, own.Results...)}
	}
	for _, id := range callees {
		callee := c.f.NewValue(ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(id)})
		chosen, other := c.f.NewBlock(), c.f.NewBlock()
		c.branch(c.op(arith.Eq, call.Args[0], callee), ssa.Edge{To: chosen}, ssa.Edge{To: other})
		*c.f.Blocks[chosen] = calling(callee)
		c.moveTo(other)
	}
	c.block.Exit = ssa.Exit{Kind: ssa.Trap, Reason: "call through a pointer that is not to a function of the call's type", Pos: c.pos}
	if keepsCall {
		*c.block = calling(call.Args[0])
	}
	c.moveTo(after)
}
