package enginetest

import (
	"fmt"
	"strings"
)

// The parts of the language that only the Full dialect has.

func (g *generator) qualifier() string {
	if g.exotic(35) {
		return pick(g, " magic", " inline")
	}
	return ""
}

func (g *generator) branch(field func(columnType) text) text {
	switch g.IntN(3) {
	case 0:
		return both("$Dot")
	case 1:
		return apply("$Line", field(number))
	default:
		return apply("$Label", field(symbol), field(number))
	}
}

func (b *body) constraint() text {
	subject := b.operand(symbol)
	return both(pick(b.generator, "", "!") + "%s").fill(pick(b.generator,
		apply("contains", b.operand(symbol), subject),
		apply("match", both(pick(b.generator, `"a.*"`, `"[0-9]+|(ab?)*"`, `".. \\b\\w$"`)), subject),
		apply("match", b.operand(symbol), subject),
		both("ord(%s) = ord(%s)").fill(b.operand(symbol), subject),
		both("[%s, 1] = [2, %s]").fill(b.operand(number), b.operand(number)),
		both("true"),
	))
}

// sequence adds a range, which may also test a variable that is bound already.
func (b *body) sequence() {
	bounds := []text{both("%s %% 4").fill(b.operand(number)), both("%s %% 5").fill(b.operand(number))}
	if b.chance(40) {
		bounds = append(bounds, both("%s %% 3").fill(b.operand(number)))
	}
	subject := b.operand(number)
	if b.chance(70) {
		subject = b.bind(number)
	}
	b.add(both("%s = %s").fill(subject, apply("range", bounds...)))
}

func (b *body) witness() {
	key, local := b.operand(number), both(b.name("L"))
	pattern := "%s = " + pick(b.generator, "min", "max") + " %[2]s band 3 : { " + b.inputs[0].name + "(%[2]s, %[3]s), %[2]s != %[4]s }"
	b.add(both(pattern+", %[3]s != 3").fill(b.bind(number), local, b.bind(number), key))
}

// inequality adds a join, or the least or greatest value, within some bounds.
func (b *body) inequality() {
	key, low, high := pick(b.generator, both("_"), b.operand(number)), b.operand(number), b.operand(number)
	within := b.inputs[0].name + "(%[1]s, %[2]s), %[2]s " + pick(b.generator, ">", ">=", "<") + " %[3]s"
	if b.chance(50) {
		within += ", %[4]s + 2 " + pick(b.generator, ">", ">=") + " %[2]s"
	}
	if b.chance(50) {
		b.atoms++
		b.add(both(within).fill(key, b.bind(number), low, high))
		return
	}
	pattern := "%[5]s = " + pick(b.generator, "min", "max", "sum") + " %[2]s : { " + within + " }"
	b.add(both(pattern).fill(key, both(b.name("L")), low, high, b.bind(number)))
}

// plan gives the last rule some orders for its atoms.
func (g *generator) plan(atoms int) {
	var orders []string
	for version := range 1 + g.IntN(2) {
		order := each(g.Perm(atoms), func(atom int) text { return both(fmt.Sprint(atom + 1)) })
		orders = append(orders, fmt.Sprintf("%d: (%s)", version, commas(order).datalog))
	}
	fmt.Fprintf(&g.source, ".plan %s\n", strings.Join(orders, ", "))
}

// fill writes some rules for a relation, which may read itself.
func (g *generator) fill(r relation) relation {
	g.rule(r, nil)
	for range g.IntN(3) {
		g.rule(r, []relation{r})
	}
	return r
}

// writeFor writes some text with a relation for HEAD and the first input for EDGE.
func (g *generator) writeFor(r relation, source string) relation {
	g.source.WriteString(strings.NewReplacer("HEAD", r.name, "EDGE", g.inputs[0].name).Replace(source) + "\n")
	return r
}

func (g *generator) equivalence() relation {
	t := g.anyType()
	return g.fill(g.declareAs(" eqrel", t, t))
}

func (g *generator) choice() relation {
	domains := pick(g, "c0", "c1", "c0, c1", "(c0, c2), c1")
	return g.fill(g.declareAs(" choice-domain "+domains, g.anyType(), g.anyType(), g.scalarType()))
}

// subsumed keeps to partial orders, for which alone the language says what happens.
func (g *generator) subsumed() relation {
	return g.writeFor(g.fill(g.declare(number, number, g.anyType())), pick(g,
		"HEAD(x, a, z) <= HEAD(x, b, z) :- b < a.",
		"HEAD(x, a, _) <= HEAD(y, b, _) :- x < y, a <= b ; x <= y, a < b.",
		"HEAD(x, a, z) <= HEAD(x, b, z) :- a < b, EDGE(x, _). HEAD(_, a, _) <= HEAD(_, b, _) :- a < 0, b >= 0, !EDGE(0, _).",
	))
}

func (g *generator) numbered() relation {
	r, b := g.declare(g.anyType(), number), g.newBody()
	b.join(g.complete)
	g.write(both("%s :- %s").fill(apply(r.name, b.term(r.columns[0]), both(pick(g, "autoinc()", "$ + 1"))), commas(b.literals)))
	return r
}

func (g *generator) limited() relation {
	return g.writeFor(g.declare(number, number),
		fmt.Sprintf("HEAD(x, y) :- EDGE(x, y). HEAD(x, z + 1) :- HEAD(x, y), EDGE(y, z), z < 9. .limitsize HEAD(n=%d)", 1+g.IntN(20)))
}

func (g *generator) component() relation {
	return g.writeFor(g.declare(number, number), `#define HEAD_JOIN(a, b) a(x, y), b(y, z)
.comp HEAD_Base<T> { .decl step(x: T, y: T) overridable .decl path(x: T, y: T)
step(x, x) :- EDGE(x, _). path(x, y) :- step(x, y). path(x, z) :- HEAD_JOIN(path, step). }
.comp HEAD_Back : HEAD_Base<number> { .override step step(y, x) :- EDGE(x, y). }
.init HEAD_i = `+pick(g, "HEAD_Back", "HEAD_Base<number>")+`
HEAD(x, y) :- HEAD_i.path(x, y).`)
}
