package threads

import "github.com/weft/weft/sim"

// exactActions is how many of a run's actions come in their turns before any thread may run ahead.
// A short program with a race then shows just what the rules of time make of it.
const exactActions = 10_000

// backlog is the claims of a thread that has run ahead.
type backlog struct {
	accesses []sim.EarlyAccess // that have no banks yet
	end      uint64            // the cycle to reach after them
	stalls   uint64
}

// MayRunAhead implements [sim.Forerunner]. Threads that share tiles may lose theirs between any two accesses.
func (t *strand) MayRunAhead() bool {
	return t.actions >= exactActions && t.tiles == nil && t.memory.TakesLateNews()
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

// claimOwed takes one turn as the thread would have.
func (t *strand) claimOwed() {
	b := &t.backlog
	if len(t.ready) == 1 && t.taken == 0 && t.now == b.accesses[0].Cycle+b.stalls {
		b.accesses = b.accesses[len(b.accesses)-1:] // nobody else asks, and each has a cycle of its own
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
