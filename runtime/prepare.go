package runtime

import (
	"context"
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/compare"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/process"
)

// kernel is a function that was chosen to be accelerated.
type kernel struct {
	function ssa.FuncID
	on       Target // where it really runs
	// loaded has no configurations if it runs on the host core. If it has parts, it has all of
	// theirs, and counts only what the host core does between them.
	loaded         *launch.Kernel
	parts          []*kernel
	obstacles      []outline.Obstacle
	actors         int
	fallbackReason string

	call     process.Call
	baseline compare.Baseline
	verifier compare.Verifier
	loops    loops.Kernel // once the run has ended
}

// onFabric returns the kernels that launch k's configurations.
func (k *kernel) onFabric() []*kernel {
	if k.parts != nil || k.on == Core {
		return k.parts
	}
	return []*kernel{k}
}

// counts includes those of the parts.
func (k *kernel) counts() launch.KernelCounts {
	counts := k.loaded.Counts
	for _, part := range k.parts {
		counts.AddWork(part.loaded.Counts)
	}
	return counts
}

// prepareKernels makes kernels ready to be called, and returns the program that calls them.
func (s *session) prepareKernels(ctx context.Context, program *ssa.Program, kernels []outline.Kernel) (*ssa.Program, error) {
	builder, err := s.options.builderOf(program, kernels)
	if err != nil {
		return nil, err
	}
	defer s.countSeconds(builder)
	for _, planned := range kernels {
		k, err := s.prepareKernel(ctx, builder, planned)
		if err != nil {
			return nil, err
		}
		s.kernels = append(s.kernels, k)
	}
	return builder.Program, nil
}

func (s *session) countSeconds(builder *build.Builder) {
	s.seconds.Lower += builder.Seconds.Lower
	s.seconds.Map += builder.Seconds.Map
}

func (s *session) prepareKernel(ctx context.Context, builder *build.Builder, planned outline.Kernel) (*kernel, error) {
	function, name := planned.Function, builder.Program.Funcs[planned.Function].Name
	if s.options.On == Core {
		return keepOnCore(function, name, ""), nil
	}
	if len(planned.Parts) == 0 {
		return keepOnCore(function, name, "it has nothing but calls, such as "+planned.Obstacles[0].String()), nil
	}
	build.WarnOfCopies(s.options.Stderr, builder.Program, name, s.options.Kernels)
	k, err := s.accelerateParts(ctx, builder, planned)
	switch {
	case err == nil:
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

func (s *session) accelerateParts(ctx context.Context, builder *build.Builder, planned outline.Kernel) (*kernel, error) {
	host := &ir.Host{Name: builder.Program.Funcs[planned.Function].Name}
	k := &kernel{function: planned.Function, on: s.options.On, loaded: &launch.Kernel{Host: host}, obstacles: planned.Obstacles}
	for _, each := range planned.Parts {
		part, err := s.accelerate(ctx, builder, each.Function)
		if err != nil {
			return nil, err
		}
		part.function, part.call = each.Function, process.OnTile(part.loaded)
		if s.options.Verify {
			part.verifier = compare.Verifier{Function: part.function, Kernel: part.loaded, Target: part.on.String()}
			part.call = part.verifier.Call
		}
		k.parts, k.actors = append(k.parts, part), k.actors+part.actors
		k.loaded.Configurations = append(k.loaded.Configurations, part.loaded.Configurations...)
	}
	if !planned.IsHosted() {
		return k.parts[0], nil
	}
	k.call = process.BetweenParts(k.function, &k.loaded.Counts)
	return k, nil
}

// built is a function's graphs or, for a fabric, their mapping.
type built struct {
	lowered *ir.Kernel
	mapped  *witness.Mapping
}

func (s *session) build(ctx context.Context, builder *build.Builder, function ssa.FuncID) (b built, err error) {
	var text string
	if s.built != nil {
		text = builder.Program.Funcs[function].String()
	}
	b, known := s.built[text]
	switch {
	case known:
	case s.options.On == DFG:
		b.lowered, err = builder.Lower(ctx, function)
	default:
		b.mapped, err = builder.Fit(ctx, function)
	}
	if s.built != nil && err == nil {
		s.built[text] = b
	}
	return b, err
}

func (s *session) accelerate(ctx context.Context, builder *build.Builder, function ssa.FuncID) (*kernel, error) {
	b, err := s.build(ctx, builder, function)
	if err != nil {
		return nil, err
	}
	if s.options.On == DFG {
		return s.loadGraph(b.lowered), nil
	}
	mapped := b.mapped
	loaded, err := launch.LoadMapping(mapped, s.options.Fabric, s.netlistEngines)
	if err != nil {
		return nil, err
	}
	loaded.UseCaches(s.hierarchy)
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
