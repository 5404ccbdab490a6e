package core

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

// action returns what each execution of an access has in common.
func (s *site) action() *sim.Action {
	if s.access == nil {
		s.describeAccess()
	}
	return s.access
}

func (s *site) describeAccess() {
	instr, f := s.instr, s.function
	s.access = &sim.Action{Kind: instr.ActorKind(), Contract: instr.Contract, MMIO: instr.MMIO, Beat: instr.Beat, Site: s.named(f.Name)}
	switch instr.Kind {
	case ssa.Load:
		s.access.Type = f.Values[instr.Results[0]].Type
	case ssa.Store, ssa.AtomicRMW, ssa.CmpXchg:
		s.access.Type = f.Values[instr.Args[1]].Type
	}
}

// access makes an access in its turn. The instruction's straight run pays its latency.
func (t *Thread) access(f frame, at *site) (err error) {
	t.prepareAccess(f, at)
	outcome, err := t.performAfter(at.unpaid)
	t.deliver(f, at, outcome)
	return err
}

// prepareAccess sets t.action to the access at which f stands, and waits for what must come before it.
func (t *Thread) prepareAccess(f frame, at *site) {
	if at.plain == nil {
		t.drain(at.unpaid)
	} else {
		t.catchUp(at.unpaid)
	}
	in, registers, action := &at.in, f.Registers(), &t.action
	*action, t.issuer = *at.action(), at
	if in.Kind != code.Exit {
		action.Address, action.Operand = in.Address(registers), registers[in.C]
		return
	}
	if at.instr.Kind == ssa.Vector {
		t.gatherLanes(f, at)
		return
	}
	switch args := at.args; action.Kind {
	case ir.AtomicRMW:
		action.Address, action.Operand = registers[args[0]], registers[args[1]]
	case ir.CmpXchg:
		action.Address, action.Expected, action.Operand = registers[args[0]], registers[args[1]], registers[args[2]]
	}
}

func (t *Thread) deliver(f frame, at *site, outcome sim.Outcome) {
	if outcome.Delay > 0 && at.plain != nil {
		t.overlap(t.pipelineCycle(at.unpaid), t.action.Address, at.plain, outcome.Delay)
	} else {
		t.hold(outcome.Delay)
	}
	switch at.instr.Kind {
	case ssa.Load:
		f.set(at.in.Dst, outcome.Value)
	case ssa.AtomicRMW:
		f.set(at.results[0], outcome.Value)
	case ssa.CmpXchg:
		f.set(at.results[0], outcome.Value)
		f.set(at.results[1], arith.Bool(outcome.Success))
	case ssa.Vector:
		t.scatterLanes(f, at, outcome)
	}
}

// Perform makes an access for a builtin, and spends its latency.
func (t *Thread) Perform(action sim.Action) (sim.Outcome, error) {
	t.action, t.issuer = action, nil
	outcome, err := t.performAfter(0)
	t.hold(outcome.Delay)
	t.Spend(t.machine.costs.latency(action.Kind, action.Contract))
	return outcome, err
}

// performAfter issues t.action after delay.
func (t *Thread) performAfter(delay uint64) (sim.Outcome, error) {
	if t.strand != nil {
		return t.performShared(delay)
	}
	outcome, err := (&memtime.Private{Space: t.Space()}).Perform(&t.action)
	outcome.Delay = t.timeAction(t.cycles + delay)
	return outcome, err
}

// performShared issues t.action after delay, and stalls until its banks are free.
func (t *Thread) performShared(delay uint64) (sim.Outcome, error) {
	if err := t.reach(delay); err != nil {
		return sim.Outcome{}, err
	}
	t.action.Issued = t.cycles + delay
	for banks := t.banksOfAction(); !t.strand.Claim(banks); {
		t.stall(1)
		if err := t.reach(delay); err != nil {
			return sim.Outcome{}, err
		}
	}
	return t.performGranted(delay)
}

func (t *Thread) banksOfAction() sim.BankSet {
	if t.action.Kind == ir.Fence {
		return 0
	}
	if t.action.Payload != nil {
		return t.machine.costs.banks().Spanned(t.action.Address, t.action.Size())
	}
	return t.machine.costs.banks().Touched(t.action.Address, uint64(t.action.Type.Bytes()))
}

func (t *Thread) performGranted(delay uint64) (sim.Outcome, error) {
	late := t.timeAction(t.cycles + delay)
	t.action.Retires = t.cycles + delay + t.machine.costs.latency(t.action.Kind, t.action.Contract) + late
	outcome, err := t.strand.Perform(&t.action)
	outcome.Delay += late
	return outcome, err
}
