package core

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/memory"
)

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

// action returns what each execution of an access in f has in common.
func (s *site) action(f *function) *sim.Action {
	if s.access == nil {
		s.describeAccess(f)
	}
	return s.access
}

func (s *site) describeAccess(f *function) {
	instr := s.instr
	s.access = &sim.Action{Kind: actionKind(instr.Kind), Contract: instr.Contract, MMIO: instr.MMIO, Site: s.named(f.Name)}
	switch instr.Kind {
	case ssa.Load:
		s.access.Type = f.Values[instr.Results[0]].Type
	case ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
		s.access.Type = f.Values[instr.Args[1]].Type
	}
}

// access makes a load or a store that register code could not.
func (t *Thread) access(f frame, at *site, in *code.Instr) error {
	if t.runsAhead && len(t.early) < maxLead && at.isOrdinary() && t.accessEarly(f, at, in) {
		return nil
	}
	if _, isAtomic := at.instr.Contract.(ir.Atomic); isAtomic {
		if err := t.noticeSpin(); err != nil {
			return err
		}
	}
	registers := f.Registers()
	t.action = *at.action(t.functionOf(f))
	t.action.Address, t.action.Operand = in.Address(registers), registers[in.C]
	outcome, err := t.issue(at)
	if in.Kind == code.Load {
		registers[in.Dst] = outcome.Value
	}
	return err
}

// update runs an atomic read-modify-write, a compare-exchange or a fence.
func (t *Thread) update(f frame, at *site) error {
	if err := t.noticeSpin(); err != nil {
		return err
	}
	action := &t.action
	*action = *at.action(t.functionOf(f))
	switch action.Kind {
	case ir.AtomicRMW:
		action.Address, action.Operand = f.arg(0), f.arg(1)
	case ir.CmpXchg:
		action.Address, action.Expected, action.Operand = f.arg(0), f.arg(1), f.arg(2)
	}
	outcome, err := t.issue(at)
	for i := range at.instr.Results {
		f.setResult(i, [...]uint64{outcome.Value, arith.Bool(outcome.Success)}[i])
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
	if err := t.reach(delay); err != nil {
		return sim.Outcome{}, err
	}
	action.Issued = t.cycles + delay
	var banks uint64
	if action.Kind != ir.Fence {
		banks = costs.Banks.Touched(action.Address, uint64(action.Type.Bytes()))
	}
	for !t.strand.Claim(banks) {
		t.cycles++
		t.stalls++
		if err := t.reach(delay); err != nil {
			return sim.Outcome{}, err
		}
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
