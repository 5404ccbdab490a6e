package engine_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/runtime"
)

const closure = `
.decl edge, path(x: number, y: number)
.input edge
.output path
.printsize path
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).`

const endless = `
.decl n(x: number)
.output n
n(1).
n(2 * x), n(2 * x + 1) :- n(x).`

// apply queues the first step of an updates file, with spaces for its tabs, and takes it.
func apply(t *testing.T, p *engine.Program, instance *engine.Instance, updates string) string {
	t.Helper()
	text := strings.NewReplacer(", ", "\n", " ", "\t").Replace(updates) + "\nstep"
	steps, err := p.ReadUpdates(t.Context(), "updates", strings.NewReader(text))
	succeed(t, err)
	for _, change := range steps[0] {
		succeed(t, instance.Queue(change))
	}
	return strings.ReplaceAll(strings.Join(step(t, instance), ", "), "\t", " ")
}

func requireSteps(t *testing.T, source string, steps ...[2]string) *engine.Instance {
	t.Helper()
	p := compile(t, source, engine.CompileOptions{})
	instance := start(t, p, onCore)
	for _, s := range steps {
		if got := apply(t, p, instance, s[0]); got != s[1] {
			t.Errorf("%q gives %q, want %q", s[0], got, s[1])
		}
	}
	return instance
}

func requireError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func TestStepsReportNetChanges(t *testing.T) {
	instance := requireSteps(t, closure,
		[2]string{"+edge 1 2, +edge 2 1, +edge 1 2", "+path 1 1, +path 1 2, +path 2 1, +path 2 2"},
		[2]string{"", ""},
		[2]string{"+edge 1 2, -edge 7 7", ""},
		[2]string{"-edge 1 2, +edge 1 2, +edge 8 8, -edge 8 8", ""},
		[2]string{"-edge 1 2, +edge 10 2", "-path 1 1, -path 1 2, -path 2 2, +path 10 1, +path 10 2"},
	)
	if got, want := instance.Sizes(), []engine.Size{{Relation: "path", Tuples: 3}}; !slices.Equal(got, want) {
		t.Errorf("the sizes are %v, want %v", got, want)
	}
	dir := t.TempDir()
	succeed(t, instance.Save(t.Context(), dir))
	if got := enginetest.ReadFolder(t, dir); !maps.Equal(got, map[string]string{"path.csv": "10\t1\n10\t2\n2\t1\n"}) {
		t.Errorf("saved %q", got)
	}
}

func TestInlineCompoundsAreColumns(t *testing.T) {
	requireSteps(t, `
		.decl event, copy(id: number, detail: at/2 inline)
		.decl late(place: symbol)
		.input event
		.output late, copy
		late(place) :- event(_, at(place, hour)), hour > 20.
		copy(id + 1, detail) :- event(id, detail), !event(id + 1, at(_, _)).`,
		[2]string{"+event 1 home 22, +event 2 work 9", "+copy 3 work 9, +late home"},
		[2]string{"-event 2 work 9", "-copy 3 work 9, +copy 2 home 22"},
	)
}

func TestFailingCallsNeedOnlyTheFinalState(t *testing.T) {
	// The zero divisor and its guard never exist together, though each step swaps them.
	requireSteps(t, `
		.decl divisor, wanted, banned, quotient(x: number)
		.input divisor, wanted, banned
		.output quotient
		quotient(6 / x) :- divisor(x), wanted(x), !banned(x).`,
		[2]string{"+divisor 0, +divisor 2, +wanted 2", "+quotient 3"},
		[2]string{"-divisor 0, +wanted 0", ""},
		[2]string{"+divisor 0, +banned 0", ""},
		[2]string{"-banned 0, -wanted 0", ""},
	)
}

func TestValuesKeepTheirTypes(t *testing.T) {
	instance := start(t, compile(t, `
		.type Box = [u: unsigned, f: float]
		.decl in(n: number, u: unsigned, f: float, s: symbol)
		.decl out(n: number, s: symbol, b: Box)
		.input in
		.output out
		out(n, s, [u, f]) :- in(n, u, f, s).`, engine.CompileOptions{}), onCore)
	const anyBytes = "\x00\t\n\xff"
	succeed(t, instance.Insert("in", engine.Number(-1), engine.Unsigned(1<<63), engine.Float(0.25), engine.Symbol(anyBytes)))
	changes, err := instance.Step(t.Context())
	succeed(t, err)
	succeed(t, instance.Close())

	tuple := slices.Collect(changes.All())[0].Tuple
	n, _ := tuple[0].Number()
	s, _ := tuple[1].Symbol()
	name, fields := tuple[2].Fields()
	u, _ := fields[0].Unsigned()
	f, _ := fields[1].Float()
	if _, isSymbol := tuple[0].Symbol(); isSymbol || changes.Len() != 1 || n != -1 || s != anyBytes || name != "Box" || u != 1<<63 || f != 0.25 {
		t.Errorf("got %q", tuple)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	p := compile(t, closure+" .decl c(x: f/1) .input c", engine.CompileOptions{SingleStep: true})
	_, err := p.NewInstance(engine.Options{Workers: 513})
	requireError(t, err, "from 1 to 512")
	_, err = p.NewInstance(engine.Options{Simulation: runtime.Options{On: runtime.RTL}})
	requireError(t, err, "use --on cgra")

	instance, one, dir := start(t, p, onCore), engine.Number(1), t.TempDir()
	requireError(t, instance.Insert("path", one, one), "not an input relation")
	requireError(t, instance.Insert("edge", one), "2 columns, not 1")
	requireError(t, instance.Retract("edge", one, engine.Float(1)), "column y of edge")
	requireError(t, instance.Insert("c", one), "not a compound")
	requireError(t, instance.Insert("c", engine.Compound("g", one)), "g/1")
	requireError(t, instance.Save(t.Context(), dir), "before the first step")
	succeed(t, os.WriteFile(filepath.Join(dir, "edge.facts"), []byte("5\t6\n7\n"), 0o666))
	requireError(t, instance.Load(t.Context(), dir), "edge.facts:2:2")

	if got := apply(t, p, instance, "+edge 1 2"); got != "+path 1 2" {
		t.Errorf("got %q", got)
	}
	_, err = instance.Step(t.Context())
	requireError(t, err, "single step")
	succeed(t, instance.Close())
	requireError(t, instance.Insert("edge", one, one), "closed")
}

func TestASimulatorsErrorSaysWhoseSourceItPointsAt(t *testing.T) {
	options := engine.Options{Simulation: runtime.Options{On: runtime.Core, MaxCycles: 100}}
	instance := start(t, compile(t, closure, engine.CompileOptions{}), options)
	_, err := instance.Step(t.Context())
	requireError(t, err, "in weft's Datalog runtime: ")
}

func TestInstancesAreIndependent(t *testing.T) {
	p := compile(t, closure, engine.CompileOptions{})
	for _, node := range []string{"1", "2"} {
		t.Run(node, func(t *testing.T) {
			t.Parallel()
			if got, want := apply(t, p, start(t, p, onCore), "+edge 0 "+node), "+path 0 "+node; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestRunawayProgramsStopCleanly(t *testing.T) {
	p := compile(t, endless, engine.CompileOptions{})
	for _, test := range []struct {
		want    error
		options engine.Options
		timeout time.Duration
	}{
		{engine.ErrMemoryLimit, engine.Options{MemoryLimit: 256 << 10}, time.Hour},
		{engine.ErrTupleBudget, engine.Options{TupleBudget: 100}, time.Hour},
		{context.DeadlineExceeded, engine.Options{}, 300 * time.Millisecond},
	} {
		goroutines := goruntime.NumGoroutine()
		test.options.Workers, test.options.Simulation = 3, onCore.Simulation
		instance := start(t, p, test.options)
		ctx, cancel := context.WithTimeout(t.Context(), test.timeout)
		_, err := instance.Step(ctx)
		cancel()
		if saved := instance.Save(t.Context(), t.TempDir()); !errors.Is(err, test.want) || !errors.Is(saved, test.want) {
			t.Errorf("Step gives %v and Save %v, want %v", err, saved, test.want)
		}
		succeed(t, instance.Close())
		requireGoroutines(t, goroutines)
	}
}

// requireGoroutines allows for those that have signalled their end but not yet returned.
func requireGoroutines(t *testing.T, want int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); goruntime.NumGoroutine() > want; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left, want %d", goruntime.NumGoroutine(), want)
		}
	}
}

func TestInlineRelationsNeedNotBindTheirHeads(t *testing.T) {
	requireSteps(t, `
		.type Pair = [a: number, b: number]
		.decl n, odd, first(x: number)
		.decl near(x: number, y: number) inline
		.decl starts(p: Pair, x: number) inline
		.input n
		.output odd, first
		near(x, y) :- x - y = 1 ; y - x = 1.
		starts([a, _b], a).
		odd(x) :- n(x), !near(x, 3), near(x + 1, 7).
		first(y) :- n(x), x < 5, starts([x * 2, 0], y).`,
		[2]string{"+n 2, +n 5, +n 6", "+first 4, +odd 5"},
		[2]string{"-n 5, +n 7", "-odd 5, +odd 7"},
	)
}

func TestRecordsAndBranchesAsInput(t *testing.T) {
	instance := requireSteps(t, `
		.type List = [first: number, rest: List]
		.type Option = None {} | Some {value: List}
		.decl given(x: Option)
		.decl first(x: number)
		.input given
		.output first
		first(x) :- given($Some([x, _])).`,
		[2]string{"+given $Some([1,[2,nil]]), +given $None, +given $Some(nil)", "+first 1"},
	)
	requireError(t, instance.Insert("given", engine.Nil()), "not a branch")
	requireError(t, instance.Insert("given", engine.Branch("Some", engine.Record(engine.Number(1)))), "no record")
	succeed(t, instance.Retract("given", engine.Branch("Some", engine.Record(engine.Number(1), engine.Record(engine.Number(2), engine.Nil())))))
	if got := step(t, instance); !slices.Equal(got, []string{"-first\t1"}) {
		t.Errorf("got %q", got)
	}
}
