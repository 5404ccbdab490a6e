package core

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

func isAtomic(instr *ssa.Instr) bool {
	_, hasOrdering := instr.Contract.(ir.Atomic)
	return hasOrdering || instr.Kind == ssa.AtomicRMW || instr.Kind == ssa.CmpXchg || instr.Kind == ssa.Fence
}

func actionKind(kind ssa.InstrKind) ir.Kind {
	switch kind {
	case ssa.Load:
		return ir.Load
	case ssa.Store:
		return ir.Store
	case ssa.AtomicRMW:
		return ir.AtomicRMW
	case ssa.CmpXchg:
		return ir.CmpXchg
	default:
		return ir.Fence
	}
}

func (t *Thread) plainAccess(f *frame, in *instruction) error {
	at := in.site
	if at.access == nil {
		at.access = t.describeAccess(f, at.instr)
	}
	action := &t.action
	*action = *at.access
	action.Address = in.address(f.get(in.a), f.get(in.b))
	if action.Kind == ir.Store {
		action.Operand = f.get(in.c)
		_, err := t.issue(at)
		return err
	}
	outcome, err := t.issue(at)
	f.set(in.dst, outcome.Value)
	return err
}

func (t *Thread) describeAccess(f *frame, instr *ssa.Instr) *sim.Action {
	action := &sim.Action{Kind: actionKind(instr.Kind), Contract: instr.Contract, MMIO: instr.MMIO, Site: t.Site("")}
	if instr.Kind == ssa.Store {
		action.Type = f.typeOf(instr.Args[1])
	} else {
		action.Type = f.typeOf(instr.Results[0])
	}
	return action
}

// atomic runs every atomic access and fence.
func (t *Thread) atomic(f *frame, at *site) error {
	if err := t.noticeSpin(); err != nil {
		return err
	}
	instr, action := at.instr, &t.action
	*action = sim.Action{Kind: actionKind(instr.Kind), Contract: instr.Contract, Site: t.Site("")}
	switch instr.Kind {
	case ssa.Load:
		action.Address, action.Type = f.arg(0), f.typeOf(instr.Results[0])
	case ssa.Store, ssa.AtomicRMW:
		action.Address, action.Type, action.Operand = f.arg(0), f.typeOf(instr.Args[1]), f.arg(1)
	case ssa.CmpXchg:
		action.Address, action.Type = f.arg(0), f.typeOf(instr.Args[1])
		action.Expected, action.Operand = f.arg(1), f.arg(2)
	}
	outcome, err := t.issue(at)
	for i, result := range at.results {
		f.set(result, [...]uint64{outcome.Value, arith.Bool(outcome.Success)}[i])
	}
	return err
}

// issue performs t.action for an instruction, whose straight run pays its latency.
func (t *Thread) issue(at *site) (sim.Outcome, error) {
	if t.strand == nil {
		return performAlone(t.Space(), &t.action)
	}
	return t.performShared(at.unpaid)
}

// Perform makes an access for a builtin, and spends its latency.
func (t *Thread) Perform(action sim.Action) (outcome sim.Outcome, err error) {
	t.action = action
	if t.strand == nil {
		outcome, err = performAlone(t.Space(), &t.action)
	} else {
		outcome, err = t.performShared(0)
	}
	t.Spend(t.machine.costs.latency(action.Kind))
	return outcome, err
}

// performShared issues t.action after delay, and stalls until its banks are free.
func (t *Thread) performShared(delay uint64) (sim.Outcome, error) {
	action, costs := &t.action, &t.machine.costs
	action.Issued = t.cycles + delay
	var banks uint64
	if action.Kind != ir.Fence {
		banks = costs.Banks.Touched(action.Address, uint64(action.Type.Bytes()))
	}
	for {
		if err := t.reach(t.cycles + delay); err != nil {
			return sim.Outcome{}, err
		}
		if t.strand.Claim(banks) {
			break
		}
		t.cycles++
		t.stalls++
	}
	action.Retires = t.cycles + delay + costs.latency(action.Kind)
	outcome, err := t.strand.Perform(action)
	t.cycles += outcome.Delay
	return outcome, err
}

// performAlone is for a program's only thread: each access sees the newest write,
// and a fence has nothing to do.
func performAlone(space *memory.Space, action *sim.Action) (sim.Outcome, error) {
	address, size := action.Address, action.Type.Bytes()
	switch {
	case action.MMIO:
		return sim.Outcome{}, errors.New("a thread reaches devices only through a strand")
	case action.Kind == ir.Fence:
		return sim.Outcome{}, nil
	case action.Kind == ir.Store:
		return sim.Outcome{}, space.Store(address, size, action.Operand)
	}
	old, err := space.Load(address, size)
	outcome := sim.Outcome{Value: old & action.Type.Mask()}
	switch {
	case err != nil:
	case action.Kind == ir.AtomicRMW:
		err = space.Store(address, size, action.Contract.(ir.RMW).Kind.Apply(action.Type, outcome.Value, action.Operand))
	case action.Kind == ir.CmpXchg && outcome.Value == action.Expected:
		outcome.Success, err = true, space.Store(address, size, action.Operand)
	}
	return outcome, err
}
