package dependence

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// extent is the bytes that a guard's accesses reach through one pointer: from the least
// of starts up to the greatest of ends. It tells apart arrays that are cut from one block.
type extent struct {
	starts, negatedEnds []poly.Poly
	needs               symbolic.Needs
}

type extentKey struct {
	guard   *tree.Guard
	pointer *tree.Node
}

// testExtents returns a test that the extents of two pointers do not overlap.
func (a *Analysis) testExtents(b tree.Builder, guard *tree.Guard, x, y *tree.Node) *tree.Node {
	valid := b.Truth(true)
	var starts, ends [2]*tree.Node
	for i, pointer := range []*tree.Node{x, y} {
		e := a.extentOf(guard, pointer)
		if e == nil {
			return b.Truth(false)
		}
		for _, need := range e.needs {
			valid = b.Op(arith.And, valid, b.Lift(a.Test(need), nil))
		}
		least := func(bounds []poly.Poly) *tree.Node {
			value := a.Build(b, bounds[0])
			for _, bound := range bounds {
				valid = b.Op(arith.And, valid, a.Fits(b, bound))
				if other := a.Build(b, bound); other != value {
					value = b.Op(arith.SMin, value, other)
				}
			}
			return value
		}
		address := b.Convert(arith.Bitcast, b.Lift(pointer, nil), arith.I64)
		starts[i], ends[i] = b.Op(arith.Add, address, least(e.starts)), b.Op(arith.Sub, address, least(e.negatedEnds))
	}
	disjoint := b.Op(arith.Or, b.Op(arith.SLe, ends[0], starts[1]), b.Op(arith.SLe, ends[1], starts[0]))
	return b.Op(arith.And, valid, disjoint)
}

// extentOf returns nil if the guard cannot bound some access.
func (a *Analysis) extentOf(guard *tree.Guard, pointer *tree.Node) *extent {
	key := extentKey{guard, pointer}
	if _, known := a.extents[key]; !known {
		a.extents[key] = a.findExtent(guard, pointer)
	}
	return a.extents[key]
}

func (a *Analysis) findExtent(guard *tree.Guard, pointer *tree.Node) *extent {
	const maxBounds = 6
	e := &extent{}
	for _, effect := range a.Tree.EffectsIn(guard.Trusting.Effects) {
		for _, operand := range effect.Addresses() {
			address := a.Address(operand)
			reaches, moved := comesFrom(address.Base, pointer, false, map[arrival]bool{})
			if !reaches {
				continue
			}
			context := a.At(effect.Region)
			start, startKnown := context.Least(address.Offset.Poly, guard)
			end, endKnown := context.Least(address.Offset.Add(int64(effect.Bytes())).Scale(-1), guard)
			if moved || !startKnown || !endKnown {
				return nil
			}
			e.starts, e.negatedEnds = withBound(e.starts, start.Poly), withBound(e.negatedEnds, end.Poly)
			e.needs = e.needs.And(address.Offset.Needs).And(start.Needs).And(end.Needs)
		}
	}
	testedLater := func(need *symbolic.Assumption) bool { return !need.Guard.Trusting.Contains(guard.Trusting) }
	if len(e.starts) == 0 || max(len(e.starts), len(e.negatedEnds)) > maxBounds || slices.ContainsFunc(e.needs, testedLater) {
		return nil
	}
	return e
}

// withBound keeps the lesser of two bounds that differ by a constant.
func withBound(bounds []poly.Poly, bound poly.Poly) []poly.Poly {
	for i, other := range bounds {
		if lead, constant := bound.Minus(other).Constant(); constant {
			bounds[i] = other.Add(min(lead, 0))
			return bounds
		}
	}
	return append(bounds, bound)
}

type arrival struct {
	node  *tree.Node
	moved bool
}

// comesFrom reports whether n can be based on pointer, and whether it can then differ from it.
func comesFrom(n, pointer *tree.Node, moved bool, seen map[arrival]bool) (reaches, differs bool) {
	if n == nil {
		return false, false
	}
	moved = moved || withoutOffsets(n) != n
	if n = withoutOffsets(n); seen[arrival{n, moved}] {
		return false, false
	}
	seen[arrival{n, moved}] = true
	if n == pointer {
		return true, moved
	}
	for _, alternative := range n.Alternatives() {
		also, other := comesFrom(alternative, pointer, moved, seen)
		reaches, differs = reaches || also, differs || other
	}
	return reaches, differs
}
