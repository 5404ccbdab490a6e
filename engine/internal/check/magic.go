package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// The magic-set transformation (Bancilhon, Maier, Sagiv and Ullman, PODS 1986). A relation that is
// marked magic, or that such a one reads, gets a copy for each set of known columns that it is
// asked for with. A copy derives only the tuples whose known columns are in its demand.
//
// Two departures keep it safe. Each stratum has copies of its own, and negations and aggregates
// read the whole relation, so no recursion runs through those. And a demand is passed on only
// through atoms and patterns, never through arithmetic, so it is finite.

// maxMagicRules bounds the copies, as a relation can be asked for in many ways. The rest stay whole.
const maxMagicRules = 4096

type magician struct {
	*checker
	rulesOf    map[*program.Relation][]*program.Rule
	restricted map[*program.Relation]bool
	// root is the stratum whose rules are being rewritten, and copies are its own.
	root   *program.Stratum
	copies map[request]*restriction
	added  []*program.Rule
}

// request is a relation and, for each column, b if it is known and f if it is free.
type request struct {
	relation *program.Relation
	pattern  string
}

type restriction struct{ copy, demand *program.Relation }

func (c *checker) applyMagic() {
	m := magician{checker: c, rulesOf: map[*program.Relation][]*program.Rule{}}
	for _, rule := range c.rules {
		m.rulesOf[rule.Head.Relation] = append(m.rulesOf[rule.Head.Relation], rule)
	}
	if m.restricted = m.findRestricted(); len(m.restricted) == 0 {
		return
	}
	// Later strata go first, as they decide whether an earlier one is needed whole.
	needed := map[*program.Relation]bool{}
	isNeeded := func(r *program.Relation) bool { return needed[r] || r.IsObserved() || !m.restricted[r] }
	var rules []*program.Rule
	for _, s := range slices.Backward(c.result.Strata) {
		if !slices.ContainsFunc(s.Relations, isNeeded) {
			continue
		}
		m.root, m.copies = s, map[request]*restriction{}
		first := len(m.added)
		for _, rule := range slices.Concat(s.Rules, s.Subsumptions) {
			if !s.DependsOnRounds() && s.Relations[0].Best == nil {
				rule = m.rewrite(rule, rule.Head, nil)
			}
			m.added = append(m.added, rule)
		}
		for _, rule := range m.added[first:] {
			for atom := range program.Atoms(rule.Body) {
				needed[atom.Relation] = true
			}
		}
		rules = slices.Concat(m.added[first:], rules)
	}
	c.rules, c.result.Strata = rules, nil
	c.stratify()
}

func (m *magician) findRestricted() map[*program.Relation]bool {
	reached, restricted := map[*program.Relation]bool{}, map[*program.Relation]bool{}
	var reach func(r *program.Relation)
	reach = func(r *program.Relation) {
		if declared := m.relations[r.Name]; reached[r] || declared != nil && declared.refusesMagic {
			return
		}
		reached[r] = true
		for _, rule := range m.rulesOf[r] {
			for atom := range program.Atoms(rule.Body) {
				reach(atom.Relation)
			}
		}
	}
	for _, r := range m.declared {
		if r.isMagic {
			reach(r.Relation)
		}
	}
	for _, s := range m.result.Strata {
		for _, r := range s.Relations {
			if reached[r] && r.Best == nil && !s.DependsOnRounds() {
				restricted[r] = true
			}
		}
	}
	return restricted
}

// rewrite returns a rule with another head and, unless it is nil, a guard. Its atoms ask for what they need.
func (m *magician) rewrite(rule *program.Rule, head program.Atom, guard *program.Atom) *program.Rule {
	result := &program.Rule{Pos: rule.Pos, Head: head, Body: slices.Clone(rule.Body), Variables: rule.Variables}
	f := flow{bound: map[program.Var]bool{}}
	if guard == nil {
		result.Orders = rule.Orders
	} else {
		f.pass(guard)
	}
	for waiting := slices.Clone(rule.Body); ; {
		at := f.next(waiting)
		if at < 0 {
			break
		}
		if atom, ok := waiting[at].(*program.Atom); ok {
			result.Body[at] = m.ask(rule, atom, f)
		}
		f.pass(result.Body[at])
		waiting[at] = nil
	}
	if guard != nil {
		result.Body = slices.Insert(result.Body, 0, program.Literal(guard))
	}
	return result
}

// flow is the part of a body that passes values on to the next atom.
type flow struct {
	literals []program.Literal
	bound    map[program.Var]bool
}

func (f *flow) pass(literal program.Literal) {
	f.literals = append(f.literals, literal)
	for _, v := range program.Binds(literal) {
		f.bound[v] = true
	}
}

func (f *flow) knows(e program.Expr) bool {
	v, isVariable := e.(program.Var)
	return !isVariable || f.bound[v]
}

// next returns the index of a literal that only passes values on, or else of the atom with the most known columns, or -1.
func (f *flow) next(waiting []program.Literal) int {
	best, mostKnown := -1, -1
	for at, literal := range waiting {
		switch literal := literal.(type) {
		case *program.Atom:
			if known := len(slices.DeleteFunc(slices.Clone(literal.Args), func(e program.Expr) bool { return !f.knows(e) })); known > mostKnown {
				best, mostKnown = at, known
			}
		case *program.Assign:
			if _, computes := literal.Value.(*program.Call); !computes && f.knows(literal.Value) {
				return at
			}
		case *program.Match:
			if f.bound[literal.Record] {
				return at
			}
		}
	}
	return best
}

// ask returns the atom that reads a copy in place of a restricted relation, and adds to its demand.
func (m *magician) ask(rule *program.Rule, atom *program.Atom, f flow) *program.Atom {
	r := atom.Relation
	if !m.restricted[r] || r.IsObserved() || slices.Contains(m.root.Relations, r) || len(m.added) > maxMagicRules {
		return atom
	}
	wanted := request{relation: r}
	for _, arg := range atom.Args {
		wanted.pattern += map[bool]string{true: "b", false: "f"}[f.knows(arg)]
	}
	to := m.restrict(wanted)
	demand := program.Atom{Pos: atom.Pos, Relation: to.demand, Args: known(atom.Args, wanted.pattern)}
	m.added = append(m.added, &program.Rule{Pos: rule.Pos, Head: demand, Body: slices.Clone(f.literals), Variables: rule.Variables})
	return &program.Atom{Pos: atom.Pos, Relation: to.copy, Args: atom.Args}
}

func known[T any](columns []T, pattern string) []T {
	var result []T
	for i, column := range columns {
		if pattern[i] == 'b' {
			result = append(result, column)
		}
	}
	return result
}

func (m *magician) restrict(wanted request) *restriction {
	if m.copies[wanted] != nil {
		return m.copies[wanted]
	}
	r := wanted.relation
	to := &restriction{m.helper(r, "copy", r.Columns), m.helper(r, "demand", known(r.Columns, wanted.pattern))}
	m.copies[wanted] = to
	for _, rule := range m.rulesOf[r] {
		guard := &program.Atom{Pos: rule.Pos, Relation: to.demand, Args: known(rule.Head.Args, wanted.pattern)}
		head := program.Atom{Pos: rule.Pos, Relation: to.copy, Args: rule.Head.Args}
		m.added = append(m.added, m.rewrite(rule, head, guard))
	}
	return to
}
