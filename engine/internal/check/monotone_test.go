package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/ir"
)

const leastCosts = ".input n, m, e .output d p([1, 2]). .decl d, via(x: number, cost: number) d(x, min(0)) :- n(x). "

func warningsOf(t *testing.T, rules string) []*ir.Error {
	checked, err := check.Source(t.Context(), "test.dl", []byte(declarations+rules), check.Options{})
	if err != nil {
		t.Fatalf("%s\n%v", rules, err)
	}
	return checked.Warnings
}

func TestRecursionThatABetterValueCouldHarmGetsAWarning(t *testing.T) {
	const tests, worse, keeps = "could fail", "could derive a worse one", "keeps values"
	for _, test := range []struct{ marked, cause string }{
		{`§d(y, min(10 - c)) :- d(x, c), e(x, y).`, worse},
		{`§d(y, min(c * -1)) :- d(x, c), e(x, y).`, worse},
		{`§d(y, min(c % 5)) :- d(x, c), e(x, y).`, worse},
		{`§d(y, min(100 / c)) :- d(x, c), e(x, y).`, worse},
		{`§d(y, min(c - b)) :- d(x, c), d(y, b).`, worse},
		{`§d(y, min(c * y)) :- d(x, c), e(x, y).`, "unknown sign"},
		{`§d(y, min(c * y)) :- d(x, c), e(x, y), y > -5.`, "unknown sign"},
		{`§d(y, min(c * y)) :- d(x, c), e(x, y), y < 5.`, "unknown sign"},
		{`§d(y, min(c + 1)) :- d(x, c), e(x, y), c > 3.`, tests},
		{`§d(y, min(c + 1)) :- d(x, c), e(x, y), c != 3.`, tests},
		{`§d(y, min(c + 1)) :- d(x, c), e(x, y), y = c + 1.`, tests},
		{`§d(y, min(c + 1)) :- d(x, c), e(x, y), !m(c).`, tests},
		{`§d(y, min(c + 1)) :- d(x, c), e(x, y), m(c).`, tests},
		{`§d(y, min(c + 1)) :- m(c), d(x, c), e(x, y).`, tests},
		{`§d(y, min(c + 1)) :- d(x, c), p(r), r = [c, y].`, tests},
		{`§d(y, min(1)) :- d(x, 3), e(x, y).`, tests},
		{`§d(x, min(k)) :- d(x, c), k = count : e(c, _).`, tests},
		{`§d(c, min(1)) :- d(_, c).`, "groups d by"},
		{`via(y, 0 - c) :- d(x, c), e(x, y). §d(y, min(c)) :- via(y, c).`, worse},
		{`via(y, max(c)) :- n(y), n(c), d(y, _). §d(y, min(c)) :- via(y, c).`, worse},
		{`via(y, c + 1) :- d(x, c), e(x, y). d(y, min(c)) :- via(y, c). .output via`, keeps},
		{`via(y, c + 1) :- d(x, c), e(x, y). d(y, min(c)) :- via(y, c). m(c) :- §via(_, c).`, keeps},
	} {
		before, after, _ := strings.Cut(leastCosts+test.marked, "§")
		place := fmt.Sprintf(":%d: ", len(before)+1)
		got := warningsOf(t, before+after)
		if len(got) != 1 || !strings.Contains(got[0].Error(), test.cause) || after != "" && !strings.Contains(got[0].Error(), place) {
			t.Errorf("%s\ngot %v, want %q", test.marked, got, test.cause)
		}
	}
}

func TestMonotoneRecursionGetsNoWarning(t *testing.T) {
	for _, rules := range []string{
		`d(y, min(c + b)) :- d(x, c), d(y, b), e(x, y), c + 1 < 100, !m(y).`,
		`d(y, min(max(c, y) * 2 / 3 - x)) :- d(x, c), e(x, y).`,
		`d(y, min(c * y)) :- d(x, c), e(x, y), y >= 0.`,
		`d(y, min(1)) :- d(x, c), e(x, y), unused = c % 2.`,
		`via(y, c + 1) :- d(x, c), e(x, y). d(y, min(c)) :- via(y, c). .output d`,
		`via(y, max(-c)) :- d(y, c). d(y, min(1 - c)) :- via(x, c), e(x, y). .output d, via`,
		`m(y) :- d(y, c), c < 5. d(y, min(1)) :- m(x), e(x, y). .output m`,
		`via(y, c % 2) :- d(y, c), c > 1. .output via`,
	} {
		if got := warningsOf(t, leastCosts+rules); got != nil {
			t.Errorf("%s\n%v", rules, got)
		}
	}
}
