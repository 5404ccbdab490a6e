package threads

import "github.com/weft/weft/sim"

// exactActions is how many actions a run performs in strict order of time before any thread may
// run ahead. A short program with a race thus gets exactly the result that the timing rules give.
const exactActions = 10_000

// backlog holds the accesses that a thread made ahead of the clock, and that must still claim their banks.
type backlog struct {
	accesses []sim.EarlyAccess // that have no banks yet
	end      uint64            // the cycle to reach after them
	stalls   uint64
}

// MayRunAhead implements [sim.Forerunner]. Threads that share tiles may lose theirs between any two accesses.
func (t *strand) MayRunAhead() bool {
	return t.actions >= exactActions && t.tiles == nil && t.memory.AllowsLateReports()
}

// CheckEarly implements [sim.Forerunner].
func (t *strand) CheckEarly(accesses []sim.EarlyAccess) {
	last := &accesses[len(accesses)-1]
	t.address, t.lastSite = last.Address, last.Place.Site
	if t.memory.Accessed(t.id, accesses); len(t.memory.Races()) == 0 {
		return
	}
	// A plain write to what others wait for is a race, but it does wake them.
	for i := range accesses {
		if accesses[i].Place.Write {
			t.wakeWaiters(&sim.Action{Address: accesses[i].Address, Retires: accesses[i].Cycle})
		}
	}
}

// Owe implements [sim.Forerunner].
func (t *strand) Owe(accesses []sim.EarlyAccess) { t.backlog = backlog{accesses: accesses} }

// Stalls implements [sim.Forerunner].
func (t *strand) Stalls() uint64 { return t.backlog.stalls }

// claimOwed claims the banks for the oldest access in the backlog, or stalls a cycle if they are taken.
func (t *strand) claimOwed() {
	b := &t.backlog
	if len(t.ready) == 1 && t.taken == 0 && t.now == b.accesses[0].Cycle+b.stalls {
		b.accesses = b.accesses[len(b.accesses)-1:] // no other strand is ready, so none can stall: skip to the last
		t.waitFor(b.accesses[0].Cycle + b.stalls)
		t.advance(t.cycle)
	}
	if t.Claim(b.accesses[0].Banks) {
		b.accesses = b.accesses[1:]
	} else {
		b.stalls++
	}
	if len(b.accesses) > 0 {
		t.waitFor(b.accesses[0].Cycle + b.stalls)
	} else {
		t.waitFor(b.end + b.stalls)
	}
}
