// Package lowering turns a function of a program into a dataflow kernel.
package lowering

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/ahead"
	"github.com/weft/weft/lowering/internal/emit"
	"github.com/weft/weft/lowering/internal/flatten"
	"github.com/weft/weft/lowering/internal/parallel"
)

const maxUnroll = 64

// Target is what the optimiser needs to know of a fabric, and Unit one kind of its functional units.
type (
	Target = parallel.Target
	Unit   = parallel.Unit
)

// Comparisons lists the operations that [Target.Compares] stands for.
func Comparisons() []arith.Op { return ahead.Operations() }

// Forecast is the slots of a graph, and the cycles of a launch if its loops run for their [ir.Loop.Trips].
type Forecast struct {
	Slots  int
	Cycles float64
}

// Turns says what it costs when graphs take turns on a fabric.
type Turns struct {
	Contexts   int     // how many stay resident
	LoadCycles float64 // what each slot adds to a load
}

// Size counts a graph's actors by kind.
type Size = emit.Size

// SizeOf counts g's actors.
func SizeOf(g *ir.Graph) Size { return emit.SizeOf(g) }

// Options controls lowering. The zero value optimises, but runs no iterations side by side.
type Options struct {
	// Target, unless nil, is the fabric that loops are widened for.
	Target *Target
	// Survey, unless nil, says what a graph would come to on that fabric, or that it does
	// not fit. It ranks the widenings that the optimiser's own model proposes.
	Survey func(*ir.Graph) (Forecast, bool)
	// Halvings is how many times to halve the slots that widening may fill. It is for trying again after
	// graphs have failed to map.
	Halvings int
	// Unroll, unless 0, is how many iterations of each innermost counted loop run side
	// by side, up to 64. No other loop is then widened.
	Unroll int
	// NoOptimise keeps the loops and the accesses of the source.
	NoOptimise bool
	// Largest, unless zero, splits the kernel into graphs of about that size at most.
	Largest Size
	// SaveLoading chooses the cuts for graphs that take turns on a fabric. It needs Survey.
	SaveLoading bool
	// Turns describes that fabric, even when Target is nil.
	Turns Turns
	// Dump, unless nil, is called after each of [Passes], with a function that lists the tree.
	Dump func(pass, version string, listing func() string)
}

// Refusal says why a function cannot run on a fabric. The host core can still run it.
type Refusal struct {
	Kernel string
	Reason error // is or wraps an [*ir.Error]
}

func (r *Refusal) Error() string { return fmt.Sprintf("cannot lower %s: %v", r.Kernel, r.Reason) }

func (r *Refusal) Unwrap() error { return r.Reason }

// Lower returns the verified kernel of a defined function, or a [*Refusal].
// It leaves program unchanged. [ssa.Program.ForTarget] must have resolved any
// synchronization scopes of a target's own.
func Lower(ctx context.Context, program *ssa.Program, function ssa.FuncID, options Options) (*ir.Kernel, error) {
	source := program.Funcs[function]
	switch {
	case !source.Defined():
		return nil, fmt.Errorf("cannot lower %s: it is declared but not defined", source.Name)
	case options.Unroll < 0 || options.Unroll > maxUnroll:
		return nil, fmt.Errorf("cannot unroll %d times; choose from 1 to %d", options.Unroll, maxUnroll)
	case options.Largest.Actors < 0:
		return nil, fmt.Errorf("cannot split a kernel into graphs of %d actors", options.Largest.Actors)
	}
	resolved, indirectCall := flatten.ResolveCalls(program, function)
	kernel, err := lowerDirect(ctx, resolved, resolved.Funcs[function], options)
	if refusal, refused := errors.AsType[*Refusal](err); refused && indirectCall != nil {
		refusal.Reason = fmt.Errorf("%w (a call through a pointer, as at %s, may reach any function of its type whose address is taken)",
			refusal.Reason, indirectCall)
	}
	return kernel, err
}

// lowerDirect lowers a function that calls others only by name.
func lowerDirect(ctx context.Context, program *ssa.Program, source *ssa.Func, options Options) (*ir.Kernel, error) {
	apart, err := flatten.PlanCalls(program, source)
	if err != nil {
		return nil, &Refusal{Kernel: source.Name, Reason: err}
	}
	kernel, err := lowerFunctions(&unit{Options: options, ctx: ctx, program: program, apart: apart, f: source})
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		refusal.Kernel = source.Name
		return nil, refusal
	}
	if err != nil {
		return nil, fmt.Errorf("lowering %s: %w", source.Name, err)
	}
	if err := kernel.Verify(); err != nil {
		return nil, fmt.Errorf("internal error: lowering %s gave a faulty graph: %w", source.Name, err)
	}
	return kernel, nil
}

// lowerFunctions lowers a kernel, and the functions that are too large to inline in it.
func lowerFunctions(kernel *unit) (*ir.Kernel, error) {
	if err := kernel.run(front); err != nil {
		return nil, err
	}
	units, err := kernel.versions()
	if err != nil {
		return nil, err
	}
	// The kernel's versions come first, and then only the functions that they still call.
	var lowered []emit.Function
	for _, u := range units {
		lowered = append(lowered, u.function())
	}
	for f := nextCalled(lowered, kernel.apart); f != nil; f = nextCalled(lowered, kernel.apart) {
		u := &unit{Options: kernel.Options, ctx: kernel.ctx, program: kernel.program, apart: kernel.apart, f: f}
		if err := u.run(front); err != nil {
			return nil, err
		}
		if err := u.lowerPlainly(); err != nil {
			return nil, err
		}
		lowered = append(lowered, emit.Function{Source: f, Tree: u.tree, Plan: u.plan})
	}
	limits := emit.Limits{Size: kernel.Largest}
	if kernel.SaveLoading {
		limits.Contexts = kernel.Turns.Contexts
		limits.Survey = func(g *ir.Graph) (emit.Cost, bool) {
			forecast, fits := kernel.Survey(g)
			return emit.Cost{Launch: forecast.Cycles, Load: kernel.Turns.LoadCycles * float64(forecast.Slots)}, fits
		}
	}
	return emit.Kernel(kernel.ctx, lowered[:len(units)], lowered[len(units):], limits)
}

// nextCalled returns the first function after the lowered ones that one of them
// calls. It skips those that only unreachable code calls.
func nextCalled(lowered []emit.Function, apart flatten.Apart) *ssa.Func {
	called := map[*ssa.Func]bool{}
	for _, f := range lowered {
		for _, effect := range f.Tree.Effects {
			called[effect.Action.Callee] = true
		}
	}
	for _, f := range apart[slices.Index(apart, lowered[len(lowered)-1].Source)+1:] {
		if called[f] {
			return f
		}
	}
	return nil
}
