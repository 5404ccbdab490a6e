// Package ahead lets a loop start an iteration before it is known to be safe: ahead of the exit test,
// or ahead of earlier stores whose addresses come from data.
package ahead

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/tree"
)

// worstLoss is the greatest slowdown allowed on the worst data: where every access collides, or the
// loop ends in its first iteration.
const worstLoss = 1.3

// Suits reports whether t may run ahead at all. A simulator follows a kernel with a release
// through its source order, to see which stores the release publishes, and knows only ordinary loops.
func Suits(t *tree.Tree) bool {
	return !slices.ContainsFunc(t.Effects, func(n *tree.Node) bool {
		access, _ := ir.AccessOf(n.Action.Contract)
		return access.Ordering == ir.Release
	})
}

// isCandidate reports whether loop is innermost, is not cold, and has only effects that may be reordered.
func isCandidate(t *tree.Tree, loop *tree.Loop) bool {
	pinned := func(n *tree.Node) bool { return !n.IsOrdinary() && n.Action.Kind != ir.Trap }
	return !loop.Body.IsCold() && !loop.Body.HasLoops() && !slices.ContainsFunc(t.EffectsIn(loop.Body.Effects), pinned)
}

// costs estimates cycles per iteration.
type costs struct {
	*parallel.Target
	tree *tree.Tree
	uses *tree.Uses
}

func newCosts(t *tree.Tree, target *parallel.Target) costs { return costs{target, t, tree.FindUses(t)} }

// recurrence returns the interval that loop's carried values allow.
func (c costs) recurrence(loop *tree.Loop, arms parallel.Arms) float64 {
	interval := 1.0
	for _, n := range c.uses.Carried(loop) {
		cycle := c.Delay(loop, n, n.Args[1], arms)
		if cycle > 0 && !slices.Contains(n.Args[1].Args, n) {
			cycle++ // its carry is a slot of its own
		}
		interval = max(interval, cycle)
	}
	return interval
}

// demand returns the interval that the PEs and banks allow a loop with some more slots, and its copies.
func (c costs) demand(loop *tree.Loop, more int) float64 {
	copies, accesses := 0, 0
	for _, other := range c.tree.Loops {
		if other.Pos == loop.Pos && other.Width == loop.Width && !other.Body.IsCold() {
			copies++
		}
	}
	for _, n := range c.tree.EffectsIn(loop.Body.Effects) {
		if n.HasAddress() && n.Action.Speculation != ir.Confirm {
			accesses++
		}
	}
	// About a third of a tree's nodes are casts and addresses that other slots absorb.
	const slotsPerNode = 0.7
	return c.Interval(float64(copies)*(slotsPerNode*float64(c.uses.Size(loop.Body))+float64(more)), float64(copies*accesses))
}

// hasRoom reports whether the fabric would hold the tree with some more slots, with as many again to spare.
func (c costs) hasRoom(more int) bool { return 2*(c.uses.Size(c.tree.Top)+more) <= c.Slots }

// tripsOf returns the guess at a loop's iterations in one run.
func tripsOf(loop *tree.Loop) float64 {
	const usual = 16
	return float64(cmp.Or(loop.Trips, usual))
}

func roundUp(x float64) int { return int(math.Ceil(x)) }
