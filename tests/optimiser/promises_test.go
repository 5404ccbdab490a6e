package optimiser

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// promises holds what each kernel of testdata/promises.c must reach, as in an [example].
var promises = map[string]string{
	"scatter":          "updated_in_bank",
	"scatter_safely":   "",
	"scatter_simd":     "",
	"read_ahead_simd":  "",
	"write_ahead_simd": "",
	"sum":              "!copied !regrouped",
	"sum_reassociated": "wide",
	"sum_simd":         "wide",
	"smooth":           "unrolled_whole",
	"smooth_nounroll":  "!unrolled_whole !unrolled !jammed !copied",
	"false_restrict":   "cautious",
	"every_third":      "wide",
	"sum_in_place":     "promoted",
}

func TestPragmasOptionsAndFaults(t *testing.T) {
	t.Parallel()
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		kernels := slices.Sorted(maps.Keys(promises))
		s := compile(t, compiler, "testdata/promises.c", kernels)
		for _, kernel := range kernels {
			t.Run(kernel, func(t *testing.T) {
				for seed := range uint64(3) {
					s.expect(t, kernel, runtime.Options{On: runtime.DFG, Seed: seed}, promises[kernel])
				}
			})
		}
		t.Run("safety pays", func(t *testing.T) {
			// Without the optimiser, only a promise frees the loop.
			options := runtime.Options{NoOptimise: true}
			plain := s.expect(t, "scatter", options, "serial").Cycles
			for _, kernel := range []string{"scatter_safely", "scatter_simd"} {
				if cycles := s.expect(t, kernel, options, "").Cycles; 4*cycles > plain && !onlyResultsCount() {
					t.Errorf("%s takes %d cycles, and without its pragma %d", kernel, cycles, plain)
				}
			}
		})
		t.Run("unroll", func(t *testing.T) {
			s.expect(t, "sum_reassociated", runtime.Options{On: runtime.DFG, Unroll: 3}, "unrolled !copied !wide")
			s.expect(t, "smooth", runtime.Options{On: runtime.DFG, Unroll: 1}, "!unrolled !jammed !copied !wide")
		})
		t.Run("no optimise", func(t *testing.T) {
			s.expect(t, "sum_in_place", runtime.Options{On: runtime.DFG, NoOptimise: true}, "serial !promoted !narrow !wide")
			s.expect(t, "false_restrict", runtime.Options{On: runtime.DFG, NoOptimise: true}, "cautious")
			s.expect(t, "every_third", runtime.Options{On: runtime.DFG, NoOptimise: true}, "!wide")
		})
		t.Run("out of bounds", func(t *testing.T) {
			s.expectFault(t, "smooth", "b")
			s.expectFault(t, "smooth", "a")
			s.expectFault(t, "sum_in_place", "a")
		})
		t.Run("portable", func(t *testing.T) { s.expectPortable(t, "smooth") })
	})
}

// expectFault has a kernel leave an array, and wants the host core's line and kind of access.
func (s subject) expectFault(t *testing.T, kernel, array string) {
	t.Helper()
	fault := regexp.MustCompile(`^(\S+:\d+):\d+: (out-of-bounds \S+ \w+)`)
	var found [2]string
	for i, target := range []runtime.Target{runtime.Core, runtime.DFG} {
		_, err := runtime.Run(t.Context(), s.program, runtime.Options{On: target, Kernels: []string{kernel}, Args: []string{"program", kernel, array}})
		parts := fault.FindStringSubmatch(fmt.Sprint(err))
		if parts == nil {
			t.Fatalf("%s past %s on %s: got %v", kernel, array, target, err)
		}
		found[i] = parts[1] + ": " + parts[2]
	}
	if found[0] != found[1] {
		t.Errorf("%s past %s: got %s, want %s", kernel, array, found[1], found[0])
	}
}

func (s subject) expectPortable(t *testing.T, name string) {
	t.Helper()
	kernel, err := runtime.Compile(t.Context(), s.program, runtime.Options{Kernels: []string{name}})
	if err != nil {
		t.Fatal(err)
	}
	if kernel.Graphs[0].Version != "wide" && !onlyResultsCount() {
		t.Errorf("the first version is %q, want a wide one", kernel.Graphs[0].Version)
	}
	if _, err := mapping.Map(t.Context(), kernel, openFabric(t, "mesh4x4"), mapping.Options{}); err != nil {
		t.Errorf("without a fabric, it must map on the smallest: %v", err)
	}
}
