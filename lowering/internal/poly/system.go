package poly

import "slices"

// maxRows bounds the inequalities of a system during elimination.
const maxRows = 96

// Contradict reports whether no integers make every one of goals and facts non-negative.
// A false answer says nothing. Facts that share no monomial with the goals, directly or
// through other facts, are left out.
//
// It is Fourier-Motzkin elimination, with each monomial as a variable of its own. As in
// Pugh's "The Omega test" (1991), each inequality is tightened by its coefficients'
// common divisor. Unlike there, what only the integers rule out may be missed.
func Contradict(goals, facts []Poly) bool {
	var s system
	for _, row := range relevant(goals, facts) {
		if s.add(row) {
			return true
		}
	}
	for len(s) > 0 && len(s) <= maxRows {
		if s.eliminate(s.cheapest()) {
			return true
		}
	}
	return false
}

func relevant(goals, facts []Poly) []Poly {
	rows, rest := slices.Clone(goals), slices.Clone(facts)
	var seen []Monomial
	for i := 0; i < len(rows); i++ {
		for _, term := range rows[i].terms {
			if term.Monomial == 0 || slices.Contains(seen, term.Monomial) {
				continue
			}
			seen = append(seen, term.Monomial)
			rest = slices.DeleteFunc(rest, func(fact Poly) bool {
				linked := fact.coefficientOf(term.Monomial) != 0
				if linked {
					rows = append(rows, fact)
				}
				return linked
			})
		}
	}
	return rows
}

func (p Poly) coefficientOf(m Monomial) int64 {
	for _, term := range p.terms {
		if term.Monomial == m {
			return term.Coefficient
		}
	}
	return 0
}

func (p Poly) varying() []Term {
	if p.Offset() != 0 {
		return p.terms[:len(p.terms)-1]
	}
	return p.terms
}

// system is inequalities that differ in more than their offsets.
type system []Poly

// add reports whether row is false by itself.
func (s *system) add(row Poly) (contradiction bool) {
	if value, constant := row.Constant(); constant || row.unknown {
		return constant && value < 0
	}
	row = row.Tighten()
	for i, other := range *s {
		if slices.Equal(row.varying(), other.varying()) {
			if row.Offset() < other.Offset() {
				(*s)[i] = row
			}
			return false
		}
	}
	*s = append(*s, row)
	return false
}

// cheapest returns the monomial whose elimination loses least and adds the fewest rows.
// Nothing is lost if on one side all its coefficients are ±1.
func (s system) cheapest() Monomial {
	type tally struct {
		monomial    Monomial
		rows, large [2]int // by sign
	}
	tallies := make([]tally, 0, maxTerms)
	for _, row := range s {
		for _, term := range row.varying() {
			at := slices.IndexFunc(tallies, func(t tally) bool { return t.monomial == term.Monomial })
			if at < 0 {
				at, tallies = len(tallies), append(tallies, tally{monomial: term.Monomial})
			}
			sign := 0
			if term.Coefficient < 0 {
				sign = 1
			}
			tallies[at].rows[sign]++
			if max(term.Coefficient, -term.Coefficient) > 1 {
				tallies[at].large[sign]++
			}
		}
	}
	cost := func(t tally) int {
		growth := t.rows[0]*t.rows[1] - t.rows[0] - t.rows[1]
		if t.large[0] > 0 && t.large[1] > 0 {
			return growth + maxRows*maxRows
		}
		return growth
	}
	return slices.MinFunc(tallies, func(a, b tally) int { return cost(a) - cost(b) }).monomial
}

func (s *system) eliminate(m Monomial) (contradiction bool) {
	var lower, upper []Poly
	*s = slices.DeleteFunc(*s, func(row Poly) bool {
		c := row.coefficientOf(m)
		if c > 0 {
			lower = append(lower, row)
		} else if c < 0 {
			upper = append(upper, row)
		}
		return c != 0
	})
	for _, low := range lower {
		for _, high := range upper {
			if s.add(combine(low, -high.coefficientOf(m), high, low.coefficientOf(m))) {
				return true
			}
		}
	}
	return false
}
