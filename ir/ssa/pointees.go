package ssa

import "slices"

// AddressTaken lists, in order, the functions that p mentions other than to call them.
func (p *Program) AddressTaken() []FuncID {
	var mentioned []Value
	for _, global := range p.Globals {
		for _, relocation := range global.Relocations {
			mentioned = append(mentioned, relocation.Target)
		}
	}
	for _, f := range p.Funcs {
		for _, block := range f.Blocks {
			mentioned = block.appendFuncOperands(mentioned, f)
		}
	}
	found := []FuncID{}
	for _, value := range mentioned {
		if value.Kind == FuncAddress {
			found = append(found, FuncID(value.Bits))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// appendFuncOperands leaves out callees.
func (b *Block) appendFuncOperands(list []Value, f *Func) []Value {
	add := func(operands []ValueID) {
		for _, id := range operands {
			if f.Values[id].Kind == FuncAddress {
				list = append(list, f.Values[id])
			}
		}
	}
	add(b.Exit.Args)
	for _, edge := range b.Exit.Edges {
		add(edge.Args)
	}
	for _, instr := range b.Instrs {
		if instr.Kind == Call {
			add(instr.Args[1:])
		} else {
			add(instr.Args)
		}
	}
	return list
}
