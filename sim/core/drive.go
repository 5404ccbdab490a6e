package core

import (
	"cmp"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
)

// driving is the state of a thread whose strand runs it a [sim.Step] at a time. That spares each
// atomic access two switches between coroutines, which cost more than the access.
type driving struct {
	ownStep   sim.Step // made once, as that allocates
	outermost frame    // returns to Go
	// waiting is the access whose turn the thread waits for, or nil.
	waiting *site
	banks   sim.BankSet
	refused bool
	failure error
	// mustCheck is set if the steps have ended for a check, and not at an instruction for the thread itself.
	mustCheck bool
}

// drive runs until a check is due, or until the top frame stands at an instruction that may block.
func (t *Thread) drive(outermost frame) (mustCheck bool, err error) {
	if t.ownStep == nil {
		t.ownStep = t.takeStep
	}
	t.outermost, t.failure, t.mustCheck = outermost, nil, false
	stopped := t.forerunner.Drive(t.ownStep)
	return t.mustCheck, cmp.Or(stopped, t.failure)
}

func (t *Thread) takeStep() (next uint64, more bool) {
	pauses := false
	if at := t.waiting; at != nil {
		if !t.claimInTurn(at) {
			return t.cycles + at.unpaid, true
		}
		t.waiting, pauses = nil, true
		t.failure = t.finishAccess(t.top(), at)
	}
	for t.failure == nil {
		if t.mustCheck = pauses && t.cycles >= t.nextCheck; t.mustCheck {
			break
		}
		switch f, at := t.execute(); {
		case at.task != makeAccess:
			if t.mayBlock(f, at) {
				return 0, false
			}
			pauses, t.failure = t.step(f, at)
		case t.accessEarly(f, at):
			f.At++
			pauses = false
		default:
			t.prepareAccess(f, at)
			t.waiting, t.banks, t.refused = at, t.banksOfAction(), false
			t.handOverLog()
			return t.cycles + at.unpaid, true
		}
	}
	return 0, false
}

// claimInTurn is one round of the loop in [Thread.performShared].
func (t *Thread) claimInTurn(at *site) (granted bool) {
	if t.arrive(at.unpaid); !t.refused {
		t.action.Issued = t.reached
	}
	if t.refused = !t.strand.Claim(t.banks); t.refused {
		t.stall(1)
	}
	return !t.refused
}

func (t *Thread) finishAccess(f frame, at *site) error {
	outcome, err := t.performGranted(at.unpaid)
	if err == nil {
		t.deliver(f, at, outcome)
		f.At++
	}
	return err
}

// mayBlock is false only if [Thread.step] will not wait for another thread.
func (t *Thread) mayBlock(f frame, at *site) bool {
	switch at.task {
	case makeCall:
		callee, _ := t.callee(f, at)
		return callee == nil || callee.builtin != nil
	case leaveFunction:
		return f == t.outermost
	default:
		return !t.runsAhead && at.in.Kind == code.Exit
	}
}
