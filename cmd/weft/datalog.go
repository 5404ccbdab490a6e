package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/runtime"
)

type datalogCommand struct {
	factsDir, outputDir   string
	updatesFile, llvmFile string
	explain               bool
	compilation           engine.CompileOptions
	options               engine.Options

	fabric     fabricFlags
	fitting    fittingFlags
	simulation simulationFlags
	memory     memoryFlags
	page       reportFlags
}

func newDatalogCommand() *cobra.Command {
	var c datalogCommand
	cmd := &cobra.Command{
		Use:   "datalog PROGRAM.dl [flags]",
		Short: "Compile a Datalog program and run it on the fabric",
		Long: `Datalog compiles a program to LLVM IR and runs it with each worker on a tile of its own.
It reads a file for each .input relation, and writes one for each .output relation once
the whole run has succeeded.

The sizes of .printsize relations and the net changes of each update go to standard output,
and the summary to standard error. The exit status is 66 after a data race, or 125 on a failure.`,
		Example: `  weft datalog reach.dl -F facts -D out --workers 4
  weft datalog reach.dl -F facts -D out --updates changes.txt --on native`,
		Args:                  needsFiles(1, 1),
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.factsDir, "fact-dir", "F", ".", "read the input relations from `DIR`")
	flags.StringVarP(&c.outputDir, "output-dir", "D", ".", "write the output relations to `DIR`; - is standard output")
	flags.StringArrayVarP(&c.compilation.Includes, "include", "I", nil, "add a `directory` to the include path")
	flags.VarP((*macroList)(&c.compilation.Macros), "macro", "M", "define macros, each as `NAME[=VALUE]`, with spaces between them")
	flags.StringVar(&c.updatesFile, "updates", "", "then insert and retract as `FILE` says, and print each step's changes")
	flags.IntVar(&c.options.Workers, "workers", 1, "the `number` of worker threads, up to 512")
	flags.Var(datalogTarget{&c.options.Native, &c.simulation.On}, "on", "where the program runs: `core|dfg|cgra|native`")
	flags.StringVar(&c.options.Clang, "clang", "", "the `compiler` for --on native (default: $WEFT_CLANG, clang or clang-NN)")
	flags.Var((*byteSize)(&c.options.MemoryLimit), "memory-limit", "fail if the program's storage would pass this `size`, such as 64M")
	flags.Uint64Var(&c.options.TupleBudget, "tuple-budget", 0, "fail if one rule derives more new `tuples` than this in a round (default 50000000)")
	flags.BoolVar(&c.explain, "explain", false, "print the strata and plans instead of running")
	flags.StringVar(&c.llvmFile, "emit-llvm", "", "write the whole program to `FILE` instead of running; - is standard output")
	c.fabric.register(cmd, fabric.DefaultPreset)
	c.simulation.register(cmd)
	c.fitting.register(cmd, &c.simulation.Options)
	c.memory.register(cmd, &c.simulation.Options)
	c.page.register(cmd)
	return cmd
}

func (c *datalogCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.checkFlags(cmd); err != nil {
		return err
	}
	ctx, status := cmd.Context(), showProgress(cmd)
	defer status.end()

	status.begin("compiling " + args[0])
	started := time.Now()
	program, err := parseFile(args[0], func(filename string, source []byte) (*engine.Program, error) {
		c.compilation.SingleStep = c.updatesFile == ""
		return engine.Compile(ctx, filename, source, c.compilation)
	})
	if err != nil {
		return err
	}
	frontend := time.Since(started)
	for _, warning := range program.Warnings() {
		_, _ = fmt.Fprintln(status.stderr, "weft: warning:", warning) // the run does not depend on it
	}
	if c.explain || c.llvmFile != "" {
		return c.describe(ctx, program, status.stdout)
	}

	c.options.Stdin, c.options.Stdout = cmd.InOrStdin(), status.stdout
	simulation := c.simulation.Options
	if simulation.Fabric, err = c.fabric.open(); err != nil {
		return err
	}
	races := &raceReporter{out: status.stderr}
	simulation.Stderr, simulation.OnRace = status.stderr, races.report
	simulation.Progress, simulation.CacheDir = status.begin, c.fitting.cacheDir()
	simulation.Profile = c.simulation.statsFile != "" // the summary shows none of it
	var stats engine.Stats
	err = c.memory.withTrace(ctx, simulation, c.page.around(ctx, args[0], func(simulation runtime.Options) (err error) {
		c.options.Simulation = simulation
		stats, err = c.evaluate(ctx, program, status)
		return err
	}))
	if err != nil {
		return races.explain(c.withRemedy(err))
	}
	if stats.Stats != nil {
		stats.Seconds.Frontend = frontend.Seconds()
	}
	if err := c.simulation.report(ctx, stats, status.stderr); err != nil {
		return err
	}
	if races.found {
		return raceStatus
	}
	return nil
}

func (c *datalogCommand) checkFlags(cmd *cobra.Command) error {
	if c.options.Workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	if cmd.Flags().Changed("output-dir") && c.outputDir != standardOutput {
		if err := checkWritableFolder(cmd.Context(), c.outputDir); err != nil {
			return err
		}
	}
	simulated := []string{
		"fabric", "set", "seed", "max-cycles", "memory", "trace", "trace-level", "system", "system-timeout",
		"unroll", "max-actors", "effort", "no-split",
		"report", "report-window",
	}
	for _, name := range simulated {
		if c.options.Native && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s belongs to a simulated run; leave it out with --on native", name)
		}
	}
	return nil
}

func (c *datalogCommand) describe(ctx context.Context, program *engine.Program, stdout io.Writer) error {
	if c.explain {
		if _, err := io.WriteString(stdout, program.Explain()); err != nil {
			return err
		}
	}
	if c.llvmFile == "" {
		return nil
	}
	return writeOutput(ctx, c.llvmFile, []byte(program.LLVM()), stdout)
}

func (c *datalogCommand) evaluate(ctx context.Context, program *engine.Program, status *progress) (engine.Stats, error) {
	var updates [][]engine.Change
	var err error
	if c.updatesFile != "" {
		updates, err = parseFile(c.updatesFile, func(filename string, text []byte) ([][]engine.Change, error) {
			return program.ReadUpdates(ctx, filename, bytes.NewReader(text))
		})
	}
	if err != nil {
		return engine.Stats{}, err
	}
	instance, err := program.NewInstance(c.options)
	if err != nil {
		return engine.Stats{}, err
	}
	err = c.runSteps(ctx, instance, updates, status)
	err = cmp.Or(err, instance.Close())
	return instance.Stats(), err
}

func (c *datalogCommand) runSteps(ctx context.Context, instance *engine.Instance, updates [][]engine.Change, status *progress) error {
	status.begin("reading facts")
	if err := instance.Load(ctx, c.factsDir); err != nil {
		return err
	}
	status.begin("evaluating")
	if _, err := instance.Step(ctx); err != nil {
		return err
	}
	for i, update := range updates {
		status.begin(fmt.Sprintf("update %d of %d", i+1, len(updates)))
		if err := applyUpdate(ctx, instance, update, status.stdout); err != nil {
			return err
		}
	}
	for _, size := range instance.Sizes() {
		if _, err := fmt.Fprintf(status.stdout, "%s\t%d\n", size.Relation, size.Tuples); err != nil {
			return err
		}
	}
	status.begin("writing " + c.outputDir)
	return instance.Save(ctx, c.outputDir)
}

// applyUpdate prints the consequences of a step in the format of an updates file.
func applyUpdate(ctx context.Context, instance *engine.Instance, update []engine.Change, stdout io.Writer) error {
	for _, change := range update {
		if err := instance.Queue(change); err != nil {
			return err
		}
	}
	changes, err := instance.Step(ctx)
	if err != nil {
		return err
	}
	// Flush returns the first error.
	out := bufio.NewWriter(stdout)
	for change := range changes.All() {
		_, _ = fmt.Fprintln(out, change)
	}
	_, _ = fmt.Fprintln(out, "step")
	return out.Flush()
}

func (c *datalogCommand) withRemedy(err error) error {
	limitIsTheSimulators := !c.options.Native && (c.options.MemoryLimit == 0 || c.options.MemoryLimit >= memory.DefaultLimit)
	switch {
	case errors.Is(err, engine.ErrMemoryLimit) && limitIsTheSimulators:
		return fmt.Errorf("%w in a simulation; use --on native, or check that its recursion ends", err)
	case errors.Is(err, engine.ErrMemoryLimit):
		return fmt.Errorf("%w; raise --memory-limit, or check that its recursion ends", err)
	case errors.Is(err, engine.ErrTupleBudget):
		return fmt.Errorf("%w; make the rule more selective, or raise --tuple-budget", err)
	default:
		return err
	}
}
