// Package codegen turns a plan into an LLVM module: a function for each distinct kernel,
// and the tables through which the C runtime finds them.
package codegen

import (
	"context"
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// PlanSymbol is the global that the runtime declares and a generated module defines.
const PlanSymbol = "datalog_plan"

// Output is a generated module.
type Output struct {
	Module  *ir.Module
	Kernels []string
}

type generator struct {
	Output
	ctx context.Context
	// byText shares one function among kernels that differ only in what they are given.
	byText          map[string]*ir.Func
	merges          map[int]*ir.Func // by arity
	power, prefetch *ir.Func

	longestPipeline int
}

// Generate returns the module for p. Its tables have the layout of the runtime's plan.h.
func Generate(ctx context.Context, p *plan.Plan) (Output, error) {
	g := &generator{ctx: ctx, Output: Output{Module: ir.NewModule()}, byText: map[string]*ir.Func{}, merges: map[int]*ir.Func{}}
	g.power = g.Module.NewFunc("llvm.pow.f64", types.Double, ir.NewParam("", types.Double), ir.NewParam("", types.Double))
	g.prefetch = g.Module.NewFunc("llvm.prefetch.p0i8", types.Void,
		ir.NewParam("", types.I8Ptr), ir.NewParam("", types.I32), ir.NewParam("", types.I32), ir.NewParam("", types.I32))
	strata := list(g, p.Strata, g.stratum)
	table := record(
		list(g, p.Relations, g.relation), list(g, p.Arrangements, g.arrangement), list(g, p.Shapes, g.shape), strata,
		word(len(p.Rules)), word(g.longestPipeline), flag(p.Incremental),
	)
	g.Module.NewGlobalDef(PlanSymbol, table).Immutable = true
	return g.Output, ctx.Err()
}

func word[N ~int | ~uint8 | ~int64](n N) constant.Constant {
	return constant.NewInt(types.I64, int64(n))
}

func flag(set bool) constant.Constant {
	if set {
		return word(1)
	}
	return word(0)
}

func record(fields ...constant.Constant) constant.Constant {
	layout := types.NewStruct()
	for _, field := range fields {
		layout.Fields = append(layout.Fields, field.Type())
	}
	return constant.NewStruct(layout, fields...)
}

// list returns a count and a pointer to the entries for items. Once the context has ended
// every list is empty, and the module is thrown away.
func list[T any](g *generator, items []T, entry func(T) constant.Constant) constant.Constant {
	if len(items) == 0 || g.ctx.Err() != nil {
		return record(word(0), constant.NewNull(types.I8Ptr))
	}
	var entries []constant.Constant
	for _, item := range items {
		entries = append(entries, entry(item))
	}
	array := constant.NewArray(types.NewArray(uint64(len(entries)), entries[0].Type()), entries...)
	global := g.Module.NewGlobalDef(fmt.Sprintf("plan.%d", len(g.Module.Globals)), array)
	global.Immutable = true
	return record(word(len(items)), constant.NewBitCast(global, types.I8Ptr))
}

func relationID(r *program.Relation) constant.Constant { return word(r.ID) }

func isRecord(t program.Type) constant.Constant { return flag(t == program.Record) }

func (g *generator) relation(r *program.Relation) constant.Constant {
	columns := list(g, r.Columns, func(c program.Column) constant.Constant { return isRecord(c.Type) })
	return record(columns, flag(r.IsObserved()), constant.NewBitCast(g.merge(len(r.Columns)), types.I8Ptr))
}

func (g *generator) merge(arity int) *ir.Func {
	if g.merges[arity] == nil {
		g.merges[arity] = buildMerge(arity, g.prefetch)
		g.addKernel(g.merges[arity])
	}
	return g.merges[arity]
}

func (g *generator) addKernel(f *ir.Func) {
	g.Module.Funcs = append(g.Module.Funcs, f)
	g.Kernels = append(g.Kernels, f.Name())
}

func (g *generator) shape(s *program.Shape) constant.Constant { return list(g, s.Fields, isRecord) }

func (g *generator) arrangement(a *plan.Arrangement) constant.Constant {
	return record(relationID(a.Relation), list(g, a.Key, word[int]), flag(a.Sorted))
}

func (g *generator) stratum(s *plan.Stratum) constant.Constant {
	fields := []constant.Constant{list(g, s.Relations, relationID), list(g, s.Reads, relationID)}
	for _, phase := range [][]*plan.Task{s.Initial, s.Pruning, s.Rounds, s.Removal, s.Support, s.RemovalRounds, s.Insertion} {
		fields = append(fields, list(g, phase, g.task))
	}
	return record(fields...)
}

func (g *generator) task(t *plan.Task) constant.Constant {
	branches := list(g, t.Branches, func(p *plan.Pipeline) constant.Constant { return g.pipeline(p, t.Head) })
	return record(word(t.Rule), relationID(t.Head), word(t.Effect), branches)
}

func (g *generator) pipeline(p *plan.Pipeline, head *program.Relation) constant.Constant {
	g.longestPipeline = max(g.longestPipeline, len(p.Steps))
	driver := p.Driver
	if driver == nil {
		driver = p.Leapfrog[0].Relation
	}
	ways := list(g, p.Leapfrog, func(a *plan.Arrangement) constant.Constant { return word(a.ID) })
	steps := list(g, p.Steps, func(s *plan.Step) constant.Constant { return g.step(s, head) })
	return record(relationID(driver), word(p.Rows), ways, steps, flag(p.CanFail))
}

func (g *generator) step(s *plan.Step, head *program.Relation) constant.Constant {
	var function constant.Constant = constant.NewNull(types.I8Ptr)
	kernel, op := &plan.Kernel{}, &plan.Op{}
	if s.Kind == plan.KernelStep {
		kernel = s.Kernel
		function = constant.NewBitCast(g.kernel(kernel, head), types.I8Ptr)
	} else {
		op = s.Op
	}
	var shape program.ShapeID
	if op.Shape != nil {
		shape = op.Shape.ID
	}
	return record(
		word(s.Kind), word(s.Input),
		function, word(len(kernel.Outputs)), list(g, kernel.Accesses(), access),
		word(op.Service), word(shape), word(len(op.Args)),
		word(op.Fold), word(op.Type),
	)
}

func access(op *plan.Op) constant.Constant {
	arrangement := -1
	if op.Arrangement != nil {
		arrangement = op.Arrangement.ID
	}
	return record(relationID(op.Relation), word(arrangement), word(op.View))
}

// kernel returns the function for k, named after the first relation that it serves.
func (g *generator) kernel(k *plan.Kernel, head *program.Relation) *ir.Func {
	f := buildKernel(k, g.power)
	text := f.LLString()
	if g.byText[text] == nil {
		f.SetName(fmt.Sprintf("rule%d.%s", len(g.Kernels)+1, head.Name))
		g.addKernel(f)
		g.byText[text] = f
	}
	return g.byText[text]
}
