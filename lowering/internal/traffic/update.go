package traffic

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// Banks reports whether the target's memory can make an update by itself.
type Banks func(kind ir.RMWKind, of arith.Type) bool

// Update is a load and a store that a bank can do as one access.
type Update struct {
	Load, Store *tree.Node
	Kind        ir.RMWKind
}

var updateKinds = map[arith.Op]ir.RMWKind{
	arith.Add: ir.RMWAdd, arith.Sub: ir.RMWSub, arith.And: ir.RMWAnd, arith.Or: ir.RMWOr, arith.Xor: ir.RMWXor,
	arith.SMax: ir.RMWMax, arith.SMin: ir.RMWMin, arith.UMax: ir.RMWUMax, arith.UMin: ir.RMWUMin,
	arith.FAdd: ir.RMWFAdd, arith.FSub: ir.RMWFSub, arith.FMulAdd: ir.RMWFAdd,
	arith.MaxNum: ir.RMWFMax, arith.MinNum: ir.RMWFMin,
}

// FindUpdates returns the updates whose load would otherwise wait for the previous iteration's store.
func FindUpdates(a *dependence.Analysis, banks Banks) []Update {
	if banks == nil {
		return nil
	}
	var updates []Update
	for _, store := range a.Tree.Effects {
		loop := store.Region.Innermost()
		if !store.IsPlain() || store.IsLoad() || loop == nil || store.Args[1].Kind != tree.Compute {
			continue
		}
		kind, known := updateKinds[store.Args[1].Operation.Op]
		if !known || store.Type.Bits() != 8*store.Type.Bytes() || !banks(kind, store.Type) {
			continue
		}
		for _, step := range store.Region.Steps[:store.Region.StepOf(store)] {
			if load := step.Effect; load != nil && load.IsLoad() && canFuse(a, load, store) && a.Across(loop, store, load) {
				updates = append(updates, Update{load, store, kind})
				break
			}
		}
	}
	return updates
}

// canFuse reports whether load can move down to store, and the stored value is an update of it.
func canFuse(a *dependence.Analysis, load, store *tree.Node) bool {
	if load.Type != store.Type || !a.SamePlace(load, store) {
		return false
	}
	needs := dependents{load: true}
	if needs.has(store.Args[0]) || needs.pathTo(store.Args[1], load) == nil {
		return false
	}
	region := store.Region
	for _, step := range region.Steps[region.StepOf(load)+1 : region.StepOf(store)] {
		// What a branch or a loop uses is hard to list, and an update seldom spans one.
		if step.Effect == nil || !step.Effect.IsPlain() || a.Within(load, step.Effect) || slices.ContainsFunc(step.Effect.Args, needs.has) {
			return false
		}
	}
	return true
}

// dependents remembers which nodes are computed from a load.
type dependents map[*tree.Node]bool

func (d dependents) has(n *tree.Node) bool {
	if _, known := d[n]; !known {
		d[n] = n.Kind == tree.Compute && slices.ContainsFunc(n.Args, d.has)
	}
	return d[n]
}

// pathTo returns the operations from value down to load, if value is load combined with other
// things in one way. Only integers may take several steps, as those can be regrouped.
func (d dependents) pathTo(value, load *tree.Node) (path []*tree.Node) {
	op := value.Operation.Op
	for n := value; n != load; {
		at := slices.IndexFunc(n.Args, d.has)
		if !n.Is(op) || at < 0 || slices.ContainsFunc(n.Args[at+1:], d.has) {
			return nil
		}
		subtracts := op == arith.Sub || op == arith.FSub
		if (subtracts && at != 0) || (op == arith.FMulAdd && at != 2) || (len(path) > 0 && (subtracts || n.Type.IsFloat())) {
			return nil
		}
		path, n = append(path, n), n.Args[at]
	}
	return path
}

// MakeUpdates turns each of [FindUpdates] into one access. One actor's accesses keep their order,
// so a histogram's loop then needs no ring.
func MakeUpdates(a *dependence.Analysis, banks Banks) *tree.Tree {
	updates := FindUpdates(a, banks)
	if len(updates) == 0 {
		return a.Tree
	}
	return tree.Rewrite(a.Tree, func(c tree.Copier, old tree.Step) bool {
		at := slices.IndexFunc(updates, func(u Update) bool { return u.Load == old.Effect || u.Store == old.Effect })
		if at >= 0 && old.Effect == updates[at].Store {
			updates[at].build(c)
		}
		return at >= 0
	})
}

func (u Update) build(c tree.Copier) {
	c.Pos = u.Store.Pos
	needs := dependents{u.Load: true}
	var operand *tree.Node
	for _, n := range needs.pathTo(u.Store.Args[1], u.Load) {
		others := c.Nodes(slices.DeleteFunc(slices.Clone(n.Args), needs.has))
		switch {
		case n.Is(arith.FMulAdd):
			operand = c.Op(arith.FMul, others...)
		case operand == nil:
			operand = others[0]
		default:
			operand = c.Op(n.Operation.Op, operand, others[0])
		}
	}
	action := u.Store.Action
	action.Kind, action.Contract = ir.AtomicRMW, ir.Update{Kind: u.Kind}
	c.Set(u.Load, c.Effect(action, u.Store.Type, c.Node(u.Store.Args[0]), operand))
	c.Tree.Remark(u.Store.Region.Innermost().Pos, ir.UpdatedInBank, 1)
}

// Commute reports whether two updates give the same memory in either order, wherever they fall.
func (u Update) Commute(other Update) bool {
	return tree.UpdatesCommute(u.Store, other.Store, u.Kind, other.Kind)
}
