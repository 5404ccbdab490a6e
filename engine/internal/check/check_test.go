package check_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/ir"
)

const declarations = `.decl n, m(x: number)
.decl s(x: symbol)
.decl e(x: number, y: number)
.type P = [x: number, y: number]
.decl p(x: P)
.decl c(x: f/2)
`

// requireFault checks the fault in the line after the declarations. A "§" in the
// line marks where the error must point.
func requireFault(t *testing.T, marked, cause string) {
	t.Helper()
	before, after, hasMark := strings.Cut(declarations+marked, "§")
	_, err := check.Source(t.Context(), "test.dl", []byte(before+after), check.Options{})
	fault, ok := errors.AsType[*ir.Error](err)
	if !ok || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.80s\ngot %v, want %q", marked, err, cause)
		return
	}
	lines := strings.Split(before, "\n")
	want := ir.Position{File: "test.dl", Line: int32(len(lines)), Column: int32(len([]rune(lines[len(lines)-1])) + 1)}
	if hasMark && fault.Pos != want {
		t.Errorf("%.80s\n%v should be at %v", marked, err, want)
	}
}

func TestFaultsPointAtTheSource(t *testing.T) {
	for _, test := range []struct{ marked, cause string }{
		// Syntax.
		{`n(1)§`, "unexpected end of file"},
		{`n(1) §n(2).`, "unexpected 'n'"},
		{`n(x) :- m(x),§.`, "unexpected '.'"},
		{`n(x) :- m(x§.`, "expected ')'"},
		{`n(x) :- §x.`, "expected an atom or a comparison"},
		{`n(x) :- x = §(1, 2).`, "expected one expression"},
		{`n(x) :- x = §sum : m(_).`, "needs an expression"},
		{`s("é"). s(§"a).`, "does not end on its line"},
		{`s(§"\q").`, "unknown escape"},
		{`§/* n(1).`, "never ends"},
		{`n(1 §& 2).`, "unexpected character"},
		{`§.ouptut n`, "unknown directive .ouptut"},
		{`.decl r(x: number) §fast`, "unknown qualifier"},
		{`.decl r(x: §f/99999999999999999999)`, "from 1 to 128 arguments"},

		// Other dialects.
		{`§% a comment`, "start a comment with //"},
		{`.output n§. n(1).`, "only facts and rules end in a dot"},
		{`n(1). §?- n(x).`, "queries are not supported"},
		{`n(x) :- m(x), not §e(x, x).`, "negate with !"},
		{`n(x) :- m(x), x =§= 1.`, "the comparisons are"},
		{`n(x) :- m(x), x <§> 1.`, "the comparisons are"},
		{`n(x) §<- m(x).`, "put :- between"},
		{`s(§'a').`, "straight double quotes"},
		{`s(§alice).`, "put a symbol in double quotes"},
		{`n(1). r§.s(1).`, "no .init declares"},
		{`.type A .decl a(x: A) a(§1).`, "symbol is needed"},
		{`.symbol_type A .decl a(x: A) a(§x) :- s(x).`, "not a subtype of A"},
		{`.number_type A .decl a(x: A) a(§"1").`, "number is needed"},

		// What is not supported.
		{`n(§@mine(1)).`, "user-defined"},
		{`.output n(§IO=sqlite)`, "not supported"},
		{`n(1) :- s(x), match(§"(a)\\1", x).`, "back-references"},

		// The preprocessor.
		{`§#include "other.dl"`, "cannot find other.dl"},
		{`§# if you like`, "start it with //"},
		{`§#ifdef A`, "has no #endif"},
		{`§# else`, "has no #if"},
		{"#if 1\n#else\n§#elif 1\n#endif", "comes after #else"},
		{"§#if 1 / 0\n#endif", "cannot evaluate"},
		{`§#error not "ready"`, `not "ready"`},
		{"#define F(a, b) a\nn(§F(1)).", "takes 2 arguments, not 1"},
		{"#define F(a) a\nn(§F(1.", "no closing bracket"},
		{"#define WRONG \"a\"\nn(§WRONG).", "type error"},
		{"#define A0 1\n" + numbered("#define A%[2]d A%[1]d A%[1]d\n", 22) + "§A22", "expands to more than"},

		// Components.
		{`.init g = §Graph`, "unknown component Graph"},
		{`.comp C<T> {} .init c = §C`, "has 1 parameters, not 0"},
		{`.comp C { .init c = §C } .init c = C`, "holds or inherits itself"},
		{`.comp C : §C {} .init c = C`, "holds or inherits itself"},
		{`.comp B { .decl r() } .comp C : B { .override §r } .init c = C`, "no overridable relation r"},
		{`.comp §C { n(1).`, "no closing brace"},
		{`§}`, "unexpected '}'"},
		{`.comp C {} .init c = C n(x) :- §c.r(x).`, "unknown relation c.r"},

		// Qualifiers, branches and casts.
		{`.decl §r(x: number, y: symbol) eqrel`, "two columns of one type"},
		{`.decl r(x: number) choice-domain §y`, "has no column y"},
		{`.decl §r(x: number) choice-domain x r(x) <= r(y) :- x < y.`, "only one of"},
		{`n(x) <= §m(y) :- x < y.`, "tuples of one relation"},
		{`n(x) :- x = count : { m(y), y = §$ }.`, "cannot hold autoinc"},
		{`n(§$Leaf).`, "unknown branch Leaf"},
		{`.type T = A {x: number} .decl t(x: T) t(§$A).`, "has 1 fields, not 0"},
		{`.type T = A {} .decl t(x: T) t(§nil).`, "type error"},
		{`.type T = A {} | §number`, "mixes branches and types"},
		{`.type T = A {} .type U = §A {}`, "already a branch of T"},
		{`s(as(§x, symbol)) :- n(x).`, "type error"},
		{`m(y) :- n(x), x = §sum z : e(y, z).`, "only min and max have witnesses"},
		{`.limitsize §n`, "needs a number of tuples"},

		// Declarations and directives.
		{`.decl §n(x: number)`, "already declared at line 1"},
		{`.decl r(x: §text)`, "unknown type text"},
		{`.decl r(x: number, §x: number)`, "two attributes"},
		{`.type §P <: number`, "already defined"},
		{`.type A = B .type B = A`, "defined by itself"},
		{`.type U = number | §symbol`, "one primitive type"},
		{`.type A <: §P`, "no subtype"},
		{`.decl r(x: §g/5 inline)`, "at most 4"},
		{`.output §r`, "unknown relation r"},
		{`.decl edge(x: number) .output §egde`, `did you mean "edge"`},
		{`.input n(§header=true)`, "unknown parameter"},
		{`.input n(§headers=yes)`, "true or false"},
		{`.input e(§columns="1")`, "a field for each"},
		{`.input n(§delimiter="")`, "empty"},
		{`.output n .output §m(filename="./n.csv")`, "already the output file of n"},

		// Types.
		{`§r(1).`, "unknown relation r"},
		{`n(x) :- §e(x).`, "e has 2 columns, not 1"},
		{`n(§"a").`, `"a" has type symbol, but number is needed`},
		{`n(§1.5).`, "type error"},
		{`n(x) :- m(x), s(§x).`, "x has type number, but symbol is needed"},
		{`s(x) :- s(y), x = §y * 2.`, "type error"},
		{`n(1) :- p(x), p(y), §x < y.`, "type error"},
		{`p(§[1]).`, "2 fields, not 1"},
		{`n(1) :- x = [1, 2], x = §[_].`, "2 fields, not 1"},
		{`n(§9223372036854775808).`, "out of range"},
		{`.decl u(x: unsigned) u(§-1).`, "out of range"},
		{`s(§cat()).`, "takes at least 1 arguments"},
		{`s(§substr("a", 1)).`, "takes 3 arguments"},
		{`n(t) :- t = sum §x : s(x).`, "type error"},
		{`.type A <: number .decl a(x: A) a(§x) :- n(x).`, "not a subtype of A"},
		{`.type A <: number .type B <: number .decl a(x: A) .decl b(x: B) n(x) :- a(x), b(§x).`, "both type A and type B"},
		{`c(§f(1, 2)).`, "cannot build"},
		{`n(x) :- c(§g(x)).`, "holds f/2, not g/1"},

		// Binding.
		{`n(§x).`, "x is unbound"},
		{`n(x) :- m(x), !e(x, §y).`, "y is unbound"},
		{`n(x) :- m(x), x < §y.`, "y is unbound"},
		{`n(§x) :- m(x + 1).`, "x is unbound"},
		{`e(x, §y) :- e(x, y) ; n(x).`, "y is unbound"},
		{`n(x) :- x = y, y = x.`, "is unbound"},
		{`n(§_) :- m(1).`, "_ has no value"},
		{`n(x) :- m(x), x < §_.`, "_ has no value"},

		// Aggregates and strata.
		{`n(x) :- m(x), !§n(x).`, "n depends on itself through the negation of n"},
		{`m(x) :- n(x). n(x) :- e(x, _), !§m(x).`, "through the negation of m"},
		{`p([1, 2]) :- !§p([1, _]).`, "through the negation of p"},
		{`n(x) :- x = count : §n(_).`, "through an aggregate"},
		{`§e(x, sum(y)) :- e(x, y).`, "through an aggregate"},
		{`e(min(x), §max(x)) :- n(x).`, "only one aggregate"},
		{`e(1, min(x)) :- n(x). e(1, §max(x)) :- m(x).`, "another rule keeps the min"},
		{`n(y) :- m(x), y = §sum(x).`, "whole argument of the head"},
		{`n(y) :- y = §count : { m(_) ; s(_) }.`, "disjunction"},
	} {
		requireFault(t, test.marked, test.cause)
	}
}

func TestAForgottenDirectiveGetsAWarning(t *testing.T) {
	for rules, want := range map[string]string{
		`.output n n(x) :- m(x).`:       "[test.dl:1:10: m is always empty",
		`.output n n(1) :- !p([1, _]).`: "[test.dl:5:7: p is always empty",
		`.printsize s`:                  "[test.dl:2:7: s is always empty",
		`n(1).`:                         "[test.dl: the program has no output",
		`.output n .input m n(x) :- m(x), s(_). s("a").`: "[]",
	} {
		if got := warningsOf(t, rules); len(got) > 1 || !strings.HasPrefix(fmt.Sprint(got), want) {
			t.Errorf("%s\ngot %v, want %s", rules, got, want)
		}
	}
}

func nested(open, middle, closing string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	for _, test := range []struct {
		cause   string
		limit   int
		program func(size int) string
	}{
		{"longer than", 1<<20 - len(declarations), func(size int) string { return strings.Repeat(" ", size) }},
		{"brackets nest", 128, func(size int) string { return "n" + nested("(", "1", ")", size) + "." }},
		{"tokens", 4998, func(size int) string { return "n(1). n(1" + strings.Repeat("+1", size) + ")." }},
		{"compounds nest", 64, func(size int) string { return "n(1) :- c(" + nested("f(1, ", "_", ")", size) + ")." }},
		{"aggregates nest", 4, func(size int) string { return ".decl r(x: float) r(" + nested("mean ", "1", " : m(_)", size) + ")." }},
		{"literals", 128, func(size int) string { return "n(x) :- m(x)" + strings.Repeat(", m(x)", size-1) + "." }},
		{"alternatives", 8, func(size int) string { return "n(1) :- m(1)" + strings.Repeat(", (m(2) ; m(3))", size) + "." }},
		{"attributes", 128, func(size int) string { return ".decl r(" + numbered("x%d_%d: number, ", size-1) + "y: number)" }},
		{"subtypes nest", 64, func(size int) string { return ".type T0 = number " + numbered(".type T%[2]d <: T%[1]d ", size) }},
	} {
		if _, err := check.Source(t.Context(), "test.dl", []byte(declarations+test.program(test.limit)), check.Options{}); err != nil {
			t.Errorf("at the limit on %s: %v", test.cause, err)
		}
		requireFault(t, test.program(test.limit+1), test.cause)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	heads, body := strings.Repeat("n(1), ", 300)+"n(1)", strings.Repeat("(m(2) ; m(3)), ", 8)+"m(1)"
	requireFault(t, heads+" :- "+body+".", "expands to more than")
}

func TestLineEndsAndBOMChangeNothing(t *testing.T) {
	const clean = ".decl n(x: number) // first\n\n# second\nn(x) :- n(x),\n  x > \"a\"."
	_, want := check.Source(t.Context(), "test.dl", []byte(clean), check.Options{})
	_, got := check.Source(t.Context(), "test.dl", []byte("\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n")), check.Options{})
	_, old := check.Source(t.Context(), "test.dl", []byte(strings.ReplaceAll(clean, "\n", "\r")), check.Options{})
	if !strings.HasPrefix(fmt.Sprint(want), "test.dl:5:7: type error") || fmt.Sprint(got) != want.Error() || fmt.Sprint(old) != want.Error() {
		t.Errorf("got %v, %v and %v", got, old, want)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := check.Source(ctx, "test.dl", []byte(declarations), check.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzSource(f *testing.F) {
	f.Add(`n(x), m(y) :- e(x, y), !p([x, _]) ; c(f(x, g(y))), y = sum z : { e(x, z), z != nil }.`)
	f.Add(`.decl r(a: h/2 inline, b: float) r(a, average(x)) :- r(a, x), a = h(_, "s"). .input r(filename="x")`)
	f.Add(`.type A <: number .type U = A | number e(-x ^ 2, min(cat("a", to_string(x)))) :- x = mean y : n(y).`)
	f.Add("#define F(a, ...) a##1(__VA_ARGS__)\n#if defined F && 1\n.comp C<T> { .decl r1(x: T) inline F(r, $). } .init c = C<number>\n#endif")
	f.Add(`.type T = A {} | B {t: T} .decl t(x: T) magic t($B(x)) :- t(as(x, T)). n(x) <= n(y) :- x = min z : e(z, w), y < w. .plan 0: (2, 1)`)
	f.Fuzz(func(t *testing.T, source string) {
		_, err := check.Source(t.Context(), "test.dl", []byte(declarations+source), check.Options{})
		if fault, ok := errors.AsType[*ir.Error](err); err != nil && (!ok || fault.Pos.Line == 0) {
			t.Errorf("%v has no position", err)
		}
	})
}
