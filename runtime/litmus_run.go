package runtime

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime/internal/check"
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
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	s := newSession(options)
	defer s.close()
	p, err := s.loadForReplay(ctx, test.Program)
	if err != nil {
		return nil, err
	}
	options.Progress("simulating")
	histogram, timing := &Histogram{Test: test}, options.timing()
	main := func(parent *core.Thread) error {
		values, err := check.RunLitmus(p, parent, test, timing.Seed)
		if err == nil {
			histogram.add(values, 1)
		}
		return err
	}
	for done := uint64(0); done < runs && err == nil; done++ {
		timing.Seed = options.Seed + done
		s.simulators.Seed = timing.Seed
		p.Reset()
		var races int
		if races, err = p.RunTimed(ctx, timing, main); err != nil {
			err = fmt.Errorf("with seed %d: %w", timing.Seed, err)
		}
		if races > 0 {
			histogram.Race, timing.OnRace = true, nil
		}
		err = errors.Join(err, ctx.Err())
	}
	if err := p.Close(err); err != nil {
		return nil, err
	}
	return histogram, nil
}
