package ssa

import "github.com/weft/weft/ir"

// Shape says what a Vector instruction does, and to which lanes.
type Shape struct {
	Kind ir.Kind // Load to CmpXchg
	ir.Vector
}

// ActorKind returns the kind of actor that does what an access or a fence does.
func (i *Instr) ActorKind() ir.Kind {
	switch i.Kind {
	case Load:
		return ir.Load
	case Store:
		return ir.Store
	case AtomicRMW:
		return ir.AtomicRMW
	case CmpXchg:
		return ir.CmpXchg
	case Vector:
		return i.Shape.Kind
	default:
		return ir.Fence
	}
}

// HasInstr reports whether some instruction of p passes a test.
func (p *Program) HasInstr(test func(*Instr) bool) bool {
	for _, f := range p.Funcs {
		for _, block := range f.Blocks {
			for i := range block.Instrs {
				if test(&block.Instrs[i]) {
					return true
				}
			}
		}
	}
	return false
}

func (c *checker) vectorFits(instr *Instr) bool {
	if instr.Shape == nil || instr.Contract == nil {
		return false
	}
	actor := ir.Actor{Kind: instr.Shape.Kind, Type: instr.Shape.Lane, Contract: instr.Contract, Vector: instr.Shape.Vector}
	if actor.VerifyContract() != nil {
		return false
	}
	inputs, outputs := actor.InputTypes(), actor.Outputs()
	return c.have(instr.Args, inputs[:len(inputs)-1]...) && c.have(instr.Results, outputs[:len(outputs)-1]...)
}
