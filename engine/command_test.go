package engine_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/tests/testenv"
)

var baseline = flag.String("baseline", "", "the path of another build of weft, for BenchmarkCommand to compare with")

// workload is a program whose inputs are random pairs of so many nodes, and whose output is r.
type workload struct {
	name, rules string
	nodes       int
	pairs       map[string]int
	// isTree makes the one input give each node but the first an earlier one.
	isTree bool
}

func workloads() []workload {
	return []workload{
		{name: "closure", nodes: 2200, pairs: map[string]int{"e": 4400}, rules: "r(x, y) :- e(x, y). r(x, z) :- r(x, y), e(y, z)."},
		{
			name: "same-generation", nodes: 6000, pairs: map[string]int{"parent": 5999}, isTree: true,
			rules: "r(x, y) :- parent(x, p), parent(y, p), x != y. r(x, y) :- parent(x, a), r(a, b), parent(y, b).",
		},
		{
			name: "points-to", nodes: 2700, pairs: map[string]int{"address": 900, "assign": 2700, "load": 540, "store": 540},
			rules: `r(y, x) :- address(y, x). r(y, x) :- assign(y, z), r(z, x).
				r(y, w) :- load(y, x), r(x, z), r(z, w). r(z, w) :- store(y, x), r(y, z), r(x, w).`,
		},
		{name: "three-way", nodes: 150, pairs: map[string]int{"e": 300}, rules: "r(x, y) :- e(x, y). r(x, w) :- r(x, y), r(y, z), r(z, w)."},
	}
}

// write returns a folder with the program and its facts.
func (w workload) write(b *testing.B) string {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(2, 2))
	source := ".decl r(x: number, y: number) .output r\n" + w.rules
	for _, name := range slices.Sorted(maps.Keys(w.pairs)) {
		var text []byte
		for i := range w.pairs[name] {
			from, to := random.IntN(w.nodes), random.IntN(w.nodes)
			if w.isTree {
				from, to = i+1, random.IntN(i+1)
			}
			text = fmt.Appendf(text, "%d\t%d\n", from, to)
		}
		orFatal(b, os.WriteFile(filepath.Join(dir, name+".facts"), text, 0o666))
		source += fmt.Sprintf("\n.decl %s(x: number, y: number) .input %[1]s", name)
	}
	orFatal(b, os.WriteFile(filepath.Join(dir, "program.dl"), []byte(source), 0o666))
	return dir
}

// usage counts the command and its child. Memory is the greater of their peaks.
type usage struct {
	cpu, wall time.Duration
	megabytes float64
}

func (u *usage) run(b *testing.B, weft, dir, output string, workers int) {
	// GNU time measures, because a child that Go starts counts the benchmark's own memory as its peak.
	peak := filepath.Join(dir, "peak")
	cmd := exec.CommandContext(b.Context(), testenv.Tool(b, "time"), "-o", peak, "-f", "%M",
		weft, "datalog", "program.dl", "-D", output, "--on", "native", "--workers", fmt.Sprint(workers), "--tuple-budget", "100000000000")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+dir)
	start := time.Now()
	if text, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, text)
	}
	u.wall += time.Since(start)
	u.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	text, err := os.ReadFile(peak)
	orFatal(b, err)
	_, err = fmt.Sscan(string(text), &u.megabytes)
	orFatal(b, err)
	u.megabytes /= 1024
}

// The targets are half the CPU time and memory of d6cab06, and 0.65 of one worker's wall time with two. The programs are built beforehand.
func BenchmarkCommand(b *testing.B) {
	testenv.Clang(b)
	weft := filepath.Join(b.TempDir(), "weft")
	if text, err := exec.CommandContext(b.Context(), "go", "build", "-o", weft, "../cmd/weft").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, text)
	}
	for _, w := range workloads() {
		b.Run(w.name, func(b *testing.B) {
			dir := w.write(b)
			var one, two, theirs usage
			round := func() {
				one.run(b, weft, dir, "one", 1)
				two.run(b, weft, dir, "two", 2)
				if *baseline != "" {
					theirs.run(b, *baseline, dir, "baseline", 1)
				}
			}
			round()
			for one, two, theirs = (usage{}), (usage{}), (usage{}); b.Loop(); {
				round()
			}
			requireSameOutput(b, dir, "two")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(one.cpu.Seconds()/float64(b.N), "s")
			b.ReportMetric(one.megabytes, "MB")
			b.ReportMetric(two.wall.Seconds()/one.wall.Seconds(), "wall-with-two")
			if *baseline != "" {
				requireSameOutput(b, dir, "baseline")
				b.ReportMetric(one.cpu.Seconds()/theirs.cpu.Seconds(), "of-baseline-s")
				b.ReportMetric(one.megabytes/theirs.megabytes, "of-baseline-MB")
			}
		})
	}
}

func requireSameOutput(b *testing.B, dir, other string) {
	if !maps.Equal(enginetest.ReadFolder(b, filepath.Join(dir, "one")), enginetest.ReadFolder(b, filepath.Join(dir, other))) {
		b.Errorf("the output in %s differs", other)
	}
}
