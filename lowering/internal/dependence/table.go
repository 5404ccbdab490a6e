package dependence

import (
	"fmt"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// table is the pointers that one load reads in a loop, as from the rows of a matrix.
type table struct {
	load          *tree.Node
	base          *tree.Node
	first, stride poly.Poly // in bytes
	count         poly.Poly
	needs         symbolic.Needs
}

// apartFromTable assumes that no pointer which load gives lies in other's allocation.
// The guard then reads the table ahead of its loop.
func (t *tracer) apartFromTable(load, other *tree.Node) bool {
	if t.guard == t.Tree.Guard || t.inspecting || !load.IsPlain() || !t.guard.Trusting.Contains(load.Region) {
		return false
	}
	rows, ok := t.findTable(load)
	if !ok || !t.staysUnchanged(&rows) {
		return false
	}
	guard := t.guard
	inspect := t.Assume(guard, fmt.Sprint("table ", load.ID, other.ID), func(b tree.Builder) *tree.Node {
		count := b.Select(b.PathTo(load.Region, guard.Trusting), t.Build(b, rows.count), b.Int(0))
		first := b.Offset(b.Lift(rows.base, nil), t.Build(b, rows.first), 1)
		guard.Inspect(tree.TableTest{
			First: first, Stride: t.Build(b, rows.stride), Count: count, Other: b.Lift(other, nil), Load: load.Action, Pos: load.Pos,
		})
		return b.Truth(true)
	})
	t.needs = t.needs.And(rows.needs).And(symbolic.Needs{inspect})
	return true
}

func (t *tracer) findTable(load *tree.Node) (table, bool) {
	unknown := func(v poly.Var) bool { return !t.Knows(t.guard, t.Node(v)) }
	for r := load.Region; r != t.guard.Trusting; r = r.Parent {
		if r.Branch != nil && (r.Branch.Guard == nil && !t.Knows(t.guard, r.Branch.Condition) || r.IsCold()) {
			return table{}, false
		}
	}
	address := t.Address(load.Args[0])
	if !address.Offset.Any(unknown) || !t.Knows(t.guard, address.Base) {
		return table{}, false
	}
	v := t.Deepest(address.Offset.Vars())
	index := t.Node(v)
	if index == nil || index.Kind != tree.Counter {
		return table{}, false
	}
	bounds, ok := index.Loop.Range()
	if !ok {
		return table{}, false
	}
	first, last := t.Raw(bounds.First), t.Raw(bounds.Last)
	stride, rest := address.Offset.Split(v)
	rows := table{
		load: load, base: address.Base, first: rest.Plus(stride.Times(first.Poly)), stride: stride,
		count: last.Minus(first.Poly).Add(1), needs: address.Offset.Needs.And(first.Needs).And(last.Needs),
	}
	for _, need := range rows.needs {
		// The table is read before this guard's tests are known to hold.
		if need.Guard != t.Tree.Guard {
			return table{}, false
		}
	}
	for _, p := range []poly.Poly{rows.first, rows.stride, rows.count} {
		if !p.Known() || p.Any(unknown) {
			return table{}, false
		}
	}
	return rows, load.Type == arith.Ptr
}

func (t *tracer) staysUnchanged(rows *table) bool {
	t.inspecting = true
	defer func() { t.inspecting = false }()
	outer := make([]Gap, len(t.guard.Ahead.Nest()))
	for _, store := range t.Tree.EffectsIn(t.guard.Trusting.Effects) {
		if store.IsLoad() || t.roots.separate(rows.load.Args[0], store.Args[0]) {
			continue
		}
		found := t.answer(newQuestion(rows.load, store, outer))
		if !found.apart {
			return false
		}
		rows.needs = rows.needs.And(found.needs)
	}
	return true
}
