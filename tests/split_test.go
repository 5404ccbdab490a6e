package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/runtime"
)

// A stencil with more additions than the small fabrics below have adders, and a division and a branch.
const scarceArithmetic = `#include <stdio.h>
float in[66], out[66];
void kernel(const float *in, float *out, int n) {
    for (int i = 1; i < n - 1; i++) {
        float sum = (in[i - 1] + in[i] + in[i + 1]) * 0.3f + in[i] * in[i];
        out[i] = sum + (n / i > 3 ? 1 : -1);
    }
}
int main(int argc, char **argv) {
    for (int i = 0; i < 66; i++) in[i] = i * i % 7;
    kernel(in, out, 65 + argc);
    for (int i = 0; i < 66; i++) printf("%a\n", out[i]);
}`

func TestAnyFabricWithTheOperationsRunsAKernel(t *testing.T) {
	t.Parallel()
	program := loadThreaded(t, scarceArithmetic)
	want, _ := run(t, program, runtime.Options{On: runtime.Core})
	const oneFloatPE = "kinds={all: {at: {positions: [[1, 1]]}, ops: {float: 1, multiply: 1, divide: 4}}}"
	spatial := []string{"slots=1", "ops={integer: 1}", oneFloatPE}

	expectOutput(t, program, runtime.Options{Fabric: openFabric(t, "mesh4x4", append(spatial, "rows=2", "cols=3")...)}, want)

	roomy := openFabric(t, "mesh8x8", append(spatial, "config_bits_per_cycle=64")...)
	stats := expectOutput(t, program, runtime.Options{Fabric: roomy}, want)
	if kernel := stats.Kernels[0]; kernel.Launches < 64 || stats.ConfigurationCycles > kernel.Cycles {
		t.Errorf("%d launches take %d cycles, and their loading %d", kernel.Launches, kernel.Cycles, stats.ConfigurationCycles)
	}
}

// longLoop returns a program whose loop has so many statements.
func longLoop(statements int) string {
	var body strings.Builder
	for k := range statements {
		fmt.Fprintf(&body, "x = x * %d + a[(i + %d) & 63]; a[(x >> 3) & 63] ^= x;\n", 2*k+3, k)
	}
	return `#include <stdio.h>
unsigned a[64];
unsigned kernel(unsigned *a, int n) {
    unsigned x = 1;
    for (int i = 0; i < n; i++) {` + body.String() + `}
    return x;
}
int main(int argc, char **argv) { printf("%u\n", kernel(a, 39 + argc)); }`
}

func TestContextsSpareASplitKernelItsLoading(t *testing.T) {
	skipIfThinning(t)
	t.Parallel()
	program := loadThreaded(t, longLoop(24))
	want, _ := run(t, program, runtime.Options{On: runtime.Core})
	runWith := func(settings ...string) (stats *runtime.Stats, loads uint64) {
		f := openFabric(t, "mesh4x4", append(settings, "slots=4")...)
		stats = expectOutput(t, program, runtime.Options{Fabric: f, Profile: true}, want)
		for _, c := range stats.Kernels[0].Configurations {
			loads += c.Loads
		}
		return stats, loads
	}
	one, _ := runWith()
	two, _ := runWith("contexts=2")
	preloaded, _ := runWith("contexts=2", "preload=true")
	ample, loads := runWith("contexts=32")
	if parts := len(ample.Kernels[0].Configurations); parts < 3 || loads > uint64(parts) {
		t.Errorf("%d configurations were loaded %d times into 32 contexts", parts, loads)
	}
	if one.Cycles <= two.Cycles || two.Cycles <= preloaded.Cycles || preloaded.Cycles <= ample.Cycles {
		t.Errorf("the cycles should fall, but are %d, %d, %d and %d", one.Cycles, two.Cycles, preloaded.Cycles, ample.Cycles)
	}
	if ample.Kernels[0].SplitCycles >= one.Kernels[0].SplitCycles {
		t.Errorf("the host still takes %d cycles to spare loading, against %d", ample.Kernels[0].SplitCycles, one.Kernels[0].SplitCycles)
	}
	loading := func(s *runtime.Stats) float64 { return s.Estimates.NanojoulesByEvent[fabric.ConfigurationEvent] }
	if loading(preloaded) < loading(two) || ample.Estimates.SquareMillimetres <= two.Estimates.SquareMillimetres {
		t.Errorf("hidden loads and spare contexts must not be free: %+v, %+v, %+v", two.Estimates, preloaded.Estimates, ample.Estimates)
	}
}
