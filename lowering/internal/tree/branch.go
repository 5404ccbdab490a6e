package tree

import (
	"slices"

	"github.com/weft/weft/ir/arith"
)

// speculationBudget is how many operations both arms may hold together and still
// run unconditionally. Steering their operands and results would cost about as much.
const speculationBudget = 8

// Branch returns a branch with empty arms. The caller fills them and then calls
// [Builder.EndBranch].
func (b Builder) Branch(condition *Node) *Branch {
	branch := &Branch{Condition: condition, Pos: b.Pos}
	for side := range branch.Arms {
		branch.Arms[side] = b.Region.newChild()
		branch.Arms[side].Branch = branch
	}
	return branch
}

// Guarded is like [Builder.Branch] for a branch whose tests are yet to be found.
func (b Builder) Guarded() *Branch {
	branch := b.Branch(b.Truth(true))
	branch.Guard = &Guard{Ahead: b.Region, Trusting: branch.Arms[1]}
	branch.MarkCautious()
	return branch
}

// MarkCautious sets Cautious. It must come before the arms are filled.
func (branch *Branch) MarkCautious() { branch.Cautious, branch.Arms[0].cold = true, true }

// If builds a branch with an empty false arm. Build fills the true arm, and its results are merged
// with otherwise, in which nil means that any value will do.
func (b Builder) If(condition *Node, otherwise []*Node, build func(arm *Region) []*Node) []*Node {
	switch {
	case condition.IsWord(0):
		return otherwise
	case condition.IsWord(1):
		return build(b.Region)
	}
	branch := b.Branch(condition)
	var values []*Node
	b.Tree.Fill(branch.Arms[1], func() { values = build(branch.Arms[1]) })
	b.Tree.Fill(branch.Arms[0], func() {})
	b.EndBranch(branch)
	merged := make([]*Node, len(values))
	for i := range merged {
		merged[i] = b.Merge(branch, otherwise[i], values[i])
	}
	return merged
}

// EndBranch appends branch to the region or, if its arms are cheap and harmless,
// moves their nodes into the region so that every merge becomes a select.
func (b Builder) EndBranch(branch *Branch) {
	no, yes := branch.Arms[0], branch.Arms[1]
	if branch.Guard != nil || !no.canSpeculate() || !yes.canSpeculate() || len(no.floating)+len(yes.floating) > speculationBudget {
		b.Region.Steps = append(b.Region.Steps, Step{Branch: branch})
		return
	}
	for _, arm := range branch.Arms {
		for _, n := range arm.floating {
			n.Region = b.Region
		}
		b.Region.floating = append(b.Region.floating, arm.floating...)
	}
}

func (r *Region) canSpeculate() bool {
	for _, n := range r.floating {
		switch n.Operation.Op.Unit() {
		case arith.Divide, arith.FloatDivide, arith.Elementary:
			return false
		}
	}
	return len(r.Steps) == 0
}

// Merge returns the value that is no after the false arm and yes after the true
// one. Nil stands for a value that does not matter.
func (b Builder) Merge(branch *Branch, no, yes *Node) *Node {
	inside := func(n *Node) bool { return n != nil && n.Region.Branch == branch }
	switch {
	case inside(no) && inside(yes) && computeAlike(no, yes):
		// Clang may give each arm its own copy of a loop's increment, which would hide the count.
		return b.Compute(no.Operation, no.Flags.And(yes.Flags), no.Args...)
	case inside(no) || inside(yes), branch.Guard != nil && no != yes && no != nil && yes != nil:
		typed := no
		if typed == nil {
			typed = yes
		}
		return b.Add(Node{Kind: Merge, Type: typed.Type, Branch: branch, Args: []*Node{no, yes}})
	case no == nil:
		return yes
	case yes == nil:
		return no
	default:
		return b.Select(branch.Condition, yes, no)
	}
}

func computeAlike(x, y *Node) bool {
	return x.Kind == Compute && y.Kind == Compute && x.Operation == y.Operation && slices.Equal(x.Args, y.Args) && !x.CanFail()
}
