// Package lowering turns a function of a program into a dataflow kernel.
package lowering

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/atomics"
	"github.com/weft/weft/lowering/internal/emit"
	"github.com/weft/weft/lowering/internal/flatten"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/structure"
	"github.com/weft/weft/lowering/internal/tree"
)

const maxUnroll = 64

// Options controls lowering. The zero value gives one graph where it can.
type Options struct {
	// Unroll is how many iterations of each innermost counted loop run side by side,
	// up to 64.
	Unroll int
	// MaxActors, unless 0, splits the kernel into graphs of about that size at most.
	MaxActors int
}

// unit is a function on its way through the passes. Each field is set by one pass
// and read by later ones.
type unit struct {
	Options
	ctx     context.Context
	program *ssa.Program
	apart   flatten.Apart
	f       *ssa.Func
	tree    *tree.Tree
	plan    *alias.Plan
	// refusal is why the kernel cannot be lowered, unless ctx has ended.
	refusal error
}

type pass struct {
	name string
	run  func(u *unit)
}

var passes = []pass{
	{"inline", func(u *unit) { u.f, u.refusal = flatten.Inline(u.program, u.f, u.apart) }},
	{"fuse exchange loops", func(u *unit) { atomics.FuseExchangeLoops(u.f) }},
	{"expand transfers", func(u *unit) { flatten.ExpandTransfers(u.f) }},
	{"expand switches", func(u *unit) { flatten.ExpandSwitches(u.f) }},
	{"structure", func(u *unit) { u.tree, u.refusal = structure.Build(u.ctx, u.program, u.f) }},
	{"unroll", func(u *unit) { u.tree, u.refusal = loops.Unroll(u.tree, u.Unroll) }},
	// Dependence tests read induction variables, which the next two passes replace.
	{"order effects", func(u *unit) { u.plan = alias.Analyze(u.tree) }},
	{"form streams", func(u *unit) { loops.FormStreams(u.tree) }},
	{"form accumulators", func(u *unit) { loops.FormAccumulators(u.tree) }},
	// Regrouping folds the offsets that unrolling and forming streams have added.
	{"regroup addresses", func(u *unit) { loops.RegroupAddresses(u.tree) }},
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
	case options.MaxActors < 0:
		return nil, fmt.Errorf("cannot split a kernel into graphs of %d actors", options.MaxActors)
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
	var functions []emit.Function
	for f := source; f != nil; f = nextCalled(functions, apart) {
		u := &unit{Options: options, ctx: ctx, program: program, apart: apart, f: f}
		if err := u.runPasses(source.Name); err != nil {
			return nil, err
		}
		functions = append(functions, emit.Function{Source: f, Tree: u.tree, Plan: u.plan})
	}
	kernel, err := emit.Kernel(ctx, functions, options.MaxActors)
	if err != nil {
		return nil, fmt.Errorf("lowering %s: %w", source.Name, err)
	}
	if err := kernel.Verify(); err != nil {
		return nil, fmt.Errorf("internal error: lowering %s gave a faulty graph: %w", source.Name, err)
	}
	return kernel, nil
}

func (u *unit) runPasses(kernel string) error {
	for _, p := range passes {
		p.run(u)
		if err := u.ctx.Err(); err != nil {
			return fmt.Errorf("lowering %s, in pass %q: %w", kernel, p.name, err)
		}
		if u.refusal != nil {
			return &Refusal{Kernel: kernel, Reason: u.refusal}
		}
	}
	return nil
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
