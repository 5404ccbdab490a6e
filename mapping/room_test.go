package mapping_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/tests/testenv"
)

// sideBySide returns independent copies of a loop. In each, body makes %new# from %i# and
// %old#, where # is the copy's number. The result is the sum of the last values.
func sideBySide(copies, trips int, body string) *ir.Kernel {
	var text strings.Builder
	for n := 1; n <= copies; n++ {
		fmt.Fprintf(&text, "loop %d\n", n)
	}
	text.WriteString("%total0 = constant i64 %go, 0\n%none = constant f64 %go, 0\n")
	for n := 1; n <= copies; n++ {
		loop := fmt.Sprintf(`%%i# = stream slt i64 %%total0, %d, 1
			%%old# = carry i64 %%total0, %%i#.phase, %%next#.true
			%s
			%%next# = demux i64 %%i#.phase, %%new#
			`, trips-1, body)
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(n), "\n", fmt.Sprintf(" in %d\n", n)).Replace(loop))
		fmt.Fprintf(&text, "%%total%d = add i64 %%total%d, %%next%d.false\n", n, n-1, n)
	}
	fmt.Fprintf(&text, "result i64 %%total%d\n", copies)
	return kernelOf(text.String())
}

func TestLoopsSideBySideRunAtTheirBoundWithAnySeed(t *testing.T) {
	const trips = 500
	deep := "%v0_# = add i64 %i#, 0\n"
	for stage := range 12 {
		deep += fmt.Sprintf("%%v%d_# = mul i64 %%v%d_#, 1\n", stage+1, stage)
	}
	tests := []struct {
		name, body       string
		fabric           *fabric.Fabric
		copies, interval int
		each             int // result of one copy
	}{
		{
			"counting", "%odd# = or i64 %i#, 1\n%new# = add i64 %old#, %odd#",
			open("mesh8x8"), 16, 1, trips * trips / 2,
		},
		{
			"more slots than PEs", "%odd# = or i64 %i#, 1\n%new# = add i64 %old#, %odd#",
			open("mesh8x8"), 32, 2, trips * trips / 2,
		},
		{
			// A carry, a load and two additions take 6 cycles.
			"through memory", "%p# = index ptr $buffer, %old#, 1\n%x# = load i64 %p#, _\n%y# = xor i64 %x#, %old#\n%new# = add i64 %y#, 8",
			open("mesh8x8"), 14, 6, 8 * trips,
		},
		{
			"long paths that meet", deep + "%gap# = sub i64 %v12_#, %v0_#\n%new# = add i64 %old#, %gap#",
			open("mesh8x8", "rows=16", "cols=16", "hops_per_cycle=1"), 4, 1, 0,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			kernel := sideBySide(test.copies, trips, test.body)
			for seed := range uint64(3) {
				m := testenv.OrPanic(mapping.Map(t.Context(), kernel, test.fabric, mapping.Options{Seed: seed}))
				cycles := expectResults(t, m, fmt.Sprintf("results: [%d]", test.copies*test.each))
				const filling = 80
				if bound := trips * test.interval; float64(cycles) > 1.05*float64(bound)+filling {
					t.Errorf("seed %d takes %d cycles, and the bound is %d", seed, cycles, bound)
				}
			}
		})
	}
}

func TestAccumulatorsFuseOnlyWhereThatCostsNoTime(t *testing.T) {
	const body = `%x# = sitofp i64 to f64 %i#
		%square# = fmul f64 %x#, %x#
		%sum# = carry f64 %none, %i#.phase, %kept#.true
		%added# = fadd f64 %sum#, %square#
		%kept# = demux f64 %i#.phase, %added#
		%new# = fptosi f64 to i64 %added#`
	kernel := sideBySide(1, 10, body)
	for _, test := range []struct {
		fabric *fabric.Fabric
		fused  bool
	}{{open("mesh8x8"), false}, {open("mesh8x8", "rows=1", "cols=1"), true}} {
		m := mapOn(t, kernel, test.fabric)
		expectResults(t, m, "results: [285]")
		if text := string(testenv.OrPanic(mapping.Marshal(m))); strings.Contains(text, "compute fmuladd") != test.fused {
			t.Errorf("on %d PEs, fusing should be %v:\n%s", len(test.fabric.Nodes), test.fused, text)
		}
	}
}
