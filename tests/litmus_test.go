package tests

import (
	"bytes"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

var litmusDir = flag.String("litmus", "testdata/litmus", "a folder of litmus tests, with herd7's results in expected.json")

// herdResult is what herd7 says of a test.
type herdResult struct {
	States      []string
	Race        bool
	Observation string
}

func readLitmus(t testing.TB, dir, name string) *litmus.Test {
	t.Helper()
	path := filepath.Join(dir, name+".litmus")
	return testenv.Must(litmus.Parse(path, testenv.Must(os.ReadFile(path))(t)))(t)
}

func forLitmusTests(t *testing.T, check func(t *testing.T, test *litmus.Test, want herdResult)) {
	results := readJSON[map[string]herdResult](t, filepath.Join(*litmusDir, "expected.json"))
	for _, name := range thinned(slices.Sorted(maps.Keys(results))) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, readLitmus(t, *litmusDir, name), results[name])
		})
	}
}

func TestCheckFindsTheStatesOfHerd(t *testing.T) {
	forLitmusTests(t, func(t *testing.T, test *litmus.Test, want herdResult) {
		got := testenv.Must(runtime.CheckLitmus(t.Context(), test, runtime.CheckOptions{}))(t)
		if !got.Complete || got.Race != want.Race || got.Observation() != want.Observation || !slices.Equal(got.States(), want.States) {
			t.Errorf("got\n%swant %+v", got.StateReport(), want)
		}
	})
}

// validateTraces checks traces that follow each other, and returns how many there are.
func validateTraces(t *testing.T, traces []byte) (count int) {
	t.Helper()
	opening, _, _ := bytes.Cut(traces, []byte(","))
	for _, rest := range bytes.Split(traces, opening)[1:] {
		execution := testenv.Must(audit.Load(t.Context(), "trace", bytes.NewReader(slices.Concat(opening, rest))))(t)
		if err := execution.Validate(t.Context()); err != nil {
			t.Fatalf("%v\n%s%s", err, opening, rest)
		}
		count++
	}
	return count
}

func TestLitmusRunsStayWithinTheStatesOfHerd(t *testing.T) {
	runs := 10 * *seedFactor
	forLitmusTests(t, func(t *testing.T, test *litmus.Test, want herdResult) {
		if want.Race {
			return
		}
		for _, options := range []runtime.Options{
			{On: runtime.Core, Memory: consistency.Weak},
			{On: runtime.DFG, Memory: consistency.Strong},
			{On: runtime.DFG, Memory: consistency.Weak},
			{On: runtime.CGRA, Memory: consistency.Weak, Effort: 0.1},
		} {
			var traces bytes.Buffer
			options.Seed, options.Trace, options.TraceLevel = 1, &traces, trace.Accesses
			got := testenv.Must(runtime.RunLitmus(t.Context(), test, options, runs))(t)
			forbidden := func(state string) bool { return !slices.Contains(want.States, state) }
			if got.Race || slices.ContainsFunc(got.States(), forbidden) {
				t.Errorf("on %s with %s memory\n%swant only %q", options.On, options.Memory, got.CountReport(), want.States)
			}
			if count := validateTraces(t, traces.Bytes()); count != int(runs) {
				t.Errorf("%d traces of %d runs", count, runs)
			}
		}
	})
}

func TestOnlyWeakRunsShowWeakOutcomes(t *testing.T) {
	for _, name := range []string{"SB_rlx", "MP_fence_before_data_rlx", "IRIW_rlx", "2p2W_rlx"} {
		test := readLitmus(t, "testdata/litmus", name)
		for _, on := range []runtime.Target{runtime.Core, runtime.DFG, runtime.CGRA} {
			for memory, want := range map[consistency.Model]string{consistency.Weak: "Sometimes", consistency.Strong: "Never"} {
				got := testenv.Must(runtime.RunLitmus(t.Context(), test, runtime.Options{On: on, Memory: memory}, 500))(t)
				if got.Observation() != want || len(got.Bins) < 2 {
					t.Errorf("on %s with %s memory, want %s and several states\n%s", on, memory, want, got.CountReport())
				}
			}
		}
	}
}
