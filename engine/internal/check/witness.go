package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/engine/internal/syntax"
)

// A variable that occurs both inside and outside an aggregate groups it, if something outside can
// bind it first. If it only gets its value from the aggregate, as in x = max x : r(x), the two are
// different variables. Otherwise it is a witness of a min or a max, which takes every value that
// gives the result.

type names map[string]bool

// exposeWitnesses rewrites a scope's body and terms so that each variable that an
// aggregate shares with the scope is a grouping variable.
func (d *drafter) exposeWitnesses(terms []*syntax.Term, body []signed) ([]*syntax.Term, []signed) {
	all := slices.Clone(terms)
	for _, literal := range body {
		all = append(all, literal.Terms...)
	}
	outside, aggregates := names{}, []*syntax.Term(nil)
	visitOutsideAggregates(all, func(t *syntax.Term) {
		if t.Kind == syntax.Aggregate {
			aggregates = append(aggregates, t)
		} else if t.Kind == syntax.Variable && d.find(t.Text) == nil {
			outside[t.Text] = true
		}
	})
	if countLiterals(body) > maxLiterals || d.err != nil {
		return terms, body
	}
	for _, aggregate := range aggregates {
		before, after := d.groundedBy(body, aggregate, nil), d.groundedBy(body, nil, nil)
		shadowed, witnesses, inside := names{}, names{}, names{}
		if alternatives := d.expand(aggregate.Body, false); len(alternatives) == 1 && keepsBest(aggregate) {
			inside = d.groundedBy(alternatives[0], nil, before)
		}
		for t := range aggregate.All() {
			switch {
			case t.Kind != syntax.Variable || !outside[t.Text] || before[t.Text]:
			case after[t.Text]:
				shadowed[t.Text] = true
			case inside[t.Text]:
				witnesses[t.Text] = true
			}
		}
		if len(shadowed)+len(witnesses) == 0 {
			continue
		}
		replacement, more := d.separate(aggregate, shadowed, witnesses, outside)
		terms, body = replaceTerm(terms, aggregate, replacement), slices.Clone(body)
		for i, literal := range body {
			copied := *literal.Formula
			copied.Terms = replaceTerm(copied.Terms, aggregate, replacement)
			body[i].Formula = &copied
		}
		return d.exposeWitnesses(terms, append(body, more...))
	}
	return terms, body
}

// separate returns what stands for an aggregate, and the literals that bind its witnesses.
func (d *drafter) separate(aggregate *syntax.Term, shadowed, witnesses, outside names) (*syntax.Term, []signed) {
	closed := aggregate.Rewrite(d.renamer(func(name string) bool { return shadowed[name] || witnesses[name] }))
	if len(witnesses) == 0 {
		return closed, nil
	}
	open := aggregate.Rewrite(d.renamer(func(name string) bool { return shadowed[name] || !outside[name] && d.find(name) == nil }))
	result := &syntax.Term{Pos: aggregate.Pos, Kind: syntax.Variable, Text: aggregate.Text + d.newSuffix()}
	return result, append(slices.Concat(d.expand(open.Body, false)...), signed{Formula: equality(result, closed)}, signed{Formula: equality(open.Args[0], result)})
}

func equality(left, right *syntax.Term) *syntax.Formula {
	return &syntax.Formula{Pos: left.Pos, Kind: syntax.Comparison, Operator: "=", Terms: []*syntax.Term{left, right}}
}

// newSuffix returns an ending that makes a variable's name unlike any other.
func (c *checker) newSuffix() string {
	c.suffixes++
	return fmt.Sprint("'", c.suffixes)
}

func (c *checker) renamer(chosen func(name string) bool) syntax.Rewriter {
	suffix := c.newSuffix()
	return func(t *syntax.Term) *syntax.Term {
		if c.spend(t.Pos); t.Kind == syntax.Variable && chosen(t.Text) {
			t.Text += suffix
		}
		return t
	}
}

func visitOutsideAggregates(terms []*syntax.Term, visit func(*syntax.Term)) {
	for _, t := range terms {
		if visit(t); t.Kind != syntax.Aggregate {
			visitOutsideAggregates(t.Args, visit)
		}
	}
}

func replaceTerm(terms []*syntax.Term, old, replacement *syntax.Term) []*syntax.Term {
	terms = slices.Clone(terms)
	for i, t := range terms {
		if t == old {
			terms[i] = replacement
		} else if t.Kind != syntax.Aggregate && t.Args != nil {
			copied := *t
			copied.Args = replaceTerm(t.Args, old, replacement)
			terms[i] = &copied
		}
	}
	return terms
}

// groundedBy returns the variables that a body binds without the help of one aggregate, with some that are given.
func (d *drafter) groundedBy(body []signed, without *syntax.Term, given names) names {
	grounded := names{}
	maps.Copy(grounded, given)
	isGround := func(whole *syntax.Term) bool {
		ground := true
		visitOutsideAggregates([]*syntax.Term{whole}, func(t *syntax.Term) {
			isFree := t.Kind == syntax.Variable && !grounded[t.Text] && d.find(t.Text) == nil
			ground = ground && !isFree && t != without && t.Kind != syntax.Wildcard
		})
		return ground
	}
	for known := -1; known < len(grounded); {
		known = len(grounded)
		for _, literal := range body {
			switch {
			case literal.Kind == syntax.Atom && !literal.negated && d.relations[literal.Terms[0].Text] != nil:
				maps.Copy(grounded, d.patternVariables(literal.Terms[0].Args...))
			case literal.Kind == syntax.Comparison && comparisonOf(literal.Operator, literal.negated).String() == "=":
				for i, side := range literal.Terms {
					if isGround(side) {
						maps.Copy(grounded, d.patternVariables(literal.Terms[1-i]))
					}
				}
			}
		}
	}
	return grounded
}

// patternVariables returns those that get a value when some terms are matched.
func (c *checker) patternVariables(terms ...*syntax.Term) names {
	found := names{}
	for _, t := range terms {
		switch {
		case t.Kind == syntax.Variable:
			found[t.Text] = true
		case t.Kind == syntax.Record || t.Kind == syntax.Branch || t.Kind == syntax.Cast || t.Kind == syntax.Application && !c.isFunction(t):
			maps.Copy(found, c.patternVariables(t.Args...))
		}
	}
	return found
}
