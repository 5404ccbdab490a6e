// Package version sets up the tests on which a fast form of a kernel, or of one loop in it, may run.
package version

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxGuarded is the most nodes of a loop that gets a cautious copy beside it.
const maxGuarded = 400

// GuardLoops puts a guard, with a cautious copy, around each loop whose pointers or sizes
// are loaded, which the host's tests cannot see.
func GuardLoops(t *tree.Tree) *tree.Tree {
	uses, guarded := tree.FindUses(t), map[*tree.Loop]bool{}
	for _, loop := range t.Loops {
		effects := t.EffectsIn(loop.Body.Effects)
		stores := slices.ContainsFunc(effects, func(n *tree.Node) bool { return !n.IsLoad() })
		if stores && t.AllPlain(loop.Body.Effects) && uses.Size(loop.Body) <= maxGuarded && isSteeredByLoads(t, loop) {
			guarded[loop] = true
		}
	}
	if len(guarded) == 0 {
		return t
	}
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if !guarded[old.Loop] {
			return false
		}
		c.Pos = old.Loop.Pos
		exits := c.Uses.Products(old)
		c.SetAll(exits, c.FillBranch(c.Guarded(), func(arm tree.Copier, side int) []*tree.Node {
			if side == 0 {
				arm = arm.Verbatim()
			}
			arm.CopyStep(old)
			return arm.Nodes(exits)
		}))
		return true
	})
}

// isSteeredByLoads reports whether an address or a bound in loop comes from a load that has
// one value throughout it, but not throughout the loop around.
func isSteeredByLoads(t *tree.Tree, loop *tree.Loop) bool {
	outer, seen := loop.Outer(), map[*tree.Node]bool{}
	var steers func(n *tree.Node) bool
	steers = func(n *tree.Node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		if n.IsLoad() && !advances(loop, n, map[*tree.Node]bool{}) {
			// A loop's bounds often change with each entry, and testing them each time seldom pays.
			return outer == nil || (advances(outer, n, map[*tree.Node]bool{}) && (n.Type == arith.Ptr || loop.Varies(n)))
		}
		return slices.ContainsFunc(n.Args, steers)
	}
	for _, access := range t.EffectsIn(loop.Body.Effects) {
		if steers(access.Args[0]) {
			return true
		}
	}
	return slices.ContainsFunc(t.Loops, func(inner *tree.Loop) bool { return loop.Holds(inner) && steers(inner.Repeat) })
}

// advances reports whether n can change in loop even if memory does not.
func advances(loop *tree.Loop, n *tree.Node, seen map[*tree.Node]bool) bool {
	if n == nil || seen[n] || !loop.Varies(n) {
		return false
	}
	seen[n] = true
	if n.Kind == tree.Carried || n.Kind == tree.Counter {
		return true
	}
	return slices.ContainsFunc(n.Args, func(arg *tree.Node) bool { return advances(loop, arg, seen) })
}

func isIdle(branch *tree.Branch) bool {
	return branch != nil && branch.Guard != nil && len(branch.Guard.Tests)+len(branch.Guard.Tables) == 0
}

// HasGuards reports whether any loop of t has a guard.
func HasGuards(t *tree.Tree) bool {
	return slices.ContainsFunc(t.Loops, func(loop *tree.Loop) bool { return loop.Body.IsCold() })
}

// DropIdleGuards removes the guards without tests, and their cautious copies.
func DropIdleGuards(t *tree.Tree) *tree.Tree {
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if isIdle(old.Branch) {
			c.CopyArm(old.Branch, 1)
		}
		return isIdle(old.Branch)
	})
}

// CloseGuards turns each guard of a loop into a branch on its tests.
func CloseGuards(t *tree.Tree) *tree.Tree {
	return tree.Rewrite(t, func(c tree.Copier, old tree.Step) bool {
		if old.Branch == nil || old.Branch.Guard == nil {
			return false
		}
		c.Pos = old.Branch.Pos
		passed := c.Truth(true)
		for _, test := range old.Branch.Guard.Tests {
			passed = c.Op(arith.And, passed, c.Node(test))
		}
		// Read a table only if the other tests pass: they show that the source reads all of it too.
		mayRead := passed
		for _, table := range old.Branch.Guard.Tables {
			passed = c.Op(arith.And, passed, inspect(c, table, mayRead))
		}
		if passed.Kind == tree.Constant {
			c.CopyArm(old.Branch, int(passed.Bits))
			return true
		}
		c.Tree.Remark(c.Pos, ir.Versioned, 0)
		branch := c.Branch(passed)
		branch.MarkCautious()
		c.CopyBranch(old.Branch, branch)
		return true
	})
}

// inspect builds the loop that tests a table, and returns whether it passed.
func inspect(c tree.Copier, table tree.TableTest, mayRead *tree.Node) *tree.Node {
	first, stride, count := c.Node(table.First), c.Node(table.Stride), c.Node(table.Count)
	other := dependence.AllocationOf(c.Builder, c.Node(table.Other))
	reads := c.Op(arith.And, mayRead, c.Op(arith.SGt, count, c.Int(0)))
	return c.If(reads, []*tree.Node{c.Op(arith.Eq, count, c.Int(0))}, func(arm *tree.Region) []*tree.Node {
		b := c.Builder.In(arm)
		loop := b.Loop(tree.Label{Pos: table.Pos})
		index := b.Count(loop, arith.Ne, b.Int(0), b.Op(arith.Sub, count, b.Int(1)), b.Int(1))
		apart, body := b.Carry(loop, arith.I1, b.Truth(true)), b.In(loop.Body)
		body.Pos = table.Pos
		c.Tree.Fill(loop.Body, func() {
			row := body.Effect(table.Load, arith.Ptr, body.Op(arith.Index, first, index, stride))
			apart.Args[1] = body.Op(arith.And, apart, body.Op(arith.Ne, dependence.AllocationOf(body, row), other))
		})
		return []*tree.Node{b.Exit(loop, apart.Args[1])}
	})[0]
}
