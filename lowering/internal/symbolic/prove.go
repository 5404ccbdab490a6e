package symbolic

import (
	"slices"

	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// Context is what is known at one point of a run, or at two.
type Context struct {
	*Analysis
	regions []*tree.Region
	// same is the innermost loop in one iteration of which both points lie, or nil.
	same *tree.Loop
}

// At returns the context of one run of region.
func (a *Analysis) At(region *tree.Region) Context {
	return Context{Analysis: a, regions: []*tree.Region{region}, same: region.Innermost()}
}

// Between returns the context of a run of first and one of second, in one iteration of same.
func (a *Analysis) Between(first, second *tree.Region, same *tree.Loop) Context {
	return Context{Analysis: a, regions: []*tree.Region{first, second}, same: same}
}

// Shares reports whether what region defines has one value at both points.
func (c Context) Shares(region *tree.Region) bool { return region.Innermost().Holds(c.same) }

// Second returns f's value at the second point.
func (c Context) Second(f Form) Form {
	f.Poly = f.Rename(func(v poly.Var) poly.Var {
		if c.Shares(c.Region(v)) {
			return v
		}
		return v | second
	})
	return f
}

// Guards returns the guards whose one test covers all of c's points, outermost first.
func (c Context) Guards() []*tree.Guard {
	guards := c.Tree.Guards(tree.Common(c.regions[0], c.regions[len(c.regions)-1]))
	return slices.DeleteFunc(guards, func(g *tree.Guard) bool { return !c.Shares(g.Ahead) })
}

// like returns f as seen at v's point: the second one if v belongs to it.
func (c Context) like(v poly.Var, f Form) Form {
	if v&second != 0 {
		return c.Second(f)
	}
	return f
}

// factsFor returns the regions' facts, and the ranges of all the variables that goals lead to.
func (c Context) factsFor(goals []poly.Poly) []Form {
	facts := slices.Clone(c.factsAt(c.regions[0]))
	for _, region := range c.regions[1:] {
		for _, fact := range c.factsAt(region) {
			facts = append(facts, c.Second(fact))
		}
	}
	var seen []poly.Var
	visit := func(v poly.Var) bool {
		const maxVars = 24
		if slices.Contains(seen, v) || len(seen) == maxVars {
			return false
		}
		seen = append(seen, v)
		for _, fact := range c.rangeOf(v).facts(v) {
			facts = append(facts, c.like(v, fact))
		}
		return false
	}
	for _, goal := range goals {
		goal.Any(visit)
	}
	for next := 0; next < len(facts); {
		facts[next].Any(visit)
		next++
	}
	// The limits of a type matter only against numbers of their size.
	for _, v := range seen {
		least, greatest, narrow := c.typeRange(v)
		large := func(goal poly.Poly) bool { return 2*max(goal.Offset(), -goal.Offset()) >= greatest.Offset() }
		if narrow && (c.Node(v).Type.Bits() < 32 || slices.ContainsFunc(goals, large)) {
			value := Form{Poly: poly.Variable(v)}
			facts = append(facts, value.minus(least), greatest.minus(value))
		}
	}
	return facts
}

// Refute reports whether the goals cannot all be non-negative.
func (c Context) Refute(goals ...poly.Poly) (Needs, bool) {
	for _, goal := range goals {
		if value, constant := goal.Constant(); constant && value < 0 {
			return nil, true
		}
	}
	if c.proofs > maxProofs {
		return nil, false
	}
	var free []poly.Poly
	var needy []Form
	for _, fact := range c.factsFor(goals) {
		if fact.Needs.Met() {
			free = append(free, fact.Poly)
		} else if !c.frozen {
			needy = append(needy, fact)
		}
	}
	contradict := func(with []Form) bool {
		c.proofs++
		rows := slices.Clip(free)
		for _, fact := range with {
			rows = append(rows, fact.Poly)
		}
		return poly.Contradict(goals, rows)
	}
	if !contradict(needy) {
		return nil, false
	}
	// Each assumption costs a test, so keep only those that the proof cannot do without.
	var needs Needs
	for i := len(needy) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needy), i, i+1); contradict(fewer) {
			needy = fewer
		} else {
			needs = needs.And(needy[i].Needs)
		}
	}
	return needs, true
}

// NonNegative reports whether p ≥ 0 can be proved or, as belief allows, assumed.
func (c Context) NonNegative(p poly.Poly, belief Belief) (Needs, bool) {
	const deepestSign = 3
	key := signKey{c.regions[0], c.regions[len(c.regions)-1], len(c.regions), c.same, p.Key(), belief}
	found, asked := c.signs[key]
	if !asked {
		found.needs, found.holds = c.nonNegative(p, belief, deepestSign)
		c.signs[key] = found
	}
	return found.needs, found.holds
}

// signKey is a question to NonNegative, which many pairs of accesses repeat.
type signKey struct {
	first, second *tree.Region
	points        int
	same          *tree.Loop
	poly          string
	belief        Belief
}

type signAnswer struct {
	needs Needs
	holds bool
}

func (c Context) nonNegative(p poly.Poly, belief Belief, depth int) (Needs, bool) {
	if value, constant := p.Constant(); constant || !p.Known() || depth == 0 {
		return nil, constant && value >= 0
	}
	if needs, proved := c.Refute(p.Scale(-1).Add(-1)); proved {
		return needs, true
	}
	if isLinear := p.Terms()[0].Monomial.Degree() == 1; !isLinear {
		outsideLoops := func(v poly.Var) bool { return c.Region(v).Innermost() == nil }
		least, bounded := bounder{c, outsideLoops, Proof, depth, false}.least(p)
		if needs, proved := c.Refute(least.Scale(-1).Add(-1)); bounded && proved {
			return needs.And(least.Needs), true
		}
	}
	if belief == Proof {
		return nil, false
	}
	for _, guard := range c.Guards() {
		least, bounded := bounder{c, c.knownTo(guard), Usual, depth, false}.least(p)
		if !bounded {
			continue
		}
		if needs, proved := c.Refute(least.Scale(-1).Add(-1)); proved {
			return needs.And(least.Needs), true
		}
		if c.expects(least.Poly, belief) {
			return least.Needs.And(Needs{c.assumeOneOf(guard, least.Poly)}), true
		}
	}
	return nil, false
}

// Either reports whether a guard can be expected to find p ≥ 0 throughout, or q ≥ 0 throughout.
func (c Context) Either(p, q poly.Poly, belief Belief) (Needs, bool) {
	for _, guard := range c.Guards() {
		var needs Needs
		var ways []poly.Poly
		for _, side := range []poly.Poly{p, q} {
			if least, bounded := (bounder{c, c.knownTo(guard), Usual, 2, false}).least(side); bounded {
				needs, ways = needs.And(least.Needs), append(ways, least.Poly)
			}
		}
		if slices.ContainsFunc(ways, func(way poly.Poly) bool { return c.expects(way, belief) }) {
			return needs.And(Needs{c.assumeOneOf(guard, ways...)}), true
		}
	}
	return nil, false
}

// Least returns a lower bound on p in terms that guard knows.
func (c Context) Least(p poly.Poly, guard *tree.Guard) (Form, bool) {
	return bounder{c, c.knownTo(guard), Usual, 2, true}.least(p)
}

func (c Context) knownTo(guard *tree.Guard) func(poly.Var) bool {
	return func(v poly.Var) bool { return v&second == 0 && c.Knows(guard, c.Node(v)) }
}

// bounder replaces variables by their bounds, the innermost first, as in Blume and Eigenmann's
// "The Range Test" (1994).
type bounder struct {
	Context
	keep   func(poly.Var) bool
	belief Belief // for the signs of coefficients
	depth  int
	// byType bounds a variable by its type if nothing else does.
	byType bool
}

func (b bounder) least(p poly.Poly) (Form, bool) {
	const maxSubstitutions = 24
	bound := Form{Poly: p}
	for range maxSubstitutions {
		open := slices.DeleteFunc(bound.Vars(), b.keep)
		if len(open) == 0 || !bound.Known() {
			return bound, bound.Known()
		}
		v := b.Deepest(open)
		coefficient, rest := bound.Split(v)
		extreme, found := b.extreme(v, coefficient)
		if !found || coefficient.Any(func(w poly.Var) bool { return w == v }) {
			break
		}
		bound = Form{rest, bound.Needs}.plus(extreme.times(Form{Poly: coefficient}))
	}
	return Form{Poly: poly.Unknown()}, false
}

// extreme returns the bound on v at which coefficient×v is least.
func (b bounder) extreme(v poly.Var, coefficient poly.Poly) (Form, bool) {
	r := b.rangeOf(v)
	lower, upper := r.lower, r.upper
	if least, greatest, narrow := b.typeRange(v); narrow && b.byType {
		lower, upper = append(slices.Clip(lower), least), append(slices.Clip(upper), greatest)
	}
	for sign, bounds := range [][]Form{lower, upper} {
		if len(bounds) == 0 {
			continue
		}
		if needs, holds := b.nonNegative(coefficient.Scale(1-2*int64(sign)), b.belief, b.depth-1); holds {
			bound := b.like(v, bounds[0])
			return Form{bound.Poly, bound.Needs.And(needs)}, true
		}
	}
	return Form{}, false
}
