package parallel

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// Interchange swaps each innermost loop with the one around it, where that is allowed and
// looks like a gain. It returns nil if there is no such pair.
func Interchange(a *dependence.Analysis, target *Target) *tree.Tree {
	t, uses := a.Tree, tree.FindUses(a.Tree)
	swapped := map[*tree.Loop]*tree.Loop{}
	for _, inner := range t.Loops {
		if outer := inner.Body.Parent.Loop; outer != nil && canSwap(a, uses, outer, inner) && gainsBySwap(a, target, outer, inner) {
			swapped[outer] = inner
		}
	}
	if len(swapped) == 0 {
		return nil
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		inner := swapped[old.Loop]
		if inner != nil {
			swap(c, old.Loop, inner)
		}
		return inner != nil
	})
}

// canSwap accepts only a rectangular nest whose outer loop has nothing but loads besides the inner one.
func canSwap(a *dependence.Analysis, uses *tree.Uses, outer, inner *tree.Loop) bool {
	_, outerRanged := outer.Range()
	bounds, innerRanged := inner.Range()
	rectangular := outerRanged && innerRanged && !outer.Varies(bounds.First) && !outer.Varies(bounds.Last)
	if !rectangular || inner.Body.HasLoops() || inner.Body.IsCold() {
		return false
	}
	for _, loop := range []*tree.Loop{outer, inner} {
		if len(uses.Carried(loop))+len(uses.Products(tree.Step{Loop: loop})) > 0 {
			return false
		}
	}
	steps, effects := outer.Body.Steps, a.Tree.EffectsIn(outer.Body.Effects)
	if steps[len(steps)-1].Loop != inner || !a.Tree.AllPlain(outer.Body.Effects) {
		return false
	}
	for _, step := range steps[:len(steps)-1] {
		changes := func(n *tree.Node) bool { return a.Inside(outer, step.Effect, n) }
		if step.Effect == nil || !step.Effect.IsLoad() || slices.ContainsFunc(effects, changes) {
			return false
		}
	}
	reversed := dependence.Prefix(outer, dependence.Later(), dependence.Gap{Min: -dependence.Unbounded, Max: -1})
	return !slices.ContainsFunc(effects, func(first *tree.Node) bool {
		return slices.ContainsFunc(effects, func(second *tree.Node) bool { return a.Conflict(first, second, reversed...) })
	})
}

// gainsBySwap looks for a store that could then stay in a register, or accesses that would then leave their bank.
func gainsBySwap(a *dependence.Analysis, target *Target, outer, inner *tree.Loop) bool {
	score := 0
	for _, access := range a.Tree.EffectsIn(inner.Body.Effects) {
		offset := a.Address(access.Args[0]).Offset
		for i, loop := range []*tree.Loop{outer, inner} {
			stride, _ := offset.Split(a.Iteration(loop).Vars()[0])
			bytes, fixed := stride.Constant()
			worth := 0
			switch {
			case !access.IsLoad() && !a.Varies(offset.Poly, loop), !access.IsLoad() && stride.IsZero():
				worth = 4
			case !fixed || (bytes != 0 && bytes%int64(target.Banks*target.Interleave) == 0):
				worth = -1
			}
			score += worth * (1 - 2*i)
		}
	}
	return score > 0
}

func swap(c tree.Copier, outer, inner *tree.Loop) {
	c.Tree.Remark(outer.Pos, ir.Interchanged, 0)
	// The pragmas spoke of the loops in their old order.
	forget := func(loop *tree.Loop) {
		if loop.Source != nil {
			source := *loop.Source
			source.Parallel, loop.Source = nil, &source
		}
	}
	c.CopyLoop(inner, func(middle tree.Copier) {
		forget(middle.Region.Loop)
		middle.CopyLoop(outer, func(body tree.Copier) {
			forget(body.Region.Loop)
			body.Enter(outer.Body)
			for _, step := range outer.Body.Steps[:len(outer.Body.Steps)-1] {
				body.Step(step)
			}
			body.Steps(inner.Body)
			body.Leave(outer.Body)
		})
	})
}
