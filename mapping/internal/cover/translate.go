package cover

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/witness"
)

// layout says which instruction runs an actor, and which operand takes each input.
type layout struct {
	kind     fabric.Kind
	operands []int
}

var layouts = [...]layout{
	ir.Start:     {fabric.Start, nil},
	ir.Compute:   {fabric.Compute, []int{fabric.A, fabric.B, fabric.C}},
	ir.Constant:  {fabric.Compute, []int{fabric.Trigger, fabric.A}},
	ir.Sync:      {fabric.Compute, []int{fabric.A, fabric.B, fabric.C, fabric.Trigger}},
	ir.Stream:    {fabric.Stream, []int{fabric.A, fabric.B, fabric.C}},
	ir.Carry:     {fabric.Carry, []int{fabric.A, fabric.Gate, fabric.B}},
	ir.Invariant: {fabric.Invariant, []int{fabric.A, fabric.Gate}},
	ir.Demux:     {fabric.Compute, []int{fabric.Gate, fabric.A}},
	ir.Mux:       {fabric.Mux, []int{fabric.A, fabric.B, fabric.C}},
	ir.Load:      {fabric.Load, []int{fabric.A, fabric.Trigger}},
	ir.Store:     {fabric.Store, []int{fabric.A, fabric.C, fabric.Trigger}},
	ir.AtomicRMW: {fabric.AtomicRMW, []int{fabric.A, fabric.C, fabric.Trigger}},
	ir.CmpXchg:   {fabric.CmpXchg, []int{fabric.A, fabric.B, fabric.C, fabric.Trigger}},
	ir.Fence:     {fabric.Fence, []int{fabric.Trigger}},
	ir.Trap:      {fabric.Trap, []int{fabric.Trigger}},
	ir.After:     {fabric.Compute, []int{fabric.Trigger, fabric.A}},
	ir.Lead:      {fabric.Lead, []int{fabric.A, fabric.B}},
	ir.Put:       {fabric.Put, []int{fabric.C, fabric.Trigger}},
	ir.Get:       {fabric.Get, []int{fabric.Trigger}},
}

// translator gives each actor the cell of the same number.
type translator struct {
	*netlist.Netlist
	graph    *ir.Graph
	features fabric.Features
}

func translate(g *ir.Graph, features fabric.Features) *netlist.Netlist {
	t := translator{Netlist: &netlist.Netlist{Cells: make([]cell, len(g.Actors)), Loops: g.Loops}, graph: g, features: features}
	for id := range g.Actors {
		translated := t.actor(ir.ActorID(id))
		t.Cells[id] = translated
	}
	t.NoteLags(g)
	for i, result := range g.Results {
		deliver := cell{Instruction: fabric.Instruction{Kind: fabric.Result, Result: i}, Actor: witness.NoActor}
		deliver.SetInput(fabric.A, t.input(result.From))
		t.Add(deliver)
	}
	return t.Netlist
}

func (t translator) actor(id ir.ActorID) cell {
	actor := &t.graph.Actors[id]
	result := cell{Instruction: instruction(actor), Actor: id, Loop: actor.Loop}
	for i, in := range t.inputs(actor) {
		operand := layouts[actor.Kind].operands[i]
		if operand != fabric.Trigger || in.HasEdge() {
			result.SetInput(operand, in)
		}
	}
	if actor.Kind == ir.Compute {
		reduced := result
		if reduceToCast(&reduced); t.features.Allow(&reduced.Instruction) == nil {
			result = reduced
		}
	}
	return result
}

func instruction(actor *ir.Actor) fabric.Instruction {
	in := fabric.Instruction{Kind: layouts[actor.Kind].kind, Operation: actor.Operation, Contract: actor.Contract}
	if in.Kind == fabric.Compute && actor.Kind != ir.Compute {
		in.Operation = netlist.NewCopy(0).Operation
	}
	if in.Kind.AccessesMemory() {
		in.Access, in.MMIO, in.Speculation = actor.Type, actor.MMIO, actor.Speculation
		in.Vector, in.Queue = actor.Vector, actor.Queue
	}
	return in
}

func (t translator) inputs(actor *ir.Actor) []input {
	var inputs []input
	for _, in := range actor.Inputs {
		if actor.Kind != ir.Sync || in.IsToken() {
			inputs = append(inputs, t.input(in))
		}
	}
	switch {
	case actor.Kind == ir.Sync:
		return t.join(inputs, actor.Loop)
	case actor.Kind == ir.Demux && !inputs[0].HasEdge():
		// A Gate cannot be static, so a cell repeats the selector for each value.
		repeat := netlist.NewCopy(actor.Loop)
		repeat.SetInput(fabric.A, inputs[0])
		repeat.SetInput(fabric.Trigger, inputs[1])
		inputs[0] = netlist.Queued(signal{Source: t.Add(repeat)})
	}
	return inputs
}

// join builds a tree of cells over events until one cell can wait for the rest.
func (t translator) join(events []input, loop ir.LoopID) []input {
	operands := layouts[ir.Sync].operands
	for len(events) > len(operands) {
		partial := netlist.NewCopy(loop)
		for i, operand := range operands {
			partial.SetInput(operand, events[i])
		}
		events = append(events[len(operands):], netlist.Queued(signal{Source: t.Add(partial)}))
	}
	return events
}

func (t translator) input(in ir.Input) input {
	switch in.Kind {
	case ir.Immediate:
		return immediate(in.Value)
	case ir.Parameter:
		return input{Operand: fabric.Operand{Mode: fabric.Parameter, Value: in.Value}}
	}
	s := signal{Source: cellID(in.Actor)}
	switch t.graph.Actors[in.Actor].Kind {
	case ir.Demux:
		s.Filter = [...]fabric.Filter{fabric.IfFalse, fabric.IfTrue}[in.Port]
	case ir.Stream, ir.CmpXchg:
		s.ReadsFlag = in.Port == 1
	}
	return netlist.Queued(s)
}

// reduceToCast makes a Copy of a Compute that an operand's cast can do.
func reduceToCast(c *cell) {
	from, to := uint8(c.Operation.Type.Bits()), uint8(c.Operation.To.Bits())
	switch c.Operation.Op {
	case arith.Copy, arith.ZExt, arith.Bitcast:
	case arith.Trunc:
		c.Operands[fabric.A].Cast = fabric.Cast{From: to, To: to}
	case arith.SExt:
		c.Operands[fabric.A].Cast = fabric.Cast{From: from, To: to}
	case arith.And:
		width, isMask := maskWidth(c.Input(fabric.B))
		if !isMask {
			return
		}
		c.Operands[fabric.A].Cast = fabric.Cast{From: width, To: width}
		c.SetInput(fabric.B, input{})
	default:
		return
	}
	c.Operation = netlist.NewCopy(0).Operation
}
