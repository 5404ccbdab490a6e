package main

import (
	"context"
	"errors"
	"io"

	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime"
)

func (c *runCommand) runLitmus(ctx context.Context, files []string, options runtime.Options, stdout io.Writer) error {
	switch {
	case len(files) > 1:
		return errors.New("a litmus test is a whole program; run one file at a time")
	case c.simulation.statsFile != "":
		return errors.New("a litmus test has no statistics; leave out --stats")
	}
	test, err := parseFile(files[0], litmus.Parse)
	if err != nil {
		return err
	}
	var histogram *runtime.Histogram
	err = c.memory.withTrace(ctx, options, func(options runtime.Options) (err error) {
		histogram, err = runtime.RunLitmus(ctx, test, options, c.runs)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(stdout, histogram.CountReport()); err != nil || !histogram.Race {
		return err
	}
	return raceStatus
}
