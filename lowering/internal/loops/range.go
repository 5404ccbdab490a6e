package loops

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// counter works out how often a counted loop repeats. It builds ahead of the loop.
type counter struct {
	counted
	*symbolic.Analysis
	b           tree.Builder
	start, step *tree.Node
	// firstTested is the value that the first iteration compares with the limit.
	firstTested *tree.Node
	// stride is the size of a constant step, or 0, and direction its sign.
	stride, direction int64
}

// maxStride keeps a 64-bit variable from wrapping around twice in any run.
const maxStride = 1 << 16

// findRange returns bounds between which an index counts as often as loop runs.
func findRange(a *symbolic.Analysis, loop *tree.Loop, count counted) (first, last *tree.Node, ok bool) {
	c := counter{counted: count, Analysis: a, b: a.Tree.Before(loop), start: loop.Carried[count.index].Args[0], direction: 1}
	c.step, c.firstTested = stepOf(c.b, count.Induction), c.start
	if c.step.Kind == tree.Constant {
		if c.stride = c.step.Type.Signed(c.step.Bits); c.stride < 0 {
			c.stride, c.direction = -c.stride, -1
		}
		if c.stride <= 0 || c.stride > maxStride {
			return nil, nil, false
		}
	}
	if c.tested == c.Next {
		c.firstTested = c.b.Lift(c.Next, map[*tree.Node]*tree.Node{loop.Carried[count.index]: c.start})
	}
	repeats := c.repeatsWhileOrdered
	if c.op == arith.Ne {
		repeats = c.repeatsUntilEqual
	}
	form, ok := repeats()
	if !ok || !form.Known() || !a.Commit(form.Needs) {
		return nil, nil, false
	}
	from := c.firstIndex(form.Poly)
	return c.bound(from), c.bound(from.Plus(form.Poly)), true
}

// firstIndex returns where the index starts: where the loop's own variable does, if the last index
// then has no more variables than the count, and otherwise at 0. The former keeps subscripts' strides
// and adds no arithmetic to sparse loops.
func (c counter) firstIndex(repeats poly.Poly) poly.Poly {
	sign, promised := promisedSign(c.Induction)
	if !promised || c.stride*c.direction != 1 || c.start.Kind == tree.Constant || (sign == symbolic.Unsigned && c.start.Type.Bits() == 64) {
		return poly.Const(0)
	}
	start := c.Exact(c.start, sign, c.b.Region)
	last := start.Plus(repeats)
	if !last.Known() || len(last.Vars()) > len(repeats.Vars()) || !c.Commit(start.Needs) {
		return poly.Const(0)
	}
	return start.Poly
}

func (c counter) bound(p poly.Poly) *tree.Node {
	if terms := p.Terms(); len(terms) == 2 && terms[0].Coefficient == 1 && terms[0].Monomial.Degree() == 1 && p.Offset() != 0 {
		// If this overflows, the loop runs longer than any run lasts.
		add := arith.Operation{Op: arith.Add, Type: arith.I64}
		return c.b.Compute(add, tree.Flags{NoSigned: true}, c.Build(c.b, poly.Of(terms[0])), c.b.Int(p.Offset()))
	}
	return c.Build(c.b, p)
}

// distance returns how far the limit lies ahead of the first tested value, in this reading.
func (c counter) distance(sign symbolic.Sign) symbolic.Form {
	var limit, first symbolic.Form
	switch {
	case c.start.Type == arith.Ptr:
		limit, first = c.Raw(c.limit), c.Raw(c.firstTested)
		if c.Address(c.limit).Base != c.Address(c.firstTested).Base {
			bytes := c.b.Op(arith.Sub, c.b.Convert(arith.Bitcast, c.limit, arith.I64), c.b.Convert(arith.Bitcast, c.start, arith.I64))
			limit, first.Poly = c.Raw(bytes), first.Minus(c.Raw(c.start).Poly)
		}
	case c.start.Type == arith.I64 && c.op == arith.Ne:
		limit, first = c.Raw(c.limit), c.Raw(c.firstTested)
	default:
		limit, first = c.Exact(c.limit, sign, c.b.Region), c.Exact(c.firstTested, sign, c.b.Region)
	}
	return symbolic.Form{Poly: limit.Minus(first.Poly).Scale(c.direction), Needs: limit.Needs.And(first.Needs)}
}

// repeatsUntilEqual solves first + n×step = limit in the variable's own modular arithmetic.
func (c counter) repeatsUntilEqual() (symbolic.Form, bool) {
	if c.stride == 0 {
		return symbolic.Form{}, false
	}
	sign, promised := promisedSign(c.Induction)
	wraps := c.start.Type.Bits() < 64 && (!promised || (sign == symbolic.Unsigned && c.direction < 0))
	distance, integer := c.distance(sign), arith.I64
	if wraps {
		integer = c.start.Type
		ahead := c.b.Op(arith.Sub, c.limit, c.firstTested)
		if c.direction < 0 {
			ahead = c.b.Op(arith.Sub, c.firstTested, c.limit)
		}
		distance = c.Exact(ahead, symbolic.Unsigned, c.b.Region)
	}
	quotient, rest := distance.Divide(poly.Const(c.stride))
	if rest.IsZero() || !distance.Known() {
		return symbolic.Form{Poly: quotient, Needs: distance.Needs}, true
	}
	// The rotation gives a loop that steps over its limit a count that it never reaches.
	twos := bits.TrailingZeros64(uint64(c.stride))
	narrow := c.b.Convert(arith.Trunc, c.Build(c.b, distance.Poly), integer)
	even := c.b.Convert(arith.ZExt, c.b.Op(arith.Mul, narrow, c.b.Word(integer, inverse(uint64(c.stride)>>twos))), arith.I64)
	if twos > 0 {
		even = c.b.Op(arith.FShr, even, even, c.b.Int(int64(twos)))
	}
	return c.needing(even, distance.Needs), true
}

func (c counter) needing(n *tree.Node, needs symbolic.Needs) symbolic.Form {
	form := c.Raw(n)
	form.Needs = form.Needs.And(needs)
	return form
}

// inverse returns the number that odd multiplies to 1 modulo 2⁶⁴. Each round of Newton's
// method doubles the bits that are right, from three.
func inverse(odd uint64) uint64 {
	x := odd
	for range 5 {
		x *= 2 - odd*x
	}
	return x
}

func (c counter) repeatsWhileOrdered() (symbolic.Form, bool) {
	upwards := slices.Contains([]arith.Op{arith.SLt, arith.SLe, arith.ULt, arith.ULe}, c.op)
	strict := slices.Contains([]arith.Op{arith.SLt, arith.SGt, arith.ULt, arith.UGt}, c.op)
	if c.op == arith.Eq || upwards != (c.direction > 0) {
		return symbolic.Form{}, false
	}
	sign, here := symbolic.SignOf(c.op), c.At(c.b.Region)
	stride := symbolic.Form{Poly: poly.Const(c.stride)}
	if c.stride == 0 {
		stride = c.Exact(c.step, symbolic.Signed, c.b.Region)
	}
	positive, isPositive := here.NonNegative(stride.Add(-1), symbolic.Usual)
	inRange, staysInRange := c.staysInRange(sign, strict)
	if !isPositive || !staysInRange {
		return symbolic.Form{}, false
	}
	distance := c.distance(sign)
	needs := distance.Needs.And(stride.Needs).And(positive).And(inRange)
	// The test holds once for each whole stride in span.
	span := distance.Plus(stride.Poly).Add(-int64(arith.Bool(strict)))
	if !span.Known() {
		return symbolic.Form{}, false
	}
	natural, isNatural := here.NonNegative(span, symbolic.Usual)
	if isNatural && c.stride == 1 {
		return symbolic.Form{Poly: span, Needs: needs.And(natural)}, true
	}
	repeats := c.divide(c.Build(c.b, span), stride.Poly)
	if !isNatural {
		repeats = c.b.Select(c.b.Op(c.op, c.firstTested, c.limit), repeats, c.b.Int(0))
	}
	return c.needing(repeats, needs.And(natural)), true
}

// staysInRange reports whether the variable passes its limit before it could overflow.
func (c counter) staysInRange(sign symbolic.Sign, strict bool) (symbolic.Needs, bool) {
	t := c.start.Type
	switch {
	case sign.Promised(c.Next.Flags) && (sign == symbolic.Signed || c.direction > 0), c.stride == 1 && strict:
		return nil, true
	case c.stride == 0:
		return nil, false
	case t.Bits() == 64:
		// A 64-bit variable that wrapped around would not reach its limit within any real run.
		return nil, true
	}
	limit := c.Exact(c.limit, sign, c.b.Region)
	least, belief := int64(0), symbolic.Usual
	if sign == symbolic.Signed {
		least = -1 << (t.Bits() - 1)
	}
	if t.Bits() < 32 {
		belief = symbolic.Proof
	}
	room := limit.Add(-least)
	if c.direction > 0 {
		room = poly.Const(int64(t.Mask())).Minus(room)
	}
	needs, fits := c.At(c.b.Region).NonNegative(room.Add(int64(arith.Bool(strict))-c.stride), belief)
	return needs.And(limit.Needs), fits
}

func (c counter) divide(span *tree.Node, stride poly.Poly) *tree.Node {
	switch {
	case c.stride == 0:
		// The maximum changes nothing, but shows that the division cannot fail.
		return c.b.Op(arith.UDiv, span, c.b.Op(arith.UMax, c.Build(c.b, stride), c.b.Int(1)))
	case c.stride&(c.stride-1) == 0:
		return c.b.Op(arith.LShr, span, c.b.Int(int64(bits.TrailingZeros64(uint64(c.stride)))))
	default:
		return c.b.Op(arith.UDiv, span, c.b.Int(c.stride))
	}
}
