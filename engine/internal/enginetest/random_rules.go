package enginetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// body is the body of a rule or an aggregate, as it grows.
type body struct {
	*generator
	recursive bool
	literals  []text
	atoms     int
	bound     map[columnType][]text
	// named and anonymous are gringo's variables for what the body's own atoms bind.
	named, anonymous []text
}

func (g *generator) newBody() *body { return &body{generator: g, bound: map[columnType][]text{}} }

// add puts a literal anywhere, as order has no meaning.
func (b *body) add(literal text) {
	b.literals = slices.Insert(b.literals, b.IntN(len(b.literals)+1), literal)
}

func (b *body) bind(t columnType) text {
	variable := both(b.name("V"))
	b.bound[t] = append(slices.Clip(b.bound[t]), variable)
	b.named = append(b.named, variable)
	return variable
}

// pattern is an argument of a positive atom.
func (b *body) pattern(t columnType) text {
	switch {
	case t == figure && b.chance(50):
		return b.branch(b.pattern)
	case t.isRecord() && t != figure && b.chance(50):
		fields := each(fieldsOf(t), b.pattern)
		return record(fields[0], fields[1])
	case b.chance(12):
		wildcard := text{"_", b.name("W")}
		b.anonymous = append(b.anonymous, wildcard)
		return wildcard
	case len(b.bound[t]) > 0 && b.chance(8*len(b.named)):
		return b.operand(t)
	default:
		return b.bind(t)
	}
}

// atom adds an atom whose first columns of type number hold keys.
func (b *body) atom(r relation, keys ...text) {
	b.atoms++
	b.add(apply(r.name, each(r.columns, func(t columnType) text {
		if t != number || len(keys) == 0 {
			return b.pattern(t)
		}
		key := keys[0]
		keys = keys[1:]
		return key
	})...))
}

// join adds atoms that form a cycle, a star around one key, or any shape.
func (b *body) join(candidates []relation) {
	graphs := slices.DeleteFunc(slices.Clone(candidates), func(r relation) bool {
		return len(r.columns) != 2 || r.columns[0] != number || r.columns[1] != number
	})
	switch b.IntN(8) {
	case 0:
		corners := each(slices.Repeat([]columnType{number}, 3+b.IntN(2)), b.bind)
		for i, corner := range corners {
			b.atom(pick(b.generator, graphs...), corner, corners[(i+1)%len(corners)])
		}
	case 1:
		key := b.bind(number)
		for range 3 {
			b.atom(pick(b.generator, graphs...), key)
		}
	default:
		for range pick(b.generator, 1, 1, 2, 2, 2, 3) {
			b.atom(pick(b.generator, candidates...))
		}
	}
}

func (b *body) comparison() text {
	t := b.anyType()
	if len(b.bound[t]) == 0 {
		t = number
	}
	operator := pick(b.generator, "=", "!=", "!=")
	if t.isRecord() {
		return both("%s "+operator+" %s").fill(pick(b.generator, b.bound[t]...), b.term(t))
	}
	operator = pick(b.generator, operator, "!=", "<", "<=", ">", ">=")
	return both("%s "+operator+" %s").fill(b.operand(t), b.term(t))
}

func (b *body) negation() text {
	r := pick(b.generator, b.complete...)
	return text{"!%s", "not %s"}.fill(apply(r.name, each(r.columns, func(t columnType) text {
		switch {
		case b.chance(15):
			return both("_")
		case t.isRecord() && t != figure && b.chance(30):
			return record(b.operand(number), both("_"))
		default:
			return b.term(t)
		}
	})...))
}

func (b *body) test() text {
	if b.exotic(12) {
		return b.constraint()
	}
	if b.chance(50) {
		return b.negation()
	}
	return b.comparison()
}

func (b *body) extras() {
	if b.exotic(8) {
		b.sequence()
	}
	if b.exotic(8) {
		b.witness()
	}
	if b.exotic(15) {
		b.inequality()
	}
	if b.chance(25) {
		b.aggregate()
	}
	if t := b.scalarType(); b.chance(20) {
		value := b.expression(t)
		b.add(both("%s = %s").fill(b.bind(t), value))
	}
	for range pick(b.generator, 0, 0, 1, 1, 2) {
		b.add(b.test())
	}
}

func (b *body) aggregate() {
	inner := &body{generator: b.generator, recursive: b.recursive, bound: maps.Clone(b.bound)}
	atoms := pick(b.generator, 1, 1, 2)
	for range atoms {
		var keys []text
		if b.chance(60) {
			keys = append(keys, b.operand(number))
		}
		inner.atom(pick(b.generator, b.complete...), keys...)
	}
	if b.chance(30) {
		inner.add(inner.test())
	}
	fold, t := pick(b.generator, "count", "sum", "min", "max"), b.scalarType()
	if fold == "count" || fold == "sum" && (t == symbol || b.recursive) {
		t = number
	}
	value := inner.term(t)
	if fold == "sum" && b.recursive {
		value = inner.expression(t) // summing an outer variable would feed on its own results
	}
	if t != symbol && b.exotic(15) && !b.recursive {
		fold, t = "mean", float
	}
	distinct := slices.Concat([]text{value}, inner.named)
	if fold == "count" || atoms == 1 {
		distinct = append(distinct, inner.anonymous...)
	}
	if fold == "count" {
		value = text{}
	}
	result, literals := b.bind(t), commas(inner.literals)
	b.add(text{
		fmt.Sprintf("%s = %s %s : { %s }", result.datalog, fold, value.datalog, literals.datalog),
		fmt.Sprintf("%[1]s = #%s { %s : %s }, #inf < %[1]s, %[1]s < #sup", result.gringo, fold, commas(distinct).gringo, literals.gringo),
	})
}

// rule writes a rule for r, which may read the members of its own stratum.
func (g *generator) rule(r relation, members []relation) {
	b := g.newBody()
	b.recursive = members != nil
	b.join(slices.Concat(g.complete, members, members, members))
	b.extras()
	head := apply(r.name, each(r.columns, b.term)...)
	if g.chance(88) {
		g.write(both("%s :- %s").fill(head, commas(b.literals)))
		if g.exotic(15) {
			g.plan(b.atoms)
		}
		return
	}
	either, or := b.test(), b.test()
	g.write(text{"%s :- %s, (%s ; %s)", "%[1]s :- %[2]s, %[3]s. %[1]s :- %[2]s, %[4]s"}.fill(head, commas(b.literals), either, or))
}

// headAggregate writes a relation with an aggregate in the head of its rule.
func (g *generator) headAggregate() relation {
	r, b := g.declare(g.scalarType(), number), g.newBody()
	b.join(g.complete)
	key, value, fold := b.operand(r.columns[0]), b.term(number), pick(g, "min", "max", "sum", "count")
	if g.exotic(15) {
		fold = "average"
	}
	head := text{
		fmt.Sprintf("%s(%s, %s(%s))", r.name, key.datalog, fold, value.datalog),
		fmt.Sprintf("%[1]s(K, T) :- m%[1]s(K, _, _), T = #%s { V, M : m%[1]s(K, V, M) }. m%[1]s(%[3]s, %s, match(%s))",
			r.name, fold, key.gringo, value.gringo, commas(slices.Concat(b.named, b.anonymous)).gringo),
	}
	g.write(both("%s :- %s").fill(head, commas(b.literals)))
	return r
}

// recursiveBest writes one or two relations that keep the least cost of a path, or
// with all signs reversed the greatest. Some rules are not monotone, so that the rounds matter.
func (g *generator) recursiveBest() []relation {
	members := []relation{g.declare(number, number, number)}
	if g.chance(30) {
		members = append(members, g.declare(number, number, number))
	}
	words := []string{"BEST", "min", "WORST", "max", "PLUS", "+", "BETTER", "<"}
	if g.chance(40) {
		words = []string{"BEST", "max", "WORST", "min", "PLUS", "-", "BETTER", ">"}
	}
	for _, r := range members {
		b := g.newBody()
		b.join(g.complete)
		rules := both("HEAD(%s, %s, BEST(0 PLUS (%s band 7))) :- %s.\n").
			fill(b.operand(number), b.operand(number), b.operand(number), commas(b.literals)).datalog
		rules += ".decl HEAD_via(x: number, y: number, cost: number) .decl HEAD_near(x: number, y: number)\n"
		for range 1 + g.IntN(2) {
			rules += pick(g,
				"HEAD(x, z, BEST(d)) :- PATH(x, y, d), EDGE(y, z).\n",
				"HEAD(x, z, BEST(d PLUS 1)) :- PATH(x, y, d), EDGE(y, z).\n",
				"HEAD(x, z, BEST(d PLUS (y band 3))) :- PATH(x, y, d), EDGE(y, z), d BETTER 0 PLUS 5.\n",
				"HEAD(x, z, BEST(WORST(d, 0 PLUS (z band 7)))) :- PATH(x, y, d), EDGE(y, z).\n",
				"HEAD(x, z, BEST(d * w)) :- PATH(x, y, d), EDGE(y, z), w = z band 3, w > 0.\n",
				"HEAD_via(x, z, d PLUS 1) :- PATH(x, y, d), EDGE(y, z). HEAD(x, z, BEST(d)) :- HEAD_via(x, z, d).\n",
				"HEAD_near(x, y) :- PATH(x, y, d), d BETTER 0 PLUS 4. HEAD(x, z, BEST(0)) :- HEAD_near(x, y), EDGE(y, z).\n",
				"HEAD(x, z, BEST(0 PLUS ((7 - d) band 7))) :- PATH(x, y, d), EDGE(y, z).\n",
				"HEAD(x, z, BEST(0 PLUS ((d bxor e) band 7))) :- PATH(x, y, d), HEAD(y, z, e), d != e.\n",
				"HEAD(x, z, BEST(d + e)) :- PATH(x, y, d), HEAD(y, z, e).\n",
			)
		}
		names := []string{"HEAD", r.name, "PATH", pick(g, members...).name, "EDGE", g.inputs[0].name}
		g.source.WriteString(strings.NewReplacer(slices.Concat(words, names)...).Replace(rules))
	}
	return members
}
