package wheel

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/memtime"
)

// access is the state of a memory instruction whose effect must not be repeated: one that
// goes through a port, or an update. It is issued when it first asks for its banks,
// linearizes when it gets them, and retires after the memory's latency.
//
// It keeps the answers of its latest cycle, so that the wheel can run a cycle again in
// which replay broke off.
type access struct {
	sim.Action
	mask uint64 // of the word that it gives

	claimedAt uint64
	refused   bool // it has been issued and waits for a bank

	performedAt uint64
	outcome     sim.Outcome
	err         error

	memtime.Retirement
}

func newAccess(in *fabric.Instruction) *access {
	a := &access{claimedAt: Never, performedAt: Never}
	a.Action = sim.Action{Kind: actionKind(in.Kind), Contract: in.Contract, Type: in.Access, MMIO: in.MMIO}
	if in.Kind != fabric.Store {
		a.mask = in.Access.Mask()
	}
	return a
}

func actionKind(kind fabric.Kind) ir.Kind {
	switch kind {
	case fabric.Load:
		return ir.Load
	case fabric.Store:
		return ir.Store
	case fabric.AtomicRMW:
		return ir.AtomicRMW
	case fabric.CmpXchg:
		return ir.CmpXchg
	default:
		return ir.Fence
	}
}

// Answer is what has come of an access.
type Answer struct {
	Value            uint64
	Late             uint64 // the cycles that the memory adds to its latency
	Refused, Success bool
}

// Calls reports whether another engine must leave the access of s to [Wheel.Access].
func (s *Slot) Calls() bool { return s.access != nil }

// Asked notes a request that another engine has made by itself.
func (s *Slot) Asked(address, cycle uint64) { s.address, s.askedAt = address, cycle }

// LatestAnswer is for a slot that has just fired.
func (s *Slot) LatestAnswer() Answer {
	return Answer{Value: s.access.outcome.Value, Late: s.late, Success: s.access.outcome.Success}
}

// Access makes the access of s in cycle Now, for another engine. With a port it asks for the
// banks first; without one, the caller has got them.
func (w *Wheel) Access(s *Slot, address, expected, operand uint64) (Answer, error) {
	s.Asked(address, w.Now)
	if w.Port != nil && s.UsesBanks && !w.claimShared(s.access, w.Banks.Touched(address, s.size)) {
		return Answer{Refused: true}, nil
	}
	w.perform(s, expected, operand)
	return s.LatestAnswer(), s.access.err
}

// executeAccess is [Wheel.execute] for a slot that has an access.
func (w *Wheel) executeAccess(s *Slot) (word uint64, given Outcome, err error) {
	a, gate := s.access, s.Latches[fabric.Gate] != 0
	w.perform(s, s.Latches[fabric.B], s.Latches[fabric.C])
	if s.Kind == fabric.CmpXchg {
		gate = a.outcome.Success
	}
	if s.Loops {
		s.iterate(a.outcome.Value, gate, w.Now)
	}
	return a.outcome.Value, Gives(gate), a.err
}

// perform gives the access of s its effect and its outcome, unless it has had them in this cycle.
func (w *Wheel) perform(s *Slot, expected, operand uint64) {
	a := s.access
	if a.performedAt == w.Now {
		return
	}
	a.performedAt = w.Now
	if w.Port == nil {
		a.outcome.Value, a.outcome.Success, a.err = w.atomic(s, expected, operand)
		return
	}
	if s.Kind == fabric.CmpXchg {
		a.Expected = expected
	}
	if s.UsesBanks {
		a.Address, a.Operand = s.address, operand
	} else {
		a.Issued = w.ThreadCycle()
	}
	a.Retires = w.ThreadCycle() + s.Latency
	a.outcome, a.err = w.Port.Strand.Perform(&a.Action)
	a.outcome.Value &= a.mask
	s.late = a.Retire(w.Now+s.Latency, a.outcome.Delay)
}

// atomic performs a read-modify-write or a compare-exchange in one step.
func (w *Wheel) atomic(s *Slot, expected, operand uint64) (old uint64, wrote bool, err error) {
	in := &s.Source.Instruction
	old, err = w.Space.Load(s.address, int(s.size))
	if err != nil {
		return 0, false, err
	}
	old &= s.mask
	if rmw, ok := in.Contract.(ir.RMW); ok {
		operand = rmw.Kind.Apply(in.Access, old, operand)
	} else if old != expected {
		return old, false, nil
	}
	return old, true, w.Space.Store(s.address, int(s.size), operand)
}
