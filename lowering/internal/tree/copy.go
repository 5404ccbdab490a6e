package tree

import "slices"

// Rule makes a copy differ from its original. It builds something in place of a step,
// or returns false to have the step copied. A nil rule changes nothing.
type Rule func(c Copier, old Step) bool

// Copier builds a new tree from an old one. It leaves out what nothing needs, and
// the arms that a constant condition rules out.
type Copier struct {
	Builder
	*original
	// Variables are values of a pass's own, which branches merge and loops carry.
	// A nil one is not in use.
	Variables []*Node
	// Origin, unless nil, supplies the [Action.Origin] of each effect's copy.
	Origin func(old *Node) *Origin
	// copies holds, by old node, its latest copy.
	copies *layer[*Node]
	// homes holds the latest copy of each old region.
	homes *layer[*Region]
}

// layer maps old things to new ones. What it lacks, it takes from the layer that it was forked from.
type layer[T comparable] struct {
	own   map[T]T
	below *layer[T]
}

func (l *layer[T]) fork() *layer[T] { return &layer[T]{own: map[T]T{}, below: l} }

func (l *layer[T]) get(old T) (none T) {
	for ; l != nil; l = l.below {
		if value, ok := l.own[old]; ok {
			return value
		}
	}
	return none
}

// original is what all the copiers of one tree share.
type original struct {
	Uses *Uses
	rule Rule
}

// Rewrite returns a copy of old, changed by rule.
func Rewrite(old *Tree, rule Rule) *Tree {
	return RewriteWith(old, rule, func(c Copier) { c.Steps(old.Top) })
}

// RewriteWith is [Rewrite] for a pass that fills the top region itself.
func RewriteWith(old *Tree, rule Rule, fill func(c Copier)) *Tree {
	t := New(old.Name, old.Pos)
	t.Remarks = slices.Clone(old.Remarks)
	c := Copier{
		Builder:  Builder{Tree: t, Region: t.Top, Pos: old.Pos},
		original: &original{Uses: FindUses(old), rule: rule},
		copies:   &layer[*Node]{own: make(map[*Node]*Node, len(old.Nodes))},
		homes:    &layer[*Region]{own: map[*Region]*Region{}},
	}
	for _, input := range old.Inputs {
		c.Set(input.Node, c.Input(input))
	}
	t.Fill(t.Top, func() { fill(c) })
	t.Results = c.Nodes(old.Results)
	if old.Guard != nil {
		t.AddGuard()
		c.copyTests(old.Guard, t.Guard)
	}
	return t
}

// AddGuard lets passes rely on tests that the host makes.
func (t *Tree) AddGuard() { t.Guard = &Guard{Ahead: t.Top, Trusting: t.Top} }

func (c Copier) copyTests(old, guard *Guard) {
	guard.Closed = old.Closed
	for _, test := range old.Tests {
		guard.Require(c.Node(test))
	}
	for _, table := range old.Tables {
		table.First, table.Stride = c.Node(table.First), c.Node(table.Stride)
		table.Count, table.Other = c.Node(table.Count), c.Node(table.Other)
		guard.Tables = append(guard.Tables, table)
	}
}

// In returns a copier that builds in another region.
func (c Copier) In(region *Region) Copier {
	c.Region = region
	return c
}

// Fork returns a copier that can make a second copy of what follows, in step with c's.
func (c Copier) Fork() Copier {
	c.copies, c.homes = c.copies.fork(), c.homes.fork()
	return c
}

// Verbatim returns a copier that follows no rule.
func (c Copier) Verbatim() Copier {
	c.original = &original{Uses: c.Uses}
	return c
}

// Set makes value the copy of old.
func (c Copier) Set(old, value *Node) { c.copies.own[old] = value }

// Node returns the copy of an old node, or nil for nil.
func (c Copier) Node(old *Node) *Node {
	switch {
	case old == nil:
		return nil
	case old.Kind == Constant:
		return c.Word(old.Type, old.Bits)
	}
	value := c.copies.get(old)
	switch {
	case value != nil:
	case old.Kind == Compute:
		c.Region, c.Pos = c.homes.get(old.Region), old.Pos
		value = c.Compute(old.Operation, old.Flags, c.Nodes(old.Args)...)
		c.Set(old, value)
	default:
		// Every path that gives it a value has been ruled out.
		value = c.Word(old.Type, 0)
	}
	return value
}

// Nodes returns the copies of old nodes.
func (c Copier) Nodes(old []*Node) []*Node {
	copies := make([]*Node, len(old))
	for i, n := range old {
		copies[i] = c.Node(n)
	}
	return copies
}

// Operands returns the copy of each old node's operand number i.
func (c Copier) Operands(old []*Node, i int) []*Node {
	copies := make([]*Node, len(old))
	for at, n := range old {
		copies[at] = c.Node(n.Args[i])
	}
	return copies
}

// SetAll is [Copier.Set] for each pair.
func (c Copier) SetAll(old, values []*Node) {
	for i, n := range old {
		c.Set(n, values[i])
	}
}

// Enter starts a new copy of old's operations, in c's region.
func (c Copier) Enter(old *Region) {
	c.homes.own[old] = c.Region
	for _, n := range c.Uses.In(old) {
		if n.Kind == Compute {
			c.Set(n, nil)
		}
	}
}

// Leave copies the operations of old that must run although nothing needs them.
func (c Copier) Leave(old *Region) { c.Nodes(old.Checks()) }

// Steps copies all of a region into c's.
func (c Copier) Steps(old *Region) {
	c.Enter(old)
	for _, step := range old.Steps {
		c.Step(step)
	}
	c.Leave(old)
}

// Step copies one step, or does what the rule says.
func (c Copier) Step(old Step) {
	if c.rule == nil || !c.rule(c, old) {
		c.CopyStep(old)
	}
}

// CopyStep copies one step. The rule applies only inside it.
func (c Copier) CopyStep(old Step) {
	switch {
	case old.Effect != nil:
		c.copyEffect(old.Effect)
	case c.isIdle(old):
	case old.Branch != nil:
		c.copyBranch(old.Branch)
	default:
		c.CopyLoop(old.Loop, func(body Copier) { body.Steps(old.Loop.Body) })
	}
}

// isIdle reports whether a step is sure to end, and to leave no trace.
func (c Copier) isIdle(step Step) bool {
	if step.Effect != nil || len(c.Uses.Products(step)) > 0 || (step.Loop != nil && step.Loop.Counter == nil) {
		return false
	}
	busy := func(inner Step) bool { return !c.isIdle(inner) }
	return !slices.ContainsFunc(step.Regions(), func(r *Region) bool {
		return r.Effects.From < r.Effects.To || len(r.Checks()) > 0 || slices.ContainsFunc(r.Steps, busy)
	})
}

func (c Copier) copyEffect(old *Node) {
	c.Pos = old.Pos
	action := old.Action
	if c.Origin != nil {
		action.Origin = c.Origin(old)
	}
	effect := c.Effect(action, old.Type, c.Nodes(old.Args)...)
	c.Set(old, effect)
	for _, output := range c.Uses.Products(Step{Effect: old}) {
		c.Set(output, c.Output(effect, int(output.Bits), output.Type))
	}
}

// CopyArm copies one arm of a branch as if the other did not exist.
func (c Copier) CopyArm(old *Branch, side int) {
	c.Steps(old.Arms[side])
	merges := c.Uses.Products(Step{Branch: old})
	c.SetAll(merges, c.Operands(merges, side))
}

func (c Copier) copyBranch(old *Branch) {
	if condition := c.Node(old.Condition); condition.Kind == Constant && old.Guard == nil {
		c.CopyArm(old, int(condition.Bits))
		return
	}
	c.CopyBranch(old, c.BranchLike(old))
}

// BranchLike returns a branch with empty arms that decides as old does.
func (c Copier) BranchLike(old *Branch) *Branch {
	c.Pos = old.Pos
	if old.Guard != nil {
		branch := c.Guarded()
		c.copyTests(old.Guard, branch.Guard)
		return branch
	}
	branch := c.Branch(c.Node(old.Condition))
	if old.Cautious {
		branch.MarkCautious()
	}
	branch.Counts = old.Counts
	return branch
}

// CopyBranch fills branch with old's arms.
func (c Copier) CopyBranch(old, branch *Branch) {
	merges := c.Uses.Products(Step{Branch: old})
	c.SetAll(merges, c.FillBranch(branch, func(arm Copier, side int) []*Node {
		arm.Steps(old.Arms[side])
		return arm.Operands(merges, side)
	}))
}

// FillBranch has fill build each arm, ends the branch, and merges what fill returned.
func (c Copier) FillBranch(branch *Branch, fill func(arm Copier, side int) []*Node) []*Node {
	c.Pos = branch.Pos
	before := slices.Clone(c.Variables)
	var sides [2][]*Node
	for _, side := range []int{1, 0} {
		copy(c.Variables, before)
		c.Tree.Fill(branch.Arms[side], func() { sides[side] = fill(c.In(branch.Arms[side]), side) })
		sides[side] = append(sides[side], c.Variables...)
	}
	c.EndBranch(branch)
	merged := make([]*Node, len(sides[0]))
	for i := range merged {
		merged[i] = c.Merge(branch, sides[0][i], sides[1][i])
	}
	own := len(merged) - len(before)
	copy(c.Variables, merged[own:])
	return merged[:own]
}

// LoopLike appends a loop with an empty body, and with old's stream if it has one.
func (c Copier) LoopLike(old *Loop) *Loop {
	c.Pos = old.Pos
	loop := c.Loop(old.Label)
	if counter := old.Counter; counter != nil {
		c.Set(counter, c.Count(loop, counter.Operation.Op, c.Node(counter.Args[0]), c.Node(counter.Args[1]), c.Node(counter.Args[2])))
		c.Set(old.Repeat, loop.Repeat)
	}
	return loop
}

// CopyLoop copies a loop, whose body fill must copy.
func (c Copier) CopyLoop(old *Loop, fill func(body Copier)) {
	c.Pos = old.Pos
	loop := c.LoopLike(old)
	carried := c.Uses.Carried(old)
	for _, n := range carried {
		c.Set(n, c.Carry(loop, n.Type, c.Node(n.Args[0])))
	}
	for i, variable := range c.Variables {
		if variable != nil {
			c.Variables[i] = c.Carry(loop, variable.Type, variable)
		}
	}
	variables := slices.Clone(c.Variables)

	c.Tree.Fill(loop.Body, func() { fill(c.In(loop.Body)) })

	loop.Repeat = c.Node(old.Repeat)
	for i, n := range carried {
		loop.Carried[i].Args[1] = c.Node(n.Args[1])
	}
	for i, variable := range variables {
		if variable != nil {
			variable.Args[1] = c.Variables[i]
			c.Variables[i] = c.Exit(loop, c.Variables[i])
		}
	}
	for _, exit := range c.Uses.Products(Step{Loop: old}) {
		c.Set(exit, c.Exit(loop, c.Node(exit.Args[0])))
	}
}
