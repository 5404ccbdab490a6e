package threads_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
)

// runTeam runs body on count threads from cycle 1, and waits for them.
func runTeam(count int, body func(sim.Strand) error) error {
	space, site := memory.NewSpace(memory.DefaultLimit), &sim.Site{}
	return threads.Run(space, rc11.New(space, rc11.Options{}), func(root sim.Strand) error {
		for range count {
			if _, err := root.Spawn(body, site); err != nil {
				return err
			}
		}
		for id := range sim.ThreadID(count) {
			if _, err := root.Join(id+1, site); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestThreadsActInTheOrderOfTheirCycles(t *testing.T) {
	const count, steps = 6, 500
	var cycles []uint64
	err := runTeam(count, func(strand sim.Strand) error {
		random := rand.New(rand.NewPCG(uint64(strand.Thread()), 0))
		cycle, left := uint64(1), steps+1
		step := func() (next uint64, more bool) {
			cycles = append(cycles, cycle)
			cycle += random.Uint64N(4) << (random.UintN(50) / 49 * 40) // now and then far ahead
			left--
			return cycle, left > 0
		}
		if strand.Thread()%2 == 0 {
			return strand.(sim.Driver).Drive(step)
		}
		port := sim.Port{Strand: struct{ sim.Strand }{strand}}
		return port.Drive(step)
	})
	if err != nil || len(cycles) != count*(steps+1) || !slices.IsSorted(cycles) {
		t.Errorf("%d steps, in order: %t, error %v", len(cycles), slices.IsSorted(cycles), err)
	}
}

func TestABankGoesToEachThreadInTurn(t *testing.T) {
	const count, rounds = 3, 100
	var grants [count]int
	err := runTeam(count, func(strand sim.Strand) error {
		for cycle := range uint64(count * rounds) {
			if err := strand.Reach(10 + cycle); err != nil {
				return err
			}
			if strand.Claim(1) {
				grants[strand.Thread()-1]++
			}
			if !strand.Claim(1 << strand.Thread()) {
				t.Error("a bank that nobody else wants is refused")
			}
		}
		return nil
	})
	if err != nil || grants != [count]int{rounds, rounds, rounds} {
		t.Errorf("the grants are %v, error %v", grants, err)
	}
}

func TestAFailureUnwindsTheOtherThreads(t *testing.T) {
	failure, unwound := errors.New("failure"), 0
	err := runTeam(4, func(strand sim.Strand) error {
		if strand.Thread() == 2 {
			return errors.Join(strand.Reach(5), failure)
		}
		err := strand.Reach(100)
		if err != nil {
			unwound++
		}
		return err
	})
	if !errors.Is(err, failure) || unwound != 3 {
		t.Errorf("%d threads unwound, error %v", unwound, err)
	}
}
