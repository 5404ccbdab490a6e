package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/sweep"
)

type sweepCommand struct {
	batchFlags
	output, plot string
}

func newSweepCommand() *cobra.Command {
	var c sweepCommand
	cmd := &cobra.Command{
		Use:   "sweep SUITE.yaml|FILE... --set KEY=VALUE,VALUE... -o FILE.csv [flags] [-- ARGS]",
		Short: "Run programs on every combination of some settings",
		Long: `Sweep runs a program, or each program of a suite, on every combination of the values
that the --set flags give, on all cores or as a Slurm job array. It writes a row for each
run, and a plot of cycles against estimated area and energy.

A key is one of the fabric's, define.NAME for a macro, flags for the compiler's flags, or
one of seed, unroll, max-actors, no-optimise, effort and omp-threads.

Finished runs wait in the folder FILE.csv.parts. If the sweep is stopped, the same
command goes on from there.`,
		Example: `  weft sweep fir.c --set rows=2,4,8 --set memory.banks=1,2,8 -o results.csv
  weft sweep suite.yaml --set links=2,4 --set define.TILE=8,16 --set seed=1,2,3`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	c.register(cmd)
	cmd.Flags().StringVarP(&c.output, "output", "o", "results.csv", "write the rows to `FILE`")
	cmd.Flags().StringVar(&c.plot, "plot", "", "write the plot to `FILE` (default: the rows' file with .svg)")
	return cmd
}

func (c *sweepCommand) run(cmd *cobra.Command, args []string) error {
	ctx, status := cmd.Context(), showProgress(cmd)
	defer status.end()
	if err := c.read(cmd, args, status.stderr); err != nil {
		return err
	}
	if err := c.checkOutputs(ctx); err != nil {
		return err
	}
	c.runner.Folder = c.output + ".parts"
	defer c.runner.Close()
	status.begin("reading " + args[0])
	resumed := -1
	sweeping := sweep.Sweep{Programs: c.runner.Programs, Base: c.runner.Fabric, Axes: c.axes, Do: c.do}
	table, err := sweeping.Run(ctx, func(finished, runs int) {
		if resumed < 0 {
			resumed = finished
		}
		status.count("sweeping", finished, runs)
	})
	if err != nil {
		return err
	}
	if err := c.writeTable(ctx, table, c.output, c.plot); err != nil {
		return err
	}
	return c.summarise(table, resumed, status.stderr)
}

func (c *sweepCommand) checkOutputs(ctx context.Context) error {
	c.plot = cmp.Or(c.plot, strings.TrimSuffix(c.output, filepath.Ext(c.output))+".svg")
	switch {
	case c.output == standardOutput || c.output == "":
		return errors.New("a sweep writes to a file, beside which it keeps its finished runs; name one with -o")
	case filepath.Clean(c.plot) == filepath.Clean(c.output):
		return errors.New("the rows and the plot would be the same file; change -o or --plot")
	default:
		return cmp.Or(checkWritable(ctx, c.output), checkWritable(ctx, c.plot))
	}
}

func (c *sweepCommand) summarise(table *sweep.Table, resumed int, out io.Writer) error {
	failures := table.Failures()
	if len(failures) == len(table.Points) {
		return fmt.Errorf("every point failed, as %s shows; the first with: %s", c.output, failures[0])
	}
	before := fmt.Sprint(resumed)
	if programs := len(table.Programs); programs > 1 {
		before += fmt.Sprintf(" of %d runs", programs*len(table.Points))
	}
	text := fmt.Sprintf("weft: %d points, %d failed, %s finished before; wrote %s and %s\n",
		len(table.Points), len(failures), before, c.output, c.plot)
	if len(failures) > 0 {
		text += "weft: the first failure: " + failures[0] + "\n"
	}
	_, err := io.WriteString(out, text+noteOnOutput(table))
	return err
}
