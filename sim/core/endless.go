package core

import (
	"errors"
	"slices"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/memory"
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
func (t *Thread) probeIfDue(outermost *frame) error {
	if t.instructions < t.nextProbe || t.hasCycleLimit() || t.strand != nil || t.Space().IsDelegated() {
		return nil
	}
	t.nextProbe = t.instructions + probeInterval
	// The inner loop now stops at each access and after each jump.
	t.checkSoon()
	t.private = &t.machine.nothing
	defer func() { t.private = t.Space() }()

	// The frames below the marked one cannot change until it returns.
	var mark frame
	markDepth := t.depth + 1
	for effort := 0; effort < probeEffort; effort++ {
		if idle, err := t.advanceIdly(outermost); !idle || err != nil {
			return err
		}
		switch f := t.top; {
		case t.depth < markDepth:
			mark, markDepth = frame{at: f.at, registers: slices.Clone(f.registers)}, t.depth
		case t.depth > markDepth || f.at != mark.at:
			continue
		case slices.Equal(f.registers, mark.registers):
			return ErrEndlessLoop
		}
		effort += len(mark.registers) / registersPerEffort
	}
	return nil
}

// advanceIdly runs to the next jump, or through the next instruction that needs
// [Thread.step]. It is not idle if that changed memory, or if it stopped before one that might.
func (t *Thread) advanceIdly(outermost *frame) (idle bool, err error) {
	f := t.top
	if t.execute(f) {
		return true, nil
	}
	in := f.at
	if in.site.instr == nil {
		if in.op == opReturn && (f == outermost || f.firstLocal < len(t.locals)) {
			return false, nil
		}
		return true, t.step(f)
	}
	switch instr := in.site.instr; {
	case instr.Kind == ssa.Compute, instr.Kind == ssa.Load, instr.Kind == ssa.Fence:
		return true, t.step(f)
	case instr.Kind == ssa.Call:
		if callee, _ := t.callee(f); callee != nil && callee.builtin == nil {
			return true, t.step(f)
		}
	case isAtomic(instr):
		return t.stepKeepingWord(f, f.arg(0))
	case instr.Kind == ssa.Store:
		return t.stepKeepingWord(f, in.address(f.get(in.a), f.get(in.b)))
	}
	return false, nil
}

// stepKeepingWord runs a write to address, and reports whether memory stayed as it was.
func (t *Thread) stepKeepingWord(f *frame, address memory.Address) (kept bool, err error) {
	var before, after [8]byte
	copy(before[:], t.Space().Bytes(address))
	err = t.step(f)
	copy(after[:], t.Space().Bytes(address))
	return before == after, err
}
