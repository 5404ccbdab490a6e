package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/cmd/weft/internal/sweep"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/draft"
)

const sweepTaskName = "sweep-task"

// batchFlags are those that sweep and design share.
type batchFlags struct {
	source  sourceFlags
	fitting fittingFlags
	runner  batch.Runner
	slurm   batch.Slurm
	axes    []sweep.Axis

	fabric            string
	settings          []string
	onSlurm, keepRuns bool
}

func (f *batchFlags) register(cmd *cobra.Command) {
	flags, options := cmd.Flags(), &f.runner.Options
	f.source.register(cmd)
	f.fitting.register(cmd, options)
	registerProgram(cmd, options)
	registerSeedAndLimit(cmd, options)
	registerMemoryModel(cmd, options)
	flags.StringVar(&f.fabric, "fabric", fabric.DefaultPreset, "the preset or YAML file to start from, as `NAME|FILE`")
	completeFabrics(cmd)
	flags.StringArrayVar(&f.settings, "set", nil, "vary a key by `KEY=VALUE,VALUE...`")
	flags.IntVarP(&f.runner.Jobs, "jobs", "j", 0, "do at most `N` runs at a time (default: one on each core)")
	flags.BoolVar(&f.keepRuns, "keep-runs", false, "keep the finished runs at the end, so that a larger job can use them")
	flags.BoolVar(&f.onSlurm, "slurm", false, "do the runs as Slurm job arrays; every node must see weft and the output's folder")
	flags.StringArrayVar(&f.slurm.Arguments, "slurm-option", nil, "pass an `OPTION` to sbatch, such as --slurm-option=--time=10")
}

// read completes the runner and the axes, from the flags and from a suite or one program's files.
func (f *batchFlags) read(cmd *cobra.Command, args []string, stderr io.Writer) (err error) {
	if f.runner.Programs, err = f.readPrograms(cmd, args); err != nil {
		return err
	}
	for _, text := range f.settings {
		axis, err := sweep.ParseAxis(text)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		f.axes = append(f.axes, axis)
	}
	f.source.Warnings, f.source.CacheDir = stderr, f.fitting.cacheDir()
	f.runner.Compiler, f.runner.Options.CacheDir = f.source.Options, f.fitting.cacheDir()
	if f.runner.Fabric, err = fabric.Open(f.fabric, nil); err != nil {
		return err
	}
	return f.readSlurm(stderr)
}

func (f *batchFlags) readPrograms(cmd *cobra.Command, args []string) ([]suite.Program, error) {
	files, err := f.source.splitArguments(cmd, args, &f.runner.Options)
	switch {
	case err != nil:
		return nil, err
	case !suite.IsFile(files[0]):
		return []suite.Program{{Files: files}}, nil
	case len(args) > 1:
		return nil, fmt.Errorf("%s is a suite, which gives each program's files and arguments itself; leave out %s", files[0], args[1])
	default:
		return parseFile(files[0], suite.Parse)
	}
}

func (f *batchFlags) readSlurm(stderr io.Writer) error {
	if !f.onSlurm {
		if len(f.slurm.Arguments) > 0 {
			return errors.New("--slurm-option needs --slurm")
		}
		return nil
	}
	self, err := os.Executable()
	f.slurm.Task = []string{self, sweepTaskName}
	// The runs do not depend on a notice.
	f.slurm.Notice = func(text string) { _, _ = fmt.Fprintln(stderr, "weft:", text) }
	f.runner.Slurm = &f.slurm
	return err
}

// do is [batch.Runner.Do], with time to cancel a job array after an interrupt.
func (f *batchFlags) do(ctx context.Context, runs []batch.Run, progress batch.Progress) ([]batch.Result, error) {
	if f.onSlurm {
		defer delayExit(ctx)()
	}
	return f.runner.Do(ctx, runs, progress)
}

// writeTable writes the rows and the plot, and then removes the saved runs unless they are to be kept.
func (f *batchFlags) writeTable(ctx context.Context, table *sweep.Table, rowsPath, plotPath string) error {
	rows, rowsErr := table.CSV()
	plot, plotErr := table.Plot()
	if err := cmp.Or(rowsErr, plotErr); err != nil {
		return err
	}
	if err := errors.Join(draft.WriteFile(ctx, rowsPath, rows), draft.WriteFile(ctx, plotPath, plot)); err != nil || f.keepRuns {
		return err
	}
	return f.runner.Clean()
}

func noteOnOutput(table *sweep.Table) string {
	if table.PrintsTheSame() {
		return ""
	}
	return "weft: a program did not print the same at every point; see the column output\n"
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
			return batch.RunTask(cmd.Context(), args[0], index)
		},
	}
}
