// Package codegen turns a plan into an LLVM module: a function for each distinct kernel,
// and the tables through which the C runtime finds them.
package codegen

import (
	"context"
	"fmt"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// PlanSymbol is the global that the runtime declares and a generated module defines.
const PlanSymbol = "datalog_plan"

// Target is what a module is tuned for. Either module runs on both.
type Target uint8

// The targets.
const (
	Simulated Target = iota
	Native           // a processor with caches
)

// Output is a generated module.
type Output struct {
	Module  *ir.Module
	Kernels []*Kernel
}

// Kernel is a generated function.
type Kernel struct {
	Name string
	// Rules are those that it serves, by their place in the plan.
	Rules []int
	// NeedsWorkers says that one worker alone never calls it.
	NeedsWorkers bool

	function *ir.Func
}

type generator struct {
	Output
	ctx    context.Context
	plan   *plan.Plan
	target Target
	// kernels and lists hold one copy of each, by its text or its name.
	kernels         map[string]*Kernel
	lists           map[string]constant.Constant
	built           map[string]builtKernel // by signature
	power, prefetch *ir.Func

	// filled and searched say, by ID, which relations some task adds to, and in which some join finds whole tuples.
	filled, searched []bool

	rule            int // whose task is being generated
	longestPipeline int
}

// Generate returns the module for p. Its tables have the layout of the runtime's plan.h.
func Generate(ctx context.Context, p *plan.Plan, target Target) (Output, error) {
	g := &generator{ctx: ctx, plan: p, target: target, Output: Output{Module: ir.NewModule()}, kernels: map[string]*Kernel{}, lists: map[string]constant.Constant{}}
	g.built = map[string]builtKernel{}
	g.filled, g.searched = make([]bool, len(p.Relations)), make([]bool, len(p.Relations))
	g.power = g.Module.NewFunc("llvm.pow.f64", types.Double, ir.NewParam("", types.Double), ir.NewParam("", types.Double))
	g.prefetch = g.Module.NewFunc("llvm.prefetch.p0i8", types.Void,
		ir.NewParam("", types.I8Ptr), ir.NewParam("", types.I32), ir.NewParam("", types.I32), ir.NewParam("", types.I32))
	strata := list(g, p.Strata, g.stratum)
	table := record(
		list(g, p.Relations, g.relation), list(g, p.Arrangements, g.arrangement), list(g, p.Statistics, g.statistic), list(g, p.Shapes, g.shape), strata,
		word(len(p.Rules)), word(g.longestPipeline), word(p.Memos), flag(p.Incremental),
	)
	g.Module.NewGlobalDef(PlanSymbol, table).Immutable = true
	return g.Output, ctx.Err()
}

func word[N ~int | ~uint8 | ~int64 | ~uint64](n N) constant.Constant {
	return constant.NewInt(types.I64, int64(n))
}

// none stands for an ID where there is nothing to identify.
const none = -1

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

func null() constant.Constant { return constant.NewNull(types.I8Ptr) }

// list returns a count and a pointer to the entries for items. Once the context has ended
// every list is empty, and the module is thrown away.
func list[T any](g *generator, items []T, entry func(T) constant.Constant) constant.Constant {
	if len(items) == 0 || g.ctx.Err() != nil {
		return record(word(0), null())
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

// words is a list of numbers. Equal ones share their entries.
func words[N ~int | ~uint8 | ~uint64](g *generator, numbers []N) constant.Constant {
	text := fmt.Sprintf("%d", numbers)
	if g.lists[text] == nil {
		g.lists[text] = list(g, numbers, word[N])
	}
	return g.lists[text]
}

func relationID(r *program.Relation) constant.Constant { return word(r.ID) }

// How much of a relation the runtime reports, as plan.h numbers it.
const (
	reportsNothing = iota
	reportsSize
	reportsTuples
)

func (g *generator) relation(r *program.Relation) constant.Constant {
	var columns []program.Type
	for _, column := range r.Columns {
		columns = append(columns, column.Type)
	}
	reports := reportsNothing
	if len(r.Outputs) > 0 {
		reports = reportsTuples
	} else if r.PrintSize {
		reports = reportsSize
	}
	sift, mark, siftMarks := null(), null(), null()
	if keys := len(columns); g.filled[r.ID] && g.maySift(r) {
		sift = g.sift(keys).pointer()
		// A set of marks (see sets.go) does not store a tuple's row number, which a join needs.
		if g.target == Native && !g.searched[r.ID] && !g.plan.Scratch[r.ID] && keys <= widestMarked {
			marks := setBuilder{keys: keys, width: keys + 1, inMarks: true}
			mark = g.setKernel("mark", marks, (*setBuilder).buildMark).pointer()
			siftMarks = g.setKernel("sift_marks", marks, (*setBuilder).buildSift).pointer()
		}
	}
	return record(words(g, columns), word(reports), flag(g.plan.Changing[r.ID]), flag(g.plan.Scratch[r.ID]), word(r.Limit),
		g.merge(r).pointer(), sift, mark, siftMarks)
}

// widestMarked bounds the columns of a relation that may be kept as marks. Wider ones are seldom dense.
const widestMarked = 4

func (k *Kernel) pointer() constant.Constant { return constant.NewBitCast(k.function, types.I8Ptr) }

// share returns the kernel with a key, which build makes if there is none yet.
func (g *generator) share(key string, build func() *ir.Func) *Kernel {
	if g.kernels[key] == nil {
		f := build()
		g.kernels[key] = &Kernel{Name: f.Name(), function: f}
		g.Module.Funcs, g.Kernels = append(g.Module.Funcs, f), append(g.Kernels, g.kernels[key])
	}
	return g.kernels[key]
}

// serve notes that the current rule uses a kernel.
func (g *generator) serve(k *Kernel) *Kernel {
	if len(k.Rules) == 0 || k.Rules[len(k.Rules)-1] != g.rule && !slices.Contains(k.Rules, g.rule) {
		k.Rules = append(k.Rules, g.rule)
	}
	return k
}

func (g *generator) setKernel(kind string, b setBuilder, build func(*setBuilder, string)) *Kernel {
	name := fmt.Sprint(kind, b.keys)
	if b.width > b.keys {
		name += fmt.Sprint("of", b.width)
	}
	return g.share(name, func() *ir.Func {
		b.prefetch, b.target = g.prefetch, g.target
		build(&b, name)
		return b.function
	})
}

// place returns the kernel for a table whose rows have some more words after their keys.
func (g *generator) place(keys, more int) *Kernel {
	return g.setKernel("merge", setBuilder{keys: keys, width: keys + more}, (*setBuilder).buildPlace)
}

func (g *generator) merge(r *program.Relation) *Kernel {
	if g.plan.Changing[r.ID] {
		return g.place(len(r.Columns), 1)
	}
	return g.place(len(r.Columns), 0)
}

func (g *generator) maySift(r *program.Relation) bool {
	return !g.plan.Changing[r.ID] && len(r.Columns) > 0
}

func (g *generator) sift(keys int) *Kernel {
	k := g.setKernel("sift", setBuilder{keys: keys, width: keys}, (*setBuilder).buildSift)
	k.NeedsWorkers = true
	return k
}

// fill generates the kernels through which the current rule adds to a relation.
func (g *generator) fill(r *program.Relation) {
	g.filled[r.ID] = true
	if g.serve(g.merge(r)); g.maySift(r) {
		g.serve(g.sift(len(r.Columns)))
	}
}

func (g *generator) shape(s *program.Shape) constant.Constant { return words(g, s.Fields) }

func (g *generator) arrangement(a *plan.Arrangement) constant.Constant {
	place := null()
	if a.Form != plan.SortedForm {
		place = g.place(len(a.Key), groupWords).pointer()
	}
	return record(relationID(a.Relation), word(a.Form), word(len(a.Key)), words(g, slices.Concat(a.Key, a.Stored)), word(a.EntryWords), place)
}

func (g *generator) statistic(s *plan.Statistic) constant.Constant {
	return record(relationID(s.Relation), words(g, s.Key))
}

func (g *generator) stratum(s *plan.Stratum) constant.Constant {
	fields := []constant.Constant{list(g, s.Relations, relationID), list(g, s.Reads, relationID), list(g, s.Scratch, relationID), flag(s.Counts)}
	for _, phase := range [][]*plan.Task{s.Initial, s.Pruning, s.Rounds, s.Removal, s.Support, s.RemovalRounds, s.Insertion} {
		fields = append(fields, list(g, phase, g.task))
	}
	return record(fields...)
}

func (g *generator) task(t *plan.Task) constant.Constant {
	g.rule = t.Rule
	g.fill(t.Head)
	branches := list(g, t.Branches, func(b *plan.Branch) constant.Constant {
		return record(relationID(b.Trigger), word(b.Rows), list(g, b.Orders, g.pipeline))
	})
	domains := list(g, t.Domains, func(d plan.Domain) constant.Constant { return record(relationID(d.Taken), words(g, d.Columns)) })
	return record(word(t.Rule), relationID(t.Head), word(t.Effect), branches, domains)
}

func (g *generator) pipeline(p *plan.Pipeline) constant.Constant {
	g.longestPipeline = max(g.longestPipeline, len(p.Steps))
	var ways, arrangements []int
	var scanned []program.RelationID
	for _, a := range p.Leapfrog {
		ways = append(ways, a.ID)
	}
	for _, a := range p.Accesses() {
		switch a.Kind {
		case plan.EntriesAccess:
			arrangements = append(arrangements, a.Arrangement.ID)
		case plan.ShardsAccess:
			scanned = append(scanned, a.Relation.ID)
		default:
			g.searched[a.Relation.ID] = true
		}
	}
	return record(relationID(p.Driver), word(p.Rows), words(g, ways), words(g, arrangements), words(g, scanned),
		list(g, p.Steps, g.step), list(g, p.Estimates, estimate), flag(p.CanFail))
}

func estimate(e plan.Estimate) constant.Constant {
	statistic, domain, arrangement := none, none, none
	if e.Statistic != nil {
		statistic = e.Statistic.ID
	}
	if e.Domain != nil {
		domain = e.Domain.ID
	}
	if e.Arrangement != nil {
		arrangement = e.Arrangement.ID
	}
	return record(word(e.Kind), word(statistic), word(domain), word(arrangement), word(e.Bounds), flag(e.IsDelta), word(e.Step))
}

func (g *generator) step(s *plan.Step) constant.Constant {
	function, kernel, op, detail := null(), &plan.Kernel{}, s.Op, 0
	var parameters []uint64
	switch s.Kind {
	case plan.KernelStep:
		kernel, op = s.Kernel, &plan.Op{}
		function, parameters = g.kernel(kernel)
	case plan.AggregateStep:
		function, detail = g.serve(g.place(len(op.Args), totalWords)).pointer(), s.Memo
	case plan.DistinctStep:
		detail = int(s.Store.ID)
		g.fill(s.Store)
	default:
		detail = op.Detail
	}
	return record(
		word(s.Kind), word(s.Next), word(s.Back),
		function, flag(kernel.Expands()), word(max(len(kernel.Outputs), 1)), words(g, parameters), words(g, accessWordsOf(kernel)),
		word(op.Service), word(detail), word(len(op.Args)), word(op.Fold), word(op.Type),
	)
}

// accessWordsOf returns the words of an access_plan for each access.
func accessWordsOf(k *plan.Kernel) []int {
	var all []int
	for _, a := range k.Accesses() {
		source := int(a.Relation.ID)
		if a.Kind == plan.EntriesAccess {
			source = a.Arrangement.ID
		}
		all = append(all, int(a.Kind), source, int(a.View))
	}
	return all
}

// kernel returns the function for k and its parameters.
func (g *generator) kernel(k *plan.Kernel) (constant.Constant, []uint64) {
	signature := signatureOf(k)
	built, known := g.built[signature]
	if !known {
		var f *ir.Func
		f, built.parameters = buildKernel(k, g.power, g.target)
		built.kernel = g.share(f.LLString(), func() *ir.Func {
			f.SetName(fmt.Sprint("join", len(g.Kernels)+1))
			return f
		})
		g.built[signature] = built
	}
	return g.serve(built.kernel).pointer(), built.parameters
}

type builtKernel struct {
	kernel     *Kernel
	parameters []uint64
}
