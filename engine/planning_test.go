package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// cyclesOf returns the cycles that a program without inputs takes on the host core, and checks the size of its relation r.
func cyclesOf(t *testing.T, source string, size int, options engine.Options) uint64 {
	t.Helper()
	instance := start(t, compile(t, source+"\n.printsize r", engine.CompileOptions{SingleStep: true}), options)
	step(t, instance)
	if got := instance.Sizes()[0].Tuples; got != size {
		t.Errorf("r has %d tuples, want %d", got, size)
	}
	succeed(t, instance.Close())
	return instance.Stats().Cycles
}

// Done naively, each of these takes time with the square of N.
func TestWorkFollowsTheSizeOfTheResult(t *testing.T) {
	const declarations = ".decl n(x: number) n(range(0, N)). .decl r(x: number, y: number)\n"
	for name, test := range map[string]struct {
		rules string
		size  func(n int) int
	}{
		"join order": {
			`.decl at(f: number, kind: symbol, i: number) .decl next(i: number, j: number)
			at(0, "load", 2 * i), at(0, "store", 2 * i + 1), next(2 * i, 2 * i + 1) :- n(i).
			r(i, j) :- at(f, "load", i), at(f, "store", j), next(i, j).`, func(n int) int { return n },
		},
		"join order in a recursion": {
			`.decl hub, line(x: number, y: number) hub(0, i), line(i, i + 1) :- n(i).
			r(0, 0). r(g, y) :- r(g, x), hub(g, y), line(x, y).`, func(n int) int { return n },
		},
		"one aggregate for a group": {"r(x, c) :- n(x), g = x % 2, c = count : { n(y), y % 2 = g }.", func(n int) int { return n }},
		"inequalities":              {"r(x, y) :- n(x), n(y), x < y, y <= x + 1.", func(n int) int { return n - 1 }},
		"successor":                 {"r(x, y) :- n(x), y = min z : { n(z), z > x }.", func(n int) int { return n - 1 }},
		"duplicates between joins": {
			".decl a, b(x: number, y: number) a(0, i), b(i, 0) :- n(i). r(x, w) :- a(x, y), b(y, z), a(z, w). .plan 0: (1, 2, 3)",
			func(n int) int { return n },
		},
		"inline": {".decl both(x: number, y: number) inline both(x, y) :- n(x), n(y). r(x, x) :- both(x, x).", func(n int) int { return n }},
		"magic": {
			".decl path(x: number, y: number) magic path(x, x + 1) :- n(x). path(x, y + 1) :- path(x, y), n(y). r(0, y) :- path(0, y).",
			func(n int) int { return n },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cycles := func(n int) uint64 {
				return cyclesOf(t, fmt.Sprintf("#define N %d\n%s%s", n, declarations, test.rules), test.size(n), onCore)
			}
			if small, large := cycles(200), cycles(800); large > 6*small {
				t.Errorf("four times the input takes %d cycles, against %d", large, small)
			}
		})
	}
}

func TestPlansAreObeyed(t *testing.T) {
	explanation := compile(t, closure+`
		.decl start(x: number) .input start
		path(x, z) :- start(x), path(x, y), path(y, z).
		.plan 0: (3, 2, 1), 1: (1, 2, 3)`, engine.CompileOptions{SingleStep: true}).Explain()
	for _, want := range []string{"scan path → join path[y] → look up start[x] → path", "scan start → join path[x] → join path[x] → path"} {
		if !strings.Contains(explanation, want) {
			t.Errorf("no %q in\n%s", want, explanation)
		}
	}
}

func TestJoinsStreamAndTheBudgetCountsNoDuplicates(t *testing.T) {
	options := onCore
	options.MemoryLimit, options.TupleBudget = 256<<10, 1000
	cyclesOf(t, ".decl n, r(x: number) n(range(0, 400)). r(x + y) :- n(x), n(y).", 799, options)
}

func TestWorkersCostSmallProgramsNothingAndSpeedUpLargeOnes(t *testing.T) {
	const sums = ".decl n, r(x: number) n(range(0, %d)). r(x + y) :- n(x), n(y)."
	four := onCore
	four.Workers = 4
	for n, most := range map[int]float64{30: 1, 300: 0.6} {
		source := fmt.Sprintf(sums, n)
		if alone, crew := cyclesOf(t, source, 2*n-1, onCore), cyclesOf(t, source, 2*n-1, four); float64(crew) > most*float64(alone) {
			t.Errorf("for %d numbers four workers take %d cycles, and one takes %d", n, crew, alone)
		}
	}
}

// The relation is dense, and so kept as marks, until the sparse tuples of the later rounds come.
func TestRelationsThatThinOut(t *testing.T) {
	const source = `
		.decl r(x: number, y: number)
		r(0, range(0, 3000)).
		r(x + 1, y * 64 % 1000003), r(x, y) :- r(x, y), x < 9.`
	cache := runtime.Options{CacheDir: t.TempDir()}
	for _, workers := range []int{1, 3} {
		options := engine.Options{Workers: workers, Native: true, Clang: testenv.Clang(t), Simulation: cache}.WithTinyBatches()
		instance := start(t, compile(t, source+".printsize r", engine.CompileOptions{SingleStep: true}), options)
		if step(t, instance); instance.Sizes()[0].Tuples != 30_000 {
			t.Errorf("%d workers derive %v, want 30000", workers, instance.Sizes())
		}
	}
}
