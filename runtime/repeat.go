package runtime

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// Ending is one way in which the runs of a program have ended.
type Ending struct {
	Output     string // its standard output
	ExitStatus int
	Fault      string // empty unless it failed
	Race       bool
}

// EndingCount says how often an ending came about.
type EndingCount struct {
	Ending
	Runs      uint64
	FirstSeed uint64
}

// Repeat simulates a program so many times and counts the outcomes, most frequent first. It lowers and maps
// the kernels once, and the program need not have any. The runs take the seeds from options.Seed upwards, which
// also stagger the starts of their threads. Each gets the same input, and its standard error is discarded.
// options.OnRace hears only of the first run that has a race.
func Repeat(ctx context.Context, program *ssa.Program, options Options, runs uint64) ([]EndingCount, error) {
	options, err := options.withDefaults()
	if err := errors.Join(err, checkMain(program)); err != nil {
		return nil, err
	}
	var output, read bytes.Buffer
	var input struct{ io.Reader }
	unread := io.TeeReader(options.Stdin, &read)
	options.Stdin, options.Stdout, options.Stderr = &input, &output, io.Discard
	s := newSession(options)
	defer s.close()
	p, err := s.loadForReplay(ctx, program)
	if err != nil {
		return nil, err
	}
	var counts []EndingCount
	places, timing := map[Ending]int{}, options.timing()
	p.Reset()
	for done := range runs {
		options.Progress(fmt.Sprintf("simulating run %d of %d", done+1, runs))
		timing.Seed, s.simulators.Seed = options.Seed+done, options.Seed+done
		input.Reader = io.MultiReader(bytes.NewReader(read.Bytes()), unread)
		p.Vary(timing.Seed)
		races, err := p.RunTimed(ctx, timing, p.RunMain)
		if ctx.Err() != nil || errors.Is(err, errors.ErrUnsupported) {
			return nil, p.Close(cmp.Or(ctx.Err(), err))
		}
		p.Reset() // which flushes the output
		outcome := Ending{Output: output.String(), ExitStatus: p.ExitStatus, Race: races > 0}
		if output.Reset(); err != nil {
			outcome.ExitStatus, outcome.Fault = 0, err.Error()
		}
		if outcome.Race {
			timing.OnRace = nil
		}
		if _, known := places[outcome]; !known {
			places[outcome], counts = len(counts), append(counts, EndingCount{Ending: outcome, FirstSeed: timing.Seed})
		}
		counts[places[outcome]].Runs++
	}
	slices.SortStableFunc(counts, func(a, b EndingCount) int { return cmp.Compare(b.Runs, a.Runs) })
	return counts, p.Close(nil)
}
