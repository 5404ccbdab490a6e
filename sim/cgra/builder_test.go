package cgra

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// builder makes netlists by hand. Slot i is called "s<i>", is at line i+1 and has
// PE i to itself. Edges start with no registers and eight credits.
type builder struct {
	testing.TB
	netlist configabi.Netlist
}

// add appends an instruction in text form, fed by the slots from in operand order.
func (b *builder) add(text string, from ...int) int {
	b.Helper()
	id := len(b.netlist.Slots)
	s := configabi.Slot{
		Node:  fabric.NodeID(id),
		Debug: configabi.Debug{Name: fmt.Sprint("s", id), Pos: ir.Position{File: "k.c", Line: int32(id + 1)}},
	}
	var err error
	if s.Instruction, err = fabric.ParseInstruction(text); err != nil {
		b.Fatalf("%s: %v", text, err)
	}
	for i, operand := range s.Instruction.Operands {
		if operand.HasEdge() {
			s.Edges[i], from = configabi.Edge{From: from[0], Credits: 8}, from[1:]
		}
		if operand.Mode == fabric.Parameter {
			b.netlist.Params = max(b.netlist.Params, int(operand.Value)+1)
		}
	}
	if s.Instruction.Kind == fabric.Result {
		b.netlist.Results = max(b.netlist.Results, s.Instruction.Result+1)
	}
	b.netlist.Slots = append(b.netlist.Slots, s)
	return id
}

func (b *builder) edge(slot, operand int) *configabi.Edge {
	return &b.netlist.Slots[slot].Edges[operand]
}

// share moves a slot to the PE of the slot before it.
func (b *builder) share(slot int) {
	previous, s := &b.netlist.Slots[slot-1], &b.netlist.Slots[slot]
	s.Node, s.Index = previous.Node, previous.Index+1
}

// fabric returns enough PEs for the netlist. Multiplying takes 3 cycles, memory
// 2 and all else 1.
func (b *builder) fabric() *fabric.Fabric {
	pe := fabric.Node{Slots: fabric.MaxSlots, ControlLatency: 1, MemoryPort: true}
	pe.OpLatency = slices.Repeat([]int{1}, len(arith.BaseOps()))
	pe.OpLatency[arith.Mul], pe.OpLatency[arith.MulAdd] = 3, 3
	return &fabric.Fabric{
		Nodes:  slices.Repeat([]fabric.Node{pe}, len(b.netlist.Slots)),
		Memory: fabric.Memory{Banks: 8, Interleave: 8, LoadLatency: 2, StoreLatency: 2, AtomicLatency: 2},
	}
}

func newEngine(t testing.TB, f *fabric.Fabric, n *configabi.Netlist, space *memory.Space, options Options) *Engine {
	t.Helper()
	e, err := New(f, n, space, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// newSpace returns a space with one allocation that holds data, and its address.
func newSpace(t testing.TB, data []byte) (*memory.Space, uint64) {
	t.Helper()
	space := memory.NewSpace(memory.DefaultLimit)
	base, err := space.Allocate(memory.Allocation{Name: "data", Size: uint64(len(data))})
	if err != nil {
		t.Fatal(err)
	}
	copy(space.Writable(base), data)
	return space, base
}
