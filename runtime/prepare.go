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
	"github.com/weft/weft/sim/core"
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
