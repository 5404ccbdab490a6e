package runtime

import (
	"cmp"
	"context"
	"io"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/check"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/sim/explore"
)

// DefaultMaxSteps is the default for CheckOptions.MaxSteps.
const DefaultMaxSteps = 20_000_000

// CheckOptions controls a check. The zero value has the default kernels and limits.
type CheckOptions struct {
	// These are as in [Options], but the program need not have a kernel.
	Kernels       []string
	Fallback      bool
	OpenMPThreads int
	Args          []string
	// Fabric gives a target's own synchronization scopes their meaning. Nothing else of it counts.
	Fabric *fabric.Fabric

	explore.Limits
	// MaxSteps bounds the host cycles and firings of one thread in one execution.
	MaxSteps uint64
	// Report, if set, receives a page of HTML with the verdict, which draws a faulty execution.
	Report io.Writer
}

func (o CheckOptions) maxSteps() uint64 { return cmp.Or(o.MaxSteps, DefaultMaxSteps) }

// Check explores the executions of program until one has a fault. The program's input
// is empty and its output is discarded. An error means that there is no verdict.
func Check(ctx context.Context, program *ssa.Program, options CheckOptions) (*explore.Result, error) {
	if err := checkMain(program); err != nil {
		return nil, err
	}
	asRun, err := Options{
		On: DFG, Fabric: options.Fabric, Kernels: options.Kernels, Fallback: options.Fallback, OpenMPThreads: options.OpenMPThreads,
		Args: options.Args, MaxCycles: options.maxSteps(), Devices: check.Devices(),
	}.withDefaults()
	if err != nil {
		return nil, err
	}
	result, err := check.Program(ctx, check.Options{
		Limits: options.Limits, MaxSteps: asRun.MaxCycles, LocalScopes: asRun.Fabric.Scopes.Local(),
		Load: func(engines launch.GraphEngines) (*process.Process, error) {
			s := newSession(asRun)
			s.graphEngines = engines
			return s.loadForReplay(ctx, program)
		},
	})
	if err != nil {
		return nil, err
	}
	return result, options.writeReport(asRun.Args[0], result)
}

func (o CheckOptions) writeReport(program string, result *explore.Result) error {
	if o.Report == nil {
		return nil
	}
	return report.WriteCheck(o.Report, program, result)
}
