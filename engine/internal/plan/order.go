package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// The number of atoms that a leapfrog join takes.
const (
	minStar = 3
	maxStar = 64
)

// star is atoms that share one variable.
type star struct {
	key   program.Var
	atoms []*program.Atom
}

// findStar returns the largest star of a rule, or nil.
func findStar(rule *program.Rule) *star {
	sharing := make([][]*program.Atom, len(rule.Variables))
	for _, atom := range program.PositiveAtoms(rule.Body) {
		for _, v := range variablesOf(atom.Args) {
			if len(sharing[v]) < maxStar && !slices.Contains(sharing[v], atom) {
				sharing[v] = append(sharing[v], atom)
			}
		}
	}
	var largest *star
	for v, atoms := range sharing {
		if len(atoms) >= minStar && (largest == nil || len(atoms) > len(largest.atoms)) {
			largest = &star{program.Var(v), atoms}
		}
	}
	return largest
}

// possibleDrivers returns the atoms that a rule's join may start from: those that bind anything, and of them first those with a constant.
func possibleDrivers(rule *program.Rule) []*program.Atom {
	var selective, others []*program.Atom
	for _, atom := range program.PositiveAtoms(rule.Body) {
		switch {
		case len(variablesOf(atom.Args)) == 0:
		case slices.ContainsFunc(atom.Args, isConstant):
			selective = append(selective, atom)
		default:
			others = append(others, atom)
		}
	}
	return append(selective, others...)
}

// urgency ranks the literals that could come next, from the first to the last.
type urgency int

const (
	rejects urgency = iota
	computes
	joins
	aggregates
	multiplies // a join that shares no variable
	// What may be unknown is bound last, so that no join ever looks it up.
	doubts
	notReady
)

// rank orders literals: by urgency, and then joins by how few rows they are likely to yield.
type rank [4]int

// option is a pending literal or an inverse of it.
type option struct {
	form program.Literal
	rank rank
	at   int
}

// takeNext removes the literal that should come next, and returns it or an inverse of it.
func (b *builder) takeNext(pending *[]program.Literal) program.Literal {
	var options []option
	for at, literal := range *pending {
		forms := []program.Literal{literal}
		if assign, ok := literal.(*program.Assign); ok && !b.canFail && !b.isReady(assign) {
			forms = inverses(assign)
		}
		for _, form := range forms {
			options = append(options, option{form, b.rankOf(form, *pending), at})
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return slices.Compare(a.rank[:], b.rank[:]) })
	best := options[b.decide(options)]
	*pending = slices.Delete(*pending, best.at, best.at+1)
	return best.form
}

// decide picks among the joins that are equally urgent as the variant's choices say, and notes how many there were.
func (b *builder) decide(options []option) int {
	first := urgency(options[0].rank[0])
	if first != joins && first != multiplies || b.aggregate != nil {
		return 0
	}
	equals := len(slices.DeleteFunc(slices.Clone(options), func(o option) bool { return urgency(o.rank[0]) != first }))
	if b.options = append(b.options, equals); len(b.options) > len(b.choices) {
		return 0
	}
	return b.choices[len(b.options)-1]
}

func (b *builder) isReady(literal program.Literal) bool {
	return !slices.ContainsFunc(program.Reads(literal), b.isFree)
}

func (b *builder) rankOf(literal program.Literal, pending []program.Literal) rank {
	if !b.isReady(literal) {
		return rank{int(notReady)}
	}
	binds := slices.ContainsFunc(program.Binds(literal), b.isFree)
	if binds && (program.MayFail(literal) || slices.ContainsFunc(program.Reads(literal), b.isDoubtful)) {
		return rank{int(doubts)}
	}
	switch literal := literal.(type) {
	case *program.Atom:
		return b.rankOfAtom(literal, pending)
	case *program.Range:
		if binds {
			return rank{int(aggregates)} // a join may yet bind its variable
		}
		return rank{int(rejects), 2}
	case *program.Aggregate:
		if len(literal.Group) == 0 || b.aggregatesFirst {
			return rank{int(computes)}
		}
		return rank{int(aggregates)}
	default:
		if binds {
			return rank{int(computes)}
		}
		return rank{int(rejects)}
	}
}

func (b *builder) rankOfAtom(atom *program.Atom, pending []program.Literal) rank {
	if place := slices.Index(b.order, atom); place > 0 {
		if slices.Contains(pending, program.Literal(b.order[place-1])) {
			return rank{int(notReady)}
		}
		return rank{int(joins)}
	}
	if b.onlyTests(atom) {
		return rank{int(rejects), 1}
	}
	variables := variablesOf(atom.Args)
	free := len(slices.DeleteFunc(slices.Clone(variables), b.isBound))
	urgency := joins
	if _, bounds := b.boundsOf(atom, pending); free == len(variables) && len(bounds) == 0 {
		urgency = multiplies
	}
	// A recursive relation is usually larger than those that it is derived from.
	recursive := 0
	if b.stratum != nil && b.stratum.holds(atom.Relation) {
		recursive = 1
	}
	return rank{int(urgency), -len(b.keyOf(atom)), recursive, free}
}

// onlyTests reports whether one matching row is as good as many.
func (b *builder) onlyTests(atom *program.Atom) bool {
	if b.aggregate != nil && b.aggregate.Fold == program.FoldSum {
		return len(b.keyOf(atom)) == len(atom.Args)
	}
	return !slices.ContainsFunc(variablesOf(atom.Args), func(v program.Var) bool { return b.isFree(v) && b.uses[v] > 1 })
}

// keyOf returns the columns of atom whose values are known.
func (b *builder) keyOf(atom *program.Atom) []int {
	var key []int
	for column, arg := range atom.Args {
		if v, ok := arg.(program.Var); !ok || (v != program.Any && b.isBound(v)) {
			key = append(key, column)
		}
	}
	return key
}
