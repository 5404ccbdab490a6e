package explorer

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// performVector takes a vector that is not atomic lane by lane, which only a race could tell from one access.
func (s *strand) performVector(action *sim.Action) (sim.Outcome, error) {
	if _, atomic := ir.AccessOf(action.Contract); atomic {
		return s.performPair(action)
	}
	payload, size := action.Payload, action.Payload.Lane.Bytes()
	clear(payload.Read)
	for lane := range payload.Lanes {
		if payload.Mask>>lane&1 == 0 {
			continue
		}
		outcome, err := s.Perform(&sim.Action{
			Kind: action.Kind, Contract: action.Contract, Type: arith.Int(8 * size), Site: action.Site,
			Address: action.Address + uint64(lane*size), Operand: payload.Operand.Lane(lane, size),
		})
		if err != nil {
			return outcome, err
		}
		payload.Read.SetLane(lane, size, outcome.Value)
	}
	return sim.Outcome{Value: payload.Read.Word(0)}, nil
}

func (s *strand) performPair(action *sim.Action) (sim.Outcome, error) {
	payload, o := action.Payload, &Operation{Action: *action, Wide: true}
	// A step outlives the call, and the payload is the caller's to use again.
	o.Payload, o.Operand, o.Expected = nil, 0, 0
	if action.Kind != ir.Load {
		o.Operand, o.OperandHigh = payload.Operand.Word(0), payload.Operand.Word(1)
	}
	if action.Kind == ir.CmpXchg {
		o.Expected, o.ExpectedHigh = payload.Expected.Word(0), payload.Expected.Word(1)
	}
	reply, err := s.Operate(o)
	copy(payload.Read, sim.PairOf([2]uint64{reply.Value, reply.High}))
	return sim.Outcome{Value: reply.Value, Success: reply.Success && action.Kind == ir.CmpXchg}, err
}

// payloadOf returns the values of an event that accesses two words.
func (g *graph) payloadOf(e *event) *sim.Payload {
	read, payload := e.value, sim.NewPayload(ir.AtomicPair())
	if e.kind == writeEvent && e.update {
		read = g.events[e.from].value
	}
	payload.Read = sim.PairOf([2]uint64{read.low, read.high})
	payload.Operand = sim.PairOf([2]uint64{e.step.Operand, e.step.OperandHigh})
	payload.Expected = sim.PairOf([2]uint64{e.step.Expected, e.step.ExpectedHigh})
	return payload
}
