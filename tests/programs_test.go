package tests

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const allPrograms = "testdata/programs/*/*.c"

func TestProgramsPrintTheirNativeOutput(t *testing.T) {
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		for _, s := range thinned(samples(t, allPrograms)) {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				program := load(t, compiler, s.path)
				for _, options := range []runtime.Options{
					{On: runtime.Core}, {On: runtime.DFG}, {On: runtime.DFG, Seed: 1}, {On: runtime.CGRA},
					{On: runtime.DFG, Seed: 2, Unroll: 4}, {On: runtime.DFG, MaxActors: 30},
				} {
					expectOutput(t, program, options, s.output)
				}
			})
		}
	})
}

// Users' own IR has stack slots at -O0, and vectors and unrolled loops at -O3.
func TestProgramsAtOtherOptimisationLevels(t *testing.T) {
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		for _, level := range []string{"-O0", "-O3"} {
			for _, s := range thinned(samples(t, allPrograms)) {
				t.Run(filepath.Join(level, s.name), func(t *testing.T) {
					t.Parallel()
					program := link(t, tool(t, "", compiler, level, "-S", "-emit-llvm", "-o", "-", s.path))
					expectOutput(t, program, runtime.Options{On: runtime.DFG, Seed: 2}, s.output)
				})
			}
		}
	})
}

func TestPlainProgramsPrintTheirNativeOutput(t *testing.T) {
	for _, s := range thinned(slices.Concat(samples(t, "testdata/plain/*.c"), samples(t, "testdata/fields/*.c"))) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			expectOutput(t, load(t, testenv.Clang(t), s.path), runtime.Options{Effort: 0.2}, s.output)
		})
	}
}

// Some release of clang gets each of these wrong, unless weft steers its optimiser.
func TestProgramsThatClangMiscompiles(t *testing.T) {
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		for _, s := range samples(t, "testdata/miscompiled/*.c") {
			expectOutput(t, load(t, compiler, s.path), runtime.Options{}, s.output)
		}
	})
}
