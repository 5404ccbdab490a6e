package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// UsesExceptions reports whether a module throws, or catches in the user's own code. If no module
// does, only a failed check in the library's headers could throw, and nothing would catch it.
func UsesExceptions(module *syntax.Module) bool {
	if !mentions(module, "__cxa_begin_catch") {
		return mentions(module, "__cxa_throw")
	}
	return mentions(module, "__cxa_throw") || mentions(module, "_ZSt17current_exceptionv") ||
		slices.ContainsFunc(module.Symbols, func(f *syntax.Symbol) bool { return hasOwnHandler(module, f) })
}

func mentions(module *syntax.Module, name string) bool {
	return slices.ContainsFunc(module.Symbols, func(s *syntax.Symbol) bool { return s.Name == name })
}

// hasOwnHandler leaves out the handlers with which the library cleans up, and the one for noexcept.
func hasOwnHandler(module *syntax.Module, f *syntax.Symbol) bool {
	if f.Name == "__clang_call_terminate" {
		return false
	}
	for i := range f.Blocks {
		for j := range f.Blocks[i].Instrs {
			instr := &f.Blocks[i].Instrs[j]
			if instr.Opcode != syntax.Call || module.IsFromLibrary(instr.Place) {
				continue
			}
			if callee, direct := symbolIn(&instr.Operands[0]); direct && module.Symbols[callee].Name == "__cxa_begin_catch" {
				return true
			}
		}
	}
	return false
}

// surveyUnwinding notes whether the user's code uses exceptions or exits threads, which both unwind.
func (l *linker) surveyUnwinding() {
	for _, u := range l.units {
		if !u.isLibrary {
			l.usesExceptions = l.usesExceptions || UsesExceptions(u.Module)
			l.exitsThreads = l.exitsThreads || mentions(u.Module, "pthread_exit") || mentions(u.Module, "thrd_exit")
		}
	}
}

// throws reports whether the failed checks of the library's headers really throw here.
func (t *translator) throws() bool { return t.linker.usesExceptions || t.entity.unit.isLibrary }

// mayUnwind reports whether an exception can leave a call.
func (l *linker) mayUnwind(u *unit, call *syntax.Instr) bool {
	callee := u.entityIn(&call.Operands[0])
	switch {
	case callee == nil:
		return call.Operands[0].Kind != syntax.Assembly
	case callee.Kind != syntax.Function:
		return true
	case !callee.Defined:
		return libraryMayUnwind(callee.Name)
	}
	if _, known := l.unwinds[callee]; !known {
		l.unwinds[callee] = true // as far as recursive calls know
		l.unwinds[callee] = l.bodyMayUnwind(callee)
	}
	return l.unwinds[callee]
}

func (l *linker) bodyMayUnwind(f *entity) bool {
	for i := range f.Blocks {
		for j := range f.Blocks[i].Instrs {
			instr := &f.Blocks[i].Instrs[j]
			if (instr.Opcode == syntax.Call || instr.Opcode == syntax.Invoke) && l.mayUnwind(f.unit, instr) {
				return true
			}
		}
	}
	return false
}

// libraryMayUnwind is true of the C++ library, and of the C functions that call back or end a thread.
func libraryMayUnwind(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "__cxa_") ||
		slices.Contains([]string{"qsort", "qsort_r", "bsearch", "pthread_once", "call_once", "pthread_exit", "thrd_exit"}, name)
}

// invoke leaves out the landing pad if nothing can reach it.
func (t *translator) invoke(instr *syntax.Instr) {
	normal, pad := instr.Detail.Targets[0], instr.Detail.Targets[1]
	t.define(instr, t.call(instr))
	if !t.throws() && !t.linker.exitsThreads || !t.linker.mayUnwind(t.entity.unit, instr) {
		t.Jump(t.edges([]syntax.BlockID{normal})[0])
		return
	}
	call := t.latestCall()
	landing, landed := t.landingOf(&t.entity.Blocks[pad]), t.Locals(arith.Ptr, arith.I32)
	call.Landing, call.Results = landing, slices.Concat(call.Results, landed)
	returned := t.Op(arith.Eq, landed[0], t.Const(arith.Ptr, 0))
	edges := t.edges([]syntax.BlockID{normal, pad})
	edges[1].Args = append(edges[1].Args, landed...)
	t.End(ssa.Exit{Kind: ssa.Branch, Args: t.List(returned), Edges: edges})
}

// latestCall returns the call that has just been emitted. Only conversions of its results follow it.
func (t *translator) latestCall() *ssa.Instr {
	instrs := t.Func.Blocks[t.Block].Instrs
	for i := range slices.Backward(instrs) {
		if instrs[i].Kind == ssa.Call {
			return &instrs[i]
		}
	}
	t.fail("this function cannot be invoked")
	return nil
}

func isLandingPad(block *syntax.Block) bool { return block.Instrs[0].Opcode == syntax.LandingPad }

func (t *translator) landingOf(pad *syntax.Block) *ssa.Landing {
	if !isLandingPad(pad) {
		t.fail("block %%%s does not begin with a landingpad", pad.Name)
	}
	instr := &pad.Instrs[0]
	landing := &ssa.Landing{Cleans: instr.Flags&syntax.Cleans != 0}
	for i := range instr.Operands {
		operand := &instr.Operands[i]
		clause, types := ssa.Clause{Filters: operand.Type.Kind == syntax.ArrayType}, []syntax.Operand{*operand}
		if clause.Filters {
			types = elementsOf(operand)
		}
		for j := range types {
			if typeInfo, named := t.typeInfoIn(&types[j]); named {
				clause.Types = append(clause.Types, typeInfo)
			}
		}
		landing.Clauses = append(landing.Clauses, clause)
	}
	return landing
}

// typeInfoIn reports false for null, which stands for any type.
func (t *translator) typeInfoIn(operand *syntax.Operand) (ssa.Value, bool) {
	e := t.entity.unit.entityIn(operand)
	if e == nil {
		return ssa.Value{}, false
	}
	address := t.linker.addressOf(e, t.Pos)
	if address.Kind != ssa.GlobalAddress {
		t.fail("@%s is not the type information of an exception", e.Name)
	}
	return address, true
}

// landingPad takes the last two parameters of its block. See [translator.reach].
func (t *translator) landingPad(instr *syntax.Instr) words.Value {
	params := t.Func.Blocks[t.Block].Params
	if instr != &t.entity.Blocks[t.source].Instrs[0] || len(params) < ssa.LandingResults {
		t.fail("a landingpad must begin a block to which an invoke unwinds")
	}
	return t.List(params[len(params)-ssa.LandingResults:]...)
}

// selectorFor expands llvm.eh.typeid.for.
func (c *intrinsicCall) selectorFor() words.Value {
	selector := ssa.AnySelector
	if typeInfo, named := c.typeInfoIn(c.arg(0)); named {
		selector = ssa.SelectorOf(typeInfo)
	}
	return c.List(c.Const(arith.I32, selector))
}

// resume needs no operand, since the C library knows which exception is on its way.
func (t *translator) resume() {
	t.callLibrary("resuming an exception", nil)
	t.trap("unwinding has come back")
}
