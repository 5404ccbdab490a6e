package enginetest

import (
	"fmt"
	"strconv"
	"strings"
)

// text is one piece of a program in both languages.
type text struct{ datalog, gringo string }

func both(s string) text { return text{s, s} }

// fill puts parts in place of each %s of a pattern.
func (pattern text) fill(parts ...text) text {
	return text{
		fmt.Sprintf(pattern.datalog, each(parts, func(t text) any { return t.datalog })...),
		fmt.Sprintf(pattern.gringo, each(parts, func(t text) any { return t.gringo })...),
	}
}

func commas(parts []text) text {
	return text{
		strings.Join(each(parts, func(t text) string { return t.datalog }), ", "),
		strings.Join(each(parts, func(t text) string { return t.gringo }), ", "),
	}
}

func apply(name string, args ...text) text { return both(name + "(%s)").fill(commas(args)) }

func record(first, second text) text { return text{"[%s, %s]", "(%s, %s)"}.fill(first, second) }

func fieldsOf(t columnType) []columnType {
	if t == pair {
		return []columnType{number, symbol}
	}
	return []columnType{number, list}
}

func (g *generator) constant(t columnType) text {
	switch t {
	case figure:
		return g.branch(g.constant)
	case list:
		return both("nil")
	case pair:
		return record(g.constant(number), g.constant(symbol))
	case symbol:
		return both(strconv.Quote(g.value(t).Text))
	case unsigned:
		return both(g.value(t).String() + "u")
	case float:
		return both(strconv.FormatFloat(g.value(t).Float(), 'e', -1, 64))
	default:
		return both("(" + g.value(t).String() + ")")
	}
}

// operand is a bound variable if there is one, and seldom a constant.
func (b *body) operand(t columnType) text {
	if len(b.bound[t]) == 0 || b.chance(8) {
		return b.constant(t)
	}
	return pick(b.generator, b.bound[t]...)
}

// expression has finitely many values in a recursive rule, however often that is applied.
func (b *body) expression(t columnType) text {
	switch {
	case t == number && (b.recursive || !b.exotic(50)):
		return text{"%s %% 5", `%s \ 5`}.fill(b.integer(t))
	case t == number, t == unsigned && !b.recursive:
		return b.integer(t)
	case t == symbol && b.dialect == Full:
		return b.symbolic()
	case t == figure:
		return b.branch(b.operand)
	case t == float && !b.recursive && b.chance(30):
		return apply(pick(b.generator, "floor", "abs", "sqrt", "round"), apply("to_float", b.operand(pick(b.generator, number, unsigned, float))))
	case t == float && !b.recursive:
		return both("(%s "+pick(b.generator, "+", "-", "*")+" %s)").fill(b.operand(t), b.operand(t))
	case t == pair, t == list && !b.recursive:
		fields := each(fieldsOf(t), b.operand)
		return record(fields[0], fields[1])
	default:
		return b.operand(t)
	}
}

func (b *body) integer(t columnType) text {
	left, right := b.operand(t), b.operand(t)
	switch {
	case t == number && b.exotic(8):
		return apply("strlen", b.operand(symbol))
	case b.exotic(8):
		return apply("to_"+string(t), b.operand(pick(b.generator, number, unsigned, float)))
	case b.exotic(4):
		return apply("as", b.operand(pick(b.generator, number, unsigned, figure)), both(string(t)))
	case b.exotic(10):
		return both(pick(b.generator, "(%s land %s)", "(%s lor %s)", "(%s lxor lnot %s)", "abs(%s - %s)")).fill(left, right)
	case b.exotic(20):
		pattern := pick(b.generator, "(%s bshl %s)", "(%s bshr %s)", "(%s bshru %s)", "(%s ^ (%s band 7))", "min(%s, %s)", "max(%s, %s)")
		return both(pattern).fill(left, right)
	case b.chance(20):
		if !b.exotic(5) {
			b.add(both("%s != 0").fill(right))
		}
		return pick(b.generator, both("(%s / %s)"), text{"(%s %% %s)", `(%s \ %s)`}).fill(left, right)
	default:
		return pick(b.generator, both("(%s + %s)"), both("(%s - %s)"), both("(%s * %s)"), both("(-(%s * 2) + %s)"),
			text{"(%s band bnot %s)", "(%s & ~%s)"}, text{"(%s bor %s)", "(%s ? %s)"}, text{"(%s bxor %s)", "(%s ^ %s)"},
		).fill(left, right)
	}
}

func (b *body) symbolic() text {
	left, right := b.operand(symbol), b.operand(symbol)
	whole := pick(b.generator, apply("cat", left, right), both("(%s + %s)").fill(left, right), apply("max", left, right), apply("to_string", b.operand(number)))
	if b.recursive {
		return apply("substr", whole, both("1"), both("1"))
	}
	return pick(b.generator, whole, apply("substr", whole, b.operand(number), b.operand(number)))
}

// term is an argument that binds nothing.
func (b *body) term(t columnType) text {
	if b.chance(25) || t.isRecord() && len(b.bound[t]) == 0 {
		return b.expression(t)
	}
	return b.operand(t)
}
