package dfg_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/dfg"
	"github.com/weft/weft/sim/internal/lone"
)

func TestOrderingWaitOfAHistogram(t *testing.T) {
	// The load fires in cycle 5, as soon as it has an address, and then waits four of every
	// five cycles for the store. The launch ends with the carry's last firing, in cycle 54.
	const load = 6
	space, array := newSpace(t, 64)
	engine := newEngine(t, parse(t, histogram), space, dfg.Options{Profile: true})
	_, counts := mustLaunch(t, engine, 1, array, 9)
	if got, want := engine.Usage()[load], (sim.Usage{Firing: 10, OrderingWait: 36, Starved: counts.Cycles - 46}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWindowFarIntoALaunch(t *testing.T) {
	// Iteration k adds in cycle 3 + 3k, as the carry resets. The window's clock is 100 ahead.
	const k, carry, add, demux = 1_000_000, 3, 4, 5
	engine := newEngine(t, parse(t, triangle), nil, dfg.Options{})
	recording := sim.Recording{From: 103 + 3*k, To: 104 + 3*k}
	engine.Record(&recording, 100)
	mustLaunch(t, engine, 1, 0, k)
	want := []sim.Firing{{Cycle: recording.From, Unit: carry, Took: []sim.Edge{{To: carry, Input: 1}}}, {
		Cycle: recording.From, Unit: add, Word: k * (k + 1) / 2,
		Took: []sim.Edge{{To: add}, {To: add, Input: 1}},
		Sent: []sim.Token{{Edge: sim.Edge{To: demux, Input: 1}, Arrives: recording.To}},
	}}
	// Besides the add's operands, the last phase waits at the carry and at the demux.
	if !reflect.DeepEqual(recording.Firings, want) || len(recording.InFlight) != 4 {
		t.Errorf("got %+v, want %+v", recording, want)
	}
}

func TestCycleLimitNamesTheSpin(t *testing.T) {
	const waiting = `
		%once = load i32 $p, %go at 3
		%flag = index ptr $p, %zero, 1
		%at = invariant ptr %flag, %unset
		%x = load i32 %at, _ [atomic acquire align 4] at 5
		%unset = eq i32 %x, 0`
	const want = `k.c:5: graph "g" is still running after 1000 cycles; load 5 (k.c:5) keeps reading, last from flags+8; ` +
		"look for an endless loop, or raise the limit on cycles"
	space := memory.NewSpace(memory.DefaultLimit)
	flags, err := space.Allocate(memory.Allocation{Name: "flags", Size: 16})
	if err != nil {
		t.Fatal(err)
	}
	for _, options := range []dfg.Options{{}, {Port: lone.NewPort(space)}} {
		options.MaxCycles, options.Profile = 1000, true
		engine := newEngine(t, parse(t, waiting), space, options)
		counts, err := engine.Launch(t.Context(), []uint64{flags + 8, 0}, nil)
		if !errors.Is(err, sim.ErrCycleLimit) || err.Error() != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
		if load := engine.Usage()[5]; load.Total() != counts.Cycles || load.Firing < 333 {
			t.Errorf("the load has %+v of %+v", load, counts)
		}
	}
}
