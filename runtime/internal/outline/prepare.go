package outline

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/runtime/internal/pure"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

const (
	// maxChoices bounds the functions that a pointer is compared with.
	maxChoices = 32
	// The most instructions of a function that is inlined, and of one that it is inlined into.
	maxCallee, maxCaller = 600, 10_000
)

// nestOf returns a copy of a function in which as little as possible needs the host, and
// each block either does or does not. Its callers must not change it.
func (g *callGraph) nestOf(id ssa.FuncID) *nest {
	if g.nests[id] != nil {
		return g.nests[id]
	}
	f := g.withDirectCalls(g.program.Funcs[id])
	g.inlineIntoLoops(f)
	g.hoistLocators(f)
	g.isolateHostCode(f)
	n := newNest(f)
	for at, block := range f.Blocks {
		if len(block.Instrs) > 0 {
			n.host[at] = g.obstacleToCut(f, &block.Instrs[0])
		}
	}
	g.nests[id] = n
	return n
}

// obstacleToCut is [callGraph.obstacleAt] for an instruction whose function goes on after its part has returned.
func (g *callGraph) obstacleToCut(f *ssa.Func, instr *ssa.Instr) *Obstacle {
	if instr.Kind == ssa.Alloca || instr.Kind == ssa.StackSave || instr.Kind == ssa.StackRestore || g.isLocator(f, instr) {
		return &Obstacle{Pos: instr.Pos, What: ownStack}
	}
	return g.obstacleAt(f, instr)
}

const ownStack = "a local array"

// withDirectCalls returns a tidy copy of f. Before a call through a pointer that needs the host,
// it tries the functions that may not.
func (g *callGraph) withDirectCalls(f *ssa.Func) *ssa.Func {
	return tidied(lowering.TryDirectCalls(f, func(call ssa.Instr) []ssa.FuncID {
		callees := slices.DeleteFunc(g.calleesThrough(f, &call), func(id ssa.FuncID) bool {
			return !isOwn(g.program.Funcs[id]) && g.obstacleOfCall(id, call.Pos) != nil
		})
		if len(callees) > maxChoices || call.Landing != nil || g.obstacleAt(f, &call) == nil {
			return nil
		}
		return callees
	}))
}

// inlineIntoLoops inlines the callees that need the host only on some of their paths.
func (g *callGraph) inlineIntoLoops(f *ssa.Func) {
	var pending []*ssa.Block
	for id, l := range newNest(f).loopOf {
		if l != nil {
			pending = append(pending, f.Blocks[id])
		}
	}
	g.inlineInto(f, pending)
}

func (g *callGraph) inlineInto(f *ssa.Func, pending []*ssa.Block) {
	editor, room := ssaedit.Edit(f), maxCaller-ssaedit.Size(f)
	var locals []ssa.Instr
	for ; len(pending) > 0 && room > 0; pending = pending[1:] {
		block := pending[0]
		for i := range block.Instrs {
			callee := g.worthInlining(f, &block.Instrs[i])
			if callee == nil {
				continue
			}
			locals = append(locals, passLocals(f, &block.Instrs[i], callee)...)
			rest, _ := editor.Inline(block, i, callee)
			pending, room = append(pending, rest), room-ssaedit.Size(callee)
			break
		}
	}
	f.Blocks[0].Instrs = append(locals, f.Blocks[0].Instrs...)
	editor.Tidy()
}

// worthInlining returns a copy of the callee, or nil.
func (g *callGraph) worthInlining(f *ssa.Func, call *ssa.Instr) *ssa.Func {
	id, direct := ssaedit.Callee(f, call)
	if !direct || call.Landing != nil || !isOwn(g.program.Funcs[id]) || g.obstacleIn(id) == nil {
		return nil
	}
	if _, known := g.inlined[id]; !known {
		g.inlined[id] = nil
		g.inlined[id] = g.inlinedForm(id)
	}
	if g.inlined[id] == nil {
		return nil
	}
	return ssaedit.Clone(g.inlined[id])
}

// inlinedForm returns a function with its own callees inlined, unless every call of it needs the host.
func (g *callGraph) inlinedForm(id ssa.FuncID) *ssa.Func {
	source := g.program.Funcs[id]
	if slices.Contains(g.named, id) || ssaedit.Size(source) > maxCallee || g.needsOwnFrame(source) || g.isRecursive(id) {
		return nil
	}
	f := g.withDirectCalls(source)
	g.inlineInto(f, slices.Clone(f.Blocks))
	free := newNest(f).returning(func(at ssa.BlockID) bool {
		return !slices.ContainsFunc(f.Blocks[at].Instrs, func(instr ssa.Instr) bool { return g.obstacleAt(f, &instr) != nil })
	})
	if !free[0] || ssaedit.Size(f) > maxCallee {
		return nil
	}
	return f
}

// needsOwnFrame reports whether f grows its stack, or marks its frame for longjmp.
func (g *callGraph) needsOwnFrame(f *ssa.Func) bool {
	for id, block := range f.Blocks {
		for i := range block.Instrs {
			instr := &block.Instrs[i]
			if instr.Kind == ssa.Alloca && (id > 0 || f.Values[instr.Args[0]].Kind != ssa.Constant) {
				return true
			}
			if ssaedit.CallsSetjmp(g.program, f, instr) {
				return true
			}
		}
	}
	return false
}

// passLocals turns a callee's locals into parameters of one call, and returns what allocates them for the caller.
func passLocals(caller *ssa.Func, call *ssa.Instr, callee *ssa.Func) (allocas []ssa.Instr) {
	call.Args = call.Args[:1+len(callee.Params)]
	entry := callee.Blocks[0]
	entry.Instrs = slices.DeleteFunc(entry.Instrs, func(instr ssa.Instr) bool {
		if instr.Kind != ssa.Alloca {
			return false
		}
		callee.Params = append(callee.Params, ssa.Param{Value: instr.Results[0]})
		instr.Args = []ssa.ValueID{caller.NewValue(callee.Values[instr.Args[0]])}
		instr.Results = []ssa.ValueID{caller.NewValue(ssa.Value{Type: arith.Ptr})}
		call.Args, allocas = append(call.Args, instr.Results[0]), append(allocas, instr)
		return true
	})
	return allocas
}

// isLocator reports whether an instruction asks where errno or a table of ctype.h lies, which never changes.
func (g *callGraph) isLocator(f *ssa.Func, instr *ssa.Instr) bool {
	id, direct := ssaedit.Callee(f, instr)
	if !direct || len(instr.Args) != 1 || len(instr.Results) != 1 || g.program.Funcs[id].Defined() {
		return false
	}
	name := g.program.Funcs[id].Name
	return name == "__errno_location" || pure.LocatesTable(name)
}

// hoistLocators calls each locator once, as f begins.
func (g *callGraph) hoistLocators(f *ssa.Func) {
	editor, first := ssaedit.Edit(f), map[ssa.Value]ssa.ValueID{}
	var hoisted []ssa.Instr
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(instr ssa.Instr) bool {
			if !g.isLocator(f, &instr) {
				return false
			}
			if result, called := first[f.Values[instr.Args[0]]]; called {
				editor.Replace(instr.Results[0], result)
			} else {
				first[f.Values[instr.Args[0]]], hoisted = instr.Results[0], append(hoisted, instr)
			}
			return true
		})
	}
	f.Blocks[0].Instrs = append(hoisted, f.Blocks[0].Instrs...)
	editor.Tidy()
}

// isolateHostCode splits blocks wherever instructions that need the host meet others. A return ends a block of its own.
func (g *callGraph) isolateHostCode(f *ssa.Func) {
	needsHost := func(instr *ssa.Instr) bool { return g.obstacleToCut(f, instr) != nil }
	for id := 0; id < len(f.Blocks); id++ { //nolint:intrange // cutting a block adds one
		block, end := f.Blocks[id], 1
		if len(block.Instrs) == 0 {
			continue
		}
		for end < len(block.Instrs) && needsHost(&block.Instrs[end]) == needsHost(&block.Instrs[0]) {
			end++
		}
		if end == len(block.Instrs) && block.Exit.Kind != ssa.Return {
			continue
		}
		rest := f.NewBlock()
		*f.Blocks[rest] = ssa.Block{Instrs: block.Instrs[end:], Exit: block.Exit}
		block.Instrs, block.Exit = block.Instrs[:end:end], jump(rest, block.Instrs[end-1].Pos)
	}
	ssaedit.Edit(f).Tidy()
}

// joinBlocks undoes such splits in a tidy function, since each jump costs the host a cycle.
func joinBlocks(f *ssa.Func) {
	arrivals := ssaedit.Arrivals(f)
	for _, block := range f.Blocks {
		for block.Exit.Kind == ssa.Jump && len(arrivals[block.Exit.Edges[0].To]) == 1 {
			next := f.Blocks[block.Exit.Edges[0].To]
			block.Instrs, block.Exit = append(block.Instrs, next.Instrs...), next.Exit
			block.Declares = slices.Concat(block.Declares, next.Declares)
			next.Exit = ssa.Exit{Kind: ssa.Trap}
		}
	}
	ssaedit.Edit(f).Tidy()
}
