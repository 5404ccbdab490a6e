package tree

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Range is the index of a loop that counts in ones from First to Last, both included.
// All three are signed 64-bit numbers.
type Range struct {
	Index, First, Last *Node
}

// Range reports whether l has that form. Streams of any other form are made only
// once no pass needs to know a loop's bounds.
func (l *Loop) Range() (Range, bool) {
	c := l.Counter
	if c == nil || c.Operation != (arith.Operation{Op: arith.Ne, Type: arith.I64}) || !c.Args[2].IsWord(1) {
		return Range{}, false
	}
	return Range{Index: c, First: c.Args[0], Last: c.Args[1]}, true
}

// FixedTrips returns how often l runs, if it counts between constants.
func (l *Loop) FixedTrips() (int64, bool) {
	r, ok := l.Range()
	if !ok || r.First.Kind != Constant || r.Last.Kind != Constant {
		return 0, false
	}
	trips := int64(r.Last.Bits-r.First.Bits) + 1
	return trips, trips > 0
}

// Outer returns the nearest loop around l, or nil.
func (l *Loop) Outer() *Loop { return l.Body.Parent.innermost }

// Holds reports whether l is inner or lies around it. A nil loop stands for the whole tree.
func (l *Loop) Holds(inner *Loop) bool {
	return l == nil || (inner != nil && l.Body.Contains(inner.Body))
}

// Nest returns the loops around r, outermost first.
func (r *Region) Nest() []*Loop {
	var nest []*Loop
	for l := r.innermost; l != nil; l = l.Outer() {
		nest = append(nest, l)
	}
	slices.Reverse(nest)
	return nest
}

// Common returns the innermost region that contains both.
func Common(a, b *Region) *Region {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.Parent
	}
	return a
}

// Step returns the branch or loop that r is part of.
func (r *Region) Step() Step { return Step{Branch: r.Branch, Loop: r.Loop} }

// Side returns which arm of its branch r is.
func (r *Region) Side() int { return slices.Index(r.Branch.Arms[:], r) }

// StepOf returns the number of r's step that is effect or holds it.
func (r *Region) StepOf(effect *Node) int {
	step := Step{Effect: effect}
	for at := effect.Region; at != r; at = at.Parent {
		step = at.Step()
	}
	return slices.Index(r.Steps, step)
}

// HasLoops reports whether s is a loop or holds one.
func (s Step) HasLoops() bool {
	return s.Loop != nil || slices.ContainsFunc(s.Regions(), (*Region).HasLoops)
}

// HasLoops reports whether there is a loop inside r.
func (r *Region) HasLoops() bool { return slices.ContainsFunc(r.Steps, Step.HasLoops) }

// EffectsIn returns the effects of a span.
func (t *Tree) EffectsIn(span Span) []*Node { return t.Effects[span.From:span.To] }

// IsPlain reports whether n is a load or a store of one word that is neither atomic nor volatile.
// Passes move and remove only such effects, and none across any other.
func (n *Node) IsPlain() bool {
	return n.Kind == Effect && n.Action.Contract == ir.Plain{} && !n.Action.Vector.IsSet()
}

// Bytes returns the size of the memory that an access spans.
func (n *Node) Bytes() int { return max(n.Type.Bytes(), n.Action.Vector.Bytes()) }

// IsLoad reports whether n is an effect that only reads.
func (n *Node) IsLoad() bool { return n.Kind == Effect && n.Action.Kind == ir.Load }

// AllPlain reports whether every effect of a span is plain.
func (t *Tree) AllPlain(span Span) bool {
	return !slices.ContainsFunc(t.EffectsIn(span), func(n *Node) bool { return !n.IsPlain() })
}

// Remark records what a pass did to the source loop at pos.
func (t *Tree) Remark(pos ir.Position, kind ir.RemarkKind, factor int) {
	t.Record(ir.Remark{Loop: pos, Kind: kind, Factor: factor})
}

// Record keeps the first remark of each kind on a loop. The factors of those that count accesses add up.
func (t *Tree) Record(remark ir.Remark) {
	at := slices.IndexFunc(t.Remarks, func(old ir.Remark) bool { return old.Loop == remark.Loop && old.Kind == remark.Kind })
	switch {
	case at < 0:
		t.Remarks = append(t.Remarks, remark)
	case slices.Contains([]ir.RemarkKind{ir.Hoisted, ir.Promoted, ir.Reused, ir.UpdatedInBank, ir.Joined}, remark.Kind):
		t.Remarks[at].Factor += remark.Factor
	}
}

// Guards returns the guards that region may rely on, outermost first.
func (t *Tree) Guards(region *Region) []*Guard {
	var guards []*Guard
	for r := region; r != nil; r = r.Parent {
		if r.Branch != nil && r.Branch.Guard != nil && r.Side() == 1 {
			guards = append(guards, r.Branch.Guard)
		}
	}
	if t.Guard != nil && !t.Guard.Closed {
		guards = append(guards, t.Guard)
	}
	slices.Reverse(guards)
	return guards
}

// Require adds a test to g.
func (g *Guard) Require(test *Node) {
	if !test.IsWord(1) && !slices.Contains(g.Tests, test) {
		g.Tests = append(g.Tests, test)
	}
}

// Knows reports whether g's tests can use n, a node that its trusting region uses.
// The host's tests have only the inputs to go by.
func (g *Guard) Knows(n *Node, memo map[*Node]bool) bool {
	switch {
	case n.Kind == Constant:
		return true
	case n.Kind == External:
		return true
	case !g.Trusting.Contains(n.Region) && n.Region.Contains(g.Ahead):
		return true
	case n.Kind != Compute || n.CanFail():
		return false
	}
	if _, seen := memo[n]; !seen {
		memo[n] = !slices.ContainsFunc(n.Args, func(arg *Node) bool { return !g.Knows(arg, memo) })
	}
	return memo[n]
}

// Lift returns n, or the same operations again if they lie in a region that b cannot use.
// Substitute may name another value for any node on the way, or be nil.
func (b Builder) Lift(n *Node, substitute map[*Node]*Node) *Node {
	if other, ok := substitute[n]; ok {
		return other
	}
	if n.Region.Contains(b.Region) {
		return n
	}
	if substitute == nil {
		substitute = map[*Node]*Node{}
	}
	args := make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = b.Lift(arg, substitute)
	}
	substitute[n] = b.Compute(n.Operation, n.Flags, args...)
	return substitute[n]
}

// Inspect adds a test of a table to g.
func (g *Guard) Inspect(test TableTest) {
	same := func(other TableTest) bool { return slices.Equal(other.operands(), test.operands()) }
	if !slices.ContainsFunc(g.Tables, same) {
		g.Tables = append(g.Tables, test)
	}
}

// PathTo builds the condition under which the branches between outer and inner all lead to inner. It
// ignores guards. The other conditions must be ones that [Builder.Lift] can move.
func (b Builder) PathTo(inner, outer *Region) *Node {
	if inner == outer {
		return b.Truth(true)
	}
	path := b.PathTo(inner.Parent, outer)
	if inner.Branch == nil || inner.Branch.Guard != nil {
		return path
	}
	condition := b.Lift(inner.Branch.Condition, nil)
	if inner.Side() == 0 {
		condition = b.Not(condition)
	}
	return b.Op(arith.And, path, condition)
}

// Alternatives returns the values of which n is always one, or nil if it is no such choice.
// A nil among them does not matter.
func (n *Node) Alternatives() []*Node {
	switch {
	case n.Is(arith.Select):
		return n.Args[1:]
	case n.Kind == Merge, n.Kind == Carried, n.Kind == Exit:
		return n.Args
	default:
		return nil
	}
}

// At returns a builder for n's region and position.
func (t *Tree) At(n *Node) Builder { return Builder{Tree: t, Region: n.Region, Pos: n.Pos} }

// Before returns a builder for the region around loop.
func (t *Tree) Before(loop *Loop) Builder {
	return Builder{Tree: t, Region: loop.Body.Parent, Pos: loop.Pos}
}

// MayUnroll reports whether no pragma forbids making copies of l's body.
func (l *Loop) MayUnroll() bool { return l.Source == nil || !l.Source.NoUnroll }

// Size counts the needed nodes in region and those inside it.
func (u *Uses) Size(region *Region) int {
	size := len(u.inRegion[region])
	for _, step := range region.Steps {
		size += 1 + len(u.products[step])
		for _, inner := range step.Regions() {
			size += u.Size(inner)
		}
	}
	return size
}
