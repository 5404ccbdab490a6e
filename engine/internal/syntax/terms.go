package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

func (c *converter) body(parsed *bodySyntax) *Formula {
	var alternatives []*Formula
	for _, alternative := range parsed.Alternatives {
		var parts []*Formula
		for _, l := range alternative.Literals {
			parts = append(parts, c.literal(l))
		}
		alternatives = append(alternatives, connect(And, parts))
	}
	return connect(Or, alternatives)
}

func connect(kind FormulaKind, parts []*Formula) *Formula {
	if len(parts) == 1 {
		return parts[0]
	}
	return &Formula{Pos: parts[0].Pos, Kind: kind, Parts: parts}
}

func (c *converter) literal(l *literal) *Formula {
	formula := c.positiveLiteral(l)
	if len(l.Negations)%2 == 1 {
		return &Formula{Pos: position(l.Pos), Kind: Not, Parts: []*Formula{formula}}
	}
	return formula
}

func (c *converter) positiveLiteral(l *literal) *Formula {
	if l.Right != nil {
		return &Formula{
			Pos: position(l.Operator.Pos), Kind: Comparison, Operator: l.Operator.Value,
			Terms: []*Term{c.expression(l.Left), c.expression(l.Right)},
		}
	}
	if first := l.Left.First; first.Bracketed != nil && first.Prefixes == nil && l.Left.Rest == nil {
		return c.body(first.Bracketed)
	}
	term := c.expression(l.Left)
	if term.Kind == Variable && (term.Text == "true" || term.Text == "false") {
		return Truth(term.Pos, term.Text == "true")
	}
	if term.Kind != Application {
		c.fail(ir.Errorf(position(l.Pos), "syntax error: expected an atom or a comparison").
			WithRemedy("write r() for an atom without columns"))
	}
	return atomFormula(term)
}

// Truth returns a formula that always holds, or never.
func Truth(pos ir.Position, holds bool) *Formula {
	zero, operator := &Term{Pos: pos, Kind: Integer, Text: "0"}, "!="
	if holds {
		operator = "="
	}
	return &Formula{Pos: pos, Kind: Comparison, Operator: operator, Terms: []*Term{zero, zero}}
}

func atomFormula(application *Term) *Formula {
	application.Kind = Predicate
	return &Formula{Pos: application.Pos, Kind: Atom, Terms: []*Term{application}}
}

func (c *converter) atom(a *atomSyntax) *Term {
	return &Term{Pos: position(a.Pos), Kind: Predicate, Text: a.Name, Args: c.expressions(a.Args)}
}

func (c *converter) expressions(parsed []*expression) []*Term {
	terms := make([]*Term, len(parsed))
	for i, e := range parsed {
		terms[i] = c.expression(e)
	}
	return terms
}

func (c *converter) expression(e *expression) *Term {
	climber := climber{converter: c, rest: e.Rest}
	return climber.binary(e.First, 0)
}

// climber turns a flat list of operators into a tree by precedence climbing.
type climber struct {
	*converter
	rest []*infix
}

// precedence is higher for operators that bind more tightly. Power, which binds
// more tightly than the prefixes, is not ranked here.
func precedence(operator string) int {
	loosestFirst := [][]string{
		{"lor"}, {"lxor"}, {"land"}, {"bor"}, {"bxor"}, {"band"}, {"bshl", "bshr", "bshru"}, {"+", "-"}, {"*", "/", "%"},
	}
	return slices.IndexFunc(loosestFirst, func(level []string) bool { return slices.Contains(level, operator) })
}

func (c *climber) take() *infix {
	next := c.rest[0]
	c.rest = c.rest[1:]
	return next
}

func (c *climber) binary(first *operand, loosest int) *Term {
	left := c.unary(first)
	for len(c.rest) > 0 && precedence(c.rest[0].Operator) >= loosest {
		next := c.take()
		left = next.apply(left, c.binary(next.Operand, precedence(next.Operator)+1))
	}
	return left
}

func (i *infix) apply(left, right *Term) *Term {
	return &Term{Pos: position(i.Pos), Kind: Operation, Text: i.Operator, Args: []*Term{left, right}}
}

func (c *climber) unary(o *operand) *Term {
	term := c.primary(o)
	if len(c.rest) > 0 && c.rest[0].Operator == "^" {
		next := c.take()
		term = next.apply(term, c.unary(next.Operand))
	}
	for _, prefix := range slices.Backward(o.Prefixes) {
		isNumeral := term.Kind == Integer || term.Kind == Real
		if prefix == "-" && isNumeral && !strings.HasPrefix(term.Text, "-") {
			// The least number has no positive counterpart to negate.
			term.Text = "-" + term.Text
			continue
		}
		term = &Term{Pos: position(o.Pos), Kind: Operation, Text: prefix, Args: []*Term{term}}
	}
	return term
}

func (c *converter) primary(o *operand) *Term {
	pos := position(o.Pos)
	switch {
	case o.Applied && o.Name == "as":
		return c.cast(pos, c.expressions(o.Args))
	case o.Dollar && o.Branch == "":
		return &Term{Pos: pos, Kind: Application, Text: "autoinc"}
	case o.Dollar:
		return &Term{Pos: pos, Kind: Branch, Text: o.Branch, Args: c.expressions(o.Members)}
	case o.Address != "":
		return c.address(pos, o.Address)
	case o.Applied:
		return &Term{Pos: pos, Kind: Application, Text: o.Name, Args: c.expressions(o.Args)}
	case o.Name == "_":
		return &Term{Pos: pos, Kind: Wildcard, Text: o.Name}
	case o.Name == "nil":
		return &Term{Pos: pos, Kind: Nil, Text: o.Name}
	case o.Name != "":
		return &Term{Pos: pos, Kind: Variable, Text: o.Name}
	case o.Integer != "":
		return &Term{Pos: pos, Kind: Integer, Text: o.Integer}
	case o.Real != "":
		return &Term{Pos: pos, Kind: Real, Text: o.Real}
	case o.String != "":
		return &Term{Pos: pos, Kind: String, Text: c.unquote(pos, o.String)}
	case o.IsRecord:
		return &Term{Pos: pos, Kind: Record, Args: c.expressions(o.Fields)}
	case o.Bracketed != nil:
		return c.bracketed(pos, o.Bracketed)
	default:
		return c.aggregate(pos, o.Aggregate)
	}
}

func (c *converter) cast(pos ir.Position, args []*Term) *Term {
	if len(args) != 2 || args[1].Kind != Variable {
		c.fail(ir.Errorf(pos, "syntax error: as takes a value and the name of a type"))
		return &Term{Pos: pos}
	}
	return &Term{Pos: pos, Kind: Cast, Text: args[1].Text, Args: args[:1]}
}

// address reads an IPv4 address as the integer of its four bytes.
func (c *converter) address(pos ir.Position, text string) *Term {
	var number uint64
	for part := range strings.SplitSeq(text, ".") {
		octet, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			c.fail(ir.Errorf(pos, "%.40s is not an IP address", text))
		}
		number = number<<8 | octet
	}
	return &Term{Pos: pos, Kind: Integer, Text: strconv.FormatUint(number, 10)}
}

func (c *converter) bracketed(pos ir.Position, inside *bodySyntax) *Term {
	literals := inside.Alternatives[0].Literals
	only := literals[0]
	if len(inside.Alternatives) > 1 || len(literals) > 1 || only.Negations != nil || only.Right != nil {
		c.fail(ir.Errorf(pos, "syntax error: expected one expression between these brackets"))
	}
	return c.expression(only.Left)
}

func (c *converter) aggregate(pos ir.Position, a *aggregateSyntax) *Term {
	term := &Term{Pos: pos, Kind: Aggregate, Text: a.Fold}
	if a.Value != nil {
		term.Args = []*Term{c.expression(a.Value)}
	} else if a.Fold != "count" {
		c.fail(ir.Errorf(pos, "syntax error: %s needs an expression before the colon", a.Fold))
	}
	if a.Body != nil {
		term.Body = c.body(a.Body)
	} else {
		term.Body = atomFormula(c.atom(a.Atom))
	}
	return term
}
