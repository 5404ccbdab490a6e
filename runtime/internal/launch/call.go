package launch

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/overtake"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// instance is a kernel on one tile: it runs the host code, which launches the
// configurations.
type instance struct {
	*Kernel
	tile    *Tile
	port    *sim.Port        // nil while the thread is alone
	ordered *overtake.Strand // the port's, or nil
	engines []sim.Engine     // by configuration; nil until its first launch
	loaders []loader         // those of the engines that are hardware

	registers       []uint64
	inputs, outputs []uint64 // of the step that is running
	stack           dynamicStack
	clock           stepClock

	// Of the call that is running:
	launches, hostCycles uint64
	hasVersion           bool
}

// Caller is what a kernel needs from the thread that calls it.
type Caller interface {
	Context() context.Context
	Strand() sim.Strand
	Symbol(name string) (memory.Address, bool)
	Allocate(a memory.Allocation) (memory.Address, error)
	Free(base memory.Address, kind memory.Kind, builtin string) error
	Cycles() uint64
	CountedCycles() uint64 // towards the limit
	Spend(cycles uint64)
}

func newInstance(t *Tile, k *Kernel, port *sim.Port) *instance {
	widest := 3 // an operation's operands
	for _, step := range k.Host.Steps {
		widest = max(widest, len(step.Args), len(step.Results))
	}
	var ordered *overtake.Strand
	if port != nil {
		var graphs []*ir.Graph
		for _, c := range k.Configurations {
			graphs = append(graphs, c.Graph)
		}
		if ordered = overtake.NewStrand(port.Strand, graphs); ordered != nil {
			port.Strand = ordered
		}
	}
	return &instance{
		ordered:   ordered,
		Kernel:    k,
		tile:      t,
		port:      port,
		engines:   make([]sim.Engine, len(k.Configurations)),
		loaders:   make([]loader, len(k.Configurations)),
		registers: make([]uint64, len(k.Host.Registers)),
		inputs:    make([]uint64, widest),
		outputs:   make([]uint64, widest),
		clock:     stepClock{pipeline: core.Pipeline{Costs: &t.HostCosts}, ready: make([]uint64, len(k.Host.Registers))},
	}
}

func (in *instance) call(from Caller, args, results []uint64) error {
	in.Counts.Calls++
	if err := in.bind(from, args); err != nil {
		return err
	}
	in.launches, in.hostCycles, in.hasVersion = 0, 0, false
	in.clock.restart()
	err := in.runSteps(from, results)
	in.spend(from)
	spent := Overhead{HostCycles: in.hostCycles}
	if in.launches > 1 {
		spent.SplitCycles = in.hostCycles
	}
	in.countOverhead(spent)
	if err != nil {
		return err
	}
	in.Counts.Returns++
	return in.freeLocals(from)
}

// spend charges the host core for the kernel's own host code so far.
func (in *instance) spend(from Caller) {
	cycles := in.clock.due()
	from.Spend(cycles)
	in.hostCycles += cycles
}

func (in *instance) countOverhead(spent Overhead) {
	in.Counts.Overhead.add(spent)
	in.tile.Counts.Overhead.add(spent)
}

func (in *instance) bind(from Caller, args []uint64) error {
	for i, binding := range in.Host.Registers {
		switch binding.Kind {
		case ir.Argument:
			if i >= len(args) {
				return ir.Errorf(in.Host.Pos, "%s is called without its argument %s", in.Host.Name, binding.Name)
			}
			in.registers[i] = args[i] & binding.Type.Mask()
		case ir.Symbol:
			address, ok := from.Symbol(binding.Name)
			if !ok {
				return ir.Errorf(in.Host.Pos, "%s uses %s, which nothing defines", in.Host.Name, binding.Name)
			}
			in.registers[i] = address
		case ir.Local:
			address, err := from.Allocate(memory.Allocation{Kind: memory.Stack, Name: binding.Name, Size: binding.Value})
			if err != nil {
				return &ir.Error{Pos: in.Host.Pos, Cause: err}
			}
			in.registers[i] = address
		default:
			in.registers[i] = binding.Value
		}
	}
	return nil
}

func (in *instance) freeLocals(from Caller) error {
	for i, binding := range in.Host.Registers {
		if binding.Kind != ir.Local {
			continue
		}
		if err := from.Free(in.registers[i], memory.Stack, in.Host.Name); err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) runSteps(from Caller, results []uint64) error {
	for next := 0; ; {
		step := &in.Host.Steps[next]
		next++
		inputs, outputs := in.inputs[:len(step.Args)], in.outputs[:len(step.Results)]
		for i, register := range step.Args {
			inputs[i] = in.registers[register]
		}
		in.clock.issue(step, inputs)
		var err error
		switch step.Kind {
		case ir.LaunchStep:
			err = in.launch(from, step.Target, inputs, outputs)
		case ir.ComputeStep:
			outputs[0], err = step.Operation.Eval(in.inputs[0], in.inputs[1], in.inputs[2])
		case ir.MoveStep:
			copy(outputs, inputs)
		case ir.JumpStep, ir.BranchStep:
			if step.Kind == ir.JumpStep || inputs[0] != 0 {
				next = step.Target
				in.spend(from)
				err = errors.Join(from.Context().Err(), in.tile.CheckLimit(in.Host.Pos, from))
			}
		case ir.AllocateStep:
			outputs[0], err = in.stack.allocate(from, in.Host, inputs[0])
		case ir.ReleaseStep:
			err = in.stack.release(from, in.Host, inputs[0])
		case ir.ReturnStep:
			copy(results, inputs)
			return nil
		}
		if err != nil {
			return err
		}
		for i, register := range step.Results {
			in.registers[register] = outputs[i]
		}
	}
}

func (in *instance) launch(from Caller, index int, params, results []uint64) (err error) {
	c := in.Configurations[index]
	if in.engines[index] == nil {
		if in.engines[index], err = c.newEngine(in.port); err != nil {
			return err
		}
		in.loaders[index], _ = in.engines[index].(loader)
	}
	in.spend(from)
	array, err := in.tile.array()
	if err != nil {
		return err
	}
	next := request{Configuration: c, now: from.Cycles(), loader: in.loaders[index]}
	loading := array.configure(next)
	from.Spend(loading)
	in.countOverhead(Overhead{ConfigurationCycles: loading})
	history := array.latest
	in.launches++
	if !in.hasVersion && c.Version() != "" {
		in.hasVersion = true
		c.Chosen++
	}
	if in.port != nil {
		in.port.Start = from.Cycles()
	}
	if err := in.announce(from, c, params); err != nil {
		return err
	}
	if c.OnLaunch != nil {
		c.OnLaunch(in.engines[index], in.tile.Thread, from.Cycles())
	}
	if in.ordered != nil {
		in.ordered.Begin(index, params)
		defer in.ordered.End()
	}
	in.tile.launched, in.tile.engine = c, in.engines[index]
	counts, err := in.engines[index].Launch(from.Context(), params, results)
	in.tile.launched, in.tile.engine = nil, nil
	history.lastCycles = counts.Cycles
	from.Spend(counts.Cycles)
	in.clock.readResults(len(results))
	in.spend(from)
	in.tile.Count(&in.Counts, counts)
	c.Counts.add(counts)
	return err
}

// retire hands what the engines have counted to their configurations.
func (in *instance) retire() {
	for index, engine := range in.engines {
		in.Configurations[index].retire(engine)
	}
}
