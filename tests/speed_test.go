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

// BenchmarkCycles gives the cycles per innermost iteration on unit8x8, and the time to map.
func BenchmarkCycles(b *testing.B) {
	var trips map[string]float64
	if err := json.Unmarshal(must(os.ReadFile("testdata/programs/loops/trips.json"))(b), &trips); err != nil {
		b.Fatal(err)
	}
	options := runtime.Options{Fabric: openFabric(b, "unit8x8")}
	var cycles, seconds []float64
	for b.Loop() {
		for _, s := range samples(b, loopPrograms) {
			stats := expectOutput(b, load(b, testenv.Clang(b), s.path), options, s.output)
			perIteration := float64(stats.Kernels[0].Cycles) / trips[s.name]
			b.ReportMetric(perIteration, s.name)
			cycles, seconds = append(cycles, perIteration), append(seconds, stats.Seconds.Map)
		}
	}
	b.ReportMetric(geometricMean(cycles), "MEAN-cycles/iteration")
	b.ReportMetric(geometricMean(seconds), "MEAN-s/mapping")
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
