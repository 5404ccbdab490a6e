package rtl

import (
	"errors"
	"fmt"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	design "github.com/weft/weft/internal/configabi/rtl"
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// ending is how a launch ended.
type ending struct {
	sim.Counts
	fault   design.Fault
	culprit place
	refused *refusal // nil if every access was legal
}

type place struct {
	node fabric.NodeID
	slot int
}

// refusal is an access that the program may not make.
type refusal struct {
	place
	cause error
}

func (end *ending) receiveReport(c *channel) {
	end.Cycles, end.Firings = c.receive(), c.receive()
	end.fault = design.Fault(c.receive())
	end.culprit = place{fabric.NodeID(c.receive()), int(c.receive())}
}

func (e *engine) receiveRefusal() *refusal {
	b := e.bench
	at := place{e.nodeOfPort(b.receive()), int(b.receive())}
	address, size, writes := b.receive(), b.receive(), b.receive() != 0
	return &refusal{at, e.space.Check(address, size, writes)}
}

func (e *engine) nodeOfPort(port uint64) fabric.NodeID {
	var ports []fabric.NodeID
	for id := range e.fabric.Nodes {
		if e.fabric.Nodes[id].MemoryPort {
			ports = append(ports, fabric.NodeID(id))
		}
	}
	return ports[port]
}

// explain returns the program's fault, if any. Of two in one cycle, the earlier node's counts.
func (e *engine) explain(end ending) error {
	switch {
	case end.Cycles > e.limit():
		return failure.Overrun("the kernel", ir.Position{}, e.limit(), nil)
	case end.refused != nil && (end.fault == design.NoFault || end.refused.node < end.culprit.node):
		return &ir.Error{Pos: e.slotAt(end.refused.place).Debug.Pos, Cause: end.refused.cause}
	case end.fault == design.NoFault:
		return nil
	}
	slot := e.slotAt(end.culprit)
	fault := &ir.Error{Pos: slot.Debug.Pos}
	switch end.fault {
	case design.Trap:
		fault.Cause = failure.Trap(slot.Debug.Note)
	case design.DivideByZero:
		fault.Cause = arith.ErrDivideByZero
	case design.DivideOverflow:
		fault.Cause = arith.ErrDivideOverflow
	case design.ResultTwice:
		fault.Cause = failure.ResultTwice(slot.Instruction.Result)
	case design.Device:
		fault.Cause, fault.Remedy = errors.New("the RTL has no bus to devices"), "use --on cgra"
	default:
		fault.Cause = fmt.Errorf("the kernel stopped after %d cycles, but %s has work left", end.Cycles, failure.SlotName(&slot))
		fault.Remedy = "--on cgra names the slots that wait on each other"
	}
	return fault
}

func (e *engine) slotAt(at place) configabi.Slot {
	for _, slot := range e.netlist.Slots {
		if slot.Node == at.node && slot.Index == at.slot {
			return slot
		}
	}
	return configabi.Slot{Node: at.node, Index: at.slot}
}
