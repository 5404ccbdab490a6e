package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
)

func (c *runCommand) checkRuns() error {
	switch {
	case c.runs == 0:
		return errors.New("--runs must be at least 1")
	case c.runs > 1 && c.memory.traceFile != "":
		return errors.New("a trace holds one run; give --runs 1 and choose the run with --seed")
	default:
		return nil
	}
}

// repeat prints each outcome of the runs. A race outranks a fault, which outranks an exit status.
func (c *runCommand) repeat(ctx context.Context, program *ssa.Program, options runtime.Options, stdout io.Writer) error {
	if c.simulation.statsFile != "" || c.page != (reportFlags{}) {
		return errors.New("--runs gives only a count of outcomes; leave out --stats and --report")
	}
	var counts []runtime.EndingCount
	err := c.memory.withTrace(ctx, options, func(options runtime.Options) (err error) {
		counts, err = runtime.Repeat(ctx, program, options, c.runs)
		return err
	})
	if err != nil {
		return err
	}
	var text strings.Builder
	var raced, failed, exited programStatus
	for _, count := range counts {
		ending := fmt.Sprint("status ", count.ExitStatus)
		if exited = cmp.Or(exited, programStatus(count.ExitStatus)); count.Fault != "" {
			ending, failed = "a fault", failureStatus
		}
		if count.Race {
			ending, raced = ending+", and a data race", raceStatus
		}
		fmt.Fprintf(&text, "%d of %d runs, first with seed %d: %s\n", count.Runs, c.runs, count.FirstSeed, ending)
		text.WriteString(indented("  | ", count.Output) + indented("  ", count.Fault))
	}
	if _, err := io.WriteString(stdout, text.String()); err != nil {
		return err
	}
	return cmp.Or(raced, failed, exited)
}

func indented(margin, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(margin + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}
