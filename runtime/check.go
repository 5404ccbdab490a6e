package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/check"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/trace"
)

// DefaultMaxSteps is the default for CheckOptions.MaxSteps.
const DefaultMaxSteps = 50_000_000

// CheckOptions controls a check. The zero value has the default limits.
type CheckOptions struct {
	// These are as in [Options]. The kernels must exist, but run as any other function does.
	Kernels       []string
	Fallback      bool // has no effect
	OpenMPThreads int
	Args, Env     []string
	// Fabric gives a target's own synchronization scopes their meaning. Nothing else of it counts.
	Fabric *fabric.Fabric

	explore.Limits
	// MaxSteps bounds the host cycles of one thread in one execution.
	MaxSteps uint64
	// These are as in [explorer.Options].
	KeepGoing, NoSymmetry bool
	Progress              func(executions uint64, share float64)
	IsUnsigned            func(within memory.Allocation, offset, size uint64) bool
	// Trace, if set, receives the faulty execution of a program, if there is one.
	Trace io.Writer
	// Report, if set, receives a page of HTML with the verdict, which draws a faulty execution.
	Report io.Writer
}

func (o CheckOptions) internal() check.Options {
	options := check.Options{
		Options: explorer.Options{Limits: o.Limits, KeepGoing: o.KeepGoing, NoSymmetry: o.NoSymmetry, Progress: o.Progress, IsUnsigned: o.IsUnsigned},
		Args:    o.Args, Env: o.Env, OpenMPThreads: o.OpenMPThreads, MaxSteps: cmp.Or(o.MaxSteps, DefaultMaxSteps),
	}
	if len(o.Args) == 0 {
		options.Args = []string{"program"}
	}
	if o.Fabric != nil {
		options.Scopes, options.Groups = o.Fabric.Scopes, o.Fabric.Groups()
	}
	return options
}

// Check explores the executions of program until one has a fault. It sees only what a compiler
// has left of the source, so load that with clang.Options.AsWritten. The program's input is
// empty and its output is discarded. An error means that there is no verdict.
func Check(ctx context.Context, program *ssa.Program, options CheckOptions) (*explore.Result, error) {
	prepared, err := prepareCheck(program, options)
	if err != nil {
		return nil, err
	}
	result, err := prepared.Explore(ctx)
	if err != nil {
		return nil, err
	}
	if options.Trace != nil && result.Fault != nil {
		writer := trace.NewWriter(options.Trace, prepared.TraceHeader())
		result.Fault.Replay(writer)
		err = writer.Close()
	}
	return result, errors.Join(err, options.writeReport(options.internal().Args[0], result))
}

// OrderingChange gives a memory order in the source another strength.
type OrderingChange = check.Change

// Weaken returns memory orders that a correct program can relax all at once, each as far as
// it can go. unsure says that a limit cut one of its checks short, so some might go further.
func Weaken(ctx context.Context, program *ssa.Program, options CheckOptions) (changes []OrderingChange, unsure bool, err error) {
	options.IsUnsigned = nil // the faults of the trials are not shown
	prepared, err := prepareCheck(program, options)
	if err != nil {
		return nil, false, err
	}
	return prepared.Weaken(ctx)
}

// Strengthen returns the weakest memory orders that remove a race which [Check] has found,
// or none if it finds no cure.
func Strengthen(ctx context.Context, program *ssa.Program, race *explore.Fault, options CheckOptions) ([]OrderingChange, error) {
	options.IsUnsigned = nil
	prepared, err := prepareCheck(program, options)
	if err != nil {
		return nil, err
	}
	changes, err := prepared.Strengthen(ctx, race)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil // past the race, the program does what cannot be checked
	}
	return changes, err
}

func prepareCheck(program *ssa.Program, options CheckOptions) (*check.Program, error) {
	_, err := build.FindKernels(program, slices.DeleteFunc(slices.Clone(options.Kernels), outline.NamesLoop))
	if err := cmp.Or(checkMain(program), err, Options{OpenMPThreads: options.OpenMPThreads}.check()); err != nil {
		return nil, err
	}
	return check.Prepare(program, options.internal()), nil
}

// LitmusCheck is what checking a litmus test has found.
type LitmusCheck struct {
	*explore.Result
	*Histogram
}

// CheckLitmus finds every final state of a test. A thread that fails, as by dividing by zero, is an error.
func CheckLitmus(ctx context.Context, test *litmus.Test, options CheckOptions) (*LitmusCheck, error) {
	result, outcomes, err := check.Litmus(ctx, test, options.internal())
	if err != nil {
		return nil, err
	}
	if result.Verdict() == explore.Assert {
		return nil, errors.New(strings.TrimSpace(result.Fault.String()))
	}
	histogram := &Histogram{Test: test, Race: result.Verdict() == explore.Race}
	for _, outcome := range outcomes {
		histogram.add(outcome.Values, outcome.Executions)
	}
	return &LitmusCheck{result, histogram}, options.writeReport(test.Name, result)
}

func (o CheckOptions) writeReport(program string, result *explore.Result) error {
	if o.Report == nil {
		return nil
	}
	return report.WriteCheck(o.Report, program, result)
}
