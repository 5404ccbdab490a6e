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
)

// Hook is a function that instrumented code calls, and that its caller must supply.
type Hook int

// The hooks, with their arguments.
const (
	EnterLoop   Hook = iota
	Iterate          // how many of the rest decide whether the loop ends; the values that it carries
	LeaveLoops       // how many
	Use              // an address and a size, before a read that is no mere copy
	Copied           // to, from and a size, after a copy
	IgnoreValue      // before an update or a barrier whose result nothing uses
	Retry            // instead of an iteration that would show nothing new
	hookCount
)

var hookNames = [hookCount]string{"weft.enter", "weft.iterate", "weft.leave", "weft.use", "weft.copied", "weft.ignore", "weft.retry"}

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
			own := clone(f)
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
				size := constant(f, arith.I64, uint64(f.Values[instr.Results[0]].Type.Bytes()))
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
	if callee, direct := calleeOf(f, instr); direct {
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

func constant(f *ssa.Func, t arith.Type, bits uint64) ssa.ValueID {
	return f.NewValue(ssa.Value{Kind: ssa.Constant, Type: t, Bits: bits})
}

// clone returns a copy of f that shares nothing that a pass changes.
func clone(f *ssa.Func) *ssa.Func {
	own := *f
	own.Values, own.Blocks = slices.Clone(f.Values), nil
	for _, block := range f.Blocks {
		own.Blocks = append(own.Blocks, cloneBlock(block))
	}
	return &own
}

func cloneBlock(block *ssa.Block) *ssa.Block {
	own := *block
	own.Params, own.Instrs = slices.Clone(block.Params), slices.Clone(block.Instrs)
	for i := range own.Instrs {
		instr := &own.Instrs[i]
		instr.Args, instr.Results = slices.Clone(instr.Args), slices.Clone(instr.Results)
	}
	own.Exit.Args, own.Exit.Edges = slices.Clone(own.Exit.Args), slices.Clone(own.Exit.Edges)
	for i := range own.Exit.Edges {
		own.Exit.Edges[i].Args = slices.Clone(own.Exit.Edges[i].Args)
	}
	return &own
}

// eachUse visits the places where a block reads a value.
func eachUse(block *ssa.Block, visit func(*ssa.ValueID)) {
	all := func(ids []ssa.ValueID) {
		for i := range ids {
			visit(&ids[i])
		}
	}
	for i := range block.Instrs {
		all(block.Instrs[i].Args)
	}
	all(block.Exit.Args)
	for _, edge := range block.Exit.Edges {
		all(edge.Args)
	}
}

// arrival is an edge, with the block that it leaves.
type arrival struct {
	from ssa.BlockID
	*ssa.Edge
}

// arrivalsOf returns the edges into each block.
func arrivalsOf(f *ssa.Func) [][]arrival {
	arrivals := make([][]arrival, len(f.Blocks))
	for id, block := range f.Blocks {
		for i := range block.Exit.Edges {
			edge := &block.Exit.Edges[i]
			arrivals[edge.To] = append(arrivals[edge.To], arrival{ssa.BlockID(id), edge})
		}
	}
	return arrivals
}
