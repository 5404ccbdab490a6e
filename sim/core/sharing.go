package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// sharing is a thread's part in a program that has several, or is observed.
type sharing struct {
	// private is the memory that register code may reach by itself: all of it while
	// the thread is alone or runs ahead, and otherwise none.
	private   *memory.Space
	offered   sim.Strand    // to take when the thread first spawns or waits
	strand    sim.Strand    // nil while the thread is alone
	mover     sim.Mover     // the offered strand, if it is one
	allocator sim.Allocator // likewise
	turns     Turns         // nil if the thread has a tile of its own
	id        sim.ThreadID

	reached        uint64
	movesEnd       uint64 // what the clock must show once the running instruction's bytes are moved
	waited, stalls uint64
	action         sim.Action   // reused, as it escapes
	issuer         *site        // of the action; nil if a builtin makes it
	payload        *sim.Payload // of its latest vector access
}

// Offer gives the thread the strand that it needs once it is no longer alone.
func (t *Thread) Offer(strand sim.Strand) {
	t.offered, t.id = strand, strand.Thread()
	t.mover, _ = strand.(sim.Mover)
	t.forerunner, _ = strand.(sim.Forerunner)
	t.allocator, _ = strand.(sim.Allocator)
}

// Share sends all further accesses through the offered strand.
func (t *Thread) Share() {
	if t.strand == nil {
		t.strand, t.private = t.offered, &t.machine.nothing
	}
}

// Strand returns nil while the thread is alone.
func (t *Thread) Strand() sim.Strand { return t.strand }

// ID returns the thread's number.
func (t *Thread) ID() sim.ThreadID { return t.id }

// Wait advances the thread's clock while it does nothing.
func (t *Thread) Wait(cycles uint64) {
	t.cycles += cycles
	t.waited += cycles
	if t.excusesWaits {
		t.excused += cycles
	}
}

// Waited returns the cycles in which the thread slept or was blocked.
func (t *Thread) Waited() uint64 { return t.waited }

// Stalls returns the cycles in which its host core found a bank taken.
func (t *Thread) Stalls() uint64 { return t.stalls }

// Synchronize lets the other threads catch up with this one's clock.
func (t *Thread) Synchronize() error {
	if t.strand == nil {
		return nil
	}
	return t.reach(0)
}

// Site returns the place of the running instruction, as that of a builtin's accesses
// or, without its name, the instruction's own.
func (t *Thread) Site(builtin string) *sim.Site {
	if t.calls.Top == nil {
		return t.machine.outermostSite(builtin)
	}
	at := t.siteOf(t.top())
	return at.named(cmp.Or(builtin, at.function.readableName()))
}

func (s *site) named(actor string) *sim.Site {
	s = cmp.Or(s.original, s)
	if s.shared == nil || s.shared.Actor != actor {
		s.shared = &sim.Site{Actor: actor, Pos: s.pos}
	}
	return s.shared
}

func (m *Machine) outermostSite(builtin string) *sim.Site {
	if m.outermost[builtin] == nil {
		m.outermost[builtin] = &sim.Site{Actor: builtin}
	}
	return m.outermost[builtin]
}

// Touch reports a plain access to bytes that the caller is about to move. The site
// is as [Thread.Site] has it.
func (t *Thread) Touch(address memory.Address, size uint64, write bool, builtin string) error {
	err := t.Announce(address, size, write, builtin)
	if err == nil && t.machine.hierarchy != nil {
		t.timeMove(address, size, write)
	}
	return err
}

// Announce is [Thread.Touch] for bytes that do not pass through the caches.
func (t *Thread) Announce(address memory.Address, size uint64, write bool, builtin string) error {
	if t.strand == nil || size == 0 {
		return nil
	}
	err := t.touchShared(address, size, write, builtin)
	if err != nil || t.mover == nil || t.Space().Check(address, size, write) != nil {
		return err
	}
	cycle := t.cycles + t.unpaid()
	done, err := t.mover.Moved(cycle, address, size, write)
	if err == nil {
		t.movesEnd = max(t.movesEnd, t.cycles+done-cycle)
	}
	return err
}

// finishMoves comes at the end of an instruction, so that no other thread runs in the middle of one.
func (t *Thread) finishMoves() { t.holdUntil(t.pipelineCycle(0), t.movesEnd) }

func (t *Thread) touchShared(address memory.Address, size uint64, write bool, builtin string) error {
	if t.runsAhead && builtin == "" {
		t.checkEarly() // an instruction's bytes need no bank, and so no turn
	} else if err := t.reach(t.unpaid()); err != nil {
		return err
	}
	// What lies outside the allocation is the caller's to fault on.
	size = min(size, t.Space().Remaining(address))
	return t.strand.Touch(address, size, write, t.Site(builtin))
}

// unpaid returns the cycles by which the clock lags the running instruction.
func (t *Thread) unpaid() uint64 {
	if t.calls.Top == nil {
		return 0
	}
	return t.siteOf(t.top()).unpaid
}

// Allocate returns new memory at an address that other threads have no influence on.
func (t *Thread) Allocate(a memory.Allocation) (memory.Address, error) {
	if a.Kind == memory.Stack && a.Align == 0 {
		a.Align = t.machine.localAlignment // a graph does not say what its locals need
	}
	base, err := t.Space().AllocateFor(memory.Owner(t.id), a)
	if t.allocator != nil && err == nil {
		t.allocator.Allocated(base, a)
	}
	return base, err
}

// Free ends an allocation, which counts as a write to all of it.
func (t *Thread) Free(base memory.Address, kind memory.Kind, builtin string) error {
	if t.allocator != nil {
		t.allocator.Freeing(base, t.Site(builtin))
	} else if t.strand != nil {
		size := t.Space().Remaining(base)
		if size > 0 {
			if err := t.touchShared(base, size, true, builtin); err != nil {
				return err
			}
		}
		t.strand.Forget(base, size)
	}
	return t.Space().FreeFor(memory.Owner(t.id), base, kind)
}

// Spawn runs body on a new thread, which has a host core of its own.
func (t *Thread) Spawn(site *sim.Site, body func(*Thread) error) (sim.ThreadID, error) {
	t.Share()
	t.Space().Split()
	if err := t.Synchronize(); err != nil {
		return 0, err
	}
	child := t.machine.newThread(t.ctx, slices.Clone(t.machine.globals))
	child.cycles, child.cycleLimit = t.cycles+1, t.cycleLimit
	child.excusesWaits, child.excused = t.excusesWaits, t.excused
	return t.strand.Spawn(func(strand sim.Strand) error {
		child.Offer(strand)
		child.Share()
		child.defineThreadLocals()
		if err := body(child); err != nil {
			return err
		}
		return child.end(site.Actor)
	}, site)
}

func (t *Thread) end(builtin string) error {
	for id, global := range t.machine.program.Globals {
		if !isPerThread(global) {
			continue
		}
		if err := t.Free(t.globals[id], memory.Global, builtin); err != nil {
			return err
		}
	}
	return t.Synchronize()
}

// Join waits for another thread's end.
func (t *Thread) Join(other sim.ThreadID, site *sim.Site) error {
	if err := t.Synchronize(); err != nil {
		return err
	}
	return t.resumeAt(t.strand.Join(other, site))
}

// Await blocks until the object that the last action read may have another value.
func (t *Thread) Await(site *sim.Site) error {
	if t.strand == nil {
		// The strand must see the read before it can wait on it.
		t.Share()
		return nil
	}
	return t.resumeAt(t.strand.Await(site))
}

func (t *Thread) resumeAt(cycle uint64, err error) error {
	if err != nil {
		return err
	}
	t.Wait(cycle - min(cycle, t.cycles))
	return t.check()
}
