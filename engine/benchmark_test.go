package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const closureSource = `
.decl edge(src: number, dst: number)
.decl path(src: number, dst: number)
.input edge
.output path
.printsize path
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
`

// closureGraph is random, with two edges for each node, so most of it is one cycle-rich component.
type closureGraph struct {
	nodes     int
	edges     [][2]int
	reachable int // pairs, by a plain search
	facts     string
}

func newClosureGraph(tb testing.TB, nodes, leastReachable int) closureGraph {
	tb.Helper()
	g, random := closureGraph{nodes: nodes, facts: tb.TempDir()}, rand.New(rand.NewPCG(1, 1))
	successors := make([][]int, nodes)
	var text []byte
	for range 2 * nodes {
		from, to := random.IntN(nodes), random.IntN(nodes)
		g.edges, successors[from] = append(g.edges, [2]int{from, to}), append(successors[from], to)
		text = fmt.Appendf(text, "%d\t%d\n", from, to)
	}
	for start := range nodes {
		seen := make([]bool, nodes)
		for pending := []int{start}; len(pending) > 0; pending = pending[1:] {
			for _, next := range successors[pending[0]] {
				if !seen[next] {
					seen[next], pending = true, append(pending, next)
					g.reachable++
				}
			}
		}
	}
	if g.reachable < leastReachable {
		tb.Fatalf("the closure has %d tuples, want at least %d", g.reachable, leastReachable)
	}
	orFatal(tb, os.WriteFile(filepath.Join(g.facts, "edge.facts"), text, 0o666))
	return g
}

func simulatedGraph(tb testing.TB) closureGraph { return newClosureGraph(tb, 420, 100_000) }

func orFatal(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// run goes from source to output files, as the command does. Each update is a step of its own.
func (g closureGraph) run(tb testing.TB, compile engine.CompileOptions, options engine.Options, updates ...engine.Change) engine.Stats {
	tb.Helper()
	ctx := tb.Context()
	program, err := engine.Compile(ctx, "closure.dl", []byte(closureSource), compile)
	orFatal(tb, err)
	instance, err := program.NewInstance(options)
	orFatal(tb, err)
	orFatal(tb, instance.Load(ctx, g.facts))
	_, err = instance.Step(ctx)
	orFatal(tb, err)
	if size := instance.Sizes()[0].Tuples; size != g.reachable {
		tb.Fatalf("the closure has %d tuples, want %d", size, g.reachable)
	}
	for _, update := range updates {
		orFatal(tb, instance.Queue(update))
		_, err = instance.Step(ctx)
		orFatal(tb, err)
	}
	orFatal(tb, instance.Save(ctx, tb.TempDir()))
	orFatal(tb, instance.Close())
	return instance.Stats()
}

func edgeChange(from, to int, retract bool) engine.Change {
	tuple := []engine.Value{engine.Number(int64(from)), engine.Number(int64(to))}
	return engine.Change{Relation: "edge", Tuple: tuple, Retract: retract}
}

var singleStep = engine.CompileOptions{SingleStep: true}

// The targets are 30 s, mapping included, and ten firings for each host instruction.
func BenchmarkClosureOnFabric(b *testing.B) {
	g := simulatedGraph(b)
	for _, workers := range []int{1, 4} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			var stats engine.Stats
			for b.Loop() {
				stats = g.run(b, singleStep, engine.Options{Workers: workers})
			}
			var firings uint64
			for _, kernel := range stats.Kernels {
				firings += kernel.Firings
			}
			b.ReportMetric(float64(g.reachable), "tuples")
			b.ReportMetric(float64(stats.Cycles), "cycles")
			b.ReportMetric(float64(firings)/float64(stats.HostInstructions), "firings/instruction")
		})
	}
}

// The target is 40%.
func BenchmarkClosureScaling(b *testing.B) {
	g := simulatedGraph(b)
	for b.Loop() {
		one, four := g.run(b, singleStep, engine.Options{Workers: 1}), g.run(b, singleStep, engine.Options{Workers: 4})
		b.ReportMetric(100*float64(four.Cycles)/float64(one.Cycles), "%-of-one-worker")
	}
}

// The target is 5% for the insertion, which gives every node that reaches one node another to
// reach. The retractions take edges from anywhere in the graph, and the figure is their mean.
func BenchmarkClosureUpdate(b *testing.B) {
	g, options := simulatedGraph(b), engine.Options{Simulation: runtime.Options{CacheDir: b.TempDir()}}
	insertion := edgeChange(g.edges[0][1], g.nodes, false)
	var retractions []engine.Change
	for _, edge := range g.edges[:5] {
		retractions = append(retractions, edgeChange(edge[0], edge[1], true))
	}
	for b.Loop() {
		// The full run is the cheapest one, which prepares for no update.
		full, prepared := g.run(b, singleStep, options).Cycles, g.run(b, engine.CompileOptions{}, options).Cycles
		share := func(updates ...engine.Change) float64 {
			cycles := g.run(b, engine.CompileOptions{}, options, updates...).Cycles - prepared
			return 100 * float64(cycles) / float64(len(updates)) / float64(full)
		}
		b.ReportMetric(share(insertion), "%/insertion")
		b.ReportMetric(share(retractions...), "%/retraction")
	}
}

// The target is five times gringo's speed. Both go from text to a file of results on one thread
// of evaluation, and take turns. The cases differ in how much clang has to build.
func BenchmarkClosureAgainstGringo(b *testing.B) {
	testenv.Clang(b)
	gringo, g := testenv.Tool(b, "gringo"), newClosureGraph(b, 1300, 1_000_000)
	native := func(cache string) engine.Options {
		return engine.Options{Native: true, Simulation: runtime.Options{CacheDir: cache}}
	}
	timed := func(cache string) time.Duration {
		start := time.Now()
		g.run(b, singleStep, native(cache))
		return time.Since(start)
	}
	var theirs, uncached, newProgram, sameProgram time.Duration
	for b.Loop() {
		// Compiled for updates it is another program, with the same runtime.
		cache := b.TempDir()
		g.run(b, engine.CompileOptions{}, native(cache))
		theirs += g.timeGringo(b, gringo)
		uncached += timed("")
		newProgram += timed(cache)
		sameProgram += timed(cache)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(g.reachable), "tuples")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "s/gringo")
	b.ReportMetric(theirs.Seconds()/uncached.Seconds(), "x-empty-cache")
	b.ReportMetric(theirs.Seconds()/newProgram.Seconds(), "x-new-program")
	b.ReportMetric(theirs.Seconds()/sameProgram.Seconds(), "x-built")
}

func (g closureGraph) timeGringo(b *testing.B, gringo string) time.Duration {
	source := "path(X,Y) :- edge(X,Y). path(X,Z) :- path(X,Y), edge(Y,Z).\n"
	for _, edge := range g.edges {
		source += fmt.Sprintf("edge(%d,%d).\n", edge[0], edge[1])
	}
	output, err := os.Create(filepath.Join(b.TempDir(), "model"))
	orFatal(b, err)
	cmd := exec.CommandContext(b.Context(), gringo, "--text")
	cmd.Stdin, cmd.Stdout = strings.NewReader(source), output
	start := time.Now()
	orFatal(b, cmd.Run())
	elapsed := time.Since(start)

	orFatal(b, output.Close())
	model, err := os.ReadFile(output.Name())
	orFatal(b, err)
	if found := strings.Count(string(model), "path("); found != g.reachable {
		b.Fatalf("gringo finds %d tuples, want %d", found, g.reachable)
	}
	return elapsed
}

const fourAtoms = `
.decl edge, r(x: number, y: number)
edge(i, (7 * i + 3) % NODES), edge(i, (i * i + 1) % NODES) :- i = range(0, NODES).
r(x, y) :- edge(x, y).
r(x, v) :- r(x, y), r(y, z), r(z, w), r(w, v).`

// The target is 8.
func BenchmarkFourAtomScaling(b *testing.B) {
	for _, nodes := range []int{41, 83} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) {
			program, err := engine.Compile(b.Context(), "four.dl", []byte(fourAtoms), engine.CompileOptions{SingleStep: true, Macros: []string{fmt.Sprint("NODES=", nodes)}})
			orFatal(b, err)
			cycles := func(workers int) float64 {
				instance, err := program.NewInstance(engine.Options{Workers: workers, Simulation: onCore.Simulation})
				orFatal(b, err)
				_, err = instance.Step(b.Context())
				orFatal(b, err)
				orFatal(b, instance.Close())
				return float64(instance.Stats().Cycles)
			}
			for b.Loop() {
				one := cycles(1)
				b.ReportMetric(one, "cycles")
				b.ReportMetric(one/cycles(16), "x-with-16")
			}
		})
	}
}
