package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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

type checkCommand struct {
	source     sourceFlags
	fabric     fabricFlags
	options    runtime.CheckOptions
	asJSON     bool
	reportFile string
}

// checkLine is the JSON for one file.
type checkLine struct {
	Name       string          `json:"name"`
	Verdict    explore.Verdict `json:"verdict"`
	Complete   bool            `json:"complete"`
	Executions uint64          `json:"executions"`
	Abandoned  uint64          `json:"abandoned"`
	Limits     []string        `json:"limits,omitempty"`
	Fault      string          `json:"fault,omitempty"`
	*litmusFields
}

// litmusFields is what a litmus test adds to a checkLine.
type litmusFields struct {
	States      []string `json:"states"`
	Race        bool     `json:"race"`
	Observation string   `json:"observation"`
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check FILE... [flags] [-- ARGS]",
		Short: "Explore every execution of a threaded program or a litmus test",
		Long: `Check takes each C, C++, LLVM or litmus file as a program of its own and explores all
the executions that the memory model allows. It reports the first data race, failed
assertion or deadlock, with the execution that shows it.

The exit status is 2 on bad input, else 1 on a fault in a program other than a litmus
test, else 3 if a limit cut an exploration short, else 0.`,
		Example: `  weft check queue.c --kernel push --kernel pop
  weft check tests/*.litmus --json`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return refuse(cmd.ErrOrStderr(), explainFlagError(cmd, err))
	})
	c.source.register(cmd)
	c.fabric.register(cmd, "")
	flags, options := cmd.Flags(), &c.options
	flags.BoolVar(&c.asJSON, "json", false, "print a line of JSON for each file")
	flags.StringVar(&c.reportFile, "report", "", "write a page that draws the faulty execution to `FILE`, as HTML")
	flags.Bool("fallback", false, "has no effect, as a check lowers no kernel")
	cobra.CheckErr(flags.MarkHidden("fallback"))
	flags.BoolVar(&options.KeepGoing, "keep-going", false, "go on after a fault, and list every distinct one")
	flags.BoolVar(&options.NoSymmetry, "no-symmetry", false, "explore each order of identical threads")
	flags.IntVar(&options.OpenMPThreads, "omp-threads", 0, "the `size` of an OpenMP team (default 4)")
	flags.IntVar(&options.Events, "max-events", explore.DefaultEvents, "stop a thread after this many atomic `events` in one execution")
	flags.Uint64Var(&options.MaxSteps, "max-steps", runtime.DefaultMaxSteps, "stop a thread after this many `steps` in one execution")
	flags.Uint64Var(&options.Executions, "max-executions", explore.DefaultExecutions, "stop after this many `executions`")
	flags.IntVar(&options.Iterations, "max-iterations", explore.DefaultIterations, "stop a loop that has read the same values for this many `iterations`")
	flags.DurationVar(&options.Time, "max-time", explore.DefaultTime, "stop after this `time`, such as 30s or 1h")
	c.source.AsWritten = true
	return cmd
}

func refuse(stderr io.Writer, err error) programStatus {
	_, _ = fmt.Fprintln(stderr, "weft:", err) // there is nowhere else to say it
	return badInput
}

func (c *checkCommand) run(cmd *cobra.Command, args []string) error {
	files, programArgs, err := splitAtDash(cmd, args)
	if err := cmp.Or(err, c.checkFlags(files)); err != nil {
		return refuse(cmd.ErrOrStderr(), err)
	}
	if c.options.Fabric, err = c.fabric.openIfGiven(); err != nil {
		return refuse(cmd.ErrOrStderr(), err)
	}
	status := showProgress(cmd)
	defer status.end()
	seen := map[programStatus]bool{}
	for _, file := range files {
		c.options.Kernels, c.options.Args = c.source.Kernels, append([]string{stem(file)}, programArgs...)
		var text string
		var outcome programStatus
		err := withRecord(cmd.Context(), c.reportFile, func(page io.Writer) (err error) {
			c.options.Report = page
			text, outcome, err = c.check(cmd.Context(), file, status)
			return err
		})
		if cmd.Context().Err() != nil {
			return cmd.Context().Err()
		}
		if err != nil {
			outcome = refuse(status.stderr, err)
		}
		seen[outcome] = true
		if _, err := io.WriteString(status.stdout, text); err != nil {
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

func (c *checkCommand) checkFlags(files []string) error {
	switch {
	case c.options.Events < 1 || c.options.MaxSteps < 1 || c.options.Executions < 1 || c.options.Iterations < 1 || c.options.Time <= 0:
		return errors.New("each limit must be at least 1; see weft check --help")
	case c.reportFile != "" && len(files) > 1:
		return errors.New("a report holds one check; give --report one file at a time")
	default:
		return nil
	}
}

func (c *checkCommand) check(ctx context.Context, file string, status *progress) (text string, outcome programStatus, err error) {
	if !isLitmus(file) {
		return c.checkProgram(ctx, file, status)
	}
	test, err := parseFile(file, litmus.Parse)
	if err != nil {
		return "", 0, err
	}
	status.begin("checking " + file)
	found, err := runtime.CheckLitmus(ctx, test, c.options)
	if err != nil {
		return "", 0, err
	}
	if found.Bounds != 0 {
		outcome = cutShort
	}
	if c.asJSON {
		text, err = formatJSON(file, found.Result, &litmusFields{found.States(), found.Race, found.Observation()})
		return text, outcome, err
	}
	text = found.StateReport() + "\n"
	if found.Fault != nil || !found.Complete {
		_, err = io.WriteString(status.stderr, formatPlain(file, found.Result))
	}
	return text, outcome, err
}

func (c *checkCommand) checkProgram(ctx context.Context, file string, status *progress) (text string, outcome programStatus, err error) {
	program, err := c.source.load(ctx, []string{file}, status)
	if err != nil {
		return "", 0, err
	}
	status.begin("checking " + file)
	result, err := runtime.Check(ctx, program, c.options)
	switch {
	case err != nil:
		return "", 0, fmt.Errorf("cannot check %s as a program of its own: %w", file, err)
	case result.Fault != nil:
		outcome = faultFound
		if isCompiled(file) && racesWithPlainRead(result.Fault) {
			_, _ = io.WriteString(status.stderr, speculationHint) // the verdict does not need it
		}
	case !result.Complete:
		outcome = cutShort
	}
	if c.asJSON {
		text, err = formatJSON(file, result, nil)
		return text, outcome, err
	}
	return formatPlain(file, result), outcome, nil
}

func racesWithPlainRead(fault *explore.Fault) bool {
	return fault.Verdict == explore.Race &&
		slices.ContainsFunc(fault.Accesses[:], func(a explore.Access) bool { return !a.Write && !a.Atomic })
}

// limitsReached names the limits that cut an exploration short.
func limitsReached(bounds explore.Bound) (names []string) {
	limits := []struct {
		bound explore.Bound
		name  string
	}{
		{explore.EventBound, "--max-events"},
		{explore.ExecutionBound, "--max-executions"},
		{explore.ThreadBound, fmt.Sprint(explore.MaxThreads, " threads")},
		{explore.WorkBound, "--max-steps"},
		{explore.IterationBound, "--max-iterations"},
		{explore.TimeBound, "--max-time"},
		{explore.SampleBound, "the values tried for __VERIFIER_nondet"},
	}
	for _, limit := range limits {
		if bounds&limit.bound != 0 {
			names = append(names, limit.name)
		}
	}
	return names
}

func formatJSON(file string, result *explore.Result, fields *litmusFields) (string, error) {
	line := checkLine{
		Name: stem(file), Verdict: result.Verdict(), Complete: result.Complete, Executions: result.Executions,
		Abandoned: result.Abandoned, Limits: limitsReached(result.Bounds), litmusFields: fields,
	}
	if result.Fault != nil {
		line.Fault = result.Fault.String()
	}
	text, err := json.Marshal(line)
	return string(text) + "\n", err
}

func formatPlain(file string, result *explore.Result) string {
	var text strings.Builder
	if result.Fault != nil {
		fmt.Fprintf(&text, "%s: %s", file, result.Fault)
	}
	extent := "the exploration is complete"
	if limits := limitsReached(result.Bounds); limits != nil {
		extent = "the exploration is incomplete: it reached the limit of " + strings.Join(limits, " and ")
	} else if !result.Complete {
		extent = "the exploration stopped at this fault"
	}
	fmt.Fprintf(&text, "%s: %s; executions: %d; %s\n", file, result.Verdict(), result.Executions, extent)
	return text.String()
}

// isLitmus reports whether any of the files is a litmus test.
func isLitmus(files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return filepath.Ext(file) == ".litmus" })
}
