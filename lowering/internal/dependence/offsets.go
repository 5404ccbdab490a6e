package dependence

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// This file compares two offsets from one base. Their difference is split into dimensions,
// as in Maslov's "Delinearization" (1992), and the equations are then tested together with
// the loops' bounds. Strides may be polynomials, and that a subscript stays in its row may
// be assumed.

// offsetQuestion is the key under which an answer is cached.
type offsetQuestion struct {
	difference string
	regions    [2]*tree.Region
	sizes      [2]int
	loadFirst  bool
	gaps       [maxNest]Gap
}

func (p pair) compareOffsets(first, second symbolic.Form) answer {
	difference := p.context.Second(second).Minus(first.Poly)
	if !difference.Known() {
		return answer{}
	}
	key := offsetQuestion{
		difference: difference.Key(),
		regions:    [2]*tree.Region{p.first.Region, p.second.Region},
		sizes:      [2]int{p.first.Bytes(), p.second.Bytes()},
		gaps:       p.gaps,
		loadFirst:  p.first.IsLoad(),
	}
	found, asked := p.offsets[key]
	if !asked {
		found = p.compareDifference(difference, p.strides(first.Poly, second.Poly))
		p.offsets[key] = found
	}
	found.needs = found.needs.And(first.Needs).And(second.Needs)
	return found
}

func (p pair) compareDifference(difference poly.Poly, strides []poly.Poly) answer {
	goals := p.gapGoals()
	found := p.refute(difference, goals, strides, symbolic.Proof)
	if !found.apart && len(p.context.Guards()) > 0 {
		found = p.refute(difference, goals, strides, symbolic.Layout)
	}
	return found
}

// gapGoals returns the gaps as inequalities.
func (p pair) gapGoals() []poly.Poly {
	var goals []poly.Poly
	for level, loop := range p.nest {
		iteration, gap := p.Iteration(loop), p.gaps[level]
		lag := p.context.Second(iteration).Minus(iteration.Poly)
		if gap.Min != -Unbounded {
			goals = append(goals, lag.Add(-gap.Min))
		}
		if gap.Max != Unbounded {
			goals = append(goals, poly.Const(gap.Max).Minus(lag))
		}
	}
	return goals
}

// strides returns what may be the lengths of the array's rows, the longest first.
func (p pair) strides(offsets ...poly.Poly) []poly.Poly {
	const typicalSize, maxStrides = 1000, 4
	var strides []poly.Poly
	for _, offset := range offsets {
		for _, v := range offset.Vars() {
			stride, _ := offset.Split(v)
			if stride.Terms()[0].Coefficient < 0 {
				stride = stride.Scale(-1)
			}
			changesLater := func(w poly.Var) bool {
				return !p.context.Shares(p.Region(w)) || p.Region(w).Depth() > p.Region(v).Depth()
			}
			bytes, constant := stride.Constant()
			isElement := constant && bytes <= int64(max(p.first.Bytes(), p.second.Bytes()))
			if !isElement && !stride.Any(changesLater) && !slices.ContainsFunc(strides, stride.Equal) {
				strides = append(strides, stride)
			}
		}
	}
	slices.SortStableFunc(strides, func(x, y poly.Poly) int {
		return cmp.Compare(math.Abs(p.Typical(y, typicalSize)), math.Abs(p.Typical(x, typicalSize)))
	})
	return strides[:min(len(strides), maxStrides)]
}

// refute tries to show that where goals hold, the accesses cannot overlap at this difference.
func (p pair) refute(difference poly.Poly, goals, strides []poly.Poly, belief symbolic.Belief) answer {
	firstSize, secondSize := int64(p.first.Bytes()), int64(p.second.Bytes())
	past, before := difference.Add(-firstSize), difference.Scale(-1).Add(-secondSize)
	overlap := []poly.Poly{past.Scale(-1).Add(-1), before.Scale(-1).Add(-1)}
	if needs, refuted := p.context.Refute(slices.Concat(goals, overlap)...); refuted {
		return answer{needs, true}
	}
	for i, stride := range strides {
		rows, rest, needs, splits := p.split(difference, stride, belief)
		if !splits {
			continue
		}
		sameRow := append(slices.Clip(goals), rows, rows.Scale(-1))
		if found := p.refute(rest, sameRow, strides[i+1:], belief); found.apart {
			return answer{needs.And(found.needs), true}
		}
	}
	for _, side := range []poly.Poly{past, before} {
		if needs, holds := p.context.NonNegative(side, symbolic.Proof); holds {
			return answer{needs, true}
		}
	}
	// A question about both directions at once is asked again for each, if it matters.
	if belief == symbolic.Proof || (p.level < len(p.nest) && !p.isCarried()) {
		return answer{}
	}
	belief = symbolic.Distance
	if p.keepsItsOrderAnyway() {
		if !p.isCarried() {
			return answer{}
		}
		belief = symbolic.Signs
	}
	needs, apart := p.context.Either(p.atNearest(past), p.atNearest(before), belief)
	return answer{needs, apart}
}

// atNearest returns a lower bound on f, if f only grows as the two iterations move apart.
func (p pair) atNearest(f poly.Poly) poly.Poly {
	if !p.isCarried() {
		return f
	}
	iteration, gap := p.Iteration(p.nest[p.level]), p.gaps[p.level]
	second := p.context.Second(iteration)
	factor, rest := f.Split(second.Vars()[0])
	switch slope, constant := factor.Constant(); {
	case constant && slope > 0 && gap.Min > 0:
		return rest.Plus(iteration.Add(gap.Min).Scale(slope))
	case constant && slope < 0 && gap.Max < 0:
		return rest.Plus(iteration.Add(gap.Max).Scale(slope))
	default:
		return f
	}
}

// keepsItsOrderAnyway reports whether the question is about a load ahead of a store, in both
// the source and time. Such a conflict costs too little to risk a failed test for.
func (p pair) keepsItsOrderAnyway() bool {
	return p.first.IsLoad() && p.first.Region.Innermost() == p.second.Region.Innermost() && (p.level == len(p.nest) || p.gaps[p.level].Min > 0)
}

// split returns difference as rows×stride + rest, such that the accesses overlap only if rows is zero.
func (p pair) split(difference, stride poly.Poly, belief symbolic.Belief) (rows, rest poly.Poly, needs symbolic.Needs, ok bool) {
	quotient, remainder := difference.Divide(stride)
	if quotient.IsZero() {
		return rows, rest, nil, false
	}
	// A subscript such as n-1-j moves a row from one part to the other.
	for _, carry := range []int64{0, 1, -1} {
		rows, rest = quotient.Add(-carry), remainder.Plus(stride.Scale(carry))
		above, holds := p.context.NonNegative(stride.Plus(rest).Add(-int64(p.first.Bytes())), belief)
		if !holds {
			continue
		}
		if below, holds := p.context.NonNegative(stride.Minus(rest).Add(-int64(p.second.Bytes())), belief); holds {
			return rows, rest, above.And(below), true
		}
	}
	return rows, rest, nil, false
}
