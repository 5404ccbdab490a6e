package check

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/ir"
)

// lowering builds one rule of the normal form.
type lowering struct {
	*checker
	rule    *program.Rule
	numbers map[*variable]program.Var
	sources map[program.Var]*variable
	// pending is the body being built, in no particular order.
	pending []requirement
	// counters are the variables that stand for calls of autoinc().
	counters []program.Expr
}

func (c *checker) newLowering(pos ir.Position) *lowering {
	return &lowering{
		checker: c, rule: &program.Rule{Pos: pos},
		numbers: map[*variable]program.Var{}, sources: map[program.Var]*variable{},
	}
}

func (c *checker) lower(d *draft) {
	l := c.newLowering(d.head.pos)
	l.body(d.body, false)
	if d.subsumes {
		if l.counters != nil {
			l.fail(d.head.pos, "a subsumption cannot hold autoinc()")
		}
		l.emitSubsumption()
		return
	}
	r := d.head.relation.Relation
	args := make([]program.Expr, len(d.head.args))
	for i, n := range d.head.args {
		args[i] = l.simple(l.value(n))
	}
	if l.counters != nil {
		l.numberMatches(r)
	} else {
		l.rule.Orders = l.orders(d.plans)
	}
	fact, isGround := constants(args)
	switch {
	case d.fold != nil && keepsBest(d.fold):
		c.keepBest(r, d)
		l.emit(r, args)
	case d.fold != nil:
		l.emitFold(r, args, d)
	case isGround && len(l.pending) == 0:
		r.Facts = append(r.Facts, fact)
	default:
		l.emit(r, args)
	}
}

// orders keeps the plans that name each positive atom of the pending body once.
func (l *lowering) orders(plans []syntax.Plan) map[int][]int {
	var written []int
	for _, required := range l.pending {
		if _, ok := required[0].literal.(*program.Atom); ok {
			written = append(written, len(written)+1)
		}
	}
	orders := map[int][]int{}
	for _, plan := range plans {
		if !slices.Equal(slices.Sorted(slices.Values(plan.Order)), written) {
			l.warn(plan.Pos, "number them from 1", "this order is ignored, as it does not list the rule's %d positive atoms", len(written))
			continue
		}
		for _, atom := range plan.Order {
			orders[plan.Version] = append(orders[plan.Version], atom-1)
		}
	}
	return orders
}

// emit completes the rule.
func (l *lowering) emit(r *program.Relation, args []program.Expr) {
	l.rule.Head = program.Atom{Pos: l.rule.Pos, Relation: r, Args: args}
	l.rule.Body = l.schedule(0, args)
	l.rules = append(l.rules, l.rule)
}

func (l *lowering) fresh(name string, t program.Type) program.Var {
	l.spend(l.rule.Pos)
	v := program.Var(len(l.rule.Variables))
	if name == "" {
		name = fmt.Sprintf("_%d", v)
	}
	l.rule.Variables = append(l.rule.Variables, program.Variable{Name: name, Type: t})
	return v
}

func (l *lowering) variablesFor(columns []program.Column) []program.Expr {
	args := make([]program.Expr, len(columns))
	for i, column := range columns {
		args[i] = l.fresh(column.Name, column.Type)
	}
	return args
}

func (l *lowering) columnsFor(args []program.Expr) []program.Column {
	columns := make([]program.Column, len(args))
	for i, arg := range args {
		columns[i].Type = l.rule.TypeOf(arg)
		if v, ok := arg.(program.Var); ok {
			columns[i].Name = l.rule.Variables[v].Name
		}
	}
	return columns
}

// body lowers the goals of a scope. If dropWildcards is set, tuples that differ
// only under wildcards match once between them.
func (l *lowering) body(s *scope, dropWildcards bool) {
	for _, v := range s.variables {
		if v.alias == nil {
			l.numbers[v] = l.fresh(v.name, v.class.settled())
			l.sources[l.numbers[v]] = v
		}
	}
	for _, g := range s.goals {
		switch {
		case g.relation == nil:
			l.comparison(g)
		case g.negated:
			l.require(&program.Negation{Atom: *l.atom(g, slices.ContainsFunc(g.args, cannotBeBuilt))})
		default:
			l.require(l.atom(g, dropWildcards && slices.ContainsFunc(g.args, hasWildcard)))
		}
	}
}

func hasWildcard(n *node) bool {
	n = n.withoutCasts()
	return n.kind == wildcardNode || n.kind == structureNode && slices.ContainsFunc(n.args, hasWildcard)
}

// cannotBeBuilt reports whether n is a structure that only a match can test.
func cannotBeBuilt(n *node) bool {
	n = n.withoutCasts()
	return n.kind == structureNode && (n.matchOnly || hasWildcard(n))
}

func (l *lowering) atom(g goal, project bool) *program.Atom {
	r, args := g.relation.Relation, g.args
	if project {
		r, args = l.project(g)
	}
	return &program.Atom{Pos: g.pos, Relation: r, Args: l.patterns(args)}
}

func (l *lowering) comparison(g goal) {
	left, right := g.args[0].withoutCasts(), g.args[1].withoutCasts()
	if left.kind == structureNode {
		left, right = right, left // structures have no order, so the operator stays
	}
	switch {
	case g.comparison != program.Equal:
		l.require(&program.Compare{Op: g.comparison, Left: l.value(left), Right: l.value(right)})
	case left.kind == wildcardNode || right.kind == wildcardNode:
	case left.kind == structureNode && left.shape == right.shape && !left.matchOnly:
		for i, field := range left.args {
			l.comparison(goal{pos: g.pos, args: []*node{field, right.args[i]}})
		}
	case right.kind == structureNode:
		l.structure(l.variable(l.pattern(left)), right)
	default:
		l.equate(l.value(left), l.value(right))
	}
}

func (l *lowering) equate(left, right program.Expr) {
	var ways []program.Literal
	if v, ok := left.(program.Var); ok {
		ways = append(ways, &program.Assign{Var: v, Value: right})
	}
	if v, ok := right.(program.Var); ok {
		ways = append(ways, &program.Assign{Var: v, Value: left})
	}
	if ways == nil {
		ways = append(ways, &program.Compare{Op: program.Equal, Left: left, Right: right})
	}
	l.require(ways...)
}

// structure equates v with a record or a compound, by taking v apart or by
// building it.
func (l *lowering) structure(v program.Var, n *node) {
	fields := l.patterns(n.args)
	ways := []program.Literal{&program.Match{Record: v, Shape: n.shape.Shape, Fields: fields}}
	if !cannotBeBuilt(n) {
		ways = append(ways, &program.Assign{Var: v, Value: makeRecord(n, fields)})
	}
	l.require(ways...)
}

func makeRecord(n *node, fields []program.Expr) program.Expr {
	if values, ok := constants(fields); ok {
		return program.RecordValue(n.shape.Shape, values)
	}
	return &program.Call{Pos: n.pos, Op: program.MakeRecord, Type: program.Record, Args: fields, Shape: n.shape.Shape}
}

func constants(exprs []program.Expr) (program.Tuple, bool) {
	values := make(program.Tuple, len(exprs))
	for i, e := range exprs {
		value, ok := e.(program.Value)
		if !ok {
			return nil, false
		}
		values[i] = value
	}
	return values, true
}

func (l *lowering) patterns(nodes []*node) []program.Expr {
	exprs := make([]program.Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = l.pattern(n)
	}
	return exprs
}

// pattern lowers an argument of an atom to a variable, a value or Any.
func (l *lowering) pattern(n *node) program.Expr {
	switch n = n.withoutCasts(); n.kind {
	case wildcardNode:
		return program.Any
	case structureNode:
		v := l.fresh("", program.Record)
		l.structure(v, n)
		return v
	default:
		return l.simple(l.value(n))
	}
}

// simple names the result of a call.
func (l *lowering) simple(e program.Expr) program.Expr {
	if _, ok := e.(*program.Call); ok {
		return l.variable(e)
	}
	return e
}

func (l *lowering) variable(e program.Expr) program.Var {
	if v, ok := e.(program.Var); ok {
		return v
	}
	v := l.fresh("", l.rule.TypeOf(e))
	l.equate(v, e)
	return v
}

func (l *lowering) value(n *node) program.Expr {
	switch n.kind {
	case variableNode:
		return l.numbers[n.variable.root()]
	case constantNode:
		return l.constant(n)
	case wildcardNode:
		l.misplacedWildcard(n.pos)
		return program.Value{Type: n.class.settled()}
	case aggregateNode:
		return l.aggregate(n)
	}
	args := make([]program.Expr, len(n.args))
	for i, arg := range n.args {
		args[i] = l.value(arg)
	}
	if n.kind == structureNode {
		return makeRecord(n, args)
	}
	if !n.signature.variadic {
		return n.signature.lower(l, n, args)
	}
	result := args[0]
	for _, next := range args[1:] {
		result = n.signature.lower(l, n, []program.Expr{result, next})
	}
	return result
}

func (l *lowering) constant(n *node) program.Value {
	t := n.class.settled()
	switch t {
	case program.Symbol:
		return program.SymbolValue(n.text)
	case program.Record:
		return program.RecordValue(nil, nil)
	}
	value, ok := numeral(strings.TrimSuffix(n.text, "u"), t)
	if !ok {
		l.fail(n.pos, "%.40s is out of range for type %s", n.text, t)
	}
	return value
}

// numeral converts a literal. One in hexadecimal or binary gives the bits of a
// number, so it may have the highest set.
func numeral(text string, t program.Type) (program.Value, bool) {
	base := 10
	if strings.ContainsAny(text, "xb") {
		base = 0
	}
	if t == program.Float && base == 10 {
		f, err := strconv.ParseFloat(text, 64)
		return program.FloatValue(f), err == nil
	}
	const longest = 80 // 64 binary digits and some zeros
	if len(text) > longest {
		return program.Value{Type: t}, false
	}
	n, _ := new(big.Int).SetString(text, base)
	switch {
	case t == program.Float:
		f, _ := n.Float64()
		return program.FloatValue(f), true
	case t == program.Number && n.IsInt64():
		return program.NumberValue(n.Int64()), true
	default:
		return program.Value{Type: t, Bits: n.Uint64()}, n.IsUint64() && (t == program.Unsigned || base == 0)
	}
}
