package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/memory"
	"github.com/weft/weft/sim/serial"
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
	var mutex sync.Mutex
	var copies []*checked
	result, err := explore.Check(ctx, func() (explore.Program, error) {
		c, err := newChecked(ctx, program, options)
		if err != nil {
			return nil, err
		}
		mutex.Lock()
		defer mutex.Unlock()
		copies = append(copies, c)
		return c, nil
	}, options.Limits)
	for _, c := range copies {
		err = errors.Join(err, c.library.Close())
	}
	if err != nil {
		return nil, err
	}
	return result, options.writeReport(copies[0].options.Args[0], result)
}

// checked is an [explore.Program] whose kernels run in source order.
type checked struct {
	*replay
	ctx       context.Context
	schedules map[*ir.Graph]*serial.Schedule
	root      sim.Strand // of the present execution
}

func newChecked(ctx context.Context, program *ssa.Program, options CheckOptions) (c *checked, err error) {
	c = &checked{ctx: ctx, schedules: map[*ir.Graph]*serial.Schedule{}}
	c.replay, err = newReplay(ctx, program, Options{
		On: DFG, Fabric: options.Fabric, Kernels: options.Kernels, Fallback: options.Fallback, OpenMPThreads: options.OpenMPThreads,
		Args: options.Args, MaxCycles: options.maxSteps(), Devices: map[string]device.Device{fifoName: uncheckable{}},
	}, c.newEngine)
	return c, err
}

func (c *checked) newEngine(k *ir.Kernel, graph int, strand sim.Strand) (sim.Engine, error) {
	g := k.Graphs[graph]
	if c.schedules[g] == nil {
		schedule, err := serial.NewSchedule(g)
		if err != nil {
			return nil, ir.Unsupported(err)
		}
		c.schedules[g] = schedule
	}
	chooser := explore.NewChooser(c.root, strand.Thread())
	return c.schedules[g].NewEngine(strand, chooser, c.options.MaxCycles), nil
}

func (c *checked) Main(root sim.Strand) error {
	c.root = root
	return c.run(c.ctx, &checkedStrand{Strand: root, bus: c.bus, localScopes: c.options.Fabric.Scopes.Local()})
}

func (c *checked) Space() *memory.Space     { return c.space }
func (c *checked) Classify(err error) error { return classify(err) }

// classify tells the explorer which of a thread's errors are no fault of the program.
func classify(err error) error {
	switch access, failed := errors.AsType[*memory.Fault](err); {
	case failed && access.Target.Kind == memory.Undefined:
		return ir.Unsupported(err)
	case errors.As(err, new(core.Exit)):
		return explore.ErrExit
	case errors.Is(err, sim.ErrCycleLimit):
		return explore.ErrTooLong
	default:
		return err
	}
}
