// Package check hands programs and litmus tests to the explorer.
package check

import (
	"context"
	"errors"
	"sync"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/memory"
	"github.com/weft/weft/sim/serial"
)

// Options controls the check of a program.
type Options struct {
	explore.Limits
	MaxSteps    uint64
	LocalScopes []ir.ScopeKey
	// Load returns a fresh copy of the program, with [Devices], whose kernels run on engines.
	Load func(engines launch.GraphEngines) (*process.Process, error)
}

// Devices returns those that stand in for the standard ones.
func Devices() map[string]device.Device {
	return map[string]device.Device{process.FIFOName: uncheckable{}}
}

// Program explores the executions of a program until one has a fault.
func Program(ctx context.Context, options Options) (*explore.Result, error) {
	var mutex sync.Mutex
	var copies []*checked
	result, err := explore.Check(ctx, func() (_ explore.Program, err error) {
		c := &checked{ctx: ctx, options: options, schedules: map[*ir.Graph]*serial.Schedule{}}
		if c.process, err = options.Load(c.newEngine); err != nil {
			return nil, err
		}
		mutex.Lock()
		defer mutex.Unlock()
		copies = append(copies, c)
		return c, nil
	}, options.Limits)
	for _, c := range copies {
		err = c.process.Close(err)
	}
	return result, err
}

// checked is an [explore.Program] whose kernels run in source order.
type checked struct {
	process   *process.Process
	options   Options
	ctx       context.Context
	schedules map[*ir.Graph]*serial.Schedule
	root      sim.Strand // of the present execution
}

func (c *checked) newEngine(g *ir.Graph, port *sim.Port) (sim.Engine, error) {
	if c.schedules[g] == nil {
		schedule, err := serial.NewSchedule(g)
		if err != nil {
			return nil, ir.Unsupported(err)
		}
		c.schedules[g] = schedule
	}
	chooser := explore.NewChooser(c.root, port.Strand.Thread())
	return c.schedules[g].NewEngine(port.Strand, chooser, c.options.MaxSteps), nil
}

func (c *checked) Main(root sim.Strand) error {
	c.root = root
	return c.process.Replay(c.ctx, &checkedStrand{Strand: root, bus: c.process.Bus, localScopes: c.options.LocalScopes})
}

func (c *checked) Space() *memory.Space     { return c.process.Space }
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
