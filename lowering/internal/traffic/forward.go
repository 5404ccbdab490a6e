// Package traffic removes loads and stores whose values can stay on the fabric.
//
// It touches only plain accesses, and moves none across any other effect. Every access that it adds is
// to bytes that the same path reads or writes anyway.
package traffic

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxLookBack bounds the effects that are searched for another access to the same place.
const maxLookBack = 512

// Forward gives a load the value of an earlier access to the same place, if nothing can
// have written there in between. It then drops the stores that are overwritten unread.
func Forward(a *dependence.Analysis) *tree.Tree {
	t := a.Tree
	sources, dropped := map[*tree.Node]*tree.Node{}, map[*tree.Node]bool{}
	for _, n := range t.Effects {
		if !n.IsPlain() || !n.IsLoad() {
			continue
		}
		if source := findSource(a, n, tree.Step{Effect: n}, n.Region); source != nil {
			sources[n], dropped[n] = source, true
			if loop := n.Region.Innermost(); loop != nil {
				t.Remark(loop.Pos, ir.Reused, 1)
			}
		}
	}
	for _, n := range t.Effects {
		if n.IsPlain() && !n.IsLoad() && isOverwritten(a, n, dropped) {
			dropped[n] = true
		}
	}
	if len(dropped) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if source := sources[old.Effect]; source != nil {
			c.Set(old.Effect, as(c, c.Node(valueOf(source)), old.Effect))
		}
		return dropped[old.Effect]
	})
}

// valueOf returns what an access loads or stores.
func valueOf(access *tree.Node) *tree.Node {
	if access.IsLoad() {
		return access
	}
	return access.Args[1]
}

// as returns the same bits in an access's type.
func as(c tree.Copier, value, access *tree.Node) *tree.Node {
	c.Pos = access.Pos
	return c.Convert(arith.Bitcast, value, access.Type)
}

// findSource returns an access that always runs before a step of region, and leaves what load would find there.
func findSource(a *dependence.Analysis, load *tree.Node, step tree.Step, region *tree.Region) *tree.Node {
	for {
		for _, earlier := range slices.Backward(region.Steps[:slices.Index(region.Steps, step)]) {
			if n := earlier.Effect; n != nil && n.Action.Probe == 0 && a.SamePlace(n, load) {
				return n
			}
			changes := func(n *tree.Node) bool { return !n.IsPlain() || a.Within(n, load) }
			if span := earlier.Effects(); load.Action.Index-span.From > maxLookBack || slices.ContainsFunc(a.Tree.EffectsIn(span), changes) {
				return nil
			}
		}
		changesEarlier := func(n *tree.Node) bool { return !n.IsPlain() || a.Across(region.Loop, n, load) }
		if region.Parent == nil || (region.Loop != nil && slices.ContainsFunc(a.Tree.EffectsIn(region.Effects), changesEarlier)) {
			return nil
		}
		step, region = region.Step(), region.Parent
	}
}

// isOverwritten reports whether a later store of the same region replaces store's bytes before anything reads them.
func isOverwritten(a *dependence.Analysis, store *tree.Node, dropped map[*tree.Node]bool) bool {
	steps := store.Region.Steps
	for _, later := range steps[store.Region.StepOf(store)+1:] {
		if n := later.Effect; n != nil && !n.IsLoad() && a.SamePlace(store, n) {
			return true
		}
		reads := func(n *tree.Node) bool { return !n.IsPlain() || (n.IsLoad() && !dropped[n] && a.Within(store, n)) }
		if span := later.Effects(); span.To-store.Action.Index > maxLookBack || slices.ContainsFunc(a.Tree.EffectsIn(span), reads) {
			return false
		}
	}
	return false
}

// loadLike appends a load that stands for access.
func loadLike(c tree.Copier, access, address *tree.Node) *tree.Node {
	action := access.Action
	action.Kind, action.Probe, c.Pos = ir.Load, 0, access.Pos
	return c.Effect(action, access.Type, address)
}

// loadIf is loadLike for a load that must run only if condition holds.
func loadIf(c tree.Copier, condition, access, address *tree.Node) *tree.Node {
	return c.If(condition, []*tree.Node{nil}, func(arm *tree.Region) []*tree.Node {
		return []*tree.Node{loadLike(c.In(arm), access, address)}
	})[0]
}
