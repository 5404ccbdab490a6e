package symbolic

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// Assumption is a condition that a guard can test. It costs nothing until it is committed.
type Assumption struct {
	Guard     *tree.Guard
	test      func(b tree.Builder) *tree.Node
	committed bool
}

type assumptionKey struct {
	guard *tree.Guard
	what  string
}

// Needs is a set of assumptions that never changes.
type Needs []*Assumption

// And returns the union.
func (n Needs) And(other Needs) Needs {
	for _, assumption := range other {
		if !slices.Contains(n, assumption) {
			n = append(slices.Clip(n), assumption)
		}
	}
	return n
}

// Met reports whether guards already test all of n.
func (n Needs) Met() bool {
	return !slices.ContainsFunc(n, func(assumption *Assumption) bool { return !assumption.committed })
}

// Assume returns the assumption that test builds. Equal ones have equal keys.
func (a *Analysis) Assume(guard *tree.Guard, key string, test func(b tree.Builder) *tree.Node) *Assumption {
	id := assumptionKey{guard, key}
	if a.assumptions[id] == nil {
		a.assumptions[id] = &Assumption{Guard: guard, test: test}
	}
	return a.assumptions[id]
}

// Test returns a node that is true if the assumption holds.
func (a *Analysis) Test(assumption *Assumption) *tree.Node {
	b := tree.Builder{Tree: a.Tree, Region: assumption.Guard.Ahead, Pos: a.Tree.Pos}
	if branch := assumption.Guard.Trusting.Branch; branch != nil {
		b.Pos = branch.Pos
	}
	return assumption.test(b)
}

// Commit adds needs to their guards' tests, and reports whether a pass may now rely on them.
func (a *Analysis) Commit(needs Needs) bool {
	if a.frozen {
		return needs.Met()
	}
	for _, assumption := range needs {
		if assumption.committed {
			continue
		}
		test := a.Test(assumption)
		if test.IsWord(0) {
			return false
		}
		assumption.committed = true
		assumption.Guard.Require(test)
	}
	return true
}

// Freeze stops a from adding tests. It is for when a copy has replaced a's tree.
func (a *Analysis) Freeze() { a.frozen = true }

// Belief says which inequalities are worth assuming. A wrong guess costs no wrong
// result, but a call that fails a test runs slowly.
type Belief uint8

// The beliefs. Only a bold analysis goes beyond Usual.
const (
	Proof Belief = iota // assumes nothing
	// Signs is like Usual, but only for inequalities with one unknown number.
	Signs
	// Usual is what holds if all unknown numbers are equal and of middling size:
	// that strides are positive, and that subscripts do not overflow.
	Usual
	// Distance is also what holds if one unknown number is far larger than the rest:
	// that two parts of an array lie further apart than a loop is long.
	Distance
	// Layout is also what holds if all unknown numbers are tiny: that a subscript stays in its row.
	Layout
)

// The sizes that beliefs speak of.
const (
	tiny     = 3
	middling = 64
	large    = 1 << 20
)

// expects reports whether p ≥ 0 is worth assuming.
func (c Context) expects(p poly.Poly, belief Belief) bool {
	var unknowns []*tree.Node
	holds := func(size func(unknown *tree.Node) uint64) bool {
		words := map[*tree.Node]uint64{}
		return p.Evaluate(func(v poly.Var) float64 {
			n := c.Node(v)
			return float64(n.Type.Signed(sample(n, size, words)))
		}) >= 0
	}
	expected := holds(func(n *tree.Node) uint64 {
		unknowns = append(unknowns, n)
		return middling
	})
	if belief == Signs {
		expected = expected && len(unknowns) == 1
	}
	if c.Bold && belief >= Layout {
		expected = expected || holds(func(*tree.Node) uint64 { return tiny })
	}
	if c.Bold && belief >= Distance {
		expected = expected || slices.ContainsFunc(unknowns, func(chosen *tree.Node) bool {
			return holds(func(n *tree.Node) uint64 {
				if n == chosen {
					return large
				}
				return middling
			})
		})
	}
	if !expected {
		return false
	}
	_, refuted := c.Refute(p)
	return !refuted
}

// Typical returns p's value if every unknown number is size.
func (a *Analysis) Typical(p poly.Poly, size uint64) float64 {
	words := map[*tree.Node]uint64{}
	return p.Evaluate(func(v poly.Var) float64 {
		n := a.Node(v)
		if n == nil {
			return float64(size)
		}
		return float64(n.Type.Signed(sample(n, func(*tree.Node) uint64 { return size }, words)))
	})
}

// UsualValue returns n's value if every unknown number is of middling size.
func UsualValue(n *tree.Node) uint64 {
	return sample(n, func(*tree.Node) uint64 { return middling }, map[*tree.Node]uint64{})
}

// sample computes n from made-up values of the numbers that no integer operation gives.
func sample(n *tree.Node, size func(*tree.Node) uint64, words map[*tree.Node]uint64) uint64 {
	if n.Kind == tree.Constant {
		return n.Bits
	}
	if _, known := words[n]; known {
		return words[n]
	}
	notInteger := func(arg *tree.Node) bool { return !arg.Type.IsInt() || arg.Is(arith.Bitcast) }
	// The elements between two pointers are one unknown, whatever their size.
	isLength := n.Kind == tree.Compute && n.Args[0].Is(arith.Sub) && n.Args[0].Args[0].Is(arith.Bitcast) && n.Operation.Op != arith.Add
	if n.Kind != tree.Compute || isLength && n.Type.Bits() > 1 || slices.ContainsFunc(n.Args, notInteger) {
		words[n] = size(n) & n.Type.Mask()
		return words[n]
	}
	var args [3]uint64
	for i, arg := range n.Args {
		args[i] = sample(arg, size, words)
	}
	// A division that fails gives zero, which is as good a guess as any.
	words[n], _ = n.Operation.Eval(args[0], args[1], args[2])
	return words[n]
}

// assumeOneOf returns the assumption that at least one of ways is non-negative.
func (a *Analysis) assumeOneOf(guard *tree.Guard, ways ...poly.Poly) *Assumption {
	key := "one of"
	for _, way := range ways {
		key += " or " + way.Tighten().Key()
	}
	return a.Assume(guard, key, func(b tree.Builder) *tree.Node {
		test := b.Truth(false)
		for _, way := range ways {
			test = b.Op(arith.Or, test, a.testSign(b, way.Tighten()))
		}
		return test
	})
}

func (a *Analysis) testSign(b tree.Builder, p poly.Poly) *tree.Node {
	var sides [2]poly.Poly
	for _, term := range p.Terms() {
		if term.Coefficient > 0 {
			sides[0] = sides[0].Plus(poly.Of(term))
		} else {
			sides[1] = sides[1].Minus(poly.Of(term))
		}
	}
	safe := b.Op(arith.And, a.Fits(b, sides[0]), a.Fits(b, sides[1]))
	return b.Op(arith.And, safe, b.Op(arith.SGe, a.Build(b, sides[0]), a.Build(b, sides[1])))
}

// Fits returns a test that passes only if p's value lies well within 64 bits.
func (a *Analysis) Fits(b tree.Builder, p poly.Poly) *tree.Node {
	const largestTerm = 1 << 57 // so that the terms of a polynomial can be added up
	test := b.Truth(true)
	if a.isWordOf(p, 64) {
		return test
	}
	for _, term := range p.Terms() {
		product, magnitude := b.Int(1), 1.0
		for v := range term.Monomial.Vars() {
			if a.widest(v) > small {
				test = b.Op(arith.And, test, a.isSmallVar(b, v))
			}
			product, magnitude = b.Op(arith.Mul, product, a.value(b, v)), magnitude*min(a.widest(v), small)
			if magnitude > small {
				test, magnitude = b.Op(arith.And, test, isSmall(b, product)), small
			}
		}
		if scale := float64(max(term.Coefficient, -term.Coefficient)); scale*magnitude > largestTerm {
			return b.Truth(false)
		}
	}
	return test
}

func (a *Analysis) isSmallVar(b tree.Builder, v poly.Var) *tree.Node {
	if a.atomOf(v).unsigned {
		return b.Op(arith.ULt, a.value(b, v), b.Int(small))
	}
	return isSmall(b, a.value(b, v))
}

func isSmall(b tree.Builder, n *tree.Node) *tree.Node {
	return b.Op(arith.ULt, b.Op(arith.Add, n, b.Int(small)), b.Int(2*small))
}
