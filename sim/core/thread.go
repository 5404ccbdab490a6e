package core

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

const (
	// checkInterval is the most cycles between two looks at the context.
	checkInterval = 1 << 16
	// largeBytes is the size from which touching memory takes so long that the
	// context is looked at straight afterwards.
	largeBytes = 1 << 12
	// endlessInstructions stops a thread that has no cycle limit.
	endlessInstructions = 1_000_000_000_000
)

// Thread runs a machine's functions. It holds all the state of a run but memory.
type Thread struct {
	cycles       uint64
	instructions uint64
	nextCheck    uint64 // the cycle at which to look at the limit and the context
	nextProbe    uint64 // the instruction from which to look for an endless loop
	cycleLimit   uint64
	probing      bool
	scratch      bool
	excusesWaits bool
	excused      uint64 // the cycles that do not count towards the limit

	machine *Machine
	ctx     context.Context
	globals []memory.Address // as Program.Globals, with this thread's thread-locals
	broken  error            // why the thread-locals could not be made
	opened  []*function      // whose bodies Call is running
	stack
	sharing
	lead
	lateness
	driving
	marks
}

// NewThread returns a thread, with fresh thread-locals, that stops when ctx ends.
// One made inside a trial of the space must not be used after it.
func (m *Machine) NewThread(ctx context.Context) *Thread {
	t := m.newThread(ctx, slices.Clone(m.globals))
	t.defineThreadLocals()
	return t
}

func (t *Thread) defineThreadLocals() {
	t.broken = t.machine.defineGlobals(t.globals, isPerThread, t.Allocate)
}

// Scratch returns a thread with a clock and stack of its own that shares t's
// context and thread-locals. Inside a trial it shows what a call would cost t.
func (t *Thread) Scratch() *Thread {
	scratch := t.machine.newThread(t.ctx, t.globals)
	scratch.broken, scratch.scratch = t.broken, true
	return scratch
}

// IsScratch reports whether t came from [Thread.Scratch].
func (t *Thread) IsScratch() bool { return t.scratch }

func (m *Machine) newThread(ctx context.Context, globals []memory.Address) *Thread {
	return &Thread{
		machine:    m,
		ctx:        ctx,
		nextProbe:  probeInterval,
		cycleLimit: math.MaxUint64,
		globals:    globals,
		sharing:    sharing{private: m.space},
	}
}

// Symbol returns the address of a function or a global; for a thread-local, that
// of this thread's copy.
func (t *Thread) Symbol(name string) (memory.Address, bool) {
	value, ok := t.machine.symbols[name]
	return t.machine.resolve(value, t.globals), ok
}

// Space returns the machine's memory.
func (t *Thread) Space() *memory.Space { return t.machine.space }

// Context returns the thread's context.
func (t *Thread) Context() context.Context { return t.ctx }

// Pos returns the position of the call that a builtin is serving, or of the program's call into weft's
// C++ library that led to it. It is empty if the program did not make the call.
func (t *Thread) Pos() (pos ir.Position) {
	for f := t.top(); f.Frame != nil; f = f.below() {
		at := t.siteOf(f)
		if pos = at.pos; !at.function.Library {
			break
		}
	}
	return pos
}

// Depth returns how many calls are open.
func (t *Thread) Depth() int { return t.depth() }

// Spend advances the thread's clock.
func (t *Thread) Spend(cycles uint64) { t.cycles += cycles }

// Cycles returns the thread's clock.
func (t *Thread) Cycles() uint64 { return t.cycles }

// Instructions returns how many SSA instructions and block exits have run.
func (t *Thread) Instructions() uint64 { return t.instructions }

// SetCycleLimit stops the thread with [sim.ErrCycleLimit] once its clock has passed
// limit. With 0, only [ErrEndlessLoop] and a far bound on its instructions stop it.
func (t *Thread) SetCycleLimit(limit uint64) {
	if limit == 0 {
		limit = math.MaxUint64
	}
	t.cycleLimit = limit
	t.checkSoon()
}

// ExcuseWaits keeps the time that this thread and those that it spawns are asleep or
// blocked from counting towards the limit.
func (t *Thread) ExcuseWaits() { t.excusesWaits = true }

// CountedCycles returns the cycles that count towards the limit.
func (t *Thread) CountedCycles() uint64 { return t.cycles - t.excused }

func (t *Thread) hasCycleLimit() bool { return t.cycleLimit != math.MaxUint64 }

// RefundCall takes back the cost of the call that a builtin is serving.
func (t *Thread) RefundCall() {
	if t.calls.Top != nil {
		t.cycles -= 1 + t.machine.costs.Bubble
		t.instructions--
	}
}

func (t *Thread) checkSoon() { t.nextCheck = 0 }

func (t *Thread) checkIfLarge(bytes uint64) {
	if bytes >= largeBytes {
		t.checkSoon()
	}
}

// check reports why the thread must stop, if it must.
func (t *Thread) check() error {
	if err := t.endLead(); err != nil {
		return err
	}
	if t.CountedCycles() > t.cycleLimit {
		return fmt.Errorf("%w of %d", sim.ErrCycleLimit, t.cycleLimit)
	}
	if t.instructions > endlessInstructions && !t.hasCycleLimit() {
		return fmt.Errorf("the thread is still running after %d instructions; look for an endless loop, or give --max-cycles",
			uint64(endlessInstructions))
	}
	t.nextCheck = t.cycles + min(checkInterval, t.cycleLimit-t.CountedCycles()) + 1
	if err := t.ctx.Err(); err != nil {
		return err
	}
	// Even a loop that never touches memory lets the other threads catch up.
	if err := t.Synchronize(); err != nil {
		return err
	}
	return t.OfferTile()
}
