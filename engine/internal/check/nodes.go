package check

import (
	"strconv"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/ir"
)

type nodeKind uint8

const (
	constantNode nodeKind = iota
	variableNode
	wildcardNode
	structureNode // a record, a branch or a compound
	callNode
	castNode
	aggregateNode // text is its name, and args its value if it has one
)

// node is a typed term.
type node struct {
	pos   ir.Position
	kind  nodeKind
	text  string
	class *class
	args  []*node

	variable  *variable
	signature signature
	shape     *shape
	// matchOnly marks a compound that the program spells out: it cannot be built.
	matchOnly bool
	body      *scope
}

func (n *node) describe() string {
	switch {
	case n.kind == constantNode && n.class.root().kinds == symbol:
		return strconv.Quote(n.text)
	case n.kind == callNode:
		return "the result of " + n.text
	case n.kind == castNode:
		return "this cast"
	case n.kind == structureNode && n.text == "":
		return "this record"
	default:
		return n.text
	}
}

// place says what a term may contain.
type place uint8

const (
	inPattern    place = iota // wildcards and compounds
	inExpression              // compounds
	inHead                    // neither
)

func (d *drafter) term(t *syntax.Term, where place) *node {
	d.spend(t.Pos)
	n := &node{pos: t.Pos, text: t.Text, class: &class{kinds: anyKind}}
	switch t.Kind {
	case syntax.Variable:
		n.kind, n.variable = variableNode, d.find(t.Text)
		n.class = n.variable.class
	case syntax.Wildcard:
		if n.kind = wildcardNode; where != inPattern {
			d.misplacedWildcard(t.Pos)
		}
	case syntax.Integer:
		if n.class.kinds = numeric; strings.HasSuffix(t.Text, "u") {
			n.class.kinds = unsigned
		}
	case syntax.Real:
		n.class.kinds = float
	case syntax.String:
		n.class.kinds = symbol
	case syntax.Nil:
		n.class.kinds = record
	case syntax.Record:
		d.records = append(d.records, n)
		n.kind, n.args = structureNode, d.terms(t.Args, where)
		n.class = &class{kinds: record, waiting: []*node{n}}
	case syntax.Branch:
		d.branch(n, t, where)
	case syntax.Cast:
		d.cast(n, t, where)
	case syntax.Aggregate:
		d.aggregate(n, t)
	default:
		if d.isCompound(t) {
			return d.compound(t, where, 1)
		}
		d.call(n, t, max(where, inExpression))
	}
	return n
}

func (d *drafter) terms(terms []*syntax.Term, where place) []*node {
	nodes := make([]*node, len(terms))
	for i, t := range terms {
		nodes[i] = d.term(t, where)
	}
	return nodes
}

func (c *checker) misplacedWildcard(pos ir.Position) {
	c.refuse(pos, "use a variable that the body binds", "_ has no value here")
}

func (d *drafter) branch(n *node, t *syntax.Term, where place) {
	switch b := d.branches[t.Text]; {
	case b == nil:
		d.refuse(t.Pos, closest(t.Text, d.branches), "unknown branch %s", t.Text)
	case len(t.Args) != len(b.fields):
		d.fail(t.Pos, "branch %s has %d fields, not %d", t.Text, len(b.fields), len(t.Args))
	default:
		n.kind, n.text, n.class, n.args = structureNode, "$"+t.Text, b.owner.class(), d.terms(t.Args, where)
		d.typeRecord(n, b.shape)
	}
}

func (d *drafter) compound(t *syntax.Term, where place, depth int) *node {
	d.spend(t.Pos)
	if where == inHead {
		d.refuse(t.Pos, "bind it to a variable in the body, or use a record", "a head cannot build the compound %s", t.Text)
	}
	if depth > program.MaxCompoundDepth {
		d.fail(t.Pos, "compounds nest more than %d deep", program.MaxCompoundDepth)
	}
	if len(t.Args) < 1 || len(t.Args) > maxColumns {
		d.fail(t.Pos, "a compound has from 1 to %d arguments", maxColumns)
	}
	n := &node{pos: t.Pos, kind: structureNode, text: t.Text, class: &class{kinds: compound}, matchOnly: true}
	n.shape = d.functor(t.Text, len(t.Args)).shape
	for i, arg := range t.Args {
		if arg.Kind == syntax.Application && !d.isFunction(arg) {
			n.args = append(n.args, d.compound(arg, where, depth+1))
		} else {
			n.args = append(n.args, d.term(arg, where))
		}
		d.expect(n.args[i], n.shape.fields[i].inferred)
	}
	return n
}

func (d *drafter) aggregate(n *node, t *syntax.Term) {
	n.kind = aggregateNode
	if d.scope.depth == maxAggregateDepth {
		d.refuse(t.Pos, "name the inner ones as relations", "aggregates nest more than %d deep", maxAggregateDepth)
		return
	}
	alternatives := d.expand(t.Body, false)
	if len(alternatives) != 1 {
		d.refuse(t.Pos, "name the disjunction as a relation", "%s cannot range over a disjunction", t.Text)
		return
	}
	value, body := d.exposeWitnesses(t.Args, alternatives[0])
	n.body = d.enter(value, body)
	n.args = d.terms(value, inExpression)
	d.scope = d.scope.parent
	switch t.Text {
	case "count":
		n.class.kinds = number
	case "mean":
		d.restrict(n.args[0], numeric)
		n.class.kinds = float
	case "sum":
		d.restrict(n.args[0], numeric)
		n.class = n.args[0].class
	default:
		d.restrict(n.args[0], scalar)
		n.class = n.args[0].class
	}
}
