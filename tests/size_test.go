package tests

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randprog"
	"github.com/weft/weft/tests/testenv"
)

func TestKernelOfFiveThousandActorsRunsOnTheDefaultFabric(t *testing.T) {
	skipIfThinning(t)
	program := link(t, randprog.Generate(1, 400))
	want, _ := run(t, program, runtime.Options{On: runtime.Core})
	stats := expectOutput(t, program, runtime.Options{}, want)
	if actors := stats.Kernels[0].Actors; actors < 5000 {
		t.Errorf("the kernel has only %d actors", actors)
	}
}

// Each size gets the same graph. Many banks keep out most of the luck of conflicts, which depend on addresses.
func TestLargerFabricIsNeverMuchSlower(t *testing.T) {
	compiler := testenv.Clang(t)
	for _, s := range thinned(samples(t, loopPrograms)) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			program := load(t, compiler, s.path)
			for _, preset := range fabric.Presets() {
				fewest := math.Inf(1)
				for _, side := range []int{4, 5, 6, 8, 16} {
					grid := openFabric(t, preset.Name, fmt.Sprint("rows=", side), fmt.Sprint("cols=", side), "memory.banks=64")
					cycles := float64(expectOutput(t, program, runtime.Options{Fabric: grid, NoOptimise: true}, s.output).Kernels[0].Cycles)
					if cycles > 1.1*fewest {
						t.Errorf("%s takes %v cycles at %dx%d, and %v when smaller", preset.Name, cycles, side, side, fewest)
					}
					fewest = min(fewest, cycles)
				}
			}
		})
	}
}

// These programs are short, so a wider circuit must also pay for its loading.
func TestWideningForALargerFabricIsNeverMuchSlower(t *testing.T) {
	compiler := testenv.Clang(t)
	for _, s := range thinned(samples(t, loopPrograms)) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			program := load(t, compiler, s.path)
			cyclesOn := func(preset string) float64 {
				kernel := expectOutput(t, program, runtime.Options{Fabric: openFabric(t, preset, "memory.banks=64")}, s.output).Kernels[0]
				return float64(kernel.Cycles + kernel.ConfigurationCycles)
			}
			if small, large := cyclesOn("mesh4x4"), cyclesOn("mesh8x8"); large > 1.1*small {
				t.Errorf("it takes %v cycles on mesh8x8, and %v on mesh4x4", large, small)
			}
		})
	}
}

// splitKernel returns a random kernel with branches, in graphs of at most maxActors.
func splitKernel(t testing.TB, statements, maxActors int) *ir.Kernel {
	program := link(t, randprog.Generate(1, statements))
	function := slices.IndexFunc(program.Funcs, func(f *ssa.Func) bool { return f.Name == "kernel" })
	return testenv.Must(lowering.Lower(t.Context(), program, ssa.FuncID(function), lowering.Options{Largest: lowering.Size{Actors: maxActors}}))(t)
}

func TestCoresChangeNeitherMappingNorError(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(0))
	kernel := splitKernel(t, 40, 40)
	if len(kernel.Graphs) < 5 {
		t.Fatalf("the kernel has only %d graphs", len(kernel.Graphs))
	}
	roomy, tight := openFabric(t, "mesh8x8"), openFabric(t, "mesh4x4", "slots=1")
	outcome := func(cores int) []byte {
		goruntime.GOMAXPROCS(cores)
		options := mapping.Options{Effort: 0.2, NoAdvice: true}
		text := testenv.Must(mapping.Marshal(testenv.Must(mapping.Map(t.Context(), kernel, roomy, options))(t)))(t)
		_, err := mapping.Map(t.Context(), kernel, tight, options)
		if err == nil {
			t.Fatal("the kernel fits in 16 slots")
		}
		return append(text, err.Error()...)
	}
	if !bytes.Equal(outcome(1), outcome(8)) {
		t.Error("one core and eight disagree")
	}
}

func TestProgramsRunOnAFabricThatIsFarTooSmall(t *testing.T) {
	forSeeds(t, 6, func(t *testing.T, seed uint64) {
		program := link(t, randprog.Generate(seed, 6))
		want, _ := run(t, program, runtime.Options{On: runtime.Core})
		expectOutput(t, program, runtime.Options{Fabric: openFabric(t, "mesh4x4", "slots=2")}, want)
	})
}

// doublingCalls has a function at each level that calls the one below twice, but
// runs only one of those calls. Inlined, it would double in size per level.
func doublingCalls(levels int) string {
	var text strings.Builder
	text.WriteString(`
@format = constant [7 x i8] c"%u %u\0A\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
  %sum = alloca i32
  store i32 0, ptr %sum
  %result = call i32 @kernel(ptr %sum, i32 123456789)
  %total = load i32, ptr %sum
  %printed = call i32 (ptr, ...) @printf(ptr @format, i32 %result, i32 %total)
  ret i32 0
}
define i32 @level0(ptr %sum, i32 %x) {
  ret i32 %x
}`)
	for level := 1; level <= levels; level++ {
		name := fmt.Sprint("level", level)
		if level == levels {
			name = "kernel"
		}
		text.WriteString(strings.NewReplacer("SELF", name, "BELOW", fmt.Sprint("level", level-1)).Replace(`
define i32 @SELF(ptr %sum, i32 %x) {
  %old = load i32, ptr %sum
  %new = add i32 %old, %x
  store i32 %new, ptr %sum
  %half = lshr i32 %x, 1
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  %l = call i32 @BELOW(ptr %sum, i32 %half)
  %tripled = mul i32 %l, 3
  ret i32 %tripled
right:
  %r = call i32 @BELOW(ptr %sum, i32 %half)
  %raised = add i32 %r, 7
  ret i32 %raised
}`))
	}
	return text.String()
}

func TestInliningIsBounded(t *testing.T) {
	program := link(t, doublingCalls(40))
	want, _ := run(t, program, runtime.Options{On: runtime.Core})
	stats := expectOutput(t, program, runtime.Options{On: runtime.DFG, Seed: 1}, want)
	if actors := stats.Kernels[0].Actors; actors > 10_000 {
		t.Errorf("%d actors for 40 small functions", actors)
	}
}

// tangle returns a loop of about so many actors, each of which reads the one
// before it and another of the last few.
func tangle(t testing.TB, actors int) *ir.Kernel {
	const window = 24
	random := rand.New(rand.NewPCG(1, 1))
	text := []byte(`weft-graph 1
host "tangle" returns i64
  %result = temporary i64
  %result = launch 0
  return %result
graph "tangle"
  loop 1
  %go = start
  %zero = constant i64 %go, 0
  %i = stream slt i64 %zero, 9, 1 in 1
  %v0 = carry i64 %zero, %i.phase, %next.true in 1
`)
	for i := range actors {
		text = fmt.Appendf(text, "%%v%d = xor i64 %%v%d, %%v%d in 1\n", i+1, i, max(0, i-random.IntN(window)))
	}
	text = fmt.Appendf(text, "%%next = demux i64 %%i.phase, %%v%d in 1\nresult i64 %%next.false", actors)
	return testenv.Must(ir.ParseKernel("tangle.dfg", text))(t)
}

// BenchmarkMap gives the time to map, in all and per actor. Run it with -cpu 1,2.
func BenchmarkMap(b *testing.B) {
	const fillsMesh8x8 = 1500
	for _, size := range []struct {
		name   string
		kernel *ir.Kernel
		fabric *fabric.Fabric
	}{
		{"loop of 50 on mesh8x8", tangle(b, 50), openFabric(b, "mesh8x8")},
		{"loop of 500 on mesh8x8", tangle(b, 500), openFabric(b, "mesh8x8")},
		{"loop of 500 on unit8x8", tangle(b, 500), openFabric(b, "unit8x8")},
		{"loop of 5000 on 24x24", tangle(b, 5000), openFabric(b, "mesh8x8", "rows=24", "cols=24")},
		{"small branchy kernel", splitKernel(b, 55, fillsMesh8x8), openFabric(b, "mesh8x8")},
		{"large branchy kernel", splitKernel(b, 400, fillsMesh8x8), openFabric(b, "mesh8x8")},
	} {
		actors := 0
		for _, g := range size.kernel.Graphs {
			actors += len(g.Actors)
		}
		b.Run(size.name, func(b *testing.B) {
			for b.Loop() {
				testenv.Must(mapping.Map(b.Context(), size.kernel, size.fabric, mapping.Options{}))(b)
			}
			b.ReportMetric(float64(actors), "actors")
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*actors), "µs/actor")
		})
	}
}
