package ahead

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// scout builds the early part of a loop's body, which cannot fail and has no effect.
type scout struct {
	tree.Copier // in the new body
	old         *tree.Loop
	// exact computes values as the source does, and hoping assumes that the loop does not exit.
	exact, hoping view
	guesses       map[guessKey]*tree.Node
}

type guessKey struct{ load, address *tree.Node }

// view copies old nodes into the early part.
type view struct {
	*scout
	assumed map[*tree.Node]bool // the conditions that it takes for true or false
	copies  map[*tree.Node]*tree.Node
}

func newScout(body tree.Copier, old *tree.Loop) *scout {
	s := &scout{Copier: body, old: old, guesses: map[guessKey]*tree.Node{}}
	s.exact = view{s, nil, map[*tree.Node]*tree.Node{}}
	s.hoping = view{s, map[*tree.Node]bool{}, map[*tree.Node]*tree.Node{}}
	s.hoping.assume(old.Repeat, true)
	return s
}

// assume notes a condition's value, and what follows from that.
func (v view) assume(condition *tree.Node, holds bool) {
	if condition == nil || condition.Kind == tree.Constant {
		return
	}
	v.assumed[condition] = holds
	selector, lanes := choiceOf(condition)
	switch {
	case condition.Is(arith.And) && holds, condition.Is(arith.Or) && !holds:
		v.assume(condition.Args[0], holds)
		v.assume(condition.Args[1], holds)
	case condition.Is(arith.Xor) && condition.Args[1].IsWord(1):
		v.assume(condition.Args[0], !holds)
	case selector != nil:
		for side, lane := range lanes {
			if other := lanes[1-side]; other != nil && other.IsWord(arith.Bool(!holds)) {
				v.assume(selector, side == 1)
				v.assume(lane, holds)
			}
		}
	}
}

// choiceOf returns the condition of a select or a merge, and its values if that is false and true.
func choiceOf(n *tree.Node) (selector *tree.Node, lanes [2]*tree.Node) {
	switch {
	case n.Is(arith.Select):
		return n.Args[0], [2]*tree.Node{n.Args[2], n.Args[1]}
	case n.Kind == tree.Merge:
		return n.Branch.Condition, [2]*tree.Node(n.Args)
	default:
		return nil, lanes
	}
}

// truthOf also knows the opposite of an assumed comparison, which is a node of its own.
func (v view) truthOf(n *tree.Node) (holds, known bool) {
	if holds, known = v.assumed[n]; known || n.Kind != tree.Compute || !n.Operation.Op.ComparesIntegers() {
		return holds, known
	}
	for other, holds := range v.assumed {
		if other.Is(tree.Negated(n.Operation.Op)) && slices.Equal(other.Args, n.Args) {
			return !holds, true
		}
	}
	return false, false
}

// early returns the value of an old node, whichever arms it lies in.
func (v view) early(n *tree.Node) *tree.Node {
	if n == nil || !v.old.Varies(n) || n.Kind == tree.Carried {
		return v.Node(n)
	}
	if v.copies[n] == nil {
		v.copies[n] = v.build(n)
	}
	return v.copies[n]
}

func (v view) build(n *tree.Node) *tree.Node {
	if holds, known := v.truthOf(n); known {
		return v.Truth(holds)
	}
	b := v.Builder
	b.Pos = n.Pos
	if selector, lanes := choiceOf(n); selector != nil {
		if slices.Contains(lanes[:], nil) {
			return v.early(lanes[arith.Bool(lanes[0] == nil)])
		}
		condition := v.early(selector)
		if condition.Kind == tree.Constant {
			return v.early(lanes[condition.Bits])
		}
		return b.Select(condition, v.early(lanes[1]), v.early(lanes[0]))
	}
	args := make([]*tree.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = v.early(arg)
	}
	if n.Kind == tree.Effect {
		return v.guess(b, n, args[0])
	}
	if n.CanFail() {
		args[1] = safeDivisor(b, n.Operation.Op, args[0], args[1])
	}
	// Drop the flags: the source's promises do not cover an iteration that it never makes.
	return b.Compute(n.Operation, tree.Flags{}, args...)
}

func (s *scout) guess(b tree.Builder, load, address *tree.Node) *tree.Node {
	key := guessKey{load, address}
	if s.guesses[key] == nil {
		action := load.Action
		action.Speculation = ir.Guess
		s.guesses[key] = b.Effect(action, load.Type, address)
	}
	return s.guesses[key]
}

// safeDivisor returns divisor, or 1 where the division would fail.
func safeDivisor(b tree.Builder, op arith.Op, dividend, divisor *tree.Node) *tree.Node {
	t := divisor.Type
	one := b.Word(t, 1)
	if op == arith.UDiv || op == arith.URem {
		return b.Op(arith.UMax, divisor, one)
	}
	least := b.Word(t, 1<<(t.Bits()-1))
	overflows := b.Op(arith.And, b.Op(arith.Eq, divisor, b.Word(t, t.Mask())), b.Op(arith.Eq, dividend, least))
	return b.Select(b.Op(arith.Or, b.Op(arith.Eq, divisor, b.Word(t, 0)), overflows), one, divisor)
}

// follow is the rule for the rest of the body, which takes what it can from the early part.
func (s *scout) follow(c tree.Copier, step tree.Step) bool {
	if step.Branch != nil {
		c.CopyStep(step)
		for _, merge := range c.Uses.Products(step) {
			if early := s.exact.copies[merge]; early != nil {
				c.Set(merge, early)
			}
		}
		return true
	}
	load := step.Effect
	if !load.IsLoad() {
		return false
	}
	address := c.Node(load.Args[0])
	if early := s.exact.copies[load]; early != nil {
		address = early.Args[0]
	}
	guess := s.guesses[guessKey{load, address}]
	if guess == nil {
		return false
	}
	action := load.Action
	action.Speculation, c.Pos = ir.Confirm, load.Pos
	c.Effect(action, load.Type, address)
	c.Set(load, guess)
	return true
}
