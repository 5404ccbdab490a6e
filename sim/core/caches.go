package core

import (
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// Hierarchy is a memory that may take longer than its latencies say.
type Hierarchy interface {
	// NewTimer describes an instruction whose accesses have so many bytes, or 0 if that varies.
	NewTimer(pos ir.Position, kind caches.Kind, bytes int) Timer
	LineBytes() uint32
}

// Timer times the accesses of one instruction. Both methods make an access in a cycle, and return
// by how many it is late. If the timer is a [caches.Site], compiled code makes the hits itself.
type Timer interface {
	// Delay times an access as it issues. No later access of the thread may have an earlier cycle.
	Delay(cycle uint64, address memory.Address) uint64
	// Move times any other access, such as part of a copy, whose cycle may lie ahead of the core.
	Move(cycle uint64, address memory.Address, bytes uint32) uint64
}

// timers holds the timers of a site, each of which is made when it is first needed.
type timers struct {
	own    Timer                    // of a load, a store or an atomic
	movers [caches.Update + 1]Timer // by kind, for a bulk instruction or a builtin
}

func (m *Machine) timerOf(at *site) Timer {
	if at.own == nil {
		at.own = m.hierarchy.NewTimer(at.pos, caches.KindOf(at.action().Kind), at.accessBytes())
	}
	return at.own
}

// quickSite returns nil unless compiled code may make the hits of an instruction.
func (m *Machine) quickSite(at *site) *caches.Site {
	if at.plain == nil {
		return nil
	}
	quick, _ := m.timerOf(at).(*caches.Site)
	return quick
}

// moverFor returns the timer for what the running instruction or builtin does besides an access of its own.
func (t *Thread) moverFor(kind caches.Kind) Timer {
	at := &t.machine.nowhere
	if t.calls.Top != nil {
		at = t.siteOf(t.top())
	}
	if at.movers[kind] == nil {
		at.movers[kind] = t.machine.hierarchy.NewTimer(at.pos, kind, 0)
	}
	return at.movers[kind]
}

// timeAction returns by how much the caches delay t.action, which issues in a cycle.
func (t *Thread) timeAction(cycle uint64) uint64 {
	switch action := &t.action; {
	case t.machine.hierarchy == nil || action.Kind == ir.Fence || action.MMIO:
		return 0
	case t.issuer != nil:
		return t.machine.timerOf(t.issuer).Delay(cycle, action.Address)
	default:
		return t.moverFor(caches.KindOf(action.Kind)).Move(cycle, action.Address, uint32(action.Size()))
	}
}

// timeMove times the bytes that a copy or the library moves. It asks for each line as it
// reaches it, and waits for none until it ends.
func (t *Thread) timeMove(address memory.Address, size uint64, write bool) {
	kind := caches.Read
	if write {
		kind = caches.Write
	}
	mover, unpaid, line := t.moverFor(kind), t.unpaid(), uint64(t.machine.hierarchy.LineBytes())
	t.movedUntil = max(t.movedUntil, (t.cycles+unpaid)*wordBytes)
	for end := address + min(size, t.Space().Remaining(address)); address < end; {
		part := min(end-address, line-address%line)
		delay := mover.Move(t.movedUntil/wordBytes, address, uint32(part))
		address, t.movedUntil = address+part, t.movedUntil+part
		if delay > 0 {
			t.movesEnd = max(t.movesEnd, t.movedUntil/wordBytes+delay-unpaid)
		}
	}
}

// WaitForMemory holds the core for some cycles, which count as its [Thread.MemoryStalls].
func (t *Thread) WaitForMemory(cycles uint64) { t.hold(cycles) }

// SpendOnCopy spends what a memcpy of so many bytes takes while memory is on time.
func (t *Thread) SpendOnCopy(bytes uint64) { t.Spend(t.machine.costs.bulk(ssa.MemCopy, bytes)) }
