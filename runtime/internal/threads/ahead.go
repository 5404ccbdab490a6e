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
	t.address, t.lastSite = last.Address, last.Site
	if t.memory.Accessed(t.id, accesses); len(t.memory.Races()) == 0 {
		return
	}
	// A plain write to what others wait for is a race, but it does wake them.
	for i := range accesses {
		if accesses[i].Write {
			t.wakeWaiters(&sim.Action{Address: accesses[i].Address, Retires: accesses[i].Cycle})
		}
	}
}

// CatchUp implements [sim.Forerunner].
func (t *strand) CatchUp(accesses []sim.EarlyAccess, cycle uint64) (stalls uint64, err error) {
	t.backlog = backlog{accesses: accesses, end: cycle}
	if t.claimBacklog() {
		err = t.pause()
	}
	return t.backlog.stalls, err
}

// claimBacklog takes the thread's turns as it would have, and reports whether it needs a later one.
func (t *strand) claimBacklog() bool {
	b := &t.backlog
	for len(b.accesses) > 0 {
		switch next := &b.accesses[0]; {
		case !t.arrive(next.Cycle + b.stalls):
			return true
		case t.Claim(next.Banks):
			b.accesses = b.accesses[1:]
		default:
			b.stalls++
		}
	}
	return !t.arrive(b.end + b.stalls)
}
