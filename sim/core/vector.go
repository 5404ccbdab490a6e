package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// gatherLanes completes t.action for the vector access at which f stands.
func (t *Thread) gatherLanes(f frame, at *site) {
	shape := at.instr.Shape
	if t.payload == nil || t.payload.Vector != shape.Vector {
		t.payload = sim.NewPayload(shape.Vector)
	}
	t.action.Type, t.action.Address, t.action.Payload = arith.I64, f.get(at.args[0]), t.payload
	rest := at.args[1:]
	gather := func(into sim.Lanes) {
		for lane := range shape.Lanes {
			into.SetLane(lane, shape.Lane.Bytes(), f.get(rest[lane]))
		}
		rest = rest[shape.Lanes:]
	}
	if shape.Kind == ir.CmpXchg {
		gather(t.payload.Expected)
	}
	if shape.Kind != ir.Load {
		gather(t.payload.Operand)
	}
	if shape.Masked {
		var mask uint64
		for lane, active := range rest {
			mask |= f.get(active) << lane
		}
		t.payload.SetMask(mask)
	}
}

// scatterLanes gives the results of a vector access.
func (t *Thread) scatterLanes(f frame, at *site, outcome sim.Outcome) {
	shape := at.instr.Shape
	for lane, result := range at.results {
		if lane < shape.Lanes {
			f.set(result, t.payload.Read.Lane(lane, shape.Lane.Bytes()))
		} else {
			f.set(result, arith.Bool(outcome.Success))
		}
	}
}

// accessBytes returns the size of the memory that an instruction's access spans.
func (at *site) accessBytes() int {
	if shape := at.instr.Shape; shape != nil {
		return shape.Bytes()
	}
	return at.action().Type.Bytes()
}
