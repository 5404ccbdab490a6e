// Package build finds the kernels of a program, lowers them, and splits them until they map.
package build

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/mapping/witness"
)

// Options says how to build. Its fields are those of runtime.Options, with their defaults filled in.
type Options struct {
	Fabric     *fabric.Fabric
	Unroll     int
	MaxActors  int
	NoOptimise bool
	Dump       func(pass, version string, listing func() string)
	NoSplit    bool
	Effort     float64
	Seed       uint64
	CacheDir   string
	Stderr     io.Writer
	Progress   func(stage string)
}

// Seconds is the wall time of each stage.
type Seconds struct{ Lower, Map float64 }

// Builder builds the kernels of one program.
type Builder struct {
	Program *ssa.Program // with the fabric's scopes resolved
	// ForKernels is Program as kernels see it, with bodies for the library's pure functions.
	ForKernels *ssa.Program
	Options    Options
	Seconds    Seconds
}

// Lower returns a kernel's graphs, whether or not they fit the fabric.
func (b *Builder) Lower(ctx context.Context, function ssa.FuncID) (*ir.Kernel, error) {
	f := b.fitter(ctx, function)
	kernel, err := f.lower(f.lowering())
	return kernel, readably(err)
}

// LowerPortably returns graphs that map on the fabric if the kernel does so whole, and otherwise those of [Builder.Lower].
func (b *Builder) LowerPortably(ctx context.Context, function ssa.FuncID) (*ir.Kernel, error) {
	f := b.fitter(ctx, function)
	f.options.NoSplit, f.quick, f.portable = true, true, true
	kernel, err := f.lower(f.lowering())
	if err != nil {
		return nil, readably(err)
	}
	if _, err = f.splitAndMap(kernel); HostCanRunInstead(err) {
		return kernel, nil
	}
	return f.tried, readably(err)
}

// Fit returns a kernel's mapping on the fabric, split if need be.
func (b *Builder) Fit(ctx context.Context, function ssa.FuncID) (*witness.Mapping, error) {
	mapped, err := b.fitter(ctx, function).fit()
	return mapped, readably(err)
}

func (b *Builder) fitter(ctx context.Context, function ssa.FuncID) *fitter {
	return &fitter{ctx: ctx, program: b.ForKernels, function: function, options: b.Options, seconds: &b.Seconds}
}

// readableError names functions as the source does.
type readableError struct{ cause error }

func (e readableError) Error() string { return symbol.InText(e.cause.Error()) }
func (e readableError) Unwrap() error { return e.cause }

func readably(err error) error {
	if err == nil {
		return nil
	}
	return readableError{err}
}

// HostCanRunInstead reports whether err only says that a kernel does not suit the fabric.
func HostCanRunInstead(err error) bool {
	_, refused := errors.AsType[*lowering.Refusal](err)
	_, tooLarge := errors.AsType[*mapping.CapacityError](err)
	_, unable := errors.AsType[*mapping.ContractError](err)
	return refused || tooLarge || unable
}

// timed adds the time until its result is called to seconds.
func timed(seconds *float64) (stop func()) {
	start := time.Now()
	return func() { *seconds += time.Since(start).Seconds() }
}
