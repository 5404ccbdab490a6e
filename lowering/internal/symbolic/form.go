package symbolic

import (
	"math"
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// Sign says how a word is read as a number.
type Sign bool

// The two readings.
const (
	Signed   Sign = false
	Unsigned Sign = true
)

// Promised reports whether flags rule out overflow in this reading.
func (s Sign) Promised(flags tree.Flags) bool {
	if s == Unsigned {
		return flags.NoUnsigned
	}
	return flags.NoSigned
}

// Extension returns the operation that widens a word in this reading.
func (s Sign) Extension() arith.Op {
	if s == Unsigned {
		return arith.ZExt
	}
	return arith.SExt
}

// Raw returns a form that equals n modulo 2 to the power of n's width.
// That of a pointer has exactly one pointer among its variables.
func (a *Analysis) Raw(n *tree.Node) Form {
	form, ok := a.raw[n]
	if !ok {
		if form, ok = a.expand(n); !ok || !form.Known() {
			form = a.formOf(atom{node: n})
		}
		a.raw[n] = form
	}
	return form
}

func (a *Analysis) expand(n *tree.Node) (Form, bool) {
	switch {
	case n.Kind == tree.Constant:
		return constant(n.Type.Signed(n.Bits)), n.Type != arith.Ptr
	case n.Kind == tree.Carried:
		return a.induction(n, a.Raw)
	case n.Kind != tree.Compute:
		return Form{}, false
	case n.Is(arith.Sub) && n.Args[0].Is(arith.Bitcast) && n.Args[1].Is(arith.Bitcast):
		// The distance between two pointers is a size like any other.
		return Form{}, false
	}
	switch n.Operation.Op.Base() {
	case arith.Copy, arith.Trunc:
		return a.Raw(n.Args[0]), true
	case arith.ZExt:
		return a.Exact(n.Args[0], Unsigned, n.Region), true
	case arith.SExt:
		return a.Exact(n.Args[0], Signed, n.Region), true
	case arith.And, arith.Or, arith.Xor, arith.LShr, arith.AShr:
		return a.bitwise(n)
	default:
		return arithmetic(n, a.Raw)
	}
}

// arithmetic returns n as a sum or a product of its operands' forms.
func arithmetic(n *tree.Node, of func(*tree.Node) Form) (Form, bool) {
	args := n.Args
	switch n.Operation.Op.Base() {
	case arith.Add:
		return of(args[0]).plus(of(args[1])), true
	case arith.Sub:
		return of(args[0]).minus(of(args[1])), true
	case arith.Mul:
		return of(args[0]).times(of(args[1])), true
	case arith.MulAdd:
		return of(args[0]).times(of(args[1])).plus(of(args[2])), true
	case arith.Index:
		return of(args[0]).plus(of(args[1]).times(of(args[2]))), true
	case arith.Shl:
		if count, ok := shiftCount(n); ok {
			return of(args[0]).times(constant(1 << count)), true
		}
	}
	return Form{}, false
}

func shiftCount(n *tree.Node) (int, bool) {
	count := n.Args[1]
	return int(count.Bits), count.Kind == tree.Constant && count.Bits < uint64(min(n.Type.Bits(), 62))
}

func (a *Analysis) induction(n *tree.Node, of func(*tree.Node) Form) (Form, bool) {
	induction, ok := n.Induction()
	if !a.Inductions || !ok || n.Args[0] == nil {
		return Form{}, false
	}
	count := a.Iteration(n.Loop)
	if r, ranged := n.Loop.Range(); ranged {
		count = count.minus(a.Exact(r.First, Signed, n.Region.Parent))
	}
	return of(n.Args[0]).plus(of(induction.Step).times(constant(induction.Scale)).times(count)), true
}

// bitwise sees the arithmetic that compilers write as operations on bits.
func (a *Analysis) bitwise(n *tree.Node) (Form, bool) {
	if n.Args[1].Kind != tree.Constant || n.Type == arith.I1 {
		return Form{}, false
	}
	x, word := a.Raw(n.Args[0]), n.Args[1].Bits
	switch op := n.Operation.Op.Base(); op {
	case arith.Xor:
		return constant(-1).minus(x), word == n.Type.Mask()
	case arith.Or:
		// Clang 14 writes i|1 for i+1, and does not say that no bit carries.
		_, clear := overPowerOfTwo(x, bits.Len64(word))
		return x.add(int64(word)), clear
	case arith.And:
		if word != math.MaxUint32 {
			return Form{}, false
		}
		return a.within(x, 32, Unsigned, n.Region)
	default:
		// A shift left and back extends the low bits.
		count, ok := shiftCount(n)
		low, divides := overPowerOfTwo(x, count)
		if !ok || !divides {
			return Form{}, false
		}
		return a.within(low, n.Type.Bits()-count, Sign(op == arith.LShr), n.Region)
	}
}

func overPowerOfTwo(f Form, exponent int) (Form, bool) {
	if exponent < 0 || exponent > 40 {
		return Form{}, false
	}
	quotient, rest := f.Divide(poly.Const(1 << exponent))
	return Form{quotient, f.Needs}, rest.IsZero()
}

type exactKey struct {
	node   *tree.Node
	sign   Sign
	region *tree.Region
}

// Exact returns a form that equals the number in an integer n, wherever region runs.
func (a *Analysis) Exact(n *tree.Node, sign Sign, region *tree.Region) Form {
	key := exactKey{n, sign, region}
	form, ok := a.exact[key]
	if ok {
		return form
	}
	if form, ok = a.promised(n, sign, region); !ok || !form.Known() {
		form, ok = a.within(a.Raw(n), n.Type.Bits(), sign, region)
	}
	if !ok {
		form = a.formOf(atom{node: n, unsigned: sign == Unsigned})
	}
	a.exact[key] = form
	return form
}

// promised returns the exact form that follows from the source's promises.
func (a *Analysis) promised(n *tree.Node, sign Sign, region *tree.Region) (Form, bool) {
	of := func(operand *tree.Node) Form { return a.Exact(operand, sign, region) }
	switch {
	case n.Kind == tree.Constant && sign == Unsigned:
		return constant(int64(n.Bits)), int64(n.Bits) >= 0
	case n.Kind == tree.Carried:
		if induction, ok := n.Induction(); ok && sign.Promised(induction.Next.Flags) {
			return a.induction(n, of)
		}
	case n.Is(arith.Copy), n.Is(arith.SExt) && sign == Signed:
		return of(n.Args[0]), true
	case n.Is(arith.ZExt):
		return a.Exact(n.Args[0], Unsigned, region), true
	case n.Kind != tree.Compute || !sign.Promised(n.Flags):
	case n.Is(arith.Trunc):
		// Narrow numbers and loop indices do not add up to a multiple of 2⁶⁴ by accident.
		wide := func(v poly.Var) bool {
			return a.Node(v) != nil && a.Node(v).Kind != tree.Counter && a.widest(v) > 2*small
		}
		if form := a.Raw(n.Args[0]); n.Args[0].Type == arith.I64 && !form.Any(wide) {
			return form, true
		}
		return a.Exact(n.Args[0], Signed, region), true
	default:
		return arithmetic(n, of)
	}
	return Form{}, false
}

// within returns f if it is a number that a word of this width can hold.
func (a *Analysis) within(f Form, width int, sign Sign, region *tree.Region) (Form, bool) {
	// Narrower words are often meant to wrap.
	belief := Usual
	if width < 32 {
		belief = Proof
	}
	var conditions []poly.Poly
	if sign == Unsigned {
		conditions = append(conditions, f.Poly)
	}
	switch {
	case a.isWordOf(f.Poly, width):
	case width > 56:
		magnitude, needs := a.Magnitude(f.Poly, region)
		if !(magnitude < math.Ldexp(1, width-1)/2) {
			return Form{}, false
		}
		f.Needs = f.Needs.And(needs)
	case sign == Unsigned:
		conditions = append(conditions, poly.Const(1<<width-1).Minus(f.Poly))
	default:
		conditions = append(conditions, f.Add(1<<(width-1)), poly.Const(1<<(width-1)-1).Minus(f.Poly))
	}
	for _, condition := range conditions {
		needs, holds := a.At(region).NonNegative(condition, belief)
		if !holds {
			return Form{}, false
		}
		f.Needs = f.Needs.And(needs)
	}
	return f, f.Known()
}

// isWordOf reports whether p is just the signed value of a node that is no wider than width.
func (a *Analysis) isWordOf(p poly.Poly, width int) bool {
	vars := p.Vars()
	if len(vars) != 1 || !p.Equal(poly.Variable(vars[0])) {
		return false
	}
	x := a.atomOf(vars[0])
	return x.node != nil && !x.unsigned && x.node.Type.Bits() <= width
}

const (
	// small is the magnitude that a guard may require of a 64-bit number.
	small = 1 << 31
	// mostIterations is more than any run has time for.
	mostIterations = 1 << 48
)

// Magnitude returns a bound on |p|.
func (a *Analysis) Magnitude(p poly.Poly, region *tree.Region) (float64, Needs) {
	var needs Needs
	bound := p.Magnitude(func(v poly.Var) float64 {
		own, more := a.magnitudeOfVar(v, region)
		needs = needs.And(more)
		return own
	})
	return bound, needs
}

func (a *Analysis) magnitudeOfVar(v poly.Var, region *tree.Region) (float64, Needs) {
	n := a.Node(v)
	if n == nil {
		return mostIterations, nil
	}
	if n.Kind == tree.Counter {
		outside := n.Region.Parent
		first := a.Exact(n.Args[0], Signed, outside)
		magnitude, needs := a.Magnitude(first.Poly, outside)
		return magnitude + mostIterations, needs.And(first.Needs)
	}
	own := a.widest(v)
	for _, guard := range a.Tree.Guards(region) {
		if own > 2*small && a.Knows(guard, n) {
			key := "small " + poly.Variable(v).Key()
			return small, Needs{a.Assume(guard, key, func(b tree.Builder) *tree.Node { return a.isSmallVar(b, v) })}
		}
	}
	return own, nil
}

// widest returns the magnitude that v's type allows.
func (a *Analysis) widest(v poly.Var) float64 {
	x := a.atomOf(v)
	if x.unsigned {
		return math.Ldexp(1, x.node.Type.Bits())
	}
	return math.Ldexp(1, x.node.Type.Bits()-1)
}
