package runtime

import (
	"context"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
)

// Compile lowers one kernel of program: the one in options.Kernels, or else the only
// default one. If options.Fabric is set, the kernel is split until it maps there.
func Compile(ctx context.Context, program *ssa.Program, options Options) (*ir.Kernel, error) {
	id, err := build.FindOnlyKernel(program, options.Kernels)
	if err != nil {
		return nil, err
	}
	mustFit := options.Fabric != nil
	if options, err = options.withDefaults(); err != nil {
		return nil, err
	}
	builder := options.builder(program)
	if !mustFit {
		return builder.Lower(ctx, id)
	}
	mapped, err := builder.Fit(ctx, id)
	if err != nil {
		return nil, err
	}
	return mapped.Kernel, nil
}

func (o Options) builder(program *ssa.Program) *build.Builder {
	return &build.Builder{Program: program.ForTarget(o.Fabric.Scopes), Options: build.Options{
		Fabric: o.Fabric, Unroll: o.Unroll, MaxActors: o.MaxActors, NoSplit: o.NoSplit, Effort: o.Effort, Seed: o.Seed,
		CacheDir: o.CacheDir, Stderr: o.Stderr, Progress: o.Progress,
	}}
}
