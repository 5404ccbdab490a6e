package check

import (
	"context"
	"slices"

	"github.com/weft/weft/engine/internal/syntax"
)

// An atom of an inline relation is replaced by the bodies of its rules, which need not bind their
// heads on their own. Where that would change the meaning, or pass the limits of a body, the atom
// stays and the relation is evaluated like any other. The results are the same either way.

// definition is the clauses of an inline relation, each with one head.
type definition struct {
	clauses []syntax.Clause
	state   definitionState
}

type definitionState uint8

const (
	unresolved definitionState = iota
	resolving                  // its own atoms are being replaced
	resolved
	notInlined
)

type inliner struct {
	*checker
	definitions map[string]*definition
}

// inline returns the clauses that are left once inline relations have been replaced.
func (c *checker) inline(ctx context.Context, clauses []syntax.Clause) []syntax.Clause {
	in := inliner{c, c.inlineDefinitions(clauses)}
	if len(in.definitions) == 0 {
		return clauses
	}
	var result []syntax.Clause
	needed := map[string]bool{}
	var keep func(clause syntax.Clause)
	need := func(name string) {
		if d := in.definitions[name]; d != nil && !needed[name] {
			needed[name] = true
			in.resolve(d)
			each(ctx, c, d.clauses, keep)
		}
	}
	keep = func(clause syntax.Clause) {
		result = append(result, clause)
		eachAtom(clause.Body, need)
	}
	each(ctx, c, clauses, func(clause syntax.Clause) {
		clause.Heads = slices.DeleteFunc(slices.Clone(clause.Heads), func(head *syntax.Term) bool { return in.definitions[head.Text] != nil })
		if len(clause.Heads) > 0 {
			keep(in.clause(clause))
		}
	})
	for _, r := range c.declared {
		if r.IsObserved() {
			need(r.Name)
		}
	}
	return result
}

// eachAtom visits the relation of every atom in f, at any depth.
func eachAtom(f *syntax.Formula, visit func(name string)) {
	if f == nil || f.Kind == syntax.Signature {
		return
	}
	if f.Kind == syntax.Atom {
		visit(f.Terms[0].Text)
	}
	visitOutsideAggregates(f.Terms, func(t *syntax.Term) { eachAtom(t.Body, visit) })
	for _, part := range f.Parts {
		eachAtom(part, visit)
	}
}

func (c *checker) inlineDefinitions(clauses []syntax.Clause) map[string]*definition {
	definitions := map[string]*definition{}
	for _, r := range c.declared {
		if r.isInline && !r.IsInput() && !r.isEquivalence && r.domains == nil && r.Limit == 0 {
			definitions[r.Name] = &definition{}
		}
	}
	for _, clause := range clauses {
		for _, head := range clause.Heads {
			single := clause
			single.Heads = []*syntax.Term{head}
			if d := definitions[head.Text]; d != nil && canInline(single) && c.relationOf(head) != nil {
				d.clauses = append(d.clauses, single)
			} else {
				delete(definitions, head.Text)
			}
		}
	}
	return definitions
}

func canInline(clause syntax.Clause) bool {
	terms := slices.AppendSeq(slices.Collect(clause.Heads[0].All()), clause.Body.All())
	return clause.Dominant == nil && !slices.ContainsFunc(clause.Heads[0].Args, isHeadFold) && !slices.ContainsFunc(terms, isCounter)
}

func isCounter(t *syntax.Term) bool { return t.Kind == syntax.Application && t.Text == "autoinc" }

func (in inliner) resolve(d *definition) {
	if d.state == resolving {
		d.state = notInlined // it is recursive
	}
	if d.state != unresolved {
		return
	}
	d.state = resolving
	for i, clause := range d.clauses {
		d.clauses[i] = in.clause(clause)
	}
	if d.state == resolving {
		d.state = resolved
	}
}

func (in inliner) clause(clause syntax.Clause) syntax.Clause {
	// autoinc() and aggregates in the head depend on how often the body matches, which inlining must preserve.
	isCounted := slices.ContainsFunc(slices.AppendSeq(slices.Collect(clause.Body.All()), allOf(clause.Heads)), isCounter) ||
		slices.ContainsFunc(clause.Heads, func(head *syntax.Term) bool { return slices.ContainsFunc(head.Args, isHeadFold) })
	replaced := clause.Rewrite(func(t *syntax.Term) *syntax.Term {
		if t.Kind == syntax.Aggregate {
			t.Body = in.formula(t.Body, usage{isCounted: true})
		}
		return t
	})
	replaced.Body = in.formula(replaced.Body, usage{isCounted: isCounted})
	if size := sizeOf(replaced.Body, false); size.alternatives > maxAlternatives || size.literals > maxLiterals {
		return clause
	}
	if sizeOf(replaced.Body, false) != sizeOf(clause.Body, false) {
		replaced.Plans = nil
	}
	return replaced
}

func allOf(terms []*syntax.Term) func(func(*syntax.Term) bool) {
	return (&syntax.Formula{Terms: terms}).All()
}

// usage says where an atom stands.
type usage struct{ isNegated, isCounted bool }

func (in inliner) formula(f *syntax.Formula, where usage) *syntax.Formula {
	switch {
	case f == nil || in.err != nil:
		return f
	case f.Kind == syntax.Atom:
		return in.atom(f, where)
	case f.Kind == syntax.Not:
		where.isNegated = !where.isNegated
	}
	copied := *f
	copied.Parts = slices.Clone(f.Parts)
	for i, part := range f.Parts {
		copied.Parts[i] = in.formula(part, where)
	}
	return &copied
}

func (in inliner) atom(f *syntax.Formula, where usage) *syntax.Formula {
	atom, d := f.Terms[0], in.definitions[f.Terms[0].Text]
	if d == nil || in.relationOf(atom) == nil {
		return f
	}
	if in.resolve(d); d.state != resolved || len(d.clauses) == 0 || len(d.clauses) > maxAlternatives {
		return f
	}
	bodies := &syntax.Formula{Pos: f.Pos, Kind: syntax.Or}
	for _, clause := range d.clauses {
		body, isClosed := in.instantiate(clause, atom)
		if (where.isNegated || where.isCounted) && !isClosed {
			return f
		}
		bodies.Parts = append(bodies.Parts, body)
	}
	// A test keeps the number of matches only if it is one conjunction, without atoms that could match twice.
	hasWildcard := slices.ContainsFunc(slices.Collect(bodies.All()), func(t *syntax.Term) bool { return t.Kind == syntax.Wildcard })
	if where.isCounted && (hasWildcard || sizeOf(bodies, where.isNegated).alternatives > 1) {
		return f
	}
	return bodies
}

// instantiate returns the formula that says that a clause derives an atom. It is closed if it
// has no variables but the atom's.
func (in inliner) instantiate(clause syntax.Clause, atom *syntax.Term) (body *syntax.Formula, isClosed bool) {
	clause = clause.Rewrite(in.renamer(func(string) bool { return true }))
	head, u := clause.Heads[0], unifier{values: map[string]*syntax.Term{}}
	u.unify(head.Args, atom.Args)
	isClosed = !u.isOpen
	substitute := func(t *syntax.Term) *syntax.Term {
		if t.Kind != syntax.Variable {
			return t
		}
		if value := u.values[t.Text]; value != nil {
			return value
		}
		isClosed = false
		return t
	}
	body = &syntax.Formula{Pos: atom.Pos, Kind: syntax.And, Parts: []*syntax.Formula{
		{Pos: atom.Pos, Kind: syntax.Signature, Terms: []*syntax.Term{atom}},
		{Pos: head.Pos, Kind: syntax.Signature, Terms: []*syntax.Term{head.Rewrite(substitute)}},
	}}
	for _, pair := range u.equalities {
		body.Parts = append(body.Parts, equality(pair[0], pair[1].Rewrite(substitute)))
	}
	if clause.Body != nil {
		body.Parts = append(body.Parts, clause.Body.Rewrite(substitute))
	}
	return body, isClosed
}

// unifier matches the parameters in a head with the arguments of an atom.
type unifier struct {
	values     map[string]*syntax.Term // of parameters
	equalities [][2]*syntax.Term       // an argument and a parameter
	// isOpen says that an argument has a wildcard or many values, so that an equality cannot be negated.
	isOpen bool
}

func (u *unifier) unify(parameters, arguments []*syntax.Term) {
	for i, parameter := range parameters {
		argument := arguments[i]
		isStructure := argument.Kind == syntax.Record || argument.Kind == syntax.Branch
		isOneValue := !slices.ContainsFunc(slices.Collect(argument.All()), func(t *syntax.Term) bool {
			return t.Kind == syntax.Wildcard || t.Kind == syntax.Aggregate || t.Kind == syntax.Application && (t.Text == "range" || isCounter(t))
		})
		switch {
		case argument.Kind == syntax.Wildcard:
		case isStructure && parameter.Kind == argument.Kind && parameter.Text == argument.Text && len(parameter.Args) == len(argument.Args):
			u.unify(parameter.Args, argument.Args)
		case parameter.Kind == syntax.Variable && u.values[parameter.Text] == nil && isOneValue:
			u.values[parameter.Text] = argument
		default:
			u.equalities, u.isOpen = append(u.equalities, [2]*syntax.Term{argument, parameter}), u.isOpen || !isOneValue
		}
	}
}
