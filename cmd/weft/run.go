package main

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/runtime"
)

type runCommand struct {
	source     sourceFlags
	fabric     fabricFlags
	fitting    fittingFlags
	simulation simulationFlags
	memory     memoryFlags
	page       reportFlags
	runs       uint64
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:   "run FILE... [flags] [-- ARGS]",
		Short: "Run a whole program, with its kernels on the fabric",
		Long: `Run compiles C, C++, bitcode and LLVM text files into one program, runs main on the
host core and runs each call to a kernel on the fabric. Given a litmus test, it runs
each thread as a kernel and prints a histogram of the final states.

The program's output is weft's output, and the summary goes to standard error.
The exit status is the program's, 66 after a data race, or 125 if weft fails or finds a fault.`,
		Example: `  weft example histogram && weft run histogram/histogram.ll
  weft run main.c filter.c --kernel fir --fabric unit8x8 --set memory.banks=4 -- input.txt`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	c.source.register(cmd)
	c.fabric.register(cmd, fabric.DefaultPreset)
	c.simulation.register(cmd)
	flags, options := cmd.Flags(), &c.simulation.Options
	c.fitting.register(cmd, options)
	c.memory.register(cmd, options)
	c.page.register(cmd)
	registerProgram(cmd, options)
	flags.Uint64Var(&c.runs, "runs", 1, "run this many `times`, each with the next seed, and count the outcomes")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command, args []string) error {
	options := c.simulation.Options
	files, err := c.source.splitArguments(cmd, args, &options)
	if err != nil {
		return err
	}
	if options.Fabric, err = c.fabric.open(); err != nil {
		return err
	}

	if err := c.checkRuns(); err != nil {
		return err
	}

	ctx, status := cmd.Context(), showProgress(cmd)
	defer status.end()
	options.Stdin, options.Stdout, options.Stderr = status.stdin, status.stdout, status.stderr
	options.StdinIsTyped = isTyped(cmd.InOrStdin())
	options.Progress, options.CacheDir = status.begin, c.fitting.cacheDir()
	c.source.CacheDir = options.CacheDir
	if c.source.quiet = c.simulation.quiet; !c.simulation.quiet {
		options.OnUnsetVariable = noticeOfHiddenVariables(status.stderr)
	}
	races := &raceReporter{out: status.stderr, foreign: slices.ContainsFunc(files, isCompiled)}
	options.OnRace = races.report
	if isLitmus(files...) && c.page != (reportFlags{}) {
		return errors.New("a run of a litmus test has no report; use --trace, or weft check --report")
	}
	if isLitmus(files...) {
		return c.runLitmus(ctx, files, options, status.stdout)
	}

	started := time.Now()
	program, err := c.source.load(ctx, files, status)
	if err != nil {
		return err
	}
	frontend := time.Since(started)
	if cmd.Flags().Changed("runs") {
		return c.repeat(ctx, program, options, status.stdout)
	}

	var stats *runtime.Stats
	err = c.memory.withTrace(ctx, options, c.page.around(ctx, files[0], func(options runtime.Options) (err error) {
		stats, err = runtime.Run(ctx, program, options)
		return err
	}))
	if err != nil {
		return races.explain(err)
	}
	stats.Seconds.Frontend = frontend.Seconds()
	if err := c.simulation.report(ctx, stats, status.stderr); err != nil {
		return err
	}
	if stats.Races > 0 {
		return raceStatus
	}
	return programStatus(stats.ExitStatus)
}
