package structure

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
)

// place is a constant offset into an alloca.
type place struct {
	alloca ssa.ValueID
	offset int64
}

// field is a place that is read or written as one word.
type field struct {
	place
	typ arith.Type
}

// promoter finds the stack slots that can be variables: those whose address
// reaches only plain loads and stores, at constant offsets that do not overlap.
type promoter struct {
	f      *ssa.Func
	places map[ssa.ValueID]place
	sizes  map[ssa.ValueID]int64
	fields map[place]arith.Type
	pinned map[ssa.ValueID]bool // allocas that stay in memory
}

// promote returns, for each address of a promoted field, that field.
func promote(f *ssa.Func, blocks []ssa.BlockID) map[ssa.ValueID]field {
	p := promoter{
		f:      f,
		places: map[ssa.ValueID]place{},
		sizes:  map[ssa.ValueID]int64{},
		fields: map[place]arith.Type{},
		pinned: map[ssa.ValueID]bool{},
	}
	// The blocks are in breadth-first order, so definitions come before their uses.
	for _, id := range blocks {
		block := f.Blocks[id]
		for i := range block.Instrs {
			p.visit(&block.Instrs[i])
		}
		p.pin(block.Exit.Args)
		for _, edge := range block.Exit.Edges {
			p.pin(edge.Args)
		}
	}
	p.pinOverlaps()

	promoted := map[ssa.ValueID]field{}
	for address, at := range p.places {
		if !p.pinned[at.alloca] {
			promoted[address] = field{at, p.fields[at]}
		}
	}
	return promoted
}

func (p promoter) visit(instr *ssa.Instr) {
	if instr.Kind == ssa.Alloca && p.allConstant(instr.Args) {
		alloca := instr.Results[0]
		p.places[alloca] = place{alloca: alloca}
		p.sizes[alloca] = int64(p.f.Values[instr.Args[0]].Bits)
		return
	}
	if len(instr.Args) == 0 {
		return
	}
	at, local := p.places[instr.Args[0]]
	plain := instr.Contract == ir.Plain{}
	p.pin(instr.Args[1:])
	switch {
	case !local:
	case instr.Kind == ssa.Load && plain:
		p.access(at, p.f.Values[instr.Results[0]].Type)
	case instr.Kind == ssa.Store && plain:
		p.access(at, p.f.Values[instr.Args[1]].Type)
	case instr.Kind == ssa.Compute && instr.Operation.Op == arith.Index && p.allConstant(instr.Args[1:]):
		at.offset += int64(p.f.Values[instr.Args[1]].Bits * p.f.Values[instr.Args[2]].Bits)
		p.places[instr.Results[0]] = at
	default:
		p.pinned[at.alloca] = true
	}
}

func (p promoter) allConstant(values []ssa.ValueID) bool {
	return !slices.ContainsFunc(values, func(v ssa.ValueID) bool { return p.f.Values[v].Kind != ssa.Constant })
}

func (p promoter) access(at place, t arith.Type) {
	earlier, seen := p.fields[at]
	inBounds := at.offset >= 0 && at.offset <= p.sizes[at.alloca]-int64(t.Bytes())
	if !inBounds || (seen && earlier.Bits() != t.Bits()) {
		p.pinned[at.alloca] = true
	}
	if !seen {
		p.fields[at] = t
	}
}

func (p promoter) pin(values []ssa.ValueID) {
	for _, value := range values {
		if at, local := p.places[value]; local {
			p.pinned[at.alloca] = true
		}
	}
}

func (p promoter) pinOverlaps() {
	var all []field
	for at, t := range p.fields {
		all = append(all, field{at, t})
	}
	slices.SortFunc(all, func(a, b field) int {
		return cmp.Or(cmp.Compare(a.alloca, b.alloca), cmp.Compare(a.offset, b.offset))
	})
	for i := 1; i < len(all); i++ {
		before, after := all[i-1], all[i]
		if before.alloca == after.alloca && before.offset+int64(before.typ.Bytes()) > after.offset {
			p.pinned[after.alloca] = true
		}
	}
}
