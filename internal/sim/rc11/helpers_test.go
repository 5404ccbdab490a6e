package rc11_test

import (
	"bytes"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
)

// machine is an engine whose faults fail the test.
type machine struct {
	*rc11.Engine
	tb    testing.TB
	space *memory.Space
}

func newMachine(tb testing.TB, options rc11.Options) *machine {
	space := memory.NewSpace(memory.DefaultLimit)
	return &machine{Engine: rc11.New(space, options), tb: tb, space: space}
}

func weak(seed int) rc11.Options {
	return rc11.Options{Model: consistency.Weak, Seed: uint64(seed)}
}

func (m *machine) global(name string, size uint64) memory.Address {
	address, err := m.space.Allocate(memory.Allocation{Name: name, Size: size})
	if err != nil {
		m.tb.Fatal(err)
	}
	return address
}

func (m *machine) spawn(parent sim.ThreadID) sim.ThreadID {
	child, err := m.Spawn(parent, 0, nil)
	if err != nil {
		m.tb.Fatal(err)
	}
	return child
}

func (m *machine) finishAndJoin(parent, child sim.ThreadID) {
	m.Finish(child, 0)
	m.Join(parent, child, 0, nil)
}

func (m *machine) do(thread sim.ThreadID, action *sim.Action) sim.Outcome {
	outcome, err := m.Perform(thread, 0, action)
	if err != nil {
		m.tb.Fatal(err)
	}
	return outcome
}

// plain stands for no ordering.
const plain ir.Ordering = 0

// access returns an action on an i32, at a site of its own.
func access(kind ir.Kind, contract ir.Contract, address memory.Address, operand uint64) *sim.Action {
	return &sim.Action{
		Kind: kind, Contract: contract, Type: arith.I32, Address: address, Operand: operand,
		Site: &sim.Site{Actor: kind.String()},
	}
}

func contractOf(ordering ir.Ordering) ir.Contract {
	if ordering == plain {
		return ir.Plain{}
	}
	return ir.Atomic{Ordering: ordering, Alignment: 1}
}

func load(address memory.Address, ordering ir.Ordering) *sim.Action {
	return access(ir.Load, contractOf(ordering), address, 0)
}

func store(address memory.Address, value uint64, ordering ir.Ordering) *sim.Action {
	return access(ir.Store, contractOf(ordering), address, value)
}

func update(kind ir.RMWKind, address memory.Address, operand uint64, ordering ir.Ordering) *sim.Action {
	return access(ir.AtomicRMW, ir.RMW{Kind: kind, Access: ir.Atomic{Ordering: ordering, Alignment: 1}}, address, operand)
}

func exchange(contract ir.CompareExchange, address memory.Address, expected, desired uint64) *sim.Action {
	contract.Alignment = 1
	action := access(ir.CmpXchg, contract, address, desired)
	action.Expected = expected
	return action
}

func fence(ordering ir.Ordering) *sim.Action {
	return access(ir.Fence, ir.FenceContract{Ordering: ordering}, 0, 0)
}

func typed(t arith.Type, action *sim.Action) *sim.Action {
	action.Type = t
	return action
}

// recording is a trace in memory.
type recording struct {
	*trace.Writer
	text bytes.Buffer
}

func record(options rc11.Options) *recording {
	r := new(recording)
	r.Writer = trace.NewWriter(&r.text, trace.Header{Memory: options.Model, LocalScopes: options.LocalScopes})
	return r
}

func (r *recording) validate(t *testing.T) error {
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	execution, err := audit.Load(t.Context(), "trace", bytes.NewReader(r.text.Bytes()))
	if err != nil {
		return err
	}
	return execution.Validate(t.Context())
}
