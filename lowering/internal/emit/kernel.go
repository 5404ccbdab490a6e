// Package emit turns trees into dataflow graphs and the host code that launches them.
//
// A kernel is one graph if it can be. Otherwise the host runs the branches and
// loops that are too large, and what lies between them is cut into graphs. A launch
// ends before the next begins, so no ordering edge crosses a cut.
package emit

import (
	"context"
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// Function is a kernel, or a function that it calls without inlining it.
type Function struct {
	Source *ssa.Func
	Tree   *tree.Tree
	Plan   *alias.Plan
	// Version names this form of a kernel that has several.
	Version string
}

// subroutine is the host code of a callee. There is no recursion, so one set of
// registers serves every call.
type subroutine struct {
	params, results []ir.Register
	// caller numbers the call that is running; it indexes calls.
	caller ir.Register
	calls  []int // the steps that jump here; each returns to the step after it
}

type kernelBuilder struct {
	ctx context.Context
	// err is ctx's. After it the host code goes on, without its launches.
	err error

	host     *hostBuilder
	launches []launch
	limits   Limits
	strategy strategy
	// hostLoop indexes hostLoops: it is the loop that is being written, or 0.
	hostLoops   []hostLoop
	hostLoop    int
	subroutines map[*ssa.Func]*subroutine
}

// Kernel emits the versions of a kernel, and the functions that they call, callers before
// their callees. A call runs the first version whose guard's tests pass; the last has none.
// Each graph is about within the limits.
func Kernel(ctx context.Context, versions, callees []Function, limits Limits) (*ir.Kernel, error) {
	var best *ir.Kernel
	var leastCycles float64
	for _, strategy := range strategies {
		k := &kernelBuilder{
			ctx: ctx, host: newHostBuilder(), limits: limits, strategy: strategy,
			hostLoops: make([]hostLoop, 1), subroutines: map[*ssa.Func]*subroutine{},
		}
		kernel, err := k.emit(versions, callees)
		// The estimate does not know how often a callee runs.
		hasChoice := limits.Survey != nil && limits.Contexts > 1 && len(k.hostLoops) > 1 && len(callees) == 0
		if err != nil || !hasChoice {
			return kernel, err
		}
		if cycles := k.estimate(kernel.Graphs); best == nil || cycles < leastCycles {
			best, leastCycles = kernel, cycles
		}
	}
	return best, nil
}

func (k *kernelBuilder) emit(versions, callees []Function) (*ir.Kernel, error) {
	kernel := versions[0].Tree
	k.host.Name, k.host.Pos, k.host.Results = kernel.Name, kernel.Pos, versions[0].Source.Results
	for i, input := range kernel.Inputs {
		register := k.host.declare(input.Binding)
		for _, version := range versions {
			k.host.hold(version.Tree.Inputs[i].Node, register)
		}
	}
	for _, f := range callees {
		k.declareSubroutine(f)
	}

	for _, version := range versions {
		k.emitVersion(version)
	}
	for _, f := range callees {
		k.emitSubroutine(f)
	}
	if k.err != nil {
		return nil, k.err
	}
	graphs := k.pack()
	if len(graphs) > 1 {
		for i, g := range graphs {
			g.Name = fmt.Sprintf("%s.%d", g.Name, i)
		}
	}
	return &ir.Kernel{Host: k.host.Host, Graphs: graphs}, nil
}

func (k *kernelBuilder) emitVersion(f Function) {
	var failures []int
	if guard := f.Tree.Guard; guard != nil {
		for _, test := range guard.Tests {
			failures = append(failures, k.host.require(test)...)
		}
	}
	k.sequence(f)
	k.host.add(ir.Step{Kind: ir.ReturnStep, Args: k.host.registersOf(f.Tree.Results)})
	for _, failure := range failures {
		k.host.land(failure)
	}
}

func (k *kernelBuilder) declareSubroutine(f Function) {
	sub := &subroutine{caller: k.host.temporary(arith.I32)}
	for _, input := range f.Tree.Inputs {
		if input.Binding.Kind == ir.Argument {
			sub.params = append(sub.params, k.host.reserve(input.Node)...)
		} else {
			k.host.hold(input.Node, k.host.declare(input.Binding))
		}
	}
	for _, t := range f.Source.Results {
		sub.results = append(sub.results, k.host.temporary(t))
	}
	k.subroutines[f.Source] = sub
}

func (k *kernelBuilder) emitCall(call *tree.Node, outputs []*tree.Node) {
	sub := k.subroutines[call.Action.Callee]
	k.host.move(sub.params, call.Args)
	k.host.copy(sub.caller, k.host.literal(arith.I32, uint64(len(sub.calls))))
	sub.calls = append(sub.calls, k.host.add(ir.Step{Kind: ir.JumpStep}))
	for _, output := range outputs {
		k.host.copy(k.host.reserve(output)[0], sub.results[output.Bits])
	}
}

func (k *kernelBuilder) emitSubroutine(f Function) {
	sub := k.subroutines[f.Source]
	for _, call := range sub.calls {
		k.host.land(call)
	}
	k.sequence(f)
	k.host.move(sub.results, f.Tree.Results)
	matches := k.host.temporary(arith.I1)
	for number, call := range sub.calls[1:] {
		k.host.compute(matches, arith.Operation{Op: arith.Eq, Type: arith.I32}, sub.caller, k.host.literal(arith.I32, uint64(number+1)))
		k.host.branch(matches, call+1)
	}
	k.host.add(ir.Step{Kind: ir.JumpStep, Target: sub.calls[0] + 1})
}
