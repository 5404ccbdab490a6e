package threads

import (
	"math"

	"github.com/weft/weft/sim"
)

// Lead implements [sim.Leader].
func (t *strand) Lead() sim.Lead {
	if !t.MayRunAhead() {
		return sim.Lead{}
	}
	lead := sim.Lead{Until: max(t.nextCycleBesides(t), t.now+1), Taken: t.taken}
	for _, waiter := range t.waiters {
		lead.Awaited |= sim.AwaitedBit(waiter.address)
	}
	return lead
}

// nextCycleBesides returns a cycle before which no other strand has a turn.
func (a *agenda) nextCycleBesides(t *strand) uint64 {
	first := noTurn
	for node := len(a.tree)/2 + t.place; node > 1; node /= 2 {
		first = min(first, a.tree[node^1])
	}
	if first == noTurn {
		return math.MaxUint64
	}
	return a.epoch + uint64(first>>cycleShift)
}
