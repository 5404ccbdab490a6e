package runtime

import (
	"context"
	"fmt"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/pure"
)

const smallestPreset = "mesh4x4"

// Compile lowers one kernel of program: the one in options.Kernels, or else the only
// default one. If options.Fabric is set, the kernel is split until it maps there.
// Otherwise it is not split, and is widened only as far as it still maps on mesh4x4.
func Compile(ctx context.Context, program *ssa.Program, options Options) (*ir.Kernel, error) {
	id, err := build.FindOnlyKernel(program, options.Kernels)
	if err != nil {
		return nil, err
	}
	mustFit := options.Fabric != nil
	if options, err = options.withDefaults(); err != nil {
		return nil, err
	}
	if !mustFit {
		if options.Fabric, err = fabric.Open(smallestPreset, nil); err != nil {
			return nil, err
		}
	}
	builder, err := options.builder(program)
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

func (o Options) builder(program *ssa.Program) (*build.Builder, error) {
	kernels, err := build.FindKernels(program, o.Kernels)
	if err != nil {
		return nil, err
	}
	forHost, forKernels, err := pure.Supply(program.ForTarget(o.Fabric.Scopes), kernels)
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
