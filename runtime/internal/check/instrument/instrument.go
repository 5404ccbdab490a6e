// Package instrument prepares an unoptimised program for the checker.
//
// It first moves into registers the locals whose address goes nowhere, so that a loop's
// state is the values that it carries. That removes no access that another thread could see,
// and no loop. It then adds calls that announce loops, and reads that need a value.
package instrument

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// Hook is a function that instrumented code calls, and that its caller must supply.
type Hook int

// The hooks, with their arguments.
const (
	EnterLoop   Hook = iota
	Iterate          // a count n, then the loop's carried values, of which the first n decide whether it ends
	LeaveLoops       // how many
	Use              // an address and a size, before a read that is no mere copy
	Copied           // to, from and a size, after a copy
	IgnoreValue      // before an update or a barrier whose result nothing uses
	Retry            // instead of an iteration that would show nothing new
	Landed           // after a call at which an exception may have stopped, and left the loops of callees
	Reenter          // after setjmp: how many of its function's loops are around it
	hookCount
)

var hookNames = [hookCount]string{
	"weft.enter", "weft.iterate", "weft.leave", "weft.use", "weft.copied", "weft.ignore", "weft.retry", "weft.landed", "weft.reenter",
}

// Program is an instrumented program. Its functions keep their numbers.
type Program struct {
	*ssa.Program
	Hooks [hookCount]ssa.FuncID
}

// Simplify returns a copy of p with its private locals in registers.
func Simplify(p *ssa.Program) *ssa.Program {
	simple := *p
	simple.Funcs = make([]*ssa.Func, len(p.Funcs))
	s := simplifier{source: p, program: &simple, finished: make([]bool, len(p.Funcs))}
	for id := range p.Funcs {
		s.simplify(ssa.FuncID(id))
	}
	return &simple
}

// AddHooks returns a copy of a simplified program that calls the hooks.
func AddHooks(p *ssa.Program) *Program {
	hooked := &Program{Program: new(*p)}
	hooked.Funcs = slices.Clone(p.Funcs)
	for hook, name := range hookNames {
		hooked.Hooks[hook] = ssa.FuncID(len(hooked.Funcs))
		hooked.Funcs = append(hooked.Funcs, &ssa.Func{Name: name})
	}
	for id, f := range p.Funcs {
		if f.Defined() {
			own := ssaedit.Clone(f)
			hooked.announceLoops(own)
			hooked.announceUses(own)
			hooked.Funcs[id] = own
		}
	}
	return hooked
}

func (p *Program) call(f *ssa.Func, hook Hook, pos ir.Position, args ...ssa.ValueID) ssa.Instr {
	callee := f.NewValue(ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(p.Hooks[hook])})
	return ssa.Instr{Kind: ssa.Call, Args: append([]ssa.ValueID{callee}, args...), Pos: pos}
}

func (p *Program) announceUses(f *ssa.Func) {
	isStatic, isUsed := make([]bool, len(f.Values)), newFlow(f).usedValues()
	for id, value := range f.Values {
		isStatic[id] = value.Kind == ssa.GlobalAddress
	}
	for _, block := range f.Blocks {
		var instrs []ssa.Instr
		for _, instr := range block.Instrs {
			if instr.Kind == ssa.Compute && instr.Operation.Op == arith.Index {
				isStatic[instr.Results[0]] = isStatic[instr.Args[0]]
			}
			if needsValue(&instr) && !isStatic[instr.Args[0]] {
				size := ssaedit.Constant(f, arith.I64, uint64(f.Values[instr.Results[0]].Type.Bytes()))
				instrs = append(instrs, p.call(f, Use, instr.Pos, instr.Args[0], size))
			}
			if p.givesOldValue(f, &instr) && !isUsed[instr.Results[0]] {
				instrs = append(instrs, p.call(f, IgnoreValue, instr.Pos))
			}
			instrs = append(instrs, instr)
			if instr.Kind == ssa.MemCopy || instr.Kind == ssa.MemMove {
				instrs = append(instrs, p.call(f, Copied, instr.Pos, instr.Args...))
			}
		}
		block.Instrs = instrs
	}
}

func (p *Program) givesOldValue(f *ssa.Func, instr *ssa.Instr) bool {
	if callee, direct := ssaedit.Callee(f, instr); direct {
		return p.Funcs[callee].Name == "pthread_barrier_wait" && !p.Funcs[callee].Defined() && len(instr.Results) == 1
	}
	return instr.Kind == ssa.AtomicRMW || instr.Kind == ssa.CmpXchg
}

// needsValue reports whether an instruction is the source's plain read of a scalar. Clang gives
// a type to those, but none to the loads that pass a struct in registers or update a bit-field.
func needsValue(instr *ssa.Instr) bool {
	_, plain := instr.Contract.(ir.Plain)
	return instr.Kind == ssa.Load && plain && !instr.MMIO && instr.Aliasing != nil && instr.Aliasing.Type.Access != nil
}
