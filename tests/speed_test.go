package tests

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const loopPrograms = "testdata/programs/loops/*.c"

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

// BenchmarkStatistics gives simulation time with a profile over that without, and
// BenchmarkLongerRuns that of ten times the cycles, as geometric means over the loop programs.
func BenchmarkStatistics(b *testing.B) {
	b.ReportMetric(timeRatio(b, func(options *runtime.Options) { options.Profile = true }), "profiled/plain")
}

func BenchmarkLongerRuns(b *testing.B) {
	b.ReportMetric(timeRatio(b, func(options *runtime.Options) { options.Args = []string{"loop", "1000"} }), "long/short")
}

// timeRatio takes the best of some runs, which take turns so that a busy machine slows them alike.
func timeRatio(b *testing.B, change func(*runtime.Options)) float64 {
	const rounds = 3
	plain := runtime.Options{CacheDir: b.TempDir(), Args: []string{"loop", "100"}}
	changed := plain
	change(&changed)
	var ratios []float64
	for b.Loop() {
		for _, s := range samples(b, loopPrograms) {
			program, before, after := load(b, testenv.Clang(b), s.path), math.Inf(1), math.Inf(1)
			for range rounds {
				before = min(before, expectOutput(b, program, plain, s.output).Seconds.Simulate)
				after = min(after, expectOutput(b, program, changed, s.output).Seconds.Simulate)
			}
			ratios = append(ratios, after/before)
		}
	}
	return geometricMean(ratios)
}

// BenchmarkPrograms gives the longest that a test program takes from C to its end.
func BenchmarkPrograms(b *testing.B) {
	var longest time.Duration
	for b.Loop() {
		for _, s := range samples(b, "testdata/programs/*/*.c") {
			start := time.Now()
			run(b, load(b, testenv.Clang(b), s.path), runtime.Options{Profile: true})
			longest = max(longest, time.Since(start))
		}
	}
	b.ReportMetric(longest.Seconds(), "s/slowest")
}

// BenchmarkCycles gives the cycles per innermost iteration of the plain programs on the default fabric,
// what the optimiser and a larger fabric gain, and the time to compile.
func BenchmarkCycles(b *testing.B) {
	var trips map[string]float64
	if err := json.Unmarshal(testenv.Must(os.ReadFile("testdata/plain/trips.json"))(b), &trips); err != nil {
		b.Fatal(err)
	}
	larger := openFabric(b, "mesh8x8", "rows=16", "cols=16", "memory.banks=32")
	var cycles, gains, scalings, seconds []float64
	for b.Loop() {
		for _, s := range samples(b, "testdata/plain/*.c") {
			program := load(b, testenv.Clang(b), s.path)
			stats := expectOutput(b, program, runtime.Options{}, s.output)
			b.ReportMetric(callCycles(stats)/trips[s.name], s.name)
			cycles = append(cycles, callCycles(stats)/trips[s.name])
			gains = append(gains, callCycles(expectOutput(b, program, runtime.Options{NoOptimise: true}, s.output))/callCycles(stats))
			scalings = append(scalings, callCycles(expectOutput(b, program, runtime.Options{Fabric: larger}, s.output))/callCycles(stats))
			seconds = append(seconds, stats.Seconds.Lower+stats.Seconds.Map)
		}
	}
	b.ReportMetric(geometricMean(cycles), "MEAN-cycles/iteration")
	b.ReportMetric(geometricMean(gains), "MEAN-gain")
	b.ReportMetric(geometricMean(scalings), "MEAN-16x16/8x8")
	b.ReportMetric(geometricMean(seconds), "MEAN-s/compile")
}

// callCycles returns the cycles of a plain program's one call, with its loading and its host code.
func callCycles(stats *runtime.Stats) float64 { return float64(stats.Regions[0].Max) }

// BenchmarkOtherFields gives the cycles without the optimiser over those with it, loading included.
func BenchmarkOtherFields(b *testing.B) {
	var gains []float64
	for b.Loop() {
		for _, s := range samples(b, "testdata/fields/*.c") {
			program := load(b, testenv.Clang(b), s.path)
			cycles := func(options runtime.Options) float64 {
				stats := expectOutput(b, program, options, s.output)
				return float64(stats.Kernels[0].Cycles + stats.ConfigurationCycles)
			}
			gains = append(gains, cycles(runtime.Options{NoOptimise: true})/cycles(runtime.Options{}))
			b.ReportMetric(gains[len(gains)-1], s.name)
		}
	}
	b.ReportMetric(geometricMean(gains), "MEAN-gain")
}

// BenchmarkLaunch gives the time of a call to a kernel that adds two numbers, from
// the host core and back.
func BenchmarkLaunch(b *testing.B) {
	const calls = 1_000_000
	program := link(b, strings.ReplaceAll(`
define i64 @kernel(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  ret i64 %sum
}
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = call i64 @kernel(i64 %i, i64 1)
  %more = icmp ne i64 %next, CALLS
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}`, "CALLS", strconv.Itoa(calls)))
	for b.Loop() {
		stats := expectOutput(b, program, runtime.Options{}, "")
		b.ReportMetric(stats.Seconds.Simulate*1e9/float64(stats.Kernels[0].Launches), "ns/launch")
	}
}
