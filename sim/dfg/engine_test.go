package dfg_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/dfg"
)

// parse returns a graph with parameters $p and $n, whose actors 0 and 1 are the
// start and a zero.
func parse(t testing.TB, statements string) *ir.Graph {
	t.Helper()
	kernel, err := ir.ParseKernel("test.dfg", []byte(`weft-graph 1
		host "k"
		return
		graph "g"
		file "k.c"
		$p = param ptr
		$n = param i64
		%go = start
		%zero = constant i64 %go, 0
		`+statements))
	if err != nil {
		t.Fatal(err)
	}
	return kernel.Graphs[0]
}

func newSpace(t testing.TB, size uint64) (*memory.Space, memory.Address) {
	t.Helper()
	space := memory.NewSpace(memory.DefaultLimit)
	array, err := space.Allocate(memory.Allocation{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	return space, array
}

func newEngine(t testing.TB, g *ir.Graph, space *memory.Space, options dfg.Options) *dfg.Engine {
	t.Helper()
	engine, err := dfg.New(g, space, options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func mustLaunch(t testing.TB, engine *dfg.Engine, resultCount int, params ...uint64) ([]uint64, sim.Counts) {
	t.Helper()
	results := make([]uint64, resultCount)
	counts, err := engine.Launch(t.Context(), params, results)
	if err != nil {
		t.Fatal(err)
	}
	return results, counts
}

// launch runs statements once, with $p pointing to 64 zero bytes.
func launch(t *testing.T, statements string, n uint64, options dfg.Options) ([]uint64, sim.Counts, error) {
	t.Helper()
	g := parse(t, statements)
	space, array := newSpace(t, 64)
	results := make([]uint64, len(g.Results))
	counts, err := newEngine(t, g, space, options).Launch(t.Context(), []uint64{array, n}, results)
	return results, counts, err
}

func eachScheduler(t *testing.T, test func(t *testing.T, options dfg.Options)) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, dfg.Options{Seed: seed}) })
	}
}

// triangle adds up the numbers from 0 to $n.
const triangle = `
	%i = stream slt i64 %zero, $n, 1
	%sum = carry i64 %zero, %i.phase, %next.true
	%added = add i64 %sum, %i
	%next = demux i64 %i.phase, %added
	result i64 %next.false
`

func TestWorkedExample(t *testing.T) {
	// The start and the zero take a cycle each, and each of ten iterations takes
	// three. Four actors fire in each iteration, and the carry once more to reset.
	results, counts, err := launch(t, triangle, 9, dfg.Options{MaxCycles: 32})
	if want := (sim.Counts{Cycles: 32, Firings: 43}); err != nil || results[0] != 45 || counts != want {
		t.Errorf("got %v in %+v (%v), want 45 in %+v", results, counts, err, want)
	}
	if _, _, err := launch(t, triangle, 9, dfg.Options{MaxCycles: 31}); err == nil {
		t.Error("32 cycles passed a limit of 31")
	}
}

// lateReader adds up index × total, so every index waits until the total is known.
const lateReader = `
	%i = stream slt i64 %zero, $n, 1
	%last = demux i64 %i.phase, %i
	%total = invariant i64 %last.false, %i.phase
	%sum = carry i64 %zero, %i.phase, %next.true
	%added = muladd i64 %i, %total, %sum
	%next = demux i64 %i.phase, %added
	result i64 %next.false
`

func TestQueuesGrowWhenTheyMust(t *testing.T) {
	eachScheduler(t, func(t *testing.T, options dfg.Options) {
		const n = 5000
		results, counts, err := launch(t, lateReader, n, options)
		if want := uint64(n * n * (n + 1) / 2); err != nil || results[0] != want {
			t.Fatalf("got %v (%v), want %d", results, err, want)
		}
		if want := runReference(t, parse(t, lateReader), nil, []uint64{0, n}, conditions{}).counts; options.Seed == 0 && counts != want {
			t.Errorf("got %+v, want %+v", counts, want)
		}
	})
	_, _, err := launch(t, lateReader, 1e9, dfg.Options{})
	if err == nil || !strings.Contains(err.Error(), "needs queues past the limit") {
		t.Errorf("got error %v, want one about the limit on queues", err)
	}
}

func TestLongChain(t *testing.T) {
	const length = 20000
	var text strings.Builder
	text.WriteString("%0 = stream slt i64 %zero, $n, 1\n")
	for i := range length {
		fmt.Fprintf(&text, "%%%d = add i64 %%%d, %%0\n", i+1, i)
	}
	fmt.Fprintf(&text, "%%last = demux i64 %%0.phase, %%%d\nresult i64 %%last.false", length)
	results, counts, err := launch(t, text.String(), 20, dfg.Options{})
	if err != nil || results[0] != 20*(length+1) || counts.Cycles != 2+21+length+1 {
		t.Errorf("got %v in %+v (%v)", results, counts, err)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	engine := newEngine(t, parse(t, triangle), nil, dfg.Options{})
	params, results := []uint64{0, 100000}, []uint64{0}
	for range 20 { // until all is written and compiled
		mustLaunch(t, engine, 1, params...)
	}
	allocations := testing.AllocsPerRun(3, func() {
		if _, err := engine.Launch(context.Background(), params, results); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("a launch allocates %v times", allocations)
	}
}

func TestScriptRunsALoopWhole(t *testing.T) {
	space, array := newSpace(t, 1024)
	engine := newEngine(t, parse(t, histogram), space, dfg.Options{Profile: true})
	if _, counts := mustLaunch(t, engine, 1, array, 1_000_000); engine.ActorFirings() != 0 || counts.Firings < 8_000_000 {
		t.Errorf("the script left %d of %d firings to the actors", engine.ActorFirings(), counts.Firings)
	}
}

const endlessLoop = `
	%yes = constant i1 %go, 1
	%again = invariant i1 %yes, %again at 5
`

func TestErrors(t *testing.T) {
	for statements, want := range map[string]string{
		"%q = sdiv i64 1, %zero at 3:9":                              "k.c:3:9: division by zero",
		"%q = index ptr $p, %zero, 1\n%x = load i8 0, %q at 4":       "k.c:4: 1-byte read through a null pointer",
		"%x = store i32 0x10040003e, 1, %go at 4":                    "k.c:4: out-of-bounds 4-byte write at offset 62",
		"%x = atomic_rmw i8 0, 1, %go [rmw or seq_cst align 1] at 4": "k.c:4: 1-byte read through a null pointer",
		`%t = trap %go at 7 note "abort was called"`:                 "k.c:7: abort was called",
		endlessLoop: "k.c:5: graph \"g\" is still running after 100000 cycles",

		endlessLoop + "%a = copy i1 %yes\n%t = trap %a at 8": "k.c:8: the program trapped",

		"%i = stream slt i64 %zero, 2, 1\n%x = add i64 %i, %zero at 6": "k.c:6: graph \"g\" ended with 2 tokens left on " +
			"input 0 of actor 3 (add i64) at k.c:6, which waits for input 1 from actor 1 (constant i64)",

		"%i = stream slt i64 %zero, 2, 1\nresult i64 %i": "3 tokens instead of one for result 0, from actor 2",
		"%d = demux i64 0, %zero\nresult i64 %d.true":    "0 tokens instead of one for result 0, from actor 2",

		"%yes = constant i1 %go, 1\n%v = invariant i64 %zero, %yes": "actor 3 (invariant i64) still in its loop, " +
			"which waits for input phase from actor 2",

		`%c = carry i64 %zero, %more, %d.true at 10
		 %d = demux i64 0, %c at 11
		 %more = ne i64 %d.true, 5 at 12`: "k.c:10: graph \"g\" is in deadlock:\n" +
			"  actor 2 (carry i64) at k.c:10 waits for input phase from actor 4\n" +
			"  actor 3 (demux i64) at k.c:11 waits for input value from actor 2\n" +
			"  actor 4 (ne i64) at k.c:12 waits for input 0 from actor 3",
	} {
		for seed := range uint64(2) {
			_, _, err := launch(t, statements, 0, dfg.Options{Seed: seed, MaxCycles: 100000})
			var positioned *ir.Error
			if !errors.As(err, &positioned) || !strings.Contains(err.Error(), want) {
				t.Errorf("seed %d: got error %v, want %q", seed, err, want)
			}
		}
	}
}

func TestLeftoverTokenAmongIdleActors(t *testing.T) {
	statements := "%d = demux i64 0, %zero\n%left = add i64 %d.true, %zero at 6\n"
	for i := range 100 {
		statements += fmt.Sprintf("%%idle%d = copy i64 %%left\n", i)
	}
	eachScheduler(t, func(t *testing.T, options dfg.Options) {
		if _, _, err := launch(t, statements, 0, options); err == nil || !strings.Contains(err.Error(), "1 token left on input 1 of actor 3") {
			t.Errorf("got error %v", err)
		}
	})
}

func TestErrorsKeepTheirCause(t *testing.T) {
	var fault *memory.Fault
	if _, _, err := launch(t, "%x = load i8 0, %go", 0, dfg.Options{}); !errors.As(err, &fault) {
		t.Errorf("got error %v, want a memory fault", err)
	}
	if _, _, err := launch(t, "%q = urem i64 1, %zero", 0, dfg.Options{}); !errors.Is(err, arith.ErrDivideByZero) {
		t.Errorf("got error %v, want division by zero", err)
	}
}

func TestRefusesMisuse(t *testing.T) {
	if _, err := dfg.New(&ir.Graph{}, nil, dfg.Options{}); err == nil {
		t.Error("New took a graph without a start")
	}
	engine := newEngine(t, parse(t, triangle), nil, dfg.Options{})
	if _, err := engine.Launch(t.Context(), nil, nil); err == nil {
		t.Error("Launch took too few parameters")
	}
}

func TestCancellation(t *testing.T) {
	eachScheduler(t, func(t *testing.T, options dfg.Options) {
		for _, statements := range []string{endlessLoop, triangle, "%i = stream ne i64 %zero, $n, 0"} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			g := parse(t, statements)
			_, err := newEngine(t, g, nil, options).Launch(ctx, []uint64{0, 1 << 60}, make([]uint64, len(g.Results)))
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got error %v, want the context's", err)
			}
		}
	})
}

func TestStoresKeepTheirNeighbours(t *testing.T) {
	for bits, want := range map[int]uint64{1: ^uint64(0xff), 8: ^uint64(0xff), 16: ^uint64(0xffff), 20: ^uint64(0xffffff), 64: 0} {
		statements := fmt.Sprintf(`
			%%fill = store i64 $p, -1, %%go
			%%clear = store i%d $p, 0, %%fill
			%%x = load i64 $p, %%clear
			result i64 %%x`, bits)
		if got, _, err := launch(t, statements, 0, dfg.Options{}); err != nil || got[0] != want {
			t.Errorf("i%d: got %#x (%v), want %#x", bits, got, err, want)
		}
	}
}

func TestShufflingExposesMissingEdges(t *testing.T) {
	// Were all latencies equal, each graph would be right without its edge at CTRL.
	for name, c := range map[string]struct {
		statements, edge string
		want             uint64
	}{
		"load long after a store": {edge: "%write", want: 7, statements: `
			%write = store i64 $p, 7, %go
			%i = stream slt i64 %zero, 20, 1
			%last = demux i64 %i.phase, %i
			%q = index ptr $p, %last.false, 0
			%x = load i64 %q, CTRL
			result i64 %x`},
		"store in the iteration before": {edge: "%order", want: 5, statements: `
			%i = stream slt i64 %zero, 5, 1
			%slow = carry i64 %zero, %i.phase, %next.true
			%order = carry none %go, %i.phase, %done.true
			%from = index ptr $p, %slow, 0
			%x = load i64 %from, CTRL
			%to = index ptr $p, %slow, 0
			%plus = add i64 %x, 1
			%write = store i64 %to, %plus, _
			%done = demux none %i.phase, %write
			%wait = copy i64 %plus
			%next = demux i64 %i.phase, %wait
			%last = demux i64 %i.phase, %x
			result i64 %last.false`},
	} {
		wrongRuns := func(ctrl string) (wrong int) {
			for seed := range uint64(100) {
				got, _, err := launch(t, strings.ReplaceAll(c.statements, "CTRL", ctrl), 0, dfg.Options{Seed: seed + 1})
				if err != nil {
					t.Fatal(err)
				}
				wrong += int(arith.Bool(got[0] != c.want))
			}
			return wrong
		}
		if wrong := wrongRuns(c.edge); wrong > 0 {
			t.Errorf("%s: %d seeds give a wrong result despite the edge", name, wrong)
		}
		if wrong := wrongRuns("_"); wrong < 10 {
			t.Errorf("%s: only %d of 100 seeds show the missing edge", name, wrong)
		}
	}
}

func TestSeedDecidesTheRun(t *testing.T) {
	cycles := func(seed uint64) uint64 {
		_, counts, err := launch(t, triangle, 100, dfg.Options{Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		return counts.Cycles
	}
	if first, again, other := cycles(1), cycles(1), cycles(2); first != again || first == other {
		t.Errorf("seeds 1, 1 and 2 take %d, %d and %d cycles", first, again, other)
	}
}
