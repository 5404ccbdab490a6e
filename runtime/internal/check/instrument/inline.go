package instrument

import (
	"slices"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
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
	f := ssaedit.Clone(s.source.Funcs[id])
	if f.Defined() {
		markGuards(s.source, f)
		removeWaitShortcuts(s.source, f)
	}
	if s.program.Funcs[id] = f; !f.Defined() {
		return
	}
	e := ssaedit.Edit(f)
	e.Tidy()
	for range maxRounds {
		if p := findLocals(s.program, e); !p.promote() && !s.inlineCalls(p) {
			break
		}
		e.Tidy()
	}
	s.finished[id] = true
}

// inlineCalls reports whether it has inlined any.
func (s *simplifier) inlineCalls(p *promoter) (inlined bool) {
	room := maxCaller - ssaedit.Size(p.Func)
	pending := slices.Clone(p.Blocks)
	for ; len(pending) > 0 && room > 0; pending = pending[1:] {
		block := pending[0]
		for i := range block.Instrs {
			if callee := s.worthInlining(p, &block.Instrs[i]); callee != nil {
				pending, room, inlined = append(pending, p.inline(block, i, callee)), room-ssaedit.Size(callee), true
				break
			}
		}
	}
	return inlined
}

// worthInlining returns the callee of a call that keeps a local in memory, that hides a pause, or that
// goes into the standard library's headers, where an atomic's ordering is a parameter and its line no help.
func (s *simplifier) worthInlining(p *promoter, call *ssa.Instr) *ssa.Func {
	id, direct := ssaedit.Callee(p.Func, call)
	if !direct {
		return nil
	}
	s.simplify(id)
	if call.Landing != nil {
		return nil
	}
	callee := s.program.Funcs[id]
	if !s.finished[id] || callee.Lanes != 0 || ssaedit.Size(callee) > maxCallee || (ssaedit.HasLocals(callee) && !isLibrary(callee.Pos)) {
		return nil
	}
	takesLocal := slices.ContainsFunc(call.Args, func(arg ssa.ValueID) bool { return p.pointers[arg].local != nil })
	acts := func(instr *ssa.Instr) bool { return !isIdle(s.source, callee, instr) }
	if takesLocal || isLibrary(callee.Pos) || !ssaedit.HasInstr(callee, acts) {
		return callee
	}
	return nil
}

// isIdle reports whether an instruction only computes or lets time pass.
func isIdle(program *ssa.Program, f *ssa.Func, instr *ssa.Instr) bool {
	callee, direct := ssaedit.Callee(f, instr)
	if !direct {
		return instr.Kind == ssa.Compute
	}
	pauses := []string{"sched_yield", "pthread_yield", "thrd_yield", "sleep", "usleep", "nanosleep", "thrd_sleep"}
	return !program.Funcs[callee].Defined() && slices.Contains(pauses, program.Funcs[callee].Name)
}

// inline replaces a call by a copy of its callee, and returns the block that has what followed it.
func (p *promoter) inline(block *ssa.Block, index int, callee *ssa.Func) *ssa.Block {
	pos := block.Instrs[index].Pos
	rest, copied := p.Inline(block, index, callee)
	if !isLibrary(callee.Pos) {
		return rest
	}
	for _, own := range copied {
		for i := range own.Instrs {
			adopt(&own.Instrs[i], callee, pos)
		}
		own.Exit.Pos, own.Exit.Loop = pos, nil
	}
	return rest
}
