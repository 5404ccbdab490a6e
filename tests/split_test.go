package tests

import (
	"testing"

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
