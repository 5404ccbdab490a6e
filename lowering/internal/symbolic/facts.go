package symbolic

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxFacts keeps proofs quick in deeply nested code, where the innermost facts stay.
const maxFacts = 24

// factsAt returns forms that are non-negative wherever region runs.
func (a *Analysis) factsAt(region *tree.Region) []Form {
	if region.Parent == nil {
		return nil
	}
	facts, ok := a.facts[region]
	if ok {
		return facts
	}
	facts = slices.Clone(a.factsAt(region.Parent))
	switch {
	case region.Loop != nil:
		for _, v := range a.Iteration(region.Loop).Vars() {
			facts = append(facts, a.rangeOf(v).facts(v)...)
		}
	case region.Branch.Guard == nil:
		const deepestLogic = 4
		facts = append(facts, a.implied(region.Branch.Condition, region.Side() == 1, region.Parent, deepestLogic)...)
	}
	a.facts[region] = facts[max(0, len(facts)-maxFacts):]
	return a.facts[region]
}

// implied returns what follows in region from a condition's having this truth.
func (a *Analysis) implied(condition *tree.Node, truth bool, region *tree.Region, depth int) []Form {
	if condition.Kind != tree.Compute || depth == 0 {
		return nil
	}
	args := condition.Args
	both := func(x, y *tree.Node) []Form {
		return append(a.implied(x, truth, region, depth-1), a.implied(y, truth, region, depth-1)...)
	}
	switch op := condition.Operation.Op; {
	case op == arith.And && truth, op == arith.Or && !truth:
		return both(args[0], args[1])
	case op == arith.Select && truth && args[2].IsWord(0):
		return both(args[0], args[1])
	case op == arith.Select && !truth && args[1].IsWord(1):
		return both(args[0], args[2])
	case op == arith.Xor && args[1].IsWord(1):
		return a.implied(args[0], !truth, region, depth-1)
	case !op.ComparesIntegers() || args[0].Type == arith.Ptr:
		return nil
	case truth:
		return a.compared(op, args[0], args[1], region)
	default:
		return a.compared(tree.Negated(op), args[0], args[1], region)
	}
}

// SignOf returns how a comparison reads its operands.
func SignOf(op arith.Op) Sign { return Sign(op >= arith.ULt && op <= arith.UGe) }

func (a *Analysis) compared(op arith.Op, x, y *tree.Node, region *tree.Region) []Form {
	sign := SignOf(op)
	above := a.Exact(x, sign, region).minus(a.Exact(y, sign, region))
	below := constant(0).minus(above)
	switch op {
	case arith.SGt, arith.UGt:
		return []Form{above.add(-1)}
	case arith.SGe, arith.UGe:
		return []Form{above}
	case arith.SLt, arith.ULt:
		return []Form{below.add(-1)}
	case arith.SLe, arith.ULe:
		return []Form{below}
	case arith.Eq:
		return []Form{above, below}
	}
	for _, side := range []Form{above, below} {
		if needs, holds := a.At(region).NonNegative(side.Poly, Proof); holds {
			return []Form{{side.Add(-1), side.Needs.And(needs)}}
		}
	}
	return nil
}

// valueRange is what an atom's own operation says of its value.
type valueRange struct {
	// lower and upper each hold any number of bounds.
	lower, upper []Form
	others       []Form // non-negative
}

func (r *valueRange) facts(v poly.Var) []Form {
	value, facts := Form{Poly: poly.Variable(v &^ second)}, slices.Clone(r.others)
	for _, lower := range r.lower {
		facts = append(facts, value.minus(lower))
	}
	for _, upper := range r.upper {
		facts = append(facts, upper.minus(value))
	}
	return facts
}

func (a *Analysis) rangeOf(v poly.Var) *valueRange {
	v &^= second
	if a.ranges[v] == nil {
		// The empty range ends a recursion that leads back to v.
		a.ranges[v] = &valueRange{}
		a.ranges[v] = a.findRange(v)
	}
	return a.ranges[v]
}

// typeRange returns the least and the greatest value of v's type, if that is narrow.
func (a *Analysis) typeRange(v poly.Var) (least, greatest Form, ok bool) {
	x := a.atomOf(v)
	if x.node == nil || x.node.Type.Bits() > 32 {
		return Form{}, Form{}, false
	}
	widest := int64(a.widest(v))
	if x.unsigned {
		return constant(0), constant(widest - 1), true
	}
	return constant(-widest), constant(widest - 1), true
}

func (a *Analysis) findRange(v poly.Var) *valueRange {
	x, r := a.atomOf(v), &valueRange{}
	if x.unsigned || x.loop != nil {
		r.lower = append(r.lower, constant(0))
	}
	switch n := x.node; {
	case n == nil || x.unsigned || !n.Type.IsInt():
	case n.Kind == tree.Counter:
		if bounds, ok := n.Loop.Range(); ok {
			r.lower = append(r.lower, a.Exact(bounds.First, Signed, n.Region.Parent))
			r.upper = append(r.upper, a.Exact(bounds.Last, Signed, n.Region.Parent))
		}
	case n.Kind == tree.Carried:
		a.carriedRange(n, v, r)
	case n.Kind == tree.Compute && len(n.Args) == 2:
		a.operationRange(n, v, r)
	}
	return r
}

func (a *Analysis) operationRange(n *tree.Node, v poly.Var, r *valueRange) {
	of := func(i int) Form { return a.Exact(n.Args[i], Signed, n.Region) }
	// natural returns an operand that cannot be negative.
	natural := func(i int) (Form, bool) {
		needs, holds := a.At(n.Region).NonNegative(of(i).Poly, Proof)
		return Form{of(i).Poly, of(i).Needs.And(needs)}, holds
	}
	zeroTo := func(upper Form) {
		r.lower, r.upper = append(r.lower, Form{Needs: upper.Needs}), append(r.upper, upper)
	}
	switch op := n.Operation.Op.Base(); op {
	case arith.SMin:
		r.upper = []Form{of(0), of(1)}
	case arith.SMax:
		r.lower = []Form{of(0), of(1)}
	case arith.And, arith.UMin:
		for _, i := range []int{1, 0} {
			if operand, ok := natural(i); ok {
				zeroTo(operand)
			}
		}
	case arith.URem, arith.SRem:
		divisor, positive := natural(1)
		dividend, ok := natural(0)
		if positive && op == arith.URem {
			zeroTo(divisor.add(-1))
		} else if positive && ok {
			zeroTo(Form{divisor.Add(-1), divisor.Needs.And(dividend.Needs)})
		}
	case arith.LShr, arith.AShr, arith.UDiv, arith.SDiv:
		dividend, ok := natural(0)
		divisor, fixed := of(1).Constant()
		if op == arith.LShr || op == arith.AShr {
			count, counted := shiftCount(n)
			divisor, fixed = 1<<(count&63), counted
		}
		if fixed && divisor > 0 && ok {
			zeroTo(dividend)
			remainder := dividend.minus(Form{Poly: poly.Variable(v).Scale(divisor)})
			r.others = []Form{remainder, constant(divisor - 1).minus(remainder)}
		} else if fixed && divisor > 1 && op == arith.LShr {
			zeroTo(constant(int64(n.Type.Mask() / uint64(divisor))))
		}
	}
}

// carriedRange bounds a carried value by the loop's test of its next value, and by its initial one.
func (a *Analysis) carriedRange(n *tree.Node, v poly.Var, r *valueRange) {
	if n.Args[0] == nil {
		return
	}
	outside := n.Region.Parent
	initial := a.Exact(n.Args[0], Signed, outside)
	if test := n.Loop.Repeat; (test.Is(arith.SLt) || test.Is(arith.SLe)) && test.Args[0] == n.Args[1] && !n.Loop.Varies(test.Args[1]) {
		limit := a.Exact(test.Args[1], Signed, outside).add(-int64(arith.Bool(test.Is(arith.SLt))))
		if needs, holds := a.At(outside).NonNegative(limit.Minus(initial.Poly), Usual); holds {
			r.upper = append(r.upper, Form{limit.Poly, limit.Needs.And(initial.Needs).And(needs)})
			a.ranges[v] = &valueRange{upper: slices.Clone(r.upper)}
		}
	}
	if needs, grows := a.movesOneWay(n, initial, 1); grows {
		r.lower = append(r.lower, Form{initial.Poly, needs})
	} else if needs, shrinks := a.movesOneWay(n, initial, -1); shrinks {
		r.upper = append(r.upper, Form{initial.Poly, needs})
	}
}

// movesOneWay shows by induction that a carried value never passes its initial one against direction.
func (a *Analysis) movesOneWay(n *tree.Node, initial Form, direction int64) (Needs, bool) {
	const deepestChoice = 3
	hypothesis, needs := a.formOf(atom{node: n}).Minus(initial.Poly).Scale(direction), initial.Needs
	for _, next := range choices(n.Args[1], deepestChoice) {
		here := a.At(next.Region)
		value, promised := a.promised(next, Signed, next.Region)
		if !promised {
			value = a.Raw(next)
		}
		ahead, stays := here.Refute(initial.Minus(value.Poly).Scale(direction).Add(-1), hypothesis)
		if !stays {
			return nil, false
		}
		needs = needs.And(value.Needs).And(ahead)
		if promised || a.isWordOf(value.Poly, n.Type.Bits()) {
			continue
		}
		room := poly.Const(int64(min(n.Type.Mask()>>1, 1<<56))).Minus(value.Scale(direction))
		inRange, fits := here.NonNegative(room, Usual)
		if n.Type.Bits() < 32 || !fits {
			return nil, false
		}
		needs = needs.And(inRange)
	}
	return needs, true
}

// choices returns the values among which branches choose n.
func choices(n *tree.Node, depth int) []*tree.Node {
	switch {
	case n == nil:
		return nil
	case depth > 0 && n.Kind == tree.Merge && !slices.Contains(n.Args, nil):
		return append(choices(n.Args[0], depth-1), choices(n.Args[1], depth-1)...)
	case depth > 0 && n.Is(arith.Select):
		return append(choices(n.Args[1], depth-1), choices(n.Args[2], depth-1)...)
	default:
		return []*tree.Node{n}
	}
}
