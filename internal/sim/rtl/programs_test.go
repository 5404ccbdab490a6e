package rtl_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/randvector"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const samplePrograms = "../../../tests/testdata/programs/"

// programPaths returns the programs of the -programs flag, or else the named samples.
func programPaths(t testing.TB, samples ...string) []string {
	var paths []string
	if *programs == "" {
		for _, name := range samples {
			paths = append(paths, samplePrograms+name+".c")
		}
		return paths
	}
	for dir := range strings.SplitSeq(*programs, ",") {
		found := testenv.OrPanic(filepath.Glob(filepath.Join(dir, "*.c")))
		if len(found) == 0 {
			t.Fatalf("%s has no C program", dir)
		}
		paths = append(paths, found...)
	}
	return paths
}

func loadProgram(t testing.TB, path string) *ssa.Program {
	return testenv.OrPanic(clang.Load(t.Context(), []string{path}, clang.Options{Clang: testenv.Clang(t), Kernels: []string{"kernel"}}))
}

func run(t testing.TB, f *fabric.Fabric, program *ssa.Program, on runtime.Target, args ...string) (string, *runtime.Stats) {
	t.Helper()
	var stdout bytes.Buffer
	options := runtime.Options{On: on, Fabric: f, CacheDir: *cacheDir, Stdout: &stdout, Args: args}
	stats, err := runtime.Run(t.Context(), program, options)
	if err != nil || stats.ExitStatus != 0 || stats.Kernels[0].On != on || stats.Kernels[0].Firings == 0 {
		t.Fatalf("on %s: error %v, statistics %+v", on, err, stats)
	}
	return stdout.String(), stats
}

// expectSameRun takes the cycle simulator's output as right if no other is given.
func expectSameRun(t *testing.T, f *fabric.Fabric, program *ssa.Program, wantOutput string) {
	t.Helper()
	simulated, want := run(t, f, program, runtime.CGRA)
	output, got := run(t, f, program, runtime.RTL)
	if wantOutput = cmp.Or(wantOutput, simulated); output != wantOutput {
		t.Errorf("the program printed\n%s\nwant\n%s", output, wantOutput)
	}
	for i, kernel := range got.Kernels {
		t.Logf("%s: %d cycles, %d firings, %d launches", kernel.Name, kernel.Cycles, kernel.Firings, kernel.Launches)
		if other := want.Kernels[i]; kernel.Cycles != other.Cycles || kernel.Firings != other.Firings {
			t.Errorf("cgra has %d cycles and %d firings", other.Cycles, other.Firings)
		}
	}
	if got.Cycles != want.Cycles || !reflect.DeepEqual(got.Memory, want.Memory) {
		t.Errorf("the whole program took %d cycles, and %d on cgra; memory did\n%+v\nand on cgra\n%+v", got.Cycles, want.Cycles, got.Memory, want.Memory)
	}
}

func TestProgramsTakeTheSameCycles(t *testing.T) {
	onBothFabrics(t, func(t *testing.T, f *fabric.Fabric) {
		samples := []string{"loops/spmv", "loops/fft", "control/irreducible", "control/mixed_widths", "features/counting", "features/duff", "features/physics"}
		if !f.Hierarchy.IsFlat() {
			samples = []string{"loops/histogram", "control/list_walk", "control/mixed_widths"}
		}
		for _, path := range programPaths(t, samples...) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				native, _ := os.ReadFile(strings.TrimSuffix(path, ".c") + ".out") // not every program has one
				expectSameRun(t, f, loadProgram(t, path), string(native))
			})
		}
	})
}

func TestVectorAccessesTakeTheSameCycles(t *testing.T) {
	t.Parallel()
	f := wideAndLate(t)
	for seed := range 25 * *seedFactor {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			text, output := randvector.Program(seed, f.Memory.Width())
			expectSameRun(t, f, testenv.OrPanic(llvm.Link(testenv.OrPanic(llvm.Parse("vectors.ll", []byte(text))))), output)
		})
	}
}

// The parts of a split kernel outnumber the contexts, so the hardware loads while it runs, and gives up wrong guesses.
func TestContextsTakeTheSameCycles(t *testing.T) {
	t.Parallel()
	path := programPaths(t, "loops/fft")[0]
	program := loadProgram(t, path)
	var outputs [2]bytes.Buffer
	var stats [2]*runtime.Stats
	for i, on := range []runtime.Target{runtime.CGRA, runtime.RTL} {
		options := runtime.Options{On: on, Fabric: testFabric(t), CacheDir: *cacheDir, Stdout: &outputs[i], MaxActors: 16}
		stats[i] = testenv.OrPanic(runtime.Run(t.Context(), program, options))
	}
	if outputs[0].String() != outputs[1].String() || stats[0].Cycles != stats[1].Cycles {
		t.Errorf("cgra prints %q in %d cycles, and the RTL %q in %d", &outputs[0], stats[0].Cycles, &outputs[1], stats[1].Cycles)
	}
	var preloads, switches uint64
	for _, c := range stats[1].Kernels[0].Configurations {
		preloads, switches = preloads+c.Preloads, switches+c.ContextSwitches
	}
	if testFabric(t).Contexts.Preload && (preloads == 0 || switches == 0) {
		t.Errorf("the run made %d preloads and %d switches, so it tests too little", preloads, switches)
	}
}

func TestProgramsThatCannotRunOnRTL(t *testing.T) {
	const kernel = "int kernel(int *p) { return p[1]; }\nint data[2];\n"
	for _, c := range []struct {
		source string
		trace  io.Writer
		want   string
	}{
		{source: kernel + "int main(void) { return kernel(data + 1); }", want: "main.c:1:29: out-of-bounds 4-byte read"},
		{source: kernel + "int main(void) { return kernel(data); }", trace: io.Discard, want: "cannot be traced"},
		{want: "only programs with one thread", source: kernel + `#include <pthread.h>
			void *work(void *unused) { data[0] = kernel(data); return 0; }
			int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }`},
	} {
		path := filepath.Join(t.TempDir(), "main.c")
		if err := os.WriteFile(path, []byte(c.source), 0o600); err != nil {
			t.Fatal(err)
		}
		options := runtime.Options{On: runtime.RTL, Fabric: testFabric(t), CacheDir: *cacheDir, Trace: c.trace}
		_, err := runtime.Run(t.Context(), loadProgram(t, path), options)
		expectError(t, err, c.want)
	}
}

// secondsPerCall returns what one more call to the kernel costs, so that start-up and
// configuration cancel out. The loop programs take the number of calls as their argument.
func secondsPerCall(b *testing.B, program *ssa.Program, on runtime.Target) float64 {
	const enough = 0.25
	seconds := func(calls int) float64 {
		_, stats := run(b, testFabric(b), program, on, "program", strconv.Itoa(calls))
		return stats.Seconds.Simulate
	}
	base := seconds(1)
	for more := 1; ; more *= 4 {
		if extra := seconds(1+more) - base; extra > enough {
			return extra / float64(more)
		}
	}
}

// BenchmarkAgainstVerilator gives Verilator's time over that of sim/cgra on the same images.
func BenchmarkAgainstVerilator(b *testing.B) {
	paths := testenv.OrPanic(filepath.Glob(samplePrograms + "loops/*.c"))
	for b.Loop() {
		logs := 0.0
		for _, path := range paths {
			program := loadProgram(b, path)
			ratio := secondsPerCall(b, program, runtime.RTL) / secondsPerCall(b, program, runtime.CGRA)
			b.ReportMetric(ratio, strings.TrimSuffix(filepath.Base(path), ".c"))
			logs += math.Log(ratio)
		}
		b.ReportMetric(math.Exp(logs/float64(len(paths))), "MEAN-rtl/cgra")
	}
}
