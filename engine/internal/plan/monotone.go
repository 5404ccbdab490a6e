package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// improvesStrictly reports whether, in a stratum that keeps best tuples, a better value in any
// recursive atom always derives a better value for the same group, as in shortest paths and
// least labels. Every best tuple then has a derivation from best tuples, so the stratum can be
// updated like any other. Sums are taken not to wrap.
func (s *Stratum) improvesStrictly(rules []numberedRule) bool {
	first := s.Relations[0].Best
	for _, r := range s.Relations {
		if r.Best == nil || r.Limit > 0 || r.Best.Fold != first.Fold {
			return false
		}
	}
	for _, rule := range rules {
		if !passesImprovementsOn(rule.Rule, s.recursiveAtoms(rule.Body), first.Fold) {
			return false
		}
	}
	return true
}

// sums holds, for each variable that depends on best values, the atoms whose values it adds up.
type sums map[program.Var][]*program.Atom

func (s sums) has(v program.Var) bool { return s[v] != nil }

func (s sums) reaches(expressions ...program.Expr) bool {
	return slices.ContainsFunc(program.VarsOf(expressions...), s.has)
}

// addends returns the atoms whose values e adds up, and false if it uses them in any other way.
func (s sums) addends(e program.Expr) ([]*program.Atom, bool) {
	if !s.reaches(e) {
		return nil, true
	}
	call, ok := e.(*program.Call)
	if !ok {
		return s[e.(program.Var)], true
	}
	adds := call.Op == program.Add || (call.Op == program.Subtract && !s.reaches(call.Args[1]))
	if !adds || call.Type != program.Number {
		return nil, false
	}
	left, leftAdds := s.addends(call.Args[0])
	right, rightAdds := s.addends(call.Args[1])
	return distinctAtoms(slices.Concat(left, right)), leftAdds && rightAdds
}

func distinctAtoms(atoms []*program.Atom) []*program.Atom {
	var result []*program.Atom
	for _, atom := range atoms {
		if !slices.Contains(result, atom) {
			result = append(result, atom)
		}
	}
	return result
}

// survivesImprovement reports whether a comparison that holds goes on holding for better values.
func (s sums) survivesImprovement(compare *program.Compare, fold program.Fold) bool {
	low, high := compare.Left, compare.Right
	switch compare.Op {
	case program.Equal, program.NotEqual:
		return !s.reaches(low, high)
	case program.Greater, program.GreaterEqual:
		low, high = high, low
	}
	moving, bound := low, high
	if fold == program.FoldMax {
		moving, bound = high, low
	}
	_, adds := s.addends(moving)
	return adds && !s.reaches(bound)
}

func passesImprovementsOn(rule *program.Rule, recursive []*program.Atom, fold program.Fold) bool {
	s := sums{}
	for _, atom := range recursive {
		v, ok := atom.Args[atom.Relation.Best.Column].(program.Var)
		if !ok || v == program.Any {
			return false
		}
		s[v] = []*program.Atom{atom}
	}
	// A variable that is bound twice is tested for equality.
	bindings := map[program.Var]int{}
	for _, literal := range rule.Body {
		if assign, ok := literal.(*program.Assign); ok {
			atoms, adds := s.addends(assign.Value)
			if !adds {
				return false
			}
			s[assign.Var] = append(s[assign.Var], atoms...)
		}
		bound := program.Binds(literal)
		if atom, ok := literal.(*program.Atom); ok {
			bound = variablesOf(atom.Args)
		}
		for _, v := range bound {
			bindings[v]++
		}
	}
	for v := range s {
		if s.has(v) && bindings[v] > 1 {
			return false
		}
	}
	if slices.ContainsFunc(rule.Body, func(literal program.Literal) bool { return !s.tolerates(literal, fold) }) {
		return false
	}
	column := rule.Head.Relation.Best.Column
	atoms, _ := s.addends(rule.Head.Args[column])
	return len(atoms) == len(recursive) && !s.reaches(withoutColumns(rule.Head.Args, []int{column})...)
}

func (s sums) tolerates(literal program.Literal, fold program.Fold) bool {
	switch literal := literal.(type) {
	case *program.Atom, *program.Assign:
		return true
	case *program.Compare:
		return s.survivesImprovement(literal, fold)
	default:
		return !slices.ContainsFunc(program.Reads(literal), s.has)
	}
}
