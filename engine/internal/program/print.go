package program

import (
	"fmt"
	"strconv"
	"strings"
)

func (c Comparison) String() string { return [...]string{"=", "!=", "<", "<=", ">", ">="}[c] }

func (f Fold) String() string { return [...]string{"sum", "min", "max"}[f] }

func (o Op) String() string {
	return [...]string{
		Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Remainder: "%", Power: "^", Negate: "-",
		BitAnd: "band", BitOr: "bor", BitXor: "bxor", BitNot: "bnot",
		ShiftLeft: "bshl", ShiftRight: "bshr", ShiftRightUnsigned: "bshru", Min: "min", Max: "max",
		Concat: "cat", Length: "strlen", Substring: "substr",
		ToString: "to_string", Convert: "convert", Parse: "parse", Reinterpret: "as", MakeRecord: "record",
		Math: "math", Ordinal: "ord", Differs: "differs", Contains: "contains", Matches: "match",
	}[o]
}

// String shows r much as it would be written.
func (r *Rule) String() string {
	if r.Subsumes {
		return r.formatLiteral(r.Body[0]) + " <= " + r.formatLiteral(r.Body[1]) + " :- " + r.formatBody(r.Body[2:]) + "."
	}
	if len(r.Body) == 0 {
		return r.formatLiteral(&r.Head) + "."
	}
	return r.formatLiteral(&r.Head) + " :- " + r.formatBody(r.Body) + "."
}

func (r *Rule) formatBody(body []Literal) string {
	parts := make([]string, len(body))
	for i, l := range body {
		parts[i] = r.formatLiteral(l)
	}
	return strings.Join(parts, ", ")
}

func (r *Rule) formatLiteral(l Literal) string {
	switch l := l.(type) {
	case *Atom:
		return l.Relation.Name + "(" + r.formatList(l.Args) + ")"
	case *Negation:
		return "!" + r.formatLiteral(&l.Atom)
	case *Compare:
		return fmt.Sprintf("%s %s %s", r.formatExpr(l.Left), l.Op, r.formatExpr(l.Right))
	case *Assign:
		return r.formatExpr(l.Var) + " = " + r.formatExpr(l.Value)
	case *Match:
		return r.formatRecord(l.Shape, l.Fields) + " = " + r.formatExpr(l.Record)
	case *Range:
		return r.formatExpr(l.Var) + " = range(" + r.formatList(l.Bounds) + ")"
	default:
		a := l.(*Aggregate)
		return fmt.Sprintf("%s = %s %s : { %s }", r.formatExpr(a.Result), a.Fold, r.formatExpr(a.Value), r.formatBody(a.Body))
	}
}

func (r *Rule) formatExpr(e Expr) string {
	switch e := e.(type) {
	case Var:
		if e == Any {
			return "_"
		}
		return r.Variables[e].Name
	case Value:
		if e.Type == Symbol {
			return strconv.Quote(e.Text)
		}
		return e.String()
	default:
		return r.formatCall(e.(*Call))
	}
}

func (r *Rule) formatCall(c *Call) string {
	switch {
	case c.Op == MakeRecord:
		return r.formatRecord(c.Shape, c.Args)
	case c.Op == Math:
		return string(c.Function) + "(" + r.formatList(c.Args) + ")"
	case c.Op == Convert || c.Op == Parse:
		return "to_" + c.Type.String() + "(" + r.formatList(c.Args) + ")"
	case c.Op <= Power:
		return fmt.Sprintf("(%s %s %s)", r.formatExpr(c.Args[0]), c.Op, r.formatExpr(c.Args[1]))
	default:
		return c.Op.String() + "(" + r.formatList(c.Args) + ")"
	}
}

func (r *Rule) formatRecord(shape *Shape, fields []Expr) string {
	opening, closing := shape.Brackets()
	return opening + r.formatList(fields) + closing
}

func (r *Rule) formatList(exprs []Expr) string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = r.formatExpr(e)
	}
	return strings.Join(parts, ", ")
}
