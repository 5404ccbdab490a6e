package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/sweep"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/lowering/clang"
)

const sweepTaskName = "sweep-task"

type sweepCommand struct {
	source  sourceFlags
	fitting fittingFlags
	sweep   sweep.Sweep
	slurm   sweep.Slurm

	fabric, output, plot string
	axes                 []string
	onSlurm              bool
}

func newSweepCommand() *cobra.Command {
	var c sweepCommand
	cmd := &cobra.Command{
		Use:   "sweep FILE... --set KEY=VALUE,VALUE... -o FILE.csv [flags] [-- ARGS]",
		Short: "Run a program on every combination of some fabric settings",
		Long: `Sweep compiles a program once and runs it on each fabric that the --set flags give,
on all cores or as a Slurm job array. It writes a row for each, and a plot of cycles
against estimated area and energy.

Finished points wait in the folder FILE.csv.parts. If the sweep is stopped, the same
command goes on from there.`,
		Example:               "  weft sweep fir.c --set rows=2,4,8 --set memory.banks=1,2,8 -o results.csv",
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	flags, options := cmd.Flags(), &c.sweep.Options
	c.source.register(cmd)
	c.fitting.register(cmd, options)
	registerProgram(cmd, options)
	registerSeedAndLimit(cmd, options)
	registerMemoryModel(cmd, options)
	flags.StringVar(&c.fabric, "fabric", fabric.DefaultPreset, "the preset or YAML file to start from, as `NAME|FILE`")
	completeFabrics(cmd)
	flags.StringArrayVar(&c.axes, "set", nil, "vary the fabric by `KEY=VALUE,VALUE...`")
	flags.StringVarP(&c.output, "output", "o", "results.csv", "write the rows to `FILE`")
	flags.StringVar(&c.plot, "plot", "", "write the plot to `FILE` (default: the rows' file with .svg)")
	flags.IntVarP(&c.sweep.Jobs, "jobs", "j", 0, "run at most `N` points at a time (default: one on each core)")
	flags.BoolVar(&c.onSlurm, "slurm", false, "run the points as a Slurm job array; every node must see weft and the output's folder")
	flags.StringArrayVar(&c.slurm.Arguments, "slurm-option", nil, "pass an `OPTION` to sbatch, such as --slurm-option=--time=10")
	return cmd
}

func (c *sweepCommand) run(cmd *cobra.Command, args []string) error {
	files, err := c.source.splitArguments(cmd, args, &c.sweep.Options)
	if err != nil {
		return err
	}
	if err := c.readFlags(cmd.Context()); err != nil {
		return err
	}
	status := showProgress(cmd)
	defer status.end()
	status.begin("reading " + strings.Join(files, " "))
	c.source.Warnings = status.stderr
	if c.sweep.Program, err = clang.Texts(cmd.Context(), files, c.source.Options); err != nil {
		return err
	}
	resumed := -1
	c.sweep.Progress = func(finished, points int) {
		if resumed < 0 {
			resumed = finished
		}
		status.count("sweeping", finished, points)
	}
	table, err := c.runPoints(cmd.Context(), status.stderr)
	if err != nil {
		return err
	}
	if err := c.write(cmd.Context(), table); err != nil {
		return err
	}
	return c.summarise(table, resumed, status.stderr)
}

func (c *sweepCommand) readFlags(ctx context.Context) (err error) {
	for _, text := range c.axes {
		axis, err := sweep.ParseAxis(text)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		c.sweep.Axes = append(c.sweep.Axes, axis)
	}
	c.plot = cmp.Or(c.plot, strings.TrimSuffix(c.output, filepath.Ext(c.output))+".svg")
	switch {
	case c.output == standardOutput || c.output == "":
		return errors.New("a sweep writes to a file, beside which it keeps its finished points; name one with -o")
	case filepath.Clean(c.plot) == filepath.Clean(c.output):
		return errors.New("the rows and the plot would be the same file; change -o or --plot")
	case len(c.slurm.Arguments) > 0 && !c.onSlurm:
		return errors.New("--slurm-option needs --slurm")
	}
	if err := cmp.Or(checkWritable(ctx, c.output), checkWritable(ctx, c.plot)); err != nil {
		return err
	}
	c.sweep.Folder, c.sweep.Options.CacheDir = c.output+".parts", c.fitting.cacheDir()
	c.sweep.Fabric, err = fabric.Open(c.fabric, nil)
	return err
}

func (c *sweepCommand) runPoints(ctx context.Context, stderr io.Writer) (*sweep.Table, error) {
	if !c.onSlurm {
		return c.sweep.Run(ctx)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c.slurm.Task = []string{self, sweepTaskName}
	// The sweep does not depend on a notice.
	c.slurm.Notice = func(text string) { _, _ = fmt.Fprintln(stderr, "weft:", text) }
	defer delayExit(ctx)()
	return c.sweep.RunOnSlurm(ctx, c.slurm)
}

func (c *sweepCommand) write(ctx context.Context, table *sweep.Table) error {
	rows, rowsErr := table.CSV()
	plot, plotErr := table.Plot()
	if err := cmp.Or(rowsErr, plotErr); err != nil {
		return err
	}
	if err := errors.Join(draft.WriteFile(ctx, c.output, rows), draft.WriteFile(ctx, c.plot, plot)); err != nil {
		return err
	}
	return c.sweep.Clean()
}

func (c *sweepCommand) summarise(table *sweep.Table, resumed int, out io.Writer) error {
	var failures []string
	outputs := map[string]bool{}
	for _, row := range table.Rows {
		if row.Failure != "" {
			failures = append(failures, row.Failure)
		} else {
			outputs[row.OutputDigest] = true
		}
	}
	if len(failures) == len(table.Rows) {
		return fmt.Errorf("every point failed, as %s shows; the first with: %s", c.output, failures[0])
	}
	text := fmt.Sprintf("weft: %d points, %d failed, %d finished before; wrote %s and %s\n",
		len(table.Rows), len(failures), resumed, c.output, c.plot)
	if len(failures) > 0 {
		text += "weft: the first failure: " + failures[0] + "\n"
	}
	if len(outputs) > 1 {
		text += "weft: the program did not print the same at every point; see the column output\n"
	}
	_, err := io.WriteString(out, text)
	return err
}

// newSweepTaskCommand is what each task of a job array runs.
func newSweepTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sweepTaskName + " FOLDER INDEX",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			index, err := strconv.Atoi(args[1])
			if err != nil {
				return err
			}
			return sweep.RunTask(cmd.Context(), args[0], index)
		},
	}
}
