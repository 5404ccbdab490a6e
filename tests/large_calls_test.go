package tests

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const (
	largePrograms = "testdata/plain"
	// scalarFlags make the native build do the same work as the simulated one.
	scalarFlags = "-O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -ffp-contract=off"
)

// nativeSeconds returns the least time of some runs, and what they print.
func nativeSeconds(b *testing.B, native string, args ...string) (seconds float64, output string) {
	const runs = 5
	seconds = math.Inf(1)
	for range runs {
		cmd := exec.CommandContext(b.Context(), native, args...)
		output = string(testenv.Must(cmd.Output())(b))
		seconds = min(seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	}
	return seconds, output
}

// BenchmarkSlowdown gives simulation time over native time, for one large call of each program. It
// takes off the times at the program's own small size, so that starting cancels out.
func BenchmarkSlowdown(b *testing.B) {
	var sizes map[string]json.Number
	if err := json.Unmarshal(testenv.Must(os.ReadFile(filepath.Join(largePrograms, "sizes.json")))(b), &sizes); err != nil {
		b.Fatal(err)
	}
	compiler, native := testenv.Clang(b), filepath.Join(b.TempDir(), "native")
	ratios := map[runtime.Target][]float64{}
	for b.Loop() {
		for name, size := range sizes {
			source := filepath.Join(largePrograms, name+".c")
			tool(b, "", compiler, append(strings.Fields(scalarFlags), "-w", source, "-lm", "-o", native)...)
			nativeSmall, smallOutput := nativeSeconds(b, native)
			nativeLarge, largeOutput := nativeSeconds(b, native, size.String())
			program := load(b, compiler, source)
			for _, on := range []runtime.Target{runtime.Core, runtime.DFG, runtime.CGRA} {
				options := runtime.Options{On: on, CacheDir: b.TempDir(), Profile: true}
				small := expectOutput(b, program, options, smallOutput).Seconds.Simulate
				options.Args = []string{name, size.String()}
				large := expectOutput(b, program, options, largeOutput).Seconds.Simulate
				ratios[on] = append(ratios[on], (large-small)/(nativeLarge-nativeSmall))
			}
		}
	}
	for on, list := range ratios {
		b.ReportMetric(geometricMean(list), on.String()+"/native")
		b.ReportMetric(slices.Max(list), on.String()+"/native-at-worst")
	}
}

// These programs run long enough for the tick, the memo and the graph's script to be compiled.
func TestInterpretingChangesNoOutputOrStatistic(t *testing.T) {
	for _, name := range []string{"lookups", "edit_distance", "rank_push"} {
		program := load(t, testenv.Clang(t), filepath.Join(largePrograms, name+".c"))
		for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
			options := runtime.Options{On: on, Profile: true, CacheDir: t.TempDir()}
			got, compiled := run(t, program, options)
			options.Interpret = true
			want, interpreted := run(t, program, options)
			if compiled.Seconds = interpreted.Seconds; got != want || !reflect.DeepEqual(compiled, interpreted) {
				t.Errorf("%s on %s: %q in %d cycles, but interpreted %q in %d, or other statistics", name, on, got, compiled.Cycles, want, interpreted.Cycles)
			}
		}
	}
}
