package version

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// TestRestrict has the host test what restrict promises: that no bytes which the kernel
// writes are reached both through such an argument and through another argument or a global.
func TestRestrict(t *tree.Tree) {
	isRestrict := func(input tree.Input) bool { return input.NoAlias && input.Binding.Kind == ir.Argument }
	if !slices.ContainsFunc(t.Inputs, isRestrict) {
		return
	}
	a := dependence.New(t, false)
	accessed, written := a.Reached()
	for i, x := range t.Inputs {
		for j, y := range t.Inputs {
			shared := y.Binding.Kind == ir.Argument || y.Binding.Kind == ir.Symbol
			both := accessed.Test(uint(i)) && accessed.Test(uint(j)) && (written.Test(uint(i)) || written.Test(uint(j)))
			if i != j && isRestrict(x) && shared && !y.ReadOnly && both {
				a.Commit(a.Apart(x.Node, y.Node))
			}
		}
	}
}

// DistrustRestrict makes restrict arguments ordinary ones.
func DistrustRestrict(t *tree.Tree) {
	for i := range t.Inputs {
		if t.Inputs[i].Binding.Kind == ir.Argument {
			t.Inputs[i].NoAlias = false
		}
	}
}

// AssumeEntered has the host test that loops run at all, where the arguments decide that,
// and removes the branches around those loops.
func AssumeEntered(t *tree.Tree) *tree.Tree {
	sizes := map[*tree.Node]bool{}
	for _, loop := range t.Loops {
		visitOperands(loop.Repeat, sizes)
	}
	known, taken := map[*tree.Node]bool{}, map[*tree.Branch]int{}
	for _, loop := range t.Loops {
		for arm := loop.Body.Parent; arm.Branch != nil; arm = arm.Parent {
			branch, side := arm.Branch, arm.Side()
			if branch.Guard != nil || branch.Arms[1-side].HasLoops() || !t.Guard.Knows(branch.Condition, known) {
				continue
			}
			if symbolic.UsualValue(branch.Condition) == uint64(side) && comparesSizes(branch.Condition, sizes) {
				taken[branch] = side
				t.Guard.Require(tree.Builder{Tree: t, Region: t.Top, Pos: t.Pos}.PathTo(arm, arm.Parent))
			}
		}
	}
	if len(taken) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		side, ok := taken[old.Branch]
		if ok {
			c.CopyArm(old.Branch, side)
		}
		return ok
	})
}

// visitOperands adds all that n is computed from.
func visitOperands(n *tree.Node, seen map[*tree.Node]bool) {
	if n == nil || seen[n] || n.Kind == tree.Effect {
		return
	}
	seen[n] = true
	for _, arg := range n.Args {
		visitOperands(arg, seen)
	}
}

// comparesSizes reports whether a condition looks only at integers that bound loops.
func comparesSizes(condition *tree.Node, sizes map[*tree.Node]bool) bool {
	operands := map[*tree.Node]bool{}
	visitOperands(condition, operands)
	for n := range operands {
		if n.Kind == tree.External && (!sizes[n] || n.Type == arith.Ptr) {
			return false
		}
	}
	return true
}
