package check

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
)

// signature describes an operator or a function.
type signature struct {
	params []kinds
	// result is 0 if the result and all the arguments have one type.
	result kinds
	// variadic functions take any more arguments, and fold them from the left.
	variadic bool
	lower    lowerCall
}

// lowerCall returns the value of a call whose arguments have been lowered.
type lowerCall func(l *lowering, n *node, args []program.Expr) program.Expr

func plain(op program.Op) lowerCall {
	return func(_ *lowering, n *node, args []program.Expr) program.Expr { return n.call(op, args...) }
}

func (n *node) call(op program.Op, args ...program.Expr) *program.Call {
	return &program.Call{Pos: n.pos, Op: op, Type: n.class.settled(), Args: args}
}

func binary(lower lowerCall, k kinds) signature {
	return signature{params: []kinds{k, k}, lower: lower}
}

func unary(lower lowerCall, k, result kinds) signature {
	return signature{params: []kinds{k}, result: result, lower: lower}
}

func signatures() map[string]signature {
	all := map[string]signature{
		"+": binary(lowerPlus, scalar), "-": binary(plain(program.Subtract), numeric),
		"*": binary(plain(program.Multiply), numeric), "/": binary(plain(program.Divide), numeric),
		"%": binary(plain(program.Remainder), integer), "^": binary(plain(program.Power), numeric),

		"band": binary(plain(program.BitAnd), integer), "bor": binary(plain(program.BitOr), integer),
		"bxor": binary(plain(program.BitXor), integer), "bnot": unary(plain(program.BitNot), integer, 0),
		"bshl": binary(plain(program.ShiftLeft), integer), "bshr": binary(plain(program.ShiftRight), integer),
		"bshru": binary(plain(program.ShiftRightUnsigned), integer),
		"land":  binary(logical(program.BitAnd), integer), "lor": binary(logical(program.BitOr), integer),
		"lxor": binary(logical(program.BitXor), integer), "lnot": unary(lowerNot, integer, 0),

		"min":    {params: []kinds{scalar, scalar}, variadic: true, lower: plain(program.Min)},
		"max":    {params: []kinds{scalar, scalar}, variadic: true, lower: plain(program.Max)},
		"cat":    {params: []kinds{symbol}, variadic: true, lower: plain(program.Concat)},
		"strlen": unary(plain(program.Length), symbol, number),
		"substr": {params: []kinds{symbol, number, number}, result: symbol, lower: plain(program.Substring)},

		"to_string": unary(lowerConversion, scalar, symbol), "to_number": unary(lowerConversion, scalar, number),
		"to_unsigned": unary(lowerConversion, scalar, unsigned), "to_float": unary(lowerConversion, scalar, float),
		"ord": unary(lowerOrdinal, anyKind, number), "abs": unary(lowerAbsolute, numeric, 0), "pow": binary(plain(program.Power), numeric),
		"range":   {params: []kinds{numeric, numeric, numeric}, lower: lowerRange},
		"autoinc": {result: number, lower: lowerCounter},
	}
	for _, f := range program.Functions() {
		all[string(f)] = signature{params: slices.Repeat([]kinds{float}, f.Arity()), lower: lowerMath}
	}
	return all
}

func (c *checker) signatureOf(t *syntax.Term) (s signature, isKnown bool) {
	s, isKnown = c.signatures[t.Text]
	switch {
	case t.Text == "-" && len(t.Args) == 1:
		s = unary(plain(program.Negate), numeric, 0)
	case t.Text == "range" && len(t.Args) == 2:
		s.params = s.params[:2]
	}
	return s, isKnown
}

// isCompound reports whether an application builds a compound that some column declares.
func (c *checker) isCompound(t *syntax.Term) bool {
	f := c.functors[functorKey{t.Text, len(t.Args)}]
	return t.Kind == syntax.Application && f != nil && f.declared
}

// isFunction reports whether an application inside a compound is a call.
func (c *checker) isFunction(t *syntax.Term) bool {
	s, isKnown := c.signatureOf(t)
	return isKnown && !c.isCompound(t) && (s.variadic || len(s.params) == len(t.Args))
}

func (d *drafter) call(n *node, t *syntax.Term, where place) {
	s, isKnown := d.signatureOf(t)
	switch {
	case isHeadFold(t):
		d.refuse(t.Pos, "elsewhere write it as in: sum x : { r(x) }", "%s(...) must be a whole argument of the head", t.Text)
		return
	case !isKnown:
		d.refuse(t.Pos, closest(t.Text, d.signatures), "unknown function %s", t.Text)
		return
	case len(t.Args) < len(s.params) && s.variadic:
		d.fail(t.Pos, "%s takes at least %d arguments", t.Text, len(s.params))
		return
	case len(t.Args) != len(s.params) && !s.variadic:
		d.fail(t.Pos, "%s takes %d arguments, not %d", t.Text, len(s.params), len(t.Args))
		return
	case t.Text == "autoinc" && d.scope.depth > 0:
		d.refuse(t.Pos, "number the tuples in a relation of their own", "an aggregate cannot hold autoinc()")
	}
	d.apply(n, s, d.terms(t.Args, where))
}

func (d *drafter) apply(n *node, s signature, args []*node) {
	n.kind, n.signature, n.args = callNode, s, args
	if s.result != 0 {
		n.class.kinds = s.result
	}
	for i, arg := range n.args {
		d.restrict(arg, s.params[min(i, len(s.params)-1)])
		if s.result == 0 {
			d.expect(arg, n.class)
		}
	}
}

// constraint makes a goal of match or contains, and reports whether the atom is one of them.
func (d *drafter) constraint(atom *syntax.Term, negated bool) bool {
	lower := map[string]lowerCall{"match": lowerMatch, "contains": plain(program.Contains)}[atom.Text]
	if lower == nil || d.relations[atom.Text] != nil {
		return false
	}
	if len(atom.Args) != 2 {
		d.fail(atom.Pos, "%s takes 2 arguments, not %d", atom.Text, len(atom.Args))
		return true
	}
	holds := &node{pos: atom.Pos, text: atom.Text, class: &class{}}
	d.apply(holds, signature{params: []kinds{symbol, symbol}, result: number, lower: lower}, d.terms(atom.Args, inExpression))
	zero := &node{pos: atom.Pos, text: "0", class: holds.class}
	d.scope.goals = append(d.scope.goals, goal{pos: atom.Pos, comparison: comparisonOf("!=", negated), args: []*node{holds, zero}})
	return true
}

func lowerMatch(l *lowering, n *node, args []program.Expr) program.Expr {
	if pattern, isConstant := args[0].(program.Value); isConstant {
		if _, err := program.CompilePattern(pattern.Text); err != nil {
			l.refuse(n.args[0].pos, "write it without back-references and look-around", "cannot use the pattern %.60q: %w", pattern.Text, err)
		}
	}
	return n.call(program.Matches, args...)
}

func lowerPlus(_ *lowering, n *node, args []program.Expr) program.Expr {
	if n.class.settled() == program.Symbol {
		return n.call(program.Concat, args...)
	}
	return n.call(program.Add, args...)
}

// truthOf returns 1 for an integer other than zero.
func (n *node) truthOf(e program.Expr) program.Expr {
	return n.call(program.Differs, e, program.Value{Type: n.class.settled()})
}

func logical(op program.Op) lowerCall {
	return func(_ *lowering, n *node, args []program.Expr) program.Expr {
		return n.call(op, n.truthOf(args[0]), n.truthOf(args[1]))
	}
}

func lowerNot(_ *lowering, n *node, args []program.Expr) program.Expr {
	return n.call(program.BitXor, n.truthOf(args[0]), program.Value{Type: n.class.settled(), Bits: 1})
}

func lowerAbsolute(l *lowering, n *node, args []program.Expr) program.Expr {
	if n.class.settled() == program.Unsigned {
		return args[0]
	}
	value := l.simple(args[0])
	return n.call(program.Max, value, n.call(program.Negate, value))
}

func lowerMath(_ *lowering, n *node, args []program.Expr) program.Expr {
	call := n.call(program.Math, args...)
	call.Function = program.Function(n.text)
	return call
}

func lowerConversion(l *lowering, n *node, args []program.Expr) program.Expr {
	switch from, to := l.rule.TypeOf(args[0]), n.class.settled(); {
	case from == to:
		return args[0]
	case to == program.Symbol:
		return n.call(program.ToString, args...)
	case from == program.Symbol:
		return n.call(program.Parse, args...)
	default:
		return n.call(program.Convert, args...)
	}
}

func lowerOrdinal(l *lowering, n *node, args []program.Expr) program.Expr {
	switch from, to := l.rule.TypeOf(args[0]), n.class.settled(); {
	case from == to:
		return args[0]
	case to >= program.Symbol:
		l.refuse(n.pos, "use to_string, or join with a relation that holds both", "type error: a %s cannot be cast to a %s", from, to)
		return program.Value{Type: to}
	case from >= program.Symbol && to == program.Float:
		l.refuse(n.pos, "use to_float", "type error: a %s cannot be cast to a float", from)
		return program.Value{Type: to}
	case from >= program.Symbol:
		return n.call(program.Ordinal, args...)
	default:
		return n.call(program.Reinterpret, args...)
	}
}

// cast gives a value another type. Between primitive types it keeps the bits, as ord does.
func (d *drafter) cast(n *node, t *syntax.Term, where place) {
	n.kind, n.args, n.signature = castNode, d.terms(t.Args, where), signature{lower: lowerOrdinal}
	n.class = d.resolve(syntax.Name{Pos: t.Pos, Text: t.Text}, 0).class()
	// What has no type of its own takes the cast's.
	inner := n.args[0]
	isOpen := inner.kind == constantNode || inner.kind == structureNode || inner.kind == wildcardNode
	if isOpen && inner.class.root().kinds&n.class.kinds != 0 || n.class.kinds&(symbol|record|algebraic) != 0 {
		d.expect(inner, n.class)
	}
}

// withoutCasts strips the casts that change nothing but the subtype.
func (n *node) withoutCasts() *node {
	for n.kind == castNode && n.class.settled() == n.args[0].class.settled() {
		n = n.args[0]
	}
	return n
}

func lowerRange(l *lowering, n *node, args []program.Expr) program.Expr {
	for i := range args {
		args[i] = l.simple(args[i])
	}
	v := l.fresh("", n.class.settled())
	l.require(&program.Range{Var: v, Bounds: args})
	return v
}

func lowerCounter(l *lowering, _ *node, _ []program.Expr) program.Expr {
	l.counters = append(l.counters, l.fresh("", program.Number))
	return l.counters[len(l.counters)-1]
}
