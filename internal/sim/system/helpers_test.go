package system_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

// run is a program that a test performs by hand.
type run struct {
	*system.Simulator
	space  *memory.Space
	engine *rc11.Engine
	main   sim.Strand
	now    uint64
	bodies map[sim.ThreadID]func(sim.Strand) error
}

func start(ctx context.Context, model consistency.Model, options system.Options) (*run, error) {
	r := &run{space: memory.NewSpace(memory.DefaultLimit), bodies: map[sim.ThreadID]func(sim.Strand) error{}}
	var err error
	if r.Simulator, err = system.Start(ctx, r.space, options); err != nil {
		return nil, err
	}
	r.engine = rc11.New(r.space, rc11.Options{Model: model, Provider: r.Provider()})
	r.main = r.Strand(inline{run: r}, nil)
	return r, nil
}

func (r *run) allocate(size uint64) memory.Address {
	return testenv.OrPanic(r.space.Allocate(memory.Allocation{Kind: memory.Heap, Size: size}))
}

// inline is a strand that runs each thread to its end when it is joined.
type inline struct {
	sim.Strand
	run *run
	id  sim.ThreadID
}

func (s inline) Thread() sim.ThreadID { return s.id }

func (s inline) Reach(cycle uint64) error {
	s.run.now = max(s.run.now, cycle)
	return nil
}

func (s inline) Perform(action *sim.Action) (sim.Outcome, error) {
	return s.run.engine.Perform(s.id, s.run.now, action)
}

func (s inline) Spawn(body func(sim.Strand) error, site *sim.Site) (sim.ThreadID, error) {
	id, err := s.run.engine.Spawn(s.id, s.run.now, site)
	s.run.bodies[id] = body
	return id, err
}

func (s inline) Join(id sim.ThreadID, site *sim.Site) (uint64, error) {
	err := s.run.bodies[id](inline{run: s.run, id: id})
	s.run.engine.Finish(id, s.run.now)
	s.run.engine.Join(s.id, id, s.run.now, site)
	return s.run.now, err
}

// action returns a 4-byte access, or a fence. The operands are as a compare-exchange has them,
// or the one of a store or an update.
func action(contract string, address memory.Address, operands ...uint64) *sim.Action {
	a := &sim.Action{Kind: ir.Load, Contract: testenv.OrPanic(ir.ParseContract(contract)), Type: arith.I32, Address: address, Site: &sim.Site{}}
	if len(operands) > 0 {
		a.Kind, a.Expected, a.Operand = ir.Store, operands[0], operands[len(operands)-1]
	}
	switch a.Contract.(type) {
	case ir.RMW:
		a.Kind = ir.AtomicRMW
	case ir.CompareExchange:
		a.Kind = ir.CmpXchg
	case ir.FenceContract:
		a.Kind = ir.Fence
	}
	return a
}
