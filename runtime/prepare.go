package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime/internal/core"
	"github.com/weft/weft/sim"
)

// prepareKernels returns what the host core runs in place of each kernel.
func (p *process) prepareKernels(ctx context.Context, program *ssa.Program) (map[ssa.FuncID]core.Builtin, error) {
	kernels, err := findKernels(program, p.options.Kernels)
	if err != nil {
		return nil, err
	}
	if len(kernels) == 0 && p.options.On != Core && !p.replayed {
		return nil, errNoKernel(program)
	}
	overrides := map[ssa.FuncID]core.Builtin{}
	for _, id := range kernels {
		if overrides[id], err = p.prepareKernel(ctx, program, id); err != nil {
			return nil, err
		}
	}
	return overrides, nil
}

func (p *process) prepareKernel(ctx context.Context, program *ssa.Program, id ssa.FuncID) (core.Builtin, error) {
	onCore := &KernelStats{Name: program.Funcs[id].Name, On: Core}
	if p.options.On == Core {
		return p.keepOnCore(id, onCore), nil
	}
	p.warnOfCopy(program, program.Funcs[id].Name)
	k, err := p.accelerate(ctx, program, id)
	switch {
	case err == nil:
		p.stats.Kernels = append(p.stats.Kernels, k.stats)
		return p.replace(id, k), nil
	case !hostCanRunInstead(err):
		return nil, err
	case p.options.Fallback:
		onCore.FallbackReason = err.Error()
		return p.keepOnCore(id, onCore), nil
	default:
		return nil, fmt.Errorf("%w\n(--fallback runs this kernel on the host core instead)", err)
	}
}

// warnOfCopy looks for what LLVM's optimiser makes of a function that gets constant arguments.
func (p *process) warnOfCopy(program *ssa.Program, kernel string) {
	for _, f := range program.Funcs {
		if strings.HasPrefix(f.Name, kernel+".specialized.") && !slices.Contains(p.options.Kernels, f.Name) {
			// The run does not depend on the warning.
			_, _ = fmt.Fprintf(p.options.Stderr, "weft: warning: %s: the optimiser has copied %s to %s, which runs on the host core; "+
				"mark the kernel noduplicate, or name the copy with --kernel\n", f.Pos, kernel, f.Name)
		}
	}
}

func hostCanRunInstead(err error) bool {
	_, refused := errors.AsType[*lowering.Refusal](err)
	_, tooLarge := errors.AsType[*mapping.CapacityError](err)
	_, unable := errors.AsType[*mapping.ContractError](err)
	return refused || tooLarge || unable
}

func (p *process) accelerate(ctx context.Context, program *ssa.Program, id ssa.FuncID) (*kernel, error) {
	f := fitter{ctx, program, id, p.options, &p.stats.Seconds}
	if p.options.On == DFG {
		lowered, err := f.lower(p.options.MaxActors)
		if err != nil {
			return nil, err
		}
		return p.loadGraph(lowered), nil
	}
	mapped, err := f.fit()
	if err != nil {
		return nil, err
	}
	return p.loadMapping(mapped)
}

// replace returns the builtin that stands for function id.
func (p *process) replace(id ssa.FuncID, k *kernel) core.Builtin {
	called := false
	return func(thread *core.Thread, args, results []uint64) error {
		if p.inTrial {
			return thread.Call(id, args, results)
		}
		var hostCycles uint64
		var err error
		// Alone, a call that waits for another thread would never end. A system simulator cannot undo one.
		if !called && !p.replayed && !p.space.IsSplit() && !p.space.IsDelegated() {
			called = true
			if hostCycles, err = p.cyclesOnCore(thread, id, args); err != nil {
				return err
			}
		}
		t := p.tiles[thread]
		before := thread.Cycles() - t.usage.ConfigurationCycles
		if p.options.Verify {
			err = p.callVerified(thread, id, k, args, results)
		} else {
			err = t.call(k, thread, args, results)
		}
		if err != nil {
			return err
		}
		if hostCycles != 0 {
			k.stats.Speedup = float64(hostCycles) / float64(thread.Cycles()-t.usage.ConfigurationCycles-before)
		}
		return t.checkCycleLimit(thread.Pos(), thread)
	}
}

// cyclesOnCore runs a call on the host core, undoes it and returns its cycles.
// It returns 0 if the call fails, which the real call then reports, or comes to a
// device, which it cannot reach without a strand. Only an endless loop is an error here,
// as a simulator would take far longer to find it.
func (p *process) cyclesOnCore(thread *core.Thread, id ssa.FuncID, args []uint64) (cycles uint64, endless error) {
	p.inTrial = true
	defer func() { p.inTrial = false }()
	p.space.Trial(func() {
		scratch := p.scratchOf(thread)
		switch err := scratch.Call(id, args, nil); {
		case err == nil:
			cycles = scratch.Cycles()
		case errors.Is(err, core.ErrEndlessLoop):
			endless = err
		}
	})
	return cycles, endless
}

func (p *process) scratchOf(thread *core.Thread) *core.Thread {
	scratch := thread.Scratch()
	scratch.SetCycleLimit(p.options.MaxCycles)
	return scratch
}

// keepOnCore returns a builtin that runs function id itself and counts its cycles.
func (p *process) keepOnCore(id ssa.FuncID, stats *KernelStats) core.Builtin {
	p.stats.Kernels = append(p.stats.Kernels, stats)
	return func(thread *core.Thread, args, results []uint64) error {
		if p.inTrial {
			return thread.Call(id, args, results)
		}
		t := p.tiles[thread]
		// Waiting is not the kernel's, nor is what other kernels take during the call.
		unclaimed := func() uint64 {
			return thread.Cycles() - thread.Waited() - t.usage.ConfigurationCycles - t.usage.KernelCycles
		}
		before := unclaimed()
		err := thread.Call(id, args, results)
		t.count(stats, sim.Counts{Cycles: unclaimed() - before})
		return err
	}
}
