package threads

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The reference lists each cycle's strands when that cycle begins, from a place that rotates with it.
func TestAgendaFollowsTheRuleOfTurns(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		later := func(now uint64) uint64 {
			if random.IntN(50) == 0 {
				return now + 1<<(42+random.IntN(8))
			}
			return now + 1 + random.Uint64N(3)
		}
		var a agenda
		var due []*strand
		a.add(&strand{}, 0)
		for step := 0; step < 2000 && len(a.ready) > 0; step++ {
			if len(due) == 0 {
				due = firstRound(a.ready)
			}
			running := a.first()
			if running != due[0] {
				t.Fatalf("seed %d: the turn is for cycle %d at %d, want cycle %d at %d", seed, running.cycle, running.place, due[0].cycle, due[0].place)
			}
			a.now, due = running.cycle, due[1:]
			if random.IntN(8) == 0 || step < 5 {
				a.add(&strand{}, later(a.now))
			}
			if random.IntN(8) == 0 {
				a.remove(running)
			} else {
				a.postpone(running, later(a.now))
			}
		}
	}
}

func firstRound(ready []*strand) []*strand {
	cycle := ready[0].cycle
	for _, t := range ready {
		cycle = min(cycle, t.cycle)
	}
	start := uint32(cycle) % uint32(len(ready))
	return slices.DeleteFunc(slices.Concat(ready[start:], ready[:start]), func(t *strand) bool { return t.cycle != cycle })
}
