package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
)

// The statuses of check other than 0.
const (
	faultFound programStatus = iota + 1
	badInput
	cutShort
)

// checkGCPercent suits a check, which makes much garbage beside little that lasts.
const checkGCPercent = 300

// Without --weaken, these bound each check in the search for memory orders that remove a race.
const (
	hintExecutions = 50_000
	hintTime       = 3 * time.Second
)

type checkCommand struct {
	source                sourceFlags
	fabric                fabricFlags
	options               runtime.CheckOptions
	asJSON, weaken        bool
	reportFile, traceFile string

	status *progress
}

// subject is the files of one program or test.
type subject struct {
	files []string // the first has main
	texts []clang.Text
	err   error // of compiling them
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check FILE... [flags] [-- ARGS]",
		Short: "Explore every execution of a threaded program or a litmus test",
		Long: `Check explores all the executions that the memory model allows. It reports the first
data race, failed assertion or deadlock, with the execution that shows it.

C, C++ and LLVM files of which just one has a main function are one program. Otherwise
each file is a program or a litmus test of its own.

The exit status is 2 on bad input, else 1 on a fault in a program other than a litmus
test, else 3 if a limit cut an exploration short, else 0.`,
		Example: `  weft check test.c queue.c -- 3
  weft check ring.c --weaken
  weft check tests/*.litmus --json`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return refuse(cmd.ErrOrStderr(), explainFlagError(cmd, err))
	})
	c.source.register(cmd)
	c.source.AsWritten = true
	c.fabric.register(cmd, "")
	flags, options := cmd.Flags(), &c.options
	flags.BoolVar(&c.asJSON, "json", false, "print a line of JSON for each program")
	flags.StringVar(&c.reportFile, "report", "", "write a page that draws the faulty execution to `FILE`, as HTML")
	flags.StringVar(&c.traceFile, "trace", "", "write the faulty execution to `FILE`, for weft trace")
	flags.BoolVar(&c.weaken, "weaken", false, "find the memory orders that a correct program can relax")
	flags.BoolVar(&options.KeepGoing, "keep-going", false, "go on after a fault, and list every distinct one")
	flags.BoolVar(&options.NoSymmetry, "no-symmetry", false, "explore each order of identical threads")
	flags.BoolVar(&options.Fallback, "fallback", false, "has no effect, as a check lowers no kernel")
	flags.IntVar(&options.OpenMPThreads, "omp-threads", 0, "the `size` of an OpenMP team (default 4)")
	registerEnvironment(cmd, &options.Env)
	flags.IntVar(&options.Events, "max-events", explorer.DefaultEvents, "stop a thread after this many atomic `events` in one execution")
	flags.Uint64Var(&options.MaxSteps, "max-steps", runtime.DefaultMaxSteps, "stop a thread after this many `steps` in one execution")
	flags.IntVar(&options.Iterations, "max-iterations", explorer.DefaultIterations, "stop a loop that has read the same for this many `iterations`")
	flags.Uint64Var(&options.Executions, "max-executions", explorer.DefaultExecutions, "stop after this many `executions`")
	flags.DurationVar(&options.Time, "max-time", explorer.DefaultTime, "stop after this `time`, such as 30s or 1h")
	return cmd
}

func refuse(stderr io.Writer, err error) programStatus {
	_, _ = fmt.Fprintln(stderr, "weft:", err) // there is nowhere else to say it
	return badInput
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	files, programArgs, err := splitAtDash(cmd, args)
	if err == nil {
		c.options.Fabric, err = c.fabric.openIfGiven()
	}
	if err != nil {
		return refuse(cmd.ErrOrStderr(), err)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(checkGCPercent))
	c.status = showProgress(cmd)
	defer c.status.end()
	subjects := c.readSubjects(ctx, files)
	if err := c.checkFlags(subjects); err != nil {
		return refuse(c.status.stderr, err)
	}
	seen := map[programStatus]bool{}
	for _, s := range subjects {
		c.options.Kernels, c.options.Args = c.source.Kernels, append([]string{stem(s.files[0])}, programArgs...)
		var text string
		var outcome programStatus
		err := withRecord(ctx, c.reportFile, func(page io.Writer) error {
			return withRecord(ctx, c.traceFile, func(trace io.Writer) (err error) {
				c.options.Report, c.options.Trace = page, trace
				text, outcome, err = c.check(ctx, s)
				return err
			})
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			outcome = refuse(c.status.stderr, err)
		}
		seen[outcome] = true
		if _, err := io.WriteString(c.status.stdout, text); err != nil {
			return err
		}
	}
	for _, worst := range []programStatus{badInput, faultFound, cutShort} {
		if seen[worst] {
			return worst
		}
	}
	return nil
}

// readSubjects compiles each file, and puts them together if they are one program.
func (c *checkCommand) readSubjects(ctx context.Context, files []string) (subjects []subject) {
	var whole subject
	c.source.Warnings = c.status.stderr
	if clang.UsesLibraries(files, c.source.Options) {
		c.status.begin("reading " + strings.Join(files, " "))
		whole.files = files
		whole.texts, whole.err = clang.Texts(ctx, files, c.source.Options)
		return []subject{whole}
	}
	mains, parts := 0, 0
	for _, file := range files {
		s := subject{files: []string{file}}
		if !isLitmus(file) {
			c.status.begin("reading " + file)
			s.texts, s.err = clang.Texts(ctx, s.files, c.source.Options)
		}
		subjects, whole.err = append(subjects, s), cmp.Or(whole.err, s.err)
		if whole.texts = append(whole.texts, s.texts...); slices.ContainsFunc(s.texts, clang.Text.DefinesMain) {
			whole.files, mains = slices.Insert(whole.files, 0, file), mains+1
		} else {
			whole.files, parts = append(whole.files, file), parts+len(s.texts)
		}
	}
	if mains <= 1 && parts > 0 && !isLitmus(files...) {
		return []subject{whole}
	}
	return subjects
}

func (c *checkCommand) checkFlags(subjects []subject) error {
	switch o := &c.options; {
	case o.Events < 1 || o.MaxSteps < 1 || o.Executions < 1 || o.Iterations < 1 || o.Time <= 0:
		return errors.New("each limit must be at least 1; see weft check --help")
	case c.reportFile != "" && len(subjects) > 1:
		return errors.New("a report holds one check; give --report one file at a time")
	case c.traceFile != "" && len(subjects) > 1:
		return errors.New("a trace holds one execution; give --trace one program at a time")
	default:
		return nil
	}
}

func (c *checkCommand) check(ctx context.Context, s subject) (text string, outcome programStatus, err error) {
	file := s.files[0]
	c.status.begin("checking " + file)
	c.options.Progress = estimating(func(text string) { c.status.begin("checking " + file + ": " + text) })
	if isLitmus(file) {
		return c.checkLitmus(ctx, file)
	}
	if s.err != nil {
		return "", 0, s.err
	}
	program, err := clang.Link(ctx, s.texts, c.source.Options)
	if err != nil {
		return "", 0, err
	}
	found, err := c.checkProgram(ctx, program, s.files)
	switch {
	case err != nil && len(s.files) == 1:
		return "", 0, fmt.Errorf("cannot check %s as a program of its own: %w", file, err)
	case err != nil:
		return "", 0, fmt.Errorf("cannot check the program of %s: %w", strings.Join(s.files, ", "), err)
	case found.Fault != nil:
		outcome = faultFound
		if slices.ContainsFunc(s.files, isCompiled) && racesWithPlainRead(found.Fault) {
			_, _ = io.WriteString(c.status.stderr, speculationHint) // the verdict does not need it
		}
	case !found.Complete:
		outcome = cutShort
	}
	if c.asJSON {
		text, err = found.json()
		return text, outcome, err
	}
	return found.String(), outcome, nil
}

func (c *checkCommand) checkProgram(ctx context.Context, program *ssa.Program, files []string) (found findings, err error) {
	options := c.options
	types := sync.OnceValues(func() (*clang.Types, error) { return clang.ReadTypes(ctx, files, c.source.Options) })
	options.IsUnsigned = func(within memory.Allocation, offset, size uint64) bool {
		known, err := types() // if they cannot be read again, a value is only printed with a sign
		return err == nil && known.IsUnsigned(within.Name, within.Size, offset, size)
	}
	found = findings{file: files[0], keptGoing: options.KeepGoing}
	if found.Result, err = runtime.Check(ctx, program, options); err != nil {
		return found, err
	}
	switch {
	case found.Verdict() == explore.Race:
		if !c.weaken {
			options.Executions, options.Time = min(options.Executions, hintExecutions), min(options.Time, hintTime)
		}
		found.changes, err = runtime.Strengthen(ctx, program, found.Fault, options)
	case found.Verdict() == explore.OK && c.weaken:
		found.weakened = true
		found.changes, found.unsure, err = runtime.Weaken(ctx, program, options)
	}
	return found, err
}

func (c *checkCommand) checkLitmus(ctx context.Context, file string) (text string, outcome programStatus, err error) {
	if c.traceFile != "" || c.weaken {
		return "", 0, errors.New("--trace and --weaken need a program; for a trace of a litmus test, use weft run")
	}
	test, err := parseFile(file, litmus.Parse)
	if err != nil {
		return "", 0, err
	}
	checked, err := runtime.CheckLitmus(ctx, test, c.options)
	if err != nil {
		return "", 0, err
	}
	if checked.Bounds != 0 {
		outcome = cutShort
	}
	found := findings{Result: checked.Result, file: file, keptGoing: c.options.KeepGoing}
	if c.asJSON {
		found.litmus = &litmusFields{checked.States(), checked.Race, checked.Observation()}
		text, err = found.json()
		return text, outcome, err
	}
	if found.Fault != nil || !found.Complete {
		_, err = io.WriteString(c.status.stderr, found.String())
	}
	return checked.StateReport() + "\n", outcome, err
}

// estimating turns the progress of explorations into words.
func estimating(show func(string)) func(executions uint64, share float64) {
	started, before := time.Now(), uint64(0)
	return func(executions uint64, share float64) {
		if executions < before {
			started = time.Now() // another one has begun
		}
		before = executions
		left := time.Since(started).Seconds() * (1 - share) / share
		if share == 0 || left > math.MaxInt32 {
			show(fmt.Sprintf("%d executions", executions))
			return
		}
		show(fmt.Sprintf("%d executions, roughly %.0f%% done and %s to go", executions, 100*share, time.Duration(left+1)*time.Second))
	}
}

func racesWithPlainRead(fault *explore.Fault) bool {
	return fault.Verdict == explore.Race &&
		slices.ContainsFunc(fault.Accesses[:], func(a explore.Access) bool { return !a.Write && !a.Atomic })
}

// isLitmus reports whether any of the files is a litmus test.
func isLitmus(files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return filepath.Ext(file) == ".litmus" })
}
