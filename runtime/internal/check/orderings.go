package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/check/instrument"
	"github.com/weft/weft/sim/explore"
)

// noFence is the ordering of a fence that is taken out.
const noFence ir.Ordering = 0

// order is a memory order in the source. A line may hold several.
type order struct {
	Pos       ir.Position
	Operation string // such as "load" or "failed compare-exchange"
	Written   ir.Ordering
}

// Change gives a memory order another strength, both as C spells them.
type Change struct {
	Pos       ir.Position
	Operation string // such as "load" or "failed compare-exchange"
	From, To  string // To is "none" for a fence that can go
}

func (c Change) String() string {
	return fmt.Sprintf("%s: %s %s -> %s", c.Pos, c.Operation, c.From, c.To)
}

func nameOf(ordering ir.Ordering) string {
	switch ordering {
	case noFence:
		return "none"
	case ir.Monotonic:
		return "relaxed"
	default:
		return ordering.String()
	}
}

const (
	load           = "load"
	store          = "store"
	update         = "update"
	exchange       = "compare-exchange"
	failedExchange = "failed compare-exchange"
	fence          = "fence"
)

// strengths lists what an operation may have, each before those that include it.
func (o order) strengths() []ir.Ordering {
	switch o.Operation {
	case load, failedExchange:
		return []ir.Ordering{ir.Monotonic, ir.Acquire, ir.SeqCst}
	case store:
		return []ir.Ordering{ir.Monotonic, ir.Release, ir.SeqCst}
	case fence:
		return []ir.Ordering{noFence, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	default:
		return []ir.Ordering{ir.Monotonic, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	}
}

func includes(strong, weak ir.Ordering) bool {
	return strong == ir.SeqCst || (weak != ir.SeqCst && (strong.Acquires() || !weak.Acquires()) && (strong.Releases() || !weak.Releases()))
}

// rewrite returns an instruction's contract with each of its orderings replaced.
func rewrite(instr *ssa.Instr, replace func(order) ir.Ordering) ir.Contract {
	anew := func(operation string, written ir.Ordering) ir.Ordering {
		return replace(order{instr.Pos, operation, written})
	}
	switch c := instr.Contract.(type) {
	case ir.Atomic:
		c.Ordering = anew(map[ir.Kind]string{ir.Load: load, ir.Store: store}[instr.ActorKind()], c.Ordering)
		return c
	case ir.RMW:
		c.Access.Ordering = anew(update, c.Access.Ordering)
		return c
	case ir.CompareExchange:
		c.Success, c.Failure = anew(exchange, c.Success), anew(failedExchange, c.Failure)
		return c
	case ir.FenceContract:
		c.Ordering = anew(fence, c.Ordering)
		return c
	default:
		return c
	}
}

// assignment holds the orderings that differ from the source.
type assignment map[order]ir.Ordering

func (a assignment) of(o order) ir.Ordering {
	if changed, ok := a[o]; ok {
		return changed
	}
	return o.Written
}

// with returns the program under an assignment.
func (p *Program) with(a assignment) *Program {
	changed := *p.simple
	changed.Funcs = slices.Clone(changed.Funcs)
	for id, f := range changed.Funcs {
		own := *f
		own.Blocks, changed.Funcs[id] = nil, &own
		for _, block := range f.Blocks {
			copied := *block
			copied.Instrs = nil
			for _, instr := range block.Instrs {
				if instrument.IsUsersOrdering(&instr) {
					instr.Contract = rewrite(&instr, a.of)
				}
				if c, isFence := instr.Contract.(ir.FenceContract); !isFence || c.Ordering != noFence {
					copied.Instrs = append(copied.Instrs, instr)
				}
			}
			own.Blocks = append(own.Blocks, &copied)
		}
	}
	return &Program{simple: &changed, options: p.options, met: map[ir.Position]bool{}}
}

// orderings returns the memory orders that the user wrote at the wanted positions, in the order of the source.
func (p *Program) orderings(wanted func(ir.Position) bool) []order {
	found := map[order]bool{}
	for _, f := range p.simple.Funcs {
		for _, block := range f.Blocks {
			for i := range block.Instrs {
				rewrite(&block.Instrs[i], func(o order) ir.Ordering {
					if wanted(o.Pos) && o.Written != ir.Unordered && instrument.IsUsersOrdering(&block.Instrs[i]) {
						found[o] = true
					}
					return o.Written
				})
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b order) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(b.Operation, a.Operation), cmp.Compare(a.Written, b.Written))
	})
}

// tuner lowers orderings for as long as the program passes a test.
type tuner struct {
	*Program
	ctx     context.Context
	all     []order
	present assignment
	passes  func(*explore.Result) bool
	err     error
	unsure  bool // a limit has cut a trial short
}

// try keeps some changes if the program passes with them.
func (t *tuner) try(changes assignment) bool {
	if t.err != nil {
		return false
	}
	trial := maps.Clone(t.present)
	maps.Copy(trial, changes)
	var result *explore.Result
	if result, t.err = t.with(trial).Explore(t.ctx); t.err != nil || !t.passes(result) {
		return false
	}
	if result.Bounds != 0 {
		t.unsure = true
		return false
	}
	t.present = trial
	return true
}

// lower takes some orderings as far down as they go, but not below their floors. It first tries all at once.
func (t *tuner) lower(orderings []order, floor func(order) ir.Ordering) {
	floors := assignment{}
	for _, o := range orderings {
		if t.present.of(o) != floor(o) {
			floors[o] = floor(o)
		}
	}
	switch {
	case len(floors) == 0, t.isLegal(floors) && t.try(floors):
	case len(orderings) > 1:
		t.lower(orderings[:len(orderings)/2], floor)
		t.lower(orderings[len(orderings)/2:], floor)
	default:
		o := orderings[0]
		for _, strength := range o.strengths() {
			between := strength != floor(o) && includes(strength, floor(o)) && includes(t.present.of(o), strength)
			if change := (assignment{o: strength}); between && (strength == t.present.of(o) || (t.isLegal(change) && t.try(change))) {
				return
			}
		}
	}
}

// isLegal keeps to C11's rule that a compare-exchange orders no more when it fails, where the source does.
func (t *tuner) isLegal(changes assignment) bool {
	trial := maps.Clone(t.present)
	maps.Copy(trial, changes)
	return !slices.ContainsFunc(t.all, func(success order) bool {
		return success.Operation == exchange && slices.ContainsFunc(t.all, func(failure order) bool {
			return failure.Operation == failedExchange && failure.Pos == success.Pos &&
				includes(success.Written, failure.Written) && !includes(trial.of(success), trial.of(failure))
		})
	})
}

func (t *tuner) changes() (changes []Change) {
	for _, o := range t.all {
		if t.present.of(o) != o.Written {
			changes = append(changes, Change{o.Pos, o.Operation, nameOf(o.Written), nameOf(t.present.of(o))})
		}
	}
	return changes
}

// Weaken returns changes that together keep a correct program correct, and of which none can go
// further. It is unsure if a limit cut a trial short.
func (p *Program) Weaken(ctx context.Context) (changes []Change, unsure bool, err error) {
	p.options.KeepGoing = false
	written, err := p.Explore(ctx)
	if err != nil {
		return nil, false, err
	}
	if !written.Complete {
		return nil, false, fmt.Errorf("only a correct program can be weakened, and the verdict on this one is %s", written.Verdict())
	}
	t := &tuner{Program: p, ctx: ctx, all: p.orderings(func(pos ir.Position) bool { return p.met[pos] }), present: assignment{}}
	t.passes = func(r *explore.Result) bool { return r.Fault == nil && len(r.Statuses) <= len(written.Statuses) }
	t.lower(t.all, func(o order) ir.Ordering { return o.strengths()[0] })
	return t.changes(), t.unsure, t.err
}

// Strengthen returns changes that together remove a race, none of which can be weaker. There are
// none if even seq_cst everywhere leaves the race, or if a limit keeps that from being known.
func (p *Program) Strengthen(ctx context.Context, race *explore.Fault) ([]Change, error) {
	p.options.KeepGoing, p.options.Until = true, race
	t := &tuner{Program: p, ctx: ctx, all: p.orderings(func(ir.Position) bool { return true }), present: assignment{}}
	t.passes = func(r *explore.Result) bool { return !slices.ContainsFunc(r.Faults, race.IsSameAs) }
	strongest := assignment{}
	for _, o := range t.all {
		strongest[o] = ir.SeqCst
	}
	if !t.try(strongest) {
		return nil, t.err
	}
	t.lower(t.all, func(o order) ir.Ordering { return o.Written })
	return t.changes(), t.err
}
