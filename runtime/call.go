package runtime

import (
	"context"
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// accelerated is a kernel on one tile: it runs the host code, which launches the
// configurations.
type accelerated struct {
	*kernel
	tile    *tile
	port    *sim.Port    // nil while the thread is alone
	engines []sim.Engine // by configuration; nil until its first launch

	registers       []uint64
	inputs, outputs []uint64 // of the step that is running
	stack           dynamicStack

	launches, hostCycles uint64 // of the call that is running
}

// caller is what a kernel needs from the thread that calls it.
type caller interface {
	Context() context.Context
	Strand() sim.Strand
	Symbol(name string) (memory.Address, bool)
	Allocate(a memory.Allocation) (memory.Address, error)
	Free(base memory.Address, kind memory.Kind, builtin string) error
	Cycles() uint64
	CountedCycles() uint64 // towards the limit
	Spend(cycles uint64)
}

func newAccelerated(t *tile, k *kernel, port *sim.Port) *accelerated {
	widest := 3 // an operation's operands
	for _, step := range k.host.Steps {
		widest = max(widest, len(step.Args), len(step.Results))
	}
	return &accelerated{
		kernel:    k,
		tile:      t,
		port:      port,
		engines:   make([]sim.Engine, len(k.configurations)),
		registers: make([]uint64, len(k.host.Registers)),
		inputs:    make([]uint64, widest),
		outputs:   make([]uint64, widest),
	}
}

// call runs the kernel on its caller's clock.
func (a *accelerated) call(from caller, args, results []uint64) error {
	if err := a.bind(from, args); err != nil {
		return err
	}
	a.stats.Calls++
	a.launches, a.hostCycles = 0, 0
	defer a.countHostCycles()
	if err := a.runSteps(from, results); err != nil {
		return err
	}
	a.returned++
	return a.freeLocals(from)
}

// spend charges the host core for the kernel's own host code.
func (a *accelerated) spend(from caller, cycles uint64) {
	from.Spend(cycles)
	a.hostCycles += cycles
}

func (a *accelerated) countHostCycles() {
	a.stats.HostCycles += a.hostCycles
	if a.launches > 1 {
		a.stats.SplitCycles += a.hostCycles
		a.tile.usage.SplitCycles += a.hostCycles
	}
}

func (a *accelerated) bind(from caller, args []uint64) error {
	for i, binding := range a.host.Registers {
		switch binding.Kind {
		case ir.Argument:
			if i >= len(args) {
				return ir.Errorf(a.host.Pos, "%s is called without its argument %s", a.host.Name, binding.Name)
			}
			a.registers[i] = args[i] & binding.Type.Mask()
		case ir.Symbol:
			address, ok := from.Symbol(binding.Name)
			if !ok {
				return ir.Errorf(a.host.Pos, "%s uses %s, which nothing defines", a.host.Name, binding.Name)
			}
			a.registers[i] = address
		case ir.Local:
			address, err := from.Allocate(memory.Allocation{Kind: memory.Stack, Name: binding.Name, Size: binding.Value})
			if err != nil {
				return &ir.Error{Pos: a.host.Pos, Cause: err}
			}
			a.registers[i] = address
		default:
			a.registers[i] = binding.Value
		}
	}
	return nil
}

func (a *accelerated) freeLocals(from caller) error {
	for i, binding := range a.host.Registers {
		if binding.Kind != ir.Local {
			continue
		}
		if err := from.Free(a.registers[i], memory.Stack, a.host.Name); err != nil {
			return err
		}
	}
	return nil
}

func (a *accelerated) runSteps(from caller, results []uint64) error {
	for next := 0; ; {
		step := &a.host.Steps[next]
		next++
		a.spend(from, 1)
		inputs, outputs := a.inputs[:len(step.Args)], a.outputs[:len(step.Results)]
		for i, register := range step.Args {
			inputs[i] = a.registers[register]
		}
		var err error
		switch step.Kind {
		case ir.LaunchStep:
			err = a.launch(from, step.Target, inputs, outputs)
		case ir.ComputeStep:
			outputs[0], err = step.Operation.Eval(a.inputs[0], a.inputs[1], a.inputs[2])
		case ir.MoveStep:
			copy(outputs, inputs)
		case ir.JumpStep, ir.BranchStep:
			if step.Kind == ir.JumpStep || inputs[0] != 0 {
				next = step.Target
				err = errors.Join(from.Context().Err(), a.tile.checkCycleLimit(a.host.Pos, from))
			}
		case ir.AllocateStep:
			outputs[0], err = a.stack.allocate(from, a.host, inputs[0])
		case ir.ReleaseStep:
			err = a.stack.release(from, a.host, inputs[0])
		case ir.ReturnStep:
			copy(results, inputs)
			return nil
		}
		if err != nil {
			return err
		}
		for i, register := range step.Results {
			a.registers[register] = outputs[i]
		}
	}
}

func (a *accelerated) launch(from caller, index int, params, results []uint64) (err error) {
	c := a.configurations[index]
	if a.engines[index] == nil {
		if a.engines[index], err = c.newEngine(a.port); err != nil {
			return err
		}
	}
	if a.tile.pool != nil {
		if err := a.tile.thread.OfferTile(); err != nil {
			return err
		}
	}
	loading := a.tile.configure(c)
	from.Spend(loading)
	a.stats.ConfigurationCycles += loading
	a.launches++
	// The host writes each parameter and reads each result in a cycle.
	a.spend(from, uint64(len(params)))
	if a.port != nil {
		a.port.Start = from.Cycles()
	}
	if c.watch != nil {
		c.watch.Launch(a.engines[index], a.tile.usage.ID, from.Cycles())
	}
	a.tile.launched, a.tile.engine = c, a.engines[index]
	counts, err := a.engines[index].Launch(from.Context(), params, results)
	a.tile.launched, a.tile.engine = nil, nil
	from.Spend(counts.Cycles)
	a.spend(from, uint64(len(results)))
	a.tile.count(a.stats, counts)
	c.stats.count(counts)
	return err
}

// retire hands what the engines have counted to their configurations.
func (a *accelerated) retire() {
	for index, engine := range a.engines {
		a.configurations[index].retire(engine)
	}
}
