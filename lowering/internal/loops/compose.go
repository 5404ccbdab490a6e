package loops

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// This file shortens the integer recurrences that mix two operations.

func isLinear(n *tree.Node, side int) bool {
	return n.Is(arith.Add) || n.Is(arith.Mul) || (side == 0 && (n.Is(arith.Sub) || (n.Is(arith.Shl) && n.Args[1].Kind == tree.Constant)))
}

// composeLinear turns a chain of sums and products, as in a polynomial hash, into carried×factor + addend.
func (r recurrence) composeLinear() bool {
	path, next := r.path(isLinear), r.carried.Args[1]
	multiplies := func(n *tree.Node) bool { return n.Is(arith.Mul) || n.Is(arith.Shl) }
	if len(path) < 2 || (len(path) == 2 && multiplies(path[0]) && !multiplies(path[1])) {
		return false
	}
	b := r.tree.At(next)
	factor, addend := b.Word(next.Type, 1), b.Word(next.Type, 0)
	for _, n := range path {
		side, _ := r.through(n)
		if addend = b.Op(n.Operation.Op, addend, n.Args[1-side]); multiplies(n) {
			factor = b.Op(n.Operation.Op, factor, n.Args[1-side])
		}
	}
	next.Become(b.Op(arith.Add, b.Op(arith.Mul, r.carried, factor), addend))
	return true
}

// separateExtremum shortens next = min(carried + step, other), the recurrence of an alignment.
// With the steps' running sum taken off both sides, one recurrence adds and another takes minima.
// Both have 64 bits, so that they overflow nowhere that the source does not.
func (r recurrence) separateExtremum() bool {
	next, extremum := r.carried.Args[1], arith.SMin
	fits := func(n *tree.Node, side int) bool {
		return n.Is(extremum) || (n.Flags.NoSigned && (n.Is(arith.Add) || (n.Is(arith.Sub) && side == 0)))
	}
	path := r.path(fits)
	if path == nil {
		extremum = arith.SMax
		path = r.path(fits)
	}
	isExtremum := func(n *tree.Node) bool { return n.Is(extremum) }
	adds := len(slices.DeleteFunc(slices.Clone(path), isExtremum))
	if adds == 0 || adds == len(path) || next.Type.Bits() > 32 || r.carried.Args[0] == nil {
		return false
	}

	b, loop := r.tree.At(next), r.carried.Loop
	step, other := b.Int(0), (*tree.Node)(nil)
	for _, n := range path {
		side, _ := r.through(n)
		operand := b.Convert(arith.SExt, n.Args[1-side], arith.I64)
		if !isExtremum(n) {
			step = b.Op(n.Operation.Op, step, operand)
		}
		if other != nil {
			other = b.Op(n.Operation.Op, other, operand)
		} else if isExtremum(n) {
			other = operand
		}
	}
	if !r.sumCannotOverflow(step, adds) {
		return false
	}
	sum := b.Carry(loop, arith.I64, b.Int(0))
	sum.Args[1] = b.Op(arith.Add, sum, step)
	best := b.Carry(loop, arith.I64, r.tree.Before(loop).Convert(arith.SExt, r.carried.Args[0], arith.I64))
	best.Args[1] = b.Op(extremum, best, b.Op(arith.Sub, other, sum.Args[1]))
	next.Become(b.Convert(arith.Trunc, b.Op(arith.Add, best.Args[1], sum.Args[1]), next.Type))
	return true
}

func (r recurrence) sumCannotOverflow(step *tree.Node, terms int) bool {
	const smallStep = 1 << 12
	if step.Kind == tree.Constant && step.Bits+smallStep < 2*smallStep {
		return true
	}
	bounds, ok := r.carried.Loop.Range()
	if !ok || terms > 1 {
		return false
	}
	a, outside := symbolic.New(r.tree, symbolic.Options{}), r.carried.Region.Parent
	first, last := a.Exact(bounds.First, symbolic.Signed, outside), a.Exact(bounds.Last, symbolic.Signed, outside)
	trips, needs := a.Magnitude(last.Minus(first.Poly), outside)
	const mostTrips = 3 << 30
	return trips < mostTrips && a.Commit(needs.And(first.Needs).And(last.Needs))
}
