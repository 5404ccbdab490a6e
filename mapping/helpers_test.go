package mapping_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// absorbingResults is worked out by hand from the comment in absorbing.dfg.
const absorbingResults = "results: [6501, 1162, 5, -19]"

func parseKernel(text string) *ir.Kernel {
	return testenv.OrPanic(ir.ParseKernel("test.dfg", []byte(text)))
}

func absorbing() *ir.Kernel {
	return parseKernel(string(testenv.OrPanic(os.ReadFile("testdata/absorbing.dfg"))))
}

func open(name string, overrides ...string) *fabric.Fabric {
	return testenv.OrPanic(fabric.Open(name, overrides))
}

// kernelOf wraps the actors of a graph with one i64 result, and with the
// parameter $buffer, which points to 4096 zero bytes.
func kernelOf(actors string) *ir.Kernel {
	return parseKernel(`weft-graph 1
host "test" returns i64
  %buffer = local ptr 4096
  %result = temporary i64
  %result = launch 0 %buffer
  return %result
graph "test"
  $buffer = param ptr
  %go = start
` + actors)
}

// chain returns a kernel that applies an operation with the operand 1 to 7, length times.
func chain(op string, length int) *ir.Kernel {
	var text strings.Builder
	text.WriteString("%v0 = constant i64 %go, 7\n")
	for i := range length {
		fmt.Fprintf(&text, "%%v%d = %s i64 %%v%d, 1\n", i+1, op, i)
	}
	fmt.Fprintf(&text, "result i64 %%v%d\n", length)
	return kernelOf(text.String())
}

// trySimulating runs the image of a mapping whose kernel has no arguments.
func trySimulating(t testing.TB, m *witness.Mapping) (*runtime.Outcome, error) {
	image, err := configabi.Encode(m)
	if err != nil {
		return nil, err
	}
	input := testenv.OrPanic(runtime.ParseInput("input.yaml", []byte("version: 1")))
	return runtime.SimulateImage(t.Context(), image, input, runtime.Options{Fabric: m.Fabric, MaxCycles: 1 << 20})
}

// expectResults runs a mapping, checks its results and returns its cycles.
func expectResults(t testing.TB, m *witness.Mapping, want string) uint64 {
	t.Helper()
	outcome, err := trySimulating(t, m)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(outcome.Text, want) {
		t.Errorf("got %q, want %q", outcome.Text, want)
	}
	return outcome.Stats.Kernels[0].Cycles
}
