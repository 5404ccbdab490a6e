package instrument

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// The most instructions of a function that is inlined, and of one that it is inlined into.
const (
	maxCallee = 400
	maxCaller = 20_000
	maxRounds = 12
)

// simplifier does callees before their callers.
type simplifier struct {
	source, program *ssa.Program
	finished        []bool
}

func (s *simplifier) simplify(id ssa.FuncID) {
	if s.program.Funcs[id] != nil {
		return
	}
	f := clone(s.source.Funcs[id])
	if f.Defined() {
		markGuards(s.source, f)
		removeWaitShortcuts(s.source, f)
	}
	if s.program.Funcs[id] = f; !f.Defined() {
		return
	}
	e := &editor{Func: f, program: s.program, standIn: map[ssa.ValueID]ssa.ValueID{}}
	e.tidy()
	for range maxRounds {
		if p := e.findLocals(); !p.promote() && !s.inlineCalls(p) {
			break
		}
		e.tidy()
	}
	s.finished[id] = true
}

func size(f *ssa.Func) (instrs int) {
	for _, block := range f.Blocks {
		instrs += len(block.Instrs) + 1
	}
	return instrs
}

func hasInstr(f *ssa.Func, test func(*ssa.Instr) bool) bool {
	for _, block := range f.Blocks {
		for i := range block.Instrs {
			if test(&block.Instrs[i]) {
				return true
			}
		}
	}
	return false
}

// inlineCalls reports whether it has inlined any.
func (s *simplifier) inlineCalls(p *promoter) (inlined bool) {
	room := maxCaller - size(p.Func)
	pending := slices.Clone(p.Blocks)
	for ; len(pending) > 0 && room > 0; pending = pending[1:] {
		block := pending[0]
		for i := range block.Instrs {
			if callee := s.worthInlining(p, &block.Instrs[i]); callee != nil {
				pending, room, inlined = append(pending, p.inline(block, i, callee)), room-size(callee), true
				break
			}
		}
	}
	return inlined
}

// worthInlining returns the callee of a call that keeps a local in memory, that hides a pause, or that
// goes into the standard library's headers, where an atomic's ordering is a parameter and its line no help.
func (s *simplifier) worthInlining(p *promoter, call *ssa.Instr) *ssa.Func {
	id, direct := calleeOf(p.Func, call)
	if !direct {
		return nil
	}
	s.simplify(id)
	callee := s.program.Funcs[id]
	if !s.finished[id] || callee.Lanes != 0 || size(callee) > maxCallee || (hasLocals(callee) && !isLibrary(callee.Pos)) {
		return nil
	}
	takesLocal := slices.ContainsFunc(call.Args, func(arg ssa.ValueID) bool { return p.pointers[arg].local != nil })
	acts := func(instr *ssa.Instr) bool { return !isIdle(s.source, callee, instr) }
	if takesLocal || isLibrary(callee.Pos) || !hasInstr(callee, acts) {
		return callee
	}
	return nil
}

func hasLocals(f *ssa.Func) bool {
	return hasInstr(f, func(instr *ssa.Instr) bool { return instr.Kind == ssa.Alloca })
}

func calleeOf(f *ssa.Func, instr *ssa.Instr) (callee ssa.FuncID, direct bool) {
	if instr.Kind != ssa.Call {
		return 0, false
	}
	named := f.Values[instr.Args[0]]
	return ssa.FuncID(named.Bits), named.Kind == ssa.FuncAddress
}

// isIdle reports whether an instruction only computes or lets time pass.
func isIdle(program *ssa.Program, f *ssa.Func, instr *ssa.Instr) bool {
	callee, direct := calleeOf(f, instr)
	if !direct {
		return instr.Kind == ssa.Compute
	}
	pauses := []string{"sched_yield", "pthread_yield", "thrd_yield", "sleep", "usleep", "nanosleep", "thrd_sleep"}
	return !program.Funcs[callee].Defined() && slices.Contains(pauses, program.Funcs[callee].Name)
}

// inline replaces a call by a copy of its callee, and returns the block that has what followed it.
func (e *editor) inline(block *ssa.Block, index int, callee *ssa.Func) *ssa.Block {
	call := block.Instrs[index]
	rest := &ssa.Block{Params: call.Results, Instrs: slices.Clone(block.Instrs[index+1:]), Exit: block.Exit}
	restID, entry, firstValue := ssa.BlockID(len(e.Blocks)), ssa.BlockID(len(e.Blocks)+1), ssa.ValueID(len(e.Values))
	block.Instrs, block.Exit = block.Instrs[:index], ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{{To: entry}}, Pos: call.Pos}
	e.Blocks, e.Values = append(e.Blocks, rest), append(e.Values, callee.Values...)
	if hasLocals(callee) {
		mark := []ssa.ValueID{e.NewValue(ssa.Value{Type: arith.Ptr})}
		block.Instrs = append(block.Instrs, ssa.Instr{Kind: ssa.StackSave, Results: mark, Pos: call.Pos})
		rest.Instrs = slices.Insert(rest.Instrs, 0, ssa.Instr{Kind: ssa.StackRestore, Args: slices.Clone(mark), Pos: call.Pos})
	}
	for i, param := range callee.Params {
		e.standIn[firstValue+param.Value] = call.Args[1+i]
	}
	for _, original := range callee.Blocks {
		own := cloneBlock(original)
		renumber(own, firstValue, entry)
		if exit := &own.Exit; exit.Kind == ssa.Return {
			exit.Kind, exit.Args, exit.Edges = ssa.Jump, nil, []ssa.Edge{{To: restID, Args: exit.Args}}
		}
		for i := range own.Instrs {
			own.Instrs[i].Guarded = own.Instrs[i].Guarded || (call.Guarded && own.Instrs[i].Kind == ssa.Call)
			if isLibrary(callee.Pos) {
				adopt(&own.Instrs[i], callee, call.Pos)
			}
		}
		if isLibrary(callee.Pos) {
			own.Exit.Pos, own.Exit.Loop = call.Pos, nil
		}
		e.Blocks = append(e.Blocks, own)
	}
	return rest
}

func renumber(block *ssa.Block, firstValue ssa.ValueID, firstBlock ssa.BlockID) {
	shift := func(ids []ssa.ValueID) {
		for i := range ids {
			ids[i] += firstValue
		}
	}
	eachUse(block, func(id *ssa.ValueID) { *id += firstValue })
	shift(block.Params)
	for i := range block.Instrs {
		shift(block.Instrs[i].Results)
	}
	for i := range block.Exit.Edges {
		block.Exit.Edges[i].To += firstBlock
	}
}
