package check

import (
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/ir"
)

// draft is a typed rule with one head and no disjunction.
type draft struct {
	head goal
	body *scope
	// fold is the aggregate in the head, if there is one; its argument stands in
	// head.args[foldColumn].
	fold       *syntax.Term
	foldColumn int
	// subsumes says that the first two goals are a dominated and a dominant tuple, and that there is no head.
	subsumes bool
	plans    []syntax.Plan
}

// scope is the body of a rule or of an aggregate.
type scope struct {
	parent    *scope
	depth     int // of aggregates
	goals     []goal
	variables []*variable
	names     map[string]*variable
}

type variable struct {
	name  string
	pos   ir.Position
	class *class
	scope *scope
	// alias is the variable that an equality has merged this one into.
	alias *variable
}

func (v *variable) root() *variable {
	for v.alias != nil {
		v = v.alias
	}
	return v
}

// goal is an atom or, without a relation, a comparison of two arguments.
type goal struct {
	pos        ir.Position
	relation   *relation
	negated    bool
	comparison program.Comparison
	args       []*node
}

func (g goal) isPositiveAtom() bool { return g.relation != nil && !g.negated }

// drafter builds one draft.
type drafter struct {
	*checker
	scope    *scope
	bodyUses []use
	records  []*node // literals, outer ones first
}

func (c *checker) draftClause(clause syntax.Clause) []*draft {
	var drafts []*draft
	alternatives := c.expand(clause.Body, false)
	for _, head := range clause.Heads {
		for _, body := range alternatives {
			if c.err != nil {
				return nil
			}
			d := (&drafter{checker: c}).rule(head, clause.Dominant, body)
			d.plans = clause.Plans
			if d.fold != nil && len(alternatives) > 1 && !keepsBest(d.fold) {
				c.refuse(d.fold.Pos, "name the disjunction as a relation", "%s cannot range over a disjunction", d.fold.Text)
			}
			drafts = append(drafts, d)
		}
	}
	return drafts
}

func (d *drafter) rule(head, dominant *syntax.Term, body []signed) *draft {
	if dominant != nil {
		return d.subsumption(head, dominant, body)
	}
	heads, body := d.exposeWitnesses([]*syntax.Term{head}, body)
	result := &draft{body: d.enter(heads, body)}
	headUses := d.head(result, heads[0])
	d.inferRecords()
	d.checkSubtypes(d.bodyUses, headUses)
	return result
}

func (d *drafter) subsumption(dominated, dominant *syntax.Term, body []signed) *draft {
	if r := d.relationOf(dominated); r != d.relationOf(dominant) {
		d.fail(dominant.Pos, "both sides of a subsumption must be tuples of one relation")
	} else if r != nil {
		r.isSubsumed = true
	}
	tuple := func(t *syntax.Term) signed {
		return signed{Formula: &syntax.Formula{Pos: t.Pos, Kind: syntax.Atom, Terms: []*syntax.Term{t}}}
	}
	result := &draft{head: goal{pos: dominated.Pos}, subsumes: true}
	result.body = d.enter(d.exposeWitnesses(nil, append([]signed{tuple(dominated), tuple(dominant)}, body...)))
	d.inferRecords()
	return result
}

// enter opens a scope and builds its body. The scope owns the variables that
// no enclosing scope has and that occur outside its own aggregates, in the body
// or in terms.
func (d *drafter) enter(terms []*syntax.Term, body []signed) *scope {
	d.scope = &scope{parent: d.scope, names: map[string]*variable{}}
	if d.scope.parent != nil {
		d.scope.depth = d.scope.parent.depth + 1
	}
	d.declare(terms)
	for _, literal := range body {
		d.declare(literal.Terms)
	}
	if countLiterals(body) > maxLiterals {
		d.refuse(body[0].Pos, "split the rule", "this body has more than %d literals", maxLiterals)
	}
	for _, literal := range body {
		d.spend(literal.Pos)
		switch literal.Kind {
		case syntax.Atom:
			d.atom(literal.Terms[0], literal.negated)
		case syntax.Signature:
			d.arguments(literal.Terms[0])
		default:
			d.compare(literal)
		}
	}
	return d.scope
}

func (d *drafter) declare(terms []*syntax.Term) {
	for _, t := range terms {
		switch {
		case t.Kind == syntax.Variable && d.find(t.Text) == nil:
			d.scope.names[t.Text] = d.newVariable(t.Text, t.Pos)
		case t.Kind != syntax.Aggregate:
			d.declare(t.Args)
		}
	}
}

func (d *drafter) newVariable(name string, pos ir.Position) *variable {
	name, _, _ = strings.Cut(name, "'") // see newSuffix
	v := &variable{name: name, pos: pos, class: &class{kinds: anyKind}, scope: d.scope}
	d.scope.variables = append(d.scope.variables, v)
	return v
}

func (d *drafter) find(name string) *variable {
	for s := d.scope; s != nil; s = s.parent {
		if v := s.names[name]; v != nil {
			return v
		}
	}
	return nil
}

// relationOf returns nil if the atom does not suit any relation.
func (c *checker) relationOf(atom *syntax.Term) *relation {
	r := c.lookUp(syntax.Name{Pos: atom.Pos, Text: atom.Text})
	if r != nil && len(atom.Args) != len(r.attributes) {
		c.fail(atom.Pos, "%s has %d columns, not %d", r.Name, len(r.attributes), len(atom.Args))
		return nil
	}
	return r
}

// arguments returns a goal without a relation if the atom suits none.
func (d *drafter) arguments(atom *syntax.Term) goal {
	g := goal{pos: atom.Pos, relation: d.relationOf(atom)}
	if g.relation != nil {
		for i, t := range atom.Args {
			g.args = append(g.args, d.argument(t, g.relation.attributes[i], inPattern)...)
		}
	}
	return g
}

func (d *drafter) atom(atom *syntax.Term, negated bool) {
	if d.constraint(atom, negated) {
		return
	}
	g := d.arguments(atom)
	g.negated = negated
	if !negated && d.err == nil {
		for i, n := range g.args {
			d.bodyUses = append(d.bodyUses, use{n, g.relation.columns[i], d.scope})
		}
	}
	d.scope.goals = append(d.scope.goals, g)
}

func (d *drafter) head(result *draft, head *syntax.Term) []use {
	r := d.relationOf(head)
	if r == nil {
		return nil
	}
	result.head = goal{pos: head.Pos, relation: r}
	var uses []use
	for i, t := range head.Args {
		if isHeadFold(t) {
			if result.fold != nil {
				d.refuse(t.Pos, "derive each in a relation of its own and join them", "a head takes only one aggregate")
			}
			result.fold, result.foldColumn = t, len(result.head.args)
			result.head.args = append(result.head.args, d.headFold(t, r.attributes[i].class()))
			continue
		}
		nodes := d.argument(t, r.attributes[i], inHead)
		if !r.attributes[i].inline {
			uses = append(uses, use{nodes[0], r.attributes[i].namedType, d.scope})
		}
		result.head.args = append(result.head.args, nodes...)
	}
	return uses
}

func isHeadFold(t *syntax.Term) bool {
	return t.Kind == syntax.Application && len(t.Args) == 1 &&
		slices.Contains([]string{"min", "max", "sum", "count", "average"}, t.Text)
}

func keepsBest(fold *syntax.Term) bool { return fold.Text == "min" || fold.Text == "max" }

// headFold builds the argument of an aggregate in a head.
func (d *drafter) headFold(t *syntax.Term, column *class) *node {
	whole := &node{pos: t.Pos, text: t.Text, class: &class{kinds: numeric}}
	if keepsBest(t) {
		whole.class.kinds = scalar
	}
	d.expect(whole, column)
	if t.Text == "count" && t.Args[0].Kind == syntax.Wildcard {
		return d.term(&syntax.Term{Pos: t.Pos, Kind: syntax.Integer, Text: "1"}, inHead)
	}
	value := d.term(t.Args[0], inHead)
	switch {
	case t.Text == "count":
	case t.Text == "average" && column.kinds == float:
		d.restrict(value, numeric)
	default:
		d.expect(value, column)
	}
	return value
}

// argument builds the nodes for one attribute: one, unless it is inline.
func (d *drafter) argument(t *syntax.Term, a attribute, where place) []*node {
	var n *node
	if a.kinds == compound && t.Kind == syntax.Application {
		n = d.compound(t, where, 1)
		if n.shape != a.shape {
			d.fail(t.Pos, "type error: this column holds %s, not %s/%d", a.name, t.Text, len(t.Args))
		}
	} else {
		n = d.term(t, where)
	}
	d.expect(n, a.class())
	if !a.inline {
		return []*node{n}
	}
	if n.kind == structureNode {
		return n.args
	}
	return d.spread(n, a.shape)
}

// spread gives each field of an inline compound a node, where the program has
// one variable or wildcard for them all.
func (d *drafter) spread(whole *node, s *shape) []*node {
	var fields []*node
	for _, field := range s.fields {
		n := &node{pos: whole.pos, kind: whole.kind, text: whole.text, class: field.inferred}
		if whole.kind != wildcardNode {
			n.variable = d.newVariable("", whole.pos)
			n.variable.class = field.inferred
		}
		fields = append(fields, n)
	}
	if whole.kind != wildcardNode {
		built := &node{pos: whole.pos, kind: structureNode, class: whole.class, shape: s, args: fields}
		d.scope.goals = append(d.scope.goals, goal{pos: whole.pos, comparison: program.Equal, args: []*node{whole, built}})
	}
	return fields
}

func (d *drafter) compare(literal signed) {
	comparison := comparisonOf(literal.Operator, literal.negated)
	where := inExpression
	if comparison == program.Equal {
		where = inPattern
	}
	left, right := d.term(literal.Terms[0], where), d.term(literal.Terms[1], where)
	for _, side := range []*node{left, right} {
		if side.kind == wildcardNode && comparison != program.Equal {
			d.misplacedWildcard(side.pos)
		}
	}
	d.expect(right, left.class)
	switch {
	case comparison > program.NotEqual:
		d.restrict(left, scalar)
	case comparison == program.Equal && left.kind == variableNode && right.kind == variableNode:
		d.merge(left.variable.root(), right.variable.root())
	}
	d.scope.goals = append(d.scope.goals, goal{pos: literal.Pos, comparison: comparison, args: []*node{left, right}})
}

// merge makes two equal variables one, so that a join can use either side as
// its key. An equality in an aggregate says nothing about two outer variables.
func (d *drafter) merge(a, b *variable) {
	switch {
	case a == b:
	case b.scope == d.scope:
		b.alias = a
	case a.scope == d.scope:
		a.alias = b
	}
}

func comparisonOf(operator string, negated bool) program.Comparison {
	comparison := program.Equal
	for comparison.String() != operator {
		comparison++
	}
	if !negated {
		return comparison
	}
	return [...]program.Comparison{
		program.Equal: program.NotEqual, program.NotEqual: program.Equal,
		program.Less: program.GreaterEqual, program.GreaterEqual: program.Less,
		program.Greater: program.LessEqual, program.LessEqual: program.Greater,
	}[comparison]
}
