// Package flatten turns a kernel and everything it calls into one SSA function
// made of what a fabric can run: words, two-way branches and single accesses.
package flatten

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// maxSize bounds the instructions and blocks of a kernel after inlining.
const maxSize = 200_000

type inliner struct {
	program *ssa.Program
	flat    *ssa.Func
	apart   Apart
	size    int
}

// frame is one inlined call.
type frame struct {
	callee *ssa.Func
	values map[ssa.ValueID]ssa.ValueID
	blocks []ssa.BlockID
	resume ssa.BlockID // takes the results
	// growsStack says that the callee has dynamic allocas.
	growsStack bool
}

// Inline returns a copy of kernel that has a single Return and calls only the
// functions kept apart and those that are per-lane accesses. An alloca whose size is
// a constant stands for storage that lasts the whole call; a StackRestore frees each other.
func Inline(program *ssa.Program, kernel *ssa.Func, apart Apart) (*ssa.Func, error) {
	flat := &ssa.Func{Name: kernel.Name, Pos: kernel.Pos, Results: kernel.Results}
	var args []ssa.ValueID
	for _, param := range kernel.Params {
		param.Value = flat.NewValue(kernel.Values[param.Value])
		flat.Params = append(flat.Params, param)
		args = append(args, param.Value)
	}
	in := &inliner{program: program, flat: flat, apart: apart}
	last, err := in.call(flat.NewBlock(), kernel, args, kernel.Pos)
	if err != nil {
		return nil, err
	}
	flat.Blocks[last].Exit = ssa.Exit{Kind: ssa.Return, Args: flat.Blocks[last].Params, Pos: kernel.Pos}
	return flat, nil
}

// call ends block from with a copy of callee, and returns the block that follows
// it, whose parameters are the results.
func (in *inliner) call(from ssa.BlockID, callee *ssa.Func, args []ssa.ValueID, pos ir.Position) (ssa.BlockID, error) {
	f := &frame{callee: callee, values: map[ssa.ValueID]ssa.ValueID{}, resume: in.flat.NewBlock()}
	for i, param := range callee.Params {
		f.values[param.Value] = args[i]
	}
	for _, t := range callee.Results {
		resume := in.flat.Blocks[f.resume]
		resume.Params = append(resume.Params, in.flat.NewValue(ssa.Value{Type: t}))
	}
	for range callee.Blocks {
		f.blocks = append(f.blocks, in.flat.NewBlock())
	}
	if f.growsStack = growsStack(callee); f.growsStack {
		c := &cursor{f: in.flat, block: in.flat.Blocks[from], pos: pos}
		mark := c.emit(ssa.Instr{Kind: ssa.StackSave}, arith.Ptr)
		in.flat.Blocks[f.resume].Instrs = []ssa.Instr{{Kind: ssa.StackRestore, Args: []ssa.ValueID{mark}, Pos: pos}}
	}
	in.flat.Blocks[from].Exit = jump(f.blocks[0], pos)
	for id := range callee.Blocks {
		if err := in.copyBlock(f, ssa.BlockID(id)); err != nil {
			return 0, err
		}
	}
	return f.resume, nil
}

// isDynamic reports whether an instruction of a block is an alloca whose size or
// number is known only at run time.
func isDynamic(f *ssa.Func, block ssa.BlockID, instr ssa.Instr) bool {
	return instr.Kind == ssa.Alloca && (block != 0 || f.Values[instr.Args[0]].Kind != ssa.Constant)
}

func growsStack(f *ssa.Func) bool {
	for id, block := range f.Blocks {
		if slices.ContainsFunc(block.Instrs, func(instr ssa.Instr) bool { return isDynamic(f, ssa.BlockID(id), instr) }) {
			return true
		}
	}
	return false
}

func (in *inliner) copyBlock(f *frame, id ssa.BlockID) error {
	source, current := f.callee.Blocks[id], f.blocks[id]
	in.size += len(source.Instrs) + 1
	if in.size > maxSize {
		return ir.Errorf(in.flat.Pos, "with its calls inlined, %s has more than %d instructions", in.flat.Name, maxSize).
			WithRemedy("choose a smaller function as the kernel")
	}
	in.flat.Blocks[current].Params = in.copyValues(f, source.Params)
	for _, instr := range source.Instrs {
		if (instr.Kind == ssa.StackSave || instr.Kind == ssa.StackRestore) && !f.growsStack {
			continue
		}
		dynamic := isDynamic(f.callee, id, instr)
		instr.Args = in.copyValues(f, instr.Args)
		instr.Results = in.copyValues(f, instr.Results)
		if dynamic {
			// Later passes tell the two kinds of alloca apart by the size, which the copy hides.
			c := &cursor{f: in.flat, block: in.flat.Blocks[current], pos: instr.Pos}
			instr.Args[0] = c.op(arith.Copy, instr.Args[0])
		}
		if instr.HasUnresolvedScope() {
			access, _ := ir.AccessOf(instr.Contract)
			return ir.Errorf(instr.Pos, "the target defines no synchronization scope %q", access.Scope.Key.Name).
				WithRemedy("add it under scopes in the fabric's description")
		}
		if instr.Kind != ssa.Call {
			in.flat.Blocks[current].Instrs = append(in.flat.Blocks[current].Instrs, instr)
			continue
		}
		var err error
		if current, err = in.copyCall(current, instr); err != nil {
			return err
		}
	}
	return in.copyExit(f, source.Exit, current)
}

// copyCall ends block current with call, and returns the block that follows it.
func (in *inliner) copyCall(current ssa.BlockID, call ssa.Instr) (ssa.BlockID, error) {
	target, args := in.flat.Values[call.Args[0]], call.Args[1:]
	if target.Kind != ssa.FuncAddress {
		return 0, ir.Errorf(call.Pos, "the kernel calls through a pointer, but the program takes the address of no function of that type").
			WithRemedy("add the file that does, or call the function directly")
	}
	callee := in.program.Funcs[target.Bits]
	if !callee.Defined() {
		if !EndsProgram(callee.Name) {
			return 0, ir.Errorf(call.Pos, "the kernel calls %s, which only the host core can run", callee.Name).
				WithRemedy("move the call out of the kernel")
		}
		in.flat.Blocks[current].Exit = ssa.Exit{Kind: ssa.Trap, Reason: in.reasonFor(callee.Name, args), Pos: call.Pos}
		return in.flat.NewBlock(), nil // unreachable
	}
	if !fits(in.flat, call, callee) {
		return 0, ir.Errorf(call.Pos, "the call does not match the definition of %s", callee.Name).
			WithRemedy("declare it with a prototype")
	}
	if slices.Contains(in.apart, callee) || callee.Lanes > 0 {
		in.flat.Blocks[current].Instrs = append(in.flat.Blocks[current].Instrs, call)
		return current, nil
	}
	resume, err := in.call(current, callee, args, call.Pos)
	if err != nil {
		return 0, err
	}
	after := in.flat.NewBlock()
	in.flat.Blocks[after].Params = call.Results
	results := in.flat.Blocks[resume].Params[:len(call.Results)]
	in.flat.Blocks[resume].Exit = jump(after, call.Pos, results...)
	return after, nil
}

func fits(caller *ssa.Func, call ssa.Instr, callee *ssa.Func) bool {
	args := call.Args[1:]
	if len(args) < len(callee.Params) || len(call.Results) > len(callee.Results) {
		return false
	}
	for i, param := range callee.Params {
		if caller.Values[args[i]].Type != callee.Values[param.Value].Type {
			return false
		}
	}
	for i, result := range call.Results {
		if caller.Values[result].Type != callee.Results[i] {
			return false
		}
	}
	return true
}

// EndsProgram recognises the library calls that a trap can stand for.
func EndsProgram(name string) bool { return name == "abort" || name == "__assert_fail" }

// reasonFor returns the trap's reason for such a call.
func (in *inliner) reasonFor(name string, args []ssa.ValueID) string {
	switch {
	case name == "abort":
		return "the program called abort"
	case len(args) > 0 && in.flat.Values[args[0]].Kind == ssa.GlobalAddress:
		text := in.program.Globals[in.flat.Values[args[0]].Bits].Data
		return "assertion failed: " + strings.TrimRight(string(text), "\x00")
	default:
		return "assertion failed"
	}
}

func (in *inliner) copyExit(f *frame, exit ssa.Exit, current ssa.BlockID) error {
	if exit.Unsupported {
		return ir.Errorf(exit.Pos, "%s", exit.Reason)
	}
	exit.Args = in.copyValues(f, exit.Args)
	exit.Edges = slices.Clone(exit.Edges)
	for i, edge := range exit.Edges {
		exit.Edges[i] = ssa.Edge{To: f.blocks[edge.To], Args: in.copyValues(f, edge.Args)}
	}
	if exit.Kind == ssa.Return {
		exit = jump(f.resume, exit.Pos, exit.Args...)
	}
	in.flat.Blocks[current].Exit = exit
	return nil
}

func (in *inliner) copyValues(f *frame, values []ssa.ValueID) []ssa.ValueID {
	copies := make([]ssa.ValueID, len(values))
	for i, value := range values {
		if _, ok := f.values[value]; !ok {
			f.values[value] = in.flat.NewValue(f.callee.Values[value])
		}
		copies[i] = f.values[value]
	}
	return copies
}
