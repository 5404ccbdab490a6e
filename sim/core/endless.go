package core

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// ErrEndlessLoop is the cause of the error of a thread that is alone and has come back
// to an instruction with nothing changed.
var ErrEndlessLoop = errors.New("endless loop: it changes nothing, and there is no other thread to end it; check its condition")

const (
	// probeInterval is the number of instructions between two probes.
	probeInterval = 1 << 25
	// probeEffort bounds a probe, in jumps, calls and accesses.
	probeEffort = 1 << 12
	// registersPerEffort is how many are compared in the time of one of those.
	registersPerEffort = 64
)

// probeIfDue runs the thread a little further, slowly, and fails if it meets the same
// state twice. It gives up at whatever may change more than registers. The frame
// outermost returns to Go.
func (t *Thread) probeIfDue(outermost frame) error {
	if t.instructions < t.nextProbe || t.hasCycleLimit() || t.strand != nil || t.Space().IsDelegated() {
		return nil
	}
	t.nextProbe = t.instructions + probeInterval
	// Register code now stops at each access, call and return, and at the head of each loop.
	t.checkSoon()
	t.calls.UnlinkAll()
	t.private, t.probing = &t.machine.nothing, true
	defer func() { t.private, t.probing = t.Space(), false }()

	// The frames below the marked one cannot change until it returns. Marks are also renewed, ever
	// more seldom, as the first may hold registers that compiled code had no need to write back.
	var marked []uint64
	var markedAt code.PC
	markDepth, renewal := t.depth()+1, 1
	for effort := 0; effort < probeEffort; effort++ {
		if idle, err := t.advanceIdly(outermost); !idle || err != nil {
			return err
		}
		f := t.top()
		registers := f.Registers()[code.Argument(0):]
		switch {
		case f.depth() > markDepth:
			continue
		case f.depth() == markDepth && f.At == markedAt && slices.Equal(registers, marked):
			return ErrEndlessLoop
		case f.depth() < markDepth || effort >= renewal:
			marked, markedAt, markDepth, renewal = slices.Clone(registers), f.At, f.depth(), 2*effort+1
		case f.At != markedAt:
			continue
		}
		effort += len(marked) / registersPerEffort
	}
	return nil
}

// advanceIdly runs through the next instruction that needs [Thread.step]. It is not idle if that
// changed memory, or if it stopped before one that might.
func (t *Thread) advanceIdly(outermost frame) (idle bool, err error) {
	f, at := t.execute()
	switch at.task {
	case makeAccess:
		if at.instr.Kind == ssa.Vector && at.instr.Shape.Kind != ir.Load {
			return false, nil
		}
		t.prepareAccess(f, at)
		return t.stepKeepingWord(f, at, t.action.Address)
	case makeCall:
		callee, _ := t.callee(f, at)
		idle = callee != nil && callee.builtin == nil
	default:
		idle = at.task == pauseForCheck || at.task == leaveFunction && f != outermost
	}
	if idle {
		_, err = t.step(f, at)
	}
	return idle, err
}

// stepKeepingWord runs an access to address, and reports whether memory stayed as it was.
func (t *Thread) stepKeepingWord(f frame, at *site, address memory.Address) (kept bool, err error) {
	var before, after [8]byte
	copy(before[:], t.Space().Bytes(address))
	_, err = t.step(f, at)
	copy(after[:], t.Space().Bytes(address))
	return before == after, err
}
