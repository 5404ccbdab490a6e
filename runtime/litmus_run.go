package runtime

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// RunLitmus simulates a test so many times, with its threads as the kernels, and counts
// the final states. It lowers and maps them once. The runs take the seeds from options.Seed
// upwards, and their traces follow each other in options.Trace. options.OnRace hears only
// of the first run that has a race.
func RunLitmus(ctx context.Context, test *litmus.Test, options Options, runs uint64) (*Histogram, error) {
	options.Kernels = nil
	for _, thread := range test.Threads {
		options.Kernels = append(options.Kernels, test.Program.Funcs[thread.Func].Name)
	}
	r, err := newReplay(ctx, test.Program, options, nil)
	if err != nil {
		return nil, err
	}
	r.options.Progress("simulating")
	run := litmusRun{replay: r, test: test, histogram: &Histogram{Test: test}}
	for done := uint64(0); done < runs && err == nil; done++ {
		r.options.Seed = options.Seed + done
		r.reset()
		if err = r.runTimed(ctx, run.main); err != nil {
			err = fmt.Errorf("with seed %d: %w", r.options.Seed, err)
		}
		if r.stats.Races > 0 {
			run.histogram.Race, r.options.OnRace = true, nil
		}
		err = errors.Join(err, ctx.Err())
	}
	if err := errors.Join(err, r.library.Close()); err != nil {
		return nil, err
	}
	return run.histogram, nil
}

type litmusRun struct {
	*replay
	test      *litmus.Test
	histogram *Histogram
}

// main starts the threads, waits for them and counts the state that they leave.
func (r litmusRun) main(parent *core.Thread) error {
	// Close starts interleave the accesses, and distant ones run a thread at a time.
	const spreads = 10
	random := rand.New(rand.NewPCG(r.options.Seed, spreads))
	spread := uint64(2) << random.IntN(spreads)

	site := parent.Site("litmus")
	results := make([][]uint64, len(r.test.Threads))
	children := make([]sim.ThreadID, len(r.test.Threads))
	for i, thread := range r.test.Threads {
		results[i] = make([]uint64, len(thread.Registers))
		address, _ := parent.Symbol(r.options.Kernels[i])
		delay := random.Uint64N(spread)
		var err error
		children[i], err = parent.Spawn(site, func(child *core.Thread) error {
			child.Wait(delay)
			return r.supervise(child, func() error { return child.CallAddress(address, nil, results[i]) })
		})
		if err != nil {
			return err
		}
	}
	var values []uint64
	for i, child := range children {
		if err := parent.Join(child, site); err != nil {
			return err
		}
		values = append(values, results[i]...)
	}
	for _, location := range r.test.Locations {
		const wordBytes = 4
		address, _ := parent.Symbol(location.Name)
		value, err := r.space.Load(address, wordBytes)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	r.histogram.add(values, 1)
	return nil
}
