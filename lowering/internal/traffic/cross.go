package traffic

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// crossing is a load of a fixed address, and the loop index at which a store reaches that address.
type crossing struct {
	load, index *tree.Node
}

// SplitAtCrossings hoists an invariant load that a later store of its loop meets in only one
// iteration. The loop runs in two stretches, up to that iteration and after it, and loads ahead of each.
func SplitAtCrossings(a *dependence.Analysis) *tree.Tree {
	t, uses := a.Tree, tree.FindUses(a.Tree)
	crossings := map[*tree.Loop]crossing{}
	for _, loop := range t.Loops {
		_, ranged := loop.Range()
		passesValues := len(uses.Carried(loop))+len(uses.Products(tree.Step{Loop: loop})) > 0
		if !ranged || passesValues || loop.Body.HasLoops() || loop.Body.IsCold() || !t.AllPlain(loop.Body.Effects) {
			continue
		}
		for _, load := range t.EffectsIn(loop.Body.Effects) {
			if index := findCrossing(a, loop, load); index != nil {
				crossings[loop] = crossing{load, index}
				t.Remark(loop.Pos, ir.Hoisted, 1)
				break
			}
		}
	}
	if len(crossings) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if found, ok := crossings[old.Loop]; ok {
			found.split(c, old.Loop)
			return true
		}
		return old.Effect != nil && crossings[old.Effect.Region.Loop].load == old.Effect
	})
}

func findCrossing(a *dependence.Analysis, loop *tree.Loop, load *tree.Node) *tree.Node {
	if !load.IsLoad() || load.Region != loop.Body || loop.Varies(load.Args[0]) {
		return nil
	}
	stores := slices.DeleteFunc(slices.Clone(a.Tree.EffectsIn(loop.Body.Effects)), func(n *tree.Node) bool { return !a.Inside(loop, n, load) })
	if len(stores) != 1 || stores[0].Action.Index < load.Action.Index || stores[0].Type.Bytes() != load.Type.Bytes() {
		return nil
	}
	place, moving := a.Address(load.Args[0]), a.Address(stores[0].Args[0])
	stride, fixed := moving.Offset.Split(a.Raw(loop.Counter).Vars()[0])
	bytes, constant := stride.Constant()
	if place.Base != moving.Base || !constant || max(bytes, -bytes) < int64(load.Type.Bytes()) || a.Varies(fixed, loop) {
		return nil
	}
	index, rest := place.Offset.Minus(fixed).Divide(stride)
	if !rest.IsZero() || !a.CanBuild(index) || !a.Commit(place.Offset.Needs.And(moving.Offset.Needs)) {
		return nil
	}
	return a.Build(a.Tree.Before(loop), index)
}

func (x crossing) split(c tree.Copier, old *tree.Loop) {
	bounds, _ := old.Range()
	c.Pos = x.load.Pos
	first, last := c.Node(bounds.First), c.Node(bounds.Last)
	middle := c.Op(arith.SMin, last, c.Op(arith.SMax, first, c.Node(x.index)))
	stretches := c.Loop(tree.Label{Pos: x.load.Pos, Trips: 2})
	number := c.Count(stretches, arith.Ne, c.Int(0), c.Convert(arith.ZExt, c.Op(arith.Ne, middle, last), arith.I64), c.Int(1))
	c.Tree.Fill(stretches.Body, func() {
		c := c.In(stretches.Body)
		c.Set(x.load, loadLike(c, x.load, c.Node(x.load.Args[0])))
		// The maximum and the minimum change no value, but let later proofs see the old bounds.
		second := c.Op(arith.Ne, number, c.Int(0))
		from := c.Op(arith.SMax, first, c.Select(second, c.Op(arith.Add, middle, c.Int(1)), first))
		to := c.Op(arith.SMin, last, c.Select(second, last, middle))
		loop := c.Loop(old.Label)
		c.Set(bounds.Index, c.Count(loop, arith.Ne, from, to, c.Int(1)))
		c.Set(old.Repeat, c.In(loop.Body).Op(arith.Ne, loop.Counter, last))
		c.Tree.Fill(loop.Body, func() { c.In(loop.Body).Steps(old.Body) })
	})
}
