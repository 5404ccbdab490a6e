package runtime

import (
	"context"
	"fmt"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/pure"
)

const smallestPreset = "mesh4x4"

// Compile lowers one kernel of program: the one in options.Kernels, or else the only default one, or else the
// hottest loop of a trial run. Of a kernel in which the host core takes over, it lowers the part that a fabric
// runs. It says so on options.Stderr in those two cases.
//
// If options.Fabric is set, the kernel is split until it maps there.
// Otherwise it is not split, and is widened only as far as it still maps on mesh4x4.
func Compile(ctx context.Context, program *ssa.Program, options Options) (_ *ir.Kernel, err error) {
	mustFit := options.Fabric != nil
	if options, err = options.withDefaults(); err != nil {
		return nil, err
	}
	if !mustFit {
		if options.Fabric, err = fabric.Open(smallestPreset, nil); err != nil {
			return nil, err
		}
	}
	options.On = CGRA
	builder, id, err := options.onlyKernel(ctx, program)
	if err != nil {
		return nil, err
	}
	if !mustFit {
		return builder.LowerPortably(ctx, id)
	}
	mapped, err := builder.Fit(ctx, id)
	if err != nil {
		return nil, err
	}
	return mapped.Kernel, nil
}

// onlyKernel finds what [Compile] lowers.
func (o Options) onlyKernel(ctx context.Context, program *ssa.Program) (*build.Builder, ssa.FuncID, error) {
	program, kernels, err := o.namedKernels(program)
	switch {
	case err != nil:
	case len(kernels) > 1:
		var functions []ssa.FuncID
		for _, k := range kernels {
			functions = append(functions, k.Function)
		}
		err = build.ErrSeveralKernels(program, functions)
	case len(kernels) == 0 && checkMain(program) != nil:
		err = build.ErrNoKernel(program)
	case len(kernels) == 0:
		program, kernels, err = (&session{options: o}).hottestLoop(ctx, program)
	}
	if err != nil {
		return nil, 0, err
	}
	k := kernels[0]
	id, err := k.OnlyPart(program)
	if err != nil {
		return nil, 0, err
	}
	if k.IsHosted() {
		part := program.Funcs[id]
		part.Name = program.Funcs[k.Function].Name
		o.notice("the host core takes over for %s, so this is only the part at %s, with arguments and results of its own",
			k.Obstacles[0], lineOf(part.Pos))
	}
	builder, err := o.builderOf(program, kernels)
	return builder, id, err
}

func (o Options) notice(format string, args ...any) {
	// The result does not depend on the notice.
	_, _ = fmt.Fprintf(o.Stderr, "weft: "+format+"\n", args...)
}

// namedKernels returns the kernels that the options or the source name, in a program that is ready for them.
func (o Options) namedKernels(program *ssa.Program) (*ssa.Program, []outline.Kernel, error) {
	program, names, err := outline.ExtractLoops(program.ForTarget(o.Fabric.Scopes), o.Kernels)
	if err != nil {
		return nil, nil, err
	}
	functions, err := build.FindKernels(program, names)
	if err != nil || o.On == Core {
		return program, outline.Whole(functions), err
	}
	program, kernels := outline.TakeOver(program, functions)
	return program, kernels, nil
}

func (o Options) builderOf(program *ssa.Program, kernels []outline.Kernel) (*build.Builder, error) {
	var parts []ssa.FuncID
	for _, k := range kernels {
		for _, part := range k.Parts {
			parts = append(parts, part.Function)
		}
	}
	forHost, forKernels, err := pure.Supply(program, parts)
	return &build.Builder{Program: forHost, ForKernels: forKernels, Options: build.Options{
		Fabric: o.Fabric, Unroll: o.Unroll, MaxActors: o.MaxActors, NoSplit: o.NoSplit, Effort: o.Effort, Seed: o.Seed,
		CacheDir: o.CacheDir, Stderr: o.Stderr, Progress: o.Progress, NoOptimise: o.NoOptimise, Dump: o.dump(),
	}}, err
}

// dump returns what writes the tree after the pass that PrintAfter names.
func (o Options) dump() func(pass, version string, listing func() string) {
	return func(pass, version string, listing func() string) {
		if pass == o.PrintAfter || o.PrintAfter == everyPass {
			// The run does not depend on the listing.
			_, _ = fmt.Fprintf(o.Stderr, "# after %s%s\n%s\n", pass, strings.TrimSuffix(", version "+version, ", version "), listing())
		}
	}
}

const everyPass = "all"
