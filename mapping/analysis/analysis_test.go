package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra"
	"github.com/weft/weft/tests/testenv"
)

// loopOf returns a kernel with one loop round body, which makes %new from %i and %old.
func loopOf(trips int, body string) *ir.Kernel {
	return testenv.OrPanic(ir.ParseKernel("test.dfg", fmt.Appendf(nil, `weft-graph 1
file "test.c"
host "test" returns i64
  %%buffer = local ptr 65536
  %%result = temporary i64
  %%result = launch 0 %%buffer
  return %%result
graph "test"
  $buffer = param ptr
  loop 1 at 1
  %%go = start
  %%zero = constant i64 %%go, 0
  %%i = stream slt i64 %%zero, %d, 1 in 1 at 1
  %%old = carry i64 %%zero, %%i.phase, %%next.true in 1 at 1
  %%next = demux i64 %%i.phase, %%new in 1 at 1
  result i64 %%next.false
%s`, trips-1, body)))
}

func mapOn(t *testing.T, k *ir.Kernel, f *fabric.Fabric) *witness.Mapping {
	return testenv.OrPanic(mapping.Map(t.Context(), k, f, mapping.Options{Effort: 0.05}))
}

func simulate(t *testing.T, m *witness.Mapping) float64 {
	input := testenv.OrPanic(runtime.ParseInput("input.yaml", []byte("version: 1")))
	outcome := testenv.OrPanic(runtime.SimulateImage(t.Context(), testenv.OrPanic(configabi.Encode(m)), input, runtime.Options{Fabric: m.Fabric}))
	return float64(outcome.Stats.Kernels[0].Cycles)
}

// measure returns a loop's analysis, and the cycles that each further iteration takes.
func measure(t *testing.T, body string, f *fabric.Fabric) (loop analysis.Loop, lines []int, achieved float64) {
	const trips = 1000
	short, long := mapOn(t, loopOf(trips, body), f), mapOn(t, loopOf(2*trips, body), f)
	loop = analysis.Analyse(long)[0].Loops[0]
	for _, actor := range loop.Critical {
		lines = append(lines, int(long.Kernel.Graphs[0].Actors[actor].Pos.Line))
	}
	slices.Sort(lines)
	return loop, slices.Compact(lines), (simulate(t, long) - simulate(t, short)) / trips
}

func TestBoundsAndLimits(t *testing.T) {
	const (
		sum        = "%new = add i64 %old, %i in 1 at 2\n"
		twoRings   = "%a = mul i64 %old, 3 in 1 at 2\n%b = xor i64 %old, 5 in 1 at 3\n%c = xor i64 %i, 9 in 1 at 4\n%d = xor i64 %b, %c in 1 at 5\n%new = xor i64 %a, %d in 1 at 6\n"
		chase      = "%p = index ptr $buffer, %old, 8 in 1 at 2\n%new = load i64 %p, _ in 1 at 3\n"
		slow       = "%q = udiv i64 %i, 3 in 1 at 2\n%new = add i64 %old, %q in 1 at 3\n"
		twoStreams = "%p = index ptr $buffer, %i, 8 in 1\n%x = load i64 %p, _ in 1\n%y = load i32 %p, _ in 1\n%z = zext i32 to i64 %y in 1\n%s = xor i64 %x, %z in 1\n%new = add i64 %old, %s in 1 at 2\n"
	)
	tests := []struct {
		name, body, fabric             string
		resource, recurrence, interval float64
		limit                          analysis.Limit
		lines                          []int
	}{
		{"accumulator", sum, "unit8x8", 1, 1, 1, analysis.FullRate, []int{1, 2}},
		{"slow accumulator", sum, "unit8x8 ops.add=3", 1, 3, 3, analysis.Recurrence, []int{1, 2}},
		{"two short operations", twoRings, "unit8x8", 1, 4, 4, analysis.Recurrence, []int{1, 3, 5, 6}},
		{"one long operation", twoRings, "mesh8x8", 1, 5, 5, analysis.Recurrence, []int{1, 2, 6}},
		{"load", chase, "mesh8x8 memory.load_latency=7", 1, 8, 8, analysis.Recurrence, []int{1, 2, 3}},
		{"one bank", twoStreams, "unit8x8 memory.banks=1", 2, 1, 2, analysis.Banks, []int{1, 2}},
		{"one PE", slow, "unit8x8 rows=1 cols=1", 3, 1, 3, analysis.SharedPE, []int{1, 3}},
		{"short queues", slow, "unit8x8 ops.divide=19 hops_per_cycle=16", 1, 1, 2.5, analysis.Queues, []int{1, 3}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			words := strings.Fields(test.fabric)
			loop, lines, achieved := measure(t, test.body, testenv.OrPanic(fabric.Open(words[0], words[1:])))
			if loop.ResourceBound != test.resource || loop.RecurrenceBound != test.recurrence || loop.Interval != test.interval || loop.Limit != test.limit {
				t.Errorf("got %+v", loop)
			}
			if !slices.Equal(lines, test.lines) || loop.Varies {
				t.Errorf("the recurrence is on lines %v, want %v; varies: %v", lines, test.lines, loop.Varies)
			}
			if math.Abs(achieved-test.interval) > 0.02 {
				t.Errorf("an iteration takes %v cycles, want %v", achieved, test.interval)
			}
		})
	}
}

func randomBody(random *rand.Rand) string {
	var body strings.Builder
	values := []string{"%i", "%old"}[:1+random.IntN(2)]
	for i := range 2 + random.IntN(14) {
		op := []string{"xor", "sub", "mul", "or"}[random.IntN(4)]
		recent := values[max(0, len(values)-1-random.IntN(3))]
		fmt.Fprintf(&body, "%%v%d = %s i64 %s, %s in 1\n", i, op, recent, values[random.IntN(len(values))])
		values = append(values, fmt.Sprintf("%%v%d", i))
	}
	fmt.Fprintf(&body, "%%new = xor i64 %s, %%old in 1\n", values[len(values)-1])
	return body.String()
}

// Only arbitration within a PE and among banks is left out, so without those the interval is exact.
func TestIntervalIsWhatTheSimulatorTakes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	limits := map[analysis.Limit]int{}
	for range 50 {
		slots := []int{1, 1, 8}[random.IntN(3)]
		overrides := []string{"hops_per_cycle=1", fmt.Sprint("slots=", slots), fmt.Sprint("queue_depth=", 2+random.IntN(4))}
		body := randomBody(random)
		loop, _, achieved := measure(t, body, testenv.OrPanic(fabric.Open("mesh8x8", overrides)))
		if achieved < loop.Interval-0.02 || slots == 1 && achieved > loop.Interval+0.02 || loop.Interval < max(loop.ResourceBound, loop.RecurrenceBound) {
			t.Errorf("with %v an iteration takes %v cycles, but got %+v for\n%s", overrides, achieved, loop, body)
		}
		limits[loop.Limit]++
	}
	if limits[analysis.Recurrence] < 10 || limits[analysis.Queues] < 10 {
		t.Errorf("the loops are too much alike: %v", limits)
	}
}

// nest runs loop 2 in each of ten iterations, and loop 3 in the four in which i > 5.
const nest = `loop 2 in 1 at 2
	loop 3 in 1 at 3
	%j = stream slt i64 %i, 9, 1 in 2
	%x = carry i64 %old, %j.phase, %x_next.true in 2
	%x1 = mul i64 %x, 3 in 2
	%x2 = xor i64 %x1, %j in 2
	%x_next = demux i64 %j.phase, %x2 in 2
	%late = sgt i64 %i, 5 in 1
	%side = demux i64 %late, %x_next.false in 1
	%from = constant i64 %side.true, 1 in 1
	%k = stream slt i64 %from, 7, 1 in 3
	%y = carry i64 %side.true, %k.phase, %y_next.true in 3
	%y1 = sub i64 %y, %k in 3
	%y_next = demux i64 %k.phase, %y1 in 3
	%new = mux i64 %late, %side.false, %y_next.false in 1
`

func TestCountingSlotsFireAsOftenAsTheSourceSays(t *testing.T) {
	m := mapOn(t, loopOf(10, nest), testenv.OrPanic(fabric.Open("unit8x8", nil)))
	decoded := testenv.OrPanic(testenv.OrPanic(configabi.Encode(m)).Decode(m.Fabric))[0]
	engine := testenv.OrPanic(cgra.New(m.Fabric, decoded, memory.NewSpace(1<<20), cgra.Options{Profile: true}))
	testenv.OrPanic(engine.Launch(t.Context(), make([]uint64, decoded.Params), make([]uint64, decoded.Results)))
	got, usage := analysis.Analyse(m)[0], map[witness.SlotID]sim.Usage{}
	for unit, u := range engine.Usage() {
		usage[got.Decoded[unit]] = u
	}
	for i, want := range []struct {
		depth               int
		entries, iterations uint64
		varies              bool
	}{{1, 1, 10, true}, {2, 10, 55, false}, {2, 4, 28, false}} {
		loop := got.Loops[i]
		if loop.Depth != want.depth || loop.Varies != want.varies || usage[loop.PerIteration].Firing != want.iterations || usage[loop.Head].Loops != want.entries {
			t.Errorf("got %+v with %+v, want %+v", loop, usage, want)
		}
	}
}

func TestSlotsLeadToActorsInAParsedMapping(t *testing.T) {
	kernel := testenv.OrPanic(ir.ParseKernel("absorbing.dfg", testenv.OrPanic(os.ReadFile("../testdata/absorbing.dfg"))))
	fresh := mapOn(t, kernel, testenv.OrPanic(fabric.Open("unit8x8", []string{"credits=4"})))
	m := testenv.OrPanic(mapping.Parse("absorbing.map", testenv.OrPanic(mapping.Marshal(fresh))))
	got := analysis.Analyse(m)[0]
	if want := analysis.Analyse(fresh)[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("parsed: %+v\nfresh: %+v", got, want)
	}
	if got.Loops[0].Varies || !got.Loops[1].Varies {
		t.Errorf("only the second loop has a branch, but got %+v", got.Loops)
	}

	var listed []ir.ActorID
	for i, decoded := range testenv.OrPanic(testenv.OrPanic(configabi.Encode(m)).Decode(m.Fabric))[0].Slots {
		slot, actors := m.Configurations[0].Slots[got.Decoded[i]], got.SlotActors[got.Decoded[i]]
		if slot.Node != decoded.Node || slot.Index != decoded.Index || slot.Actor != witness.NoActor && actors[0] != slot.Actor {
			t.Errorf("decoded slot %+v leads to %+v and actors %v", decoded, slot, actors)
		}
		listed = append(listed, actors...)
	}
	slices.Sort(listed)
	if actors := len(kernel.Graphs[0].Actors); len(listed) != actors || len(slices.Compact(listed)) != actors {
		t.Errorf("of %d actors, the slots have %v", actors, listed)
	}
}

func TestSurveyComesCloseToTheSimulator(t *testing.T) {
	const outer = 200
	body := strings.NewReplacer("slt i64 %i, 9, 1", "slt i64 %first, 9, 1", "sgt i64 %i, 5", "sge i64 %i, 0").Replace(nest)
	kernel := loopOf(outer, body+"%first = constant i64 %i, 0 in 1\n")
	trips := func(loop ir.LoopID) float64 { return []float64{1: outer, 2: 10, 3: 7}[loop] }
	f := testenv.OrPanic(fabric.Open("mesh8x8", nil))
	m := testenv.OrPanic(mapping.Map(t.Context(), kernel, f, mapping.Options{}))
	actual := simulate(t, m)
	if surveyed := testenv.OrPanic(mapping.NewSurvey(kernel.Graphs[0], f)).Cycles(trips); math.Abs(surveyed-actual) > 0.05*actual {
		t.Errorf("the launch takes %v cycles, and the survey says %v", actual, surveyed)
	}
}
