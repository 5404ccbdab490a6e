package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// copyRule adds the rule to(xs) :- from(xs), with zeros for the columns that from lacks.
func (c *checker) copyRule(to, from *program.Relation) *program.Rule {
	l := c.newLowering(to.Pos)
	args := l.variablesFor(from.Columns)
	l.require(&program.Atom{Pos: to.Pos, Relation: from, Args: args})
	zeros := slices.Repeat([]program.Expr{program.NumberValue(0)}, len(to.Columns)-len(args))
	l.emit(to, slices.Concat(args, zeros))
	return l.rule
}

// divert makes all that would fill r fill a new helper instead.
func (c *checker) divert(r *program.Relation, role string) *program.Relation {
	helper := c.helper(r, role, r.Columns)
	for _, rule := range c.rules {
		if rule.Head.Relation == r {
			rule.Head.Relation = helper
		}
	}
	return helper
}

// applyQualifiers adds the rules that eqrel and choice-domain stand for.
func (c *checker) applyQualifiers(r *relation) {
	special := slices.DeleteFunc([]bool{r.Best != nil, r.isSubsumed, r.isEquivalence, r.domains != nil}, func(is bool) bool { return !is })
	switch {
	case len(special) > 1:
		c.refuse(r.Pos, "derive one relation from another",
			"%s can have only one of eqrel, choice-domain, subsumption, and min or max in a head", r.Name)
	case r.domains != nil:
		c.copyRule(r.Relation, c.divert(r.Relation, "offers")).Selection = &program.Selection{Domains: r.domains}
	case r.isEquivalence:
		c.closeEquivalence(r.Relation, c.divert(r.Relation, "pairs"))
	}
}

// closeEquivalence adds these rules, which cost a class's members times its pairs, and not the
// cube of its members as transitivity would:
//
//	r(x, x) :- pairs(x, _).    r(x, z) :- r(x, y), pairs(y, z).
//	r(x, x) :- pairs(_, x).    r(x, z) :- r(x, y), pairs(z, y).
func (c *checker) closeEquivalence(r, pairs *program.Relation) {
	for _, isReversed := range []bool{false, true} {
		link := func(from, to program.Expr) *program.Atom {
			if isReversed {
				from, to = to, from
			}
			return &program.Atom{Pos: r.Pos, Relation: pairs, Args: []program.Expr{from, to}}
		}
		l := c.newLowering(r.Pos)
		x := l.fresh("x", r.Columns[0].Type)
		l.require(link(x, program.Any))
		l.emit(r, []program.Expr{x, x})

		l = c.newLowering(r.Pos)
		x, y, z := l.fresh("x", r.Columns[0].Type), l.fresh("y", r.Columns[0].Type), l.fresh("z", r.Columns[0].Type)
		l.require(&program.Atom{Pos: r.Pos, Relation: r, Args: []program.Expr{x, y}})
		l.require(link(y, z))
		l.emit(r, []program.Expr{x, z})
	}
}

// numberMatches moves what does not depend on autoinc() to a rule of its own, and leaves in its
// place a relation that numbers that rule's matches.
func (l *lowering) numberMatches(owner *program.Relation) {
	l.appendDistinguishing(nil)
	// A counter may be equated with a variable, but nothing else can bind it.
	isCounter := func(v program.Var) bool { return slices.Contains(program.VarsOf(l.counters...), v) }
	s := scheduler{bound: map[program.Var]bool{}, pending: l.pending}
	s.run(func(w way) bool {
		return !slices.ContainsFunc(program.Binds(w.literal), isCounter)
	})
	var row []program.Expr
	for v := range program.Var(len(l.rule.Variables)) {
		if s.bound[v] {
			row = append(row, v)
		}
	}
	matches := l.helper(owner, "matches", l.columnsFor(row))
	l.rules = append(l.rules, &program.Rule{
		Pos: l.rule.Pos, Head: program.Atom{Pos: l.rule.Pos, Relation: matches, Args: row}, Body: s.body, Variables: l.rule.Variables,
	})

	numberedRow := slices.Concat(row, l.counters)
	numbered := l.helper(owner, "numbered", l.columnsFor(numberedRow))
	copying := l.copyRule(numbered, matches)
	copying.Pos, copying.Selection = l.rule.Pos, &program.Selection{Numbers: len(l.counters)}
	l.pending = s.pending
	l.require(&program.Atom{Pos: l.rule.Pos, Relation: numbered, Args: numberedRow})
}

// emitSubsumption completes a rule whose first two goals are the dominated and the dominant tuple.
func (l *lowering) emitSubsumption() {
	var atoms []*program.Atom
	for _, required := range l.pending {
		if atom, ok := required[0].literal.(*program.Atom); ok && len(atoms) < 2 {
			atoms = append(atoms, l.nameWildcards(atom))
		}
	}
	// No tuple dominates itself.
	var differs program.Expr = program.NumberValue(0)
	for i, arg := range atoms[0].Args {
		call := func(op program.Op, args ...program.Expr) program.Expr {
			return &program.Call{Pos: l.rule.Pos, Op: op, Type: program.Number, Args: args}
		}
		differs = call(program.BitOr, differs, call(program.Differs, arg, atoms[1].Args[i]))
	}
	l.require(&program.Compare{Op: program.NotEqual, Left: differs, Right: program.NumberValue(0)})
	l.rule.Subsumes = true
	l.emit(atoms[0].Relation, atoms[0].Args)
}
