// Package ssaedit holds what the passes over whole programs share: copying, tidying and
// inlining functions, and finding their loops.
package ssaedit

import (
	"iter"
	"slices"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// Instructions visits those of f, block by block.
func Instructions(f *ssa.Func) iter.Seq[*ssa.Instr] {
	return func(yield func(*ssa.Instr) bool) {
		for _, block := range f.Blocks {
			for i := range block.Instrs {
				if !yield(&block.Instrs[i]) {
					return
				}
			}
		}
	}
}

// HasInstr reports whether one of f's instructions passes a test.
func HasInstr(f *ssa.Func, test func(*ssa.Instr) bool) bool {
	for instr := range Instructions(f) {
		if test(instr) {
			return true
		}
	}
	return false
}

// HasLocals reports whether f allocates on the stack.
func HasLocals(f *ssa.Func) bool {
	return HasInstr(f, func(instr *ssa.Instr) bool { return instr.Kind == ssa.Alloca })
}

// Size counts f's instructions and block exits.
func Size(f *ssa.Func) (instrs int) {
	for _, block := range f.Blocks {
		instrs += len(block.Instrs) + 1
	}
	return instrs
}

// Callee returns the function that an instruction of f calls by name.
func Callee(f *ssa.Func, instr *ssa.Instr) (callee ssa.FuncID, direct bool) {
	if instr.Kind != ssa.Call {
		return 0, false
	}
	named := f.Values[instr.Args[0]]
	return ssa.FuncID(named.Bits), named.Kind == ssa.FuncAddress
}

// Constant adds one to f.
func Constant(f *ssa.Func, t arith.Type, bits uint64) ssa.ValueID {
	return f.NewValue(ssa.Value{Kind: ssa.Constant, Type: t, Bits: bits})
}

// Address adds that of a function to f.
func Address(f *ssa.Func, of ssa.FuncID) ssa.ValueID {
	return f.NewValue(ssa.Value{Kind: ssa.FuncAddress, Type: arith.Ptr, Bits: uint64(of)})
}

// Clone returns a copy of f that shares nothing that a pass changes.
func Clone(f *ssa.Func) *ssa.Func {
	own := *f
	own.Values, own.Blocks = slices.Clone(f.Values), nil
	for _, block := range f.Blocks {
		own.Blocks = append(own.Blocks, CloneBlock(block))
	}
	return &own
}

// CloneBlock is [Clone] for one block.
func CloneBlock(block *ssa.Block) *ssa.Block {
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

// EachUse visits the places where a block reads a value.
func EachUse(block *ssa.Block, visit func(*ssa.ValueID)) {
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

// Arrival is an edge, with the block that it leaves.
type Arrival struct {
	From ssa.BlockID
	*ssa.Edge
}

// Arrivals returns the edges into each block.
func Arrivals(f *ssa.Func) [][]Arrival {
	arrivals := make([][]Arrival, len(f.Blocks))
	for id, block := range f.Blocks {
		for i := range block.Exit.Edges {
			edge := &block.Exit.Edges[i]
			arrivals[edge.To] = append(arrivals[edge.To], Arrival{ssa.BlockID(id), edge})
		}
	}
	return arrivals
}

// CallsSetjmp reports whether an instruction of f is a call that may return more than once.
func CallsSetjmp(p *ssa.Program, f *ssa.Func, instr *ssa.Instr) bool {
	callee, direct := Callee(f, instr)
	return direct && strings.HasSuffix(p.Funcs[callee].Name, "setjmp")
}
