package runtime

import (
	"context"
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/compare"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/process"
)

// kernel is a function that was chosen to be accelerated.
type kernel struct {
	function ssa.FuncID
	on       Target // where it really runs
	// loaded has no configurations if it runs on the host core.
	loaded         *launch.Kernel
	actors         int
	fallbackReason string

	call     process.Call
	baseline compare.Baseline
	verifier compare.Verifier
	loops    loops.Kernel // once the run has ended
}

// prepareKernels makes the program's kernels ready to be called.
func (s *session) prepareKernels(ctx context.Context, builder *build.Builder) error {
	functions, err := build.FindKernels(builder.Program, s.options.Kernels)
	if err != nil {
		return err
	}
	for _, function := range functions {
		k, err := s.prepareKernel(ctx, builder, function)
		if err != nil {
			return err
		}
		s.kernels = append(s.kernels, k)
	}
	s.seconds.Lower, s.seconds.Map = builder.Seconds.Lower, builder.Seconds.Map
	return nil
}

func (s *session) prepareKernel(ctx context.Context, builder *build.Builder, function ssa.FuncID) (*kernel, error) {
	name := builder.Program.Funcs[function].Name
	if s.options.On == Core {
		return keepOnCore(function, name, ""), nil
	}
	build.WarnOfCopies(s.options.Stderr, builder.Program, name, s.options.Kernels)
	k, err := s.accelerate(ctx, builder, function)
	switch {
	case err == nil:
		k.function, k.call = function, process.OnTile(k.loaded)
		if s.options.Verify {
			k.verifier = compare.Verifier{Function: function, Kernel: k.loaded, Target: k.on.String()}
			k.call = k.verifier.Call
		}
		return k, nil
	case !build.HostCanRunInstead(err):
		return nil, err
	case s.options.Fallback:
		return keepOnCore(function, name, err.Error()), nil
	default:
		return nil, fmt.Errorf("%w\n(--fallback runs this kernel on the host core instead)", err)
	}
}

func keepOnCore(function ssa.FuncID, name, reason string) *kernel {
	k := &kernel{function: function, on: Core, loaded: &launch.Kernel{Host: &ir.Host{Name: name}}, fallbackReason: reason}
	k.call = process.OnCore(function, &k.loaded.Counts)
	return k
}

func (s *session) accelerate(ctx context.Context, builder *build.Builder, function ssa.FuncID) (*kernel, error) {
	if s.options.On == DFG {
		lowered, err := builder.Lower(ctx, function)
		if err != nil {
			return nil, err
		}
		return s.loadGraph(lowered), nil
	}
	mapped, err := builder.Fit(ctx, function)
	if err != nil {
		return nil, err
	}
	loaded, err := launch.LoadMapping(mapped, s.options.Fabric, s.netlistEngines)
	if err != nil {
		return nil, err
	}
	if s.simulators.Profile {
		loaded.Analyse(mapped)
	}
	return &kernel{on: s.options.On, loaded: loaded, actors: countActors(mapped.Kernel)}, nil
}

func (s *session) loadGraph(k *ir.Kernel) *kernel {
	return &kernel{on: DFG, loaded: launch.LoadGraph(k, s.simulators.DFG), actors: countActors(k)}
}

func countActors(k *ir.Kernel) int {
	actors := 0
	for _, g := range k.Graphs {
		actors += len(g.Actors)
	}
	return actors
}
