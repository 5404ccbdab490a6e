package tests

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

// callLanes is what weft_lanes_add makes of adding 1, 2 and 4 to bins 5, 5 and 7.
const (
	callLanes = "call void @__weft_lanes(i32 2, i32 1, i32 4, i32 3, i32 0, i32 0, " +
		"ptr @bins, ptr @index, i64 %mask, ptr null, ptr @amounts, ptr @old, ptr null)"
	laneGlobals = "@bins = global [8 x i32] zeroinitializer; @old = global [3 x i32] [i32 9, i32 9, i32 9]; " +
		"@index = constant [3 x i32] [i32 5, i32 5, i32 7]; @amounts = constant [3 x i32] [i32 1, i32 2, i32 4]; " +
		"declare void @__weft_lanes(i32, i32, i32, i32, i32, i32, ptr, ptr, i64, ptr, ptr, ptr, ptr)"
)

func addLanes(t testing.TB, mask int) *ssa.Program {
	return loneKernel(t, fmt.Sprintf("%s; @mask = global i64 %d", laneGlobals, mask), "%mask = load i64, ptr @mask; "+callLanes)
}

func TestExampleLanesAtFiveFiveAndSeven(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		firstLanes := map[uint32]bool{}
		for options.Seed = range uint64(8) {
			events, _ := record(t, addLanes(t, 0b111), options)
			lanes := events.of("bins")
			five := lanes.where(func(e trace.Event) bool { return e.Offset == 4*5 })
			seven := lanes.where(func(e trace.Event) bool { return e.Offset == 4*7 })
			if len(lanes) != 3 || len(five) != 2 || *seven[0].Lane != 2 {
				t.Fatalf("the actions are %v", lanes)
			}
			if !five[0].ReadsFrom.Initial || five[1].ReadsFrom.String() != five[0].Occurrence.String() || *five[1].Written != 3 || !seven[0].ReadsFrom.Initial {
				t.Errorf("bin 5 reads from %s and %s, and bin 7 from %s", five[0].ReadsFrom, five[1].ReadsFrom, seven[0].ReadsFrom)
			}
			firstLanes[*five[0].Lane] = true
			for _, lane := range lanes {
				for _, result := range events.of("old") {
					if *result.Issued < *lane.Retires || (result.Offset == 4*uint64(*lane.Lane) && *result.Written != *lane.Read) {
						t.Errorf("%s reads %d and retires in cycle %d; old+%d is %d in cycle %d",
							lane.Occurrence, *lane.Read, *lane.Retires, result.Offset, *result.Written, *result.Issued)
					}
				}
			}
		}
		if options.On == runtime.DFG && len(firstLanes) != 2 {
			t.Error("shuffled runs always put the same lane first")
		}
	})
}

func TestInactiveLanesMakeNoActionAndGiveZero(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for mask, actions := range map[int]int{0b000: 0, 0b110: 2} {
			events, _ := record(t, addLanes(t, mask), options)
			zeros := events.of("old").where(func(e trace.Event) bool { return *e.Written == 0 })
			if len(events.of("bins")) != actions || len(zeros) != 3 {
				t.Errorf("mask %03b: %d actions and %d zeros", mask, len(events.of("bins")), len(zeros))
			}
		}
	})
}

func TestNoLaneRunsAheadIntoTheNextIteration(t *testing.T) {
	const loop = "%mask = add i64 7, 0; br label %loop; loop:; %i = phi i32 [0, %entry], [%next, %loop]; " + callLanes +
		"; %next = add i32 %i, 1; %more = icmp slt i32 %next, 20; br i1 %more, label %loop, label %done; done:"
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for options.Seed = range uint64(4) {
			events, _ := record(t, loneKernel(t, laneGlobals, loop), options)
			for i, lane := range events.of("bins") {
				if lane.Number != uint64(i/3+1) {
					t.Fatalf("with seed %d, action %d is %s", options.Seed, i, lane.Occurrence)
				}
			}
		}
	})
}

func TestAnchorWholePayloadIsOneObjectAndPerLaneIsSeveral(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		const vectorAdd = "%old = atomicrmw fadd ptr @pair, <2 x float> <float 1.0, float 2.0> monotonic, align 8"
		program, kernels := workers(t, "@pair = global <2 x float> zeroinitializer",
			vectorAdd, vectorAdd, "%seen = load atomic <2 x float>, ptr @pair acquire, align 8")
		whole := options
		whole.Kernels, whole.OnRace, whole.Memory = kernels, failOnRace(t), consistency.Weak
		pair := func(n float32) trace.Word {
			return trace.Word(math.Float32bits(2*n))<<32 | trace.Word(math.Float32bits(n))
		}
		for whole.Seed = range uint64(4) {
			events, _ := record(t, program, whole)
			var written []trace.Word
			for _, e := range events.of("pair") {
				if e.Size != 8 || e.Lane != nil || !strings.HasSuffix(e.Contract.String(), "whole_payload") {
					t.Errorf("%s has %d bytes and the contract [%s]", e.Occurrence, e.Size, e.Contract)
				}
				if e.Written != nil {
					written = append(written, *e.Written)
				}
			}
			if !slices.Equal(written, []trace.Word{pair(1), pair(2)}) {
				t.Errorf("the vector becomes %#x", written)
			}
		}

		events, _ := record(t, addLanes(t, 0b111), options)
		objects := events.where(func(e trace.Event) bool { return e.Kind == trace.ObjectInitialized && e.Size == 4 })
		if len(objects) != 2 || len(events.of("bins")) != 3 {
			t.Errorf("three lanes at two addresses make %d actions on %d objects", len(events.of("bins")), len(objects))
		}
	})
}

func TestLanesFromGraphText(t *testing.T) {
	const text = `weft-graph 1
host "claim" returns i32, i1, i1, i32
  %a = argument ptr
  %b = argument ptr
  %active = argument i1
  %old = temporary i32
  %won = temporary i1
  %other = temporary i1
  %seen = temporary i32
  %old, %won, %other, %seen = launch 0 %a, %b, %active
  return %old, %won, %other, %seen
graph "claim"
  $a = param ptr
  $b = param ptr
  $active = param i1
  %go = start
  %x = cmpxchg 2 x i32 $a, $b, 1, 2, 10, 20, 1, $active, %go [cmpxchg acq_rel acquire align 4 per_lane]
  %y = load 1 x i32 $b, 1, %x.done [atomic acquire align 4 per_lane]
  result i32 %x.old1
  result i1 %x.success0
  result i1 %x.success1
  result i32 %y.value0
`
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		kernel := testenv.Must(ir.ParseKernel("claim.dfg", []byte(text)))(t)
		kernel = testenv.Must(ir.ParseKernel("printed.dfg", testenv.Must(kernel.MarshalText())(t)))(t)
		for active, want := range []string{"results: [0, 1, 0, 2]", "results: [2, 1, 1, 20]"} {
			input := fmt.Sprintf("memory: {m: {type: i32, values: [1, 2]}}\narguments: {a: m, b: {object: m, offset: 4}, active: %d}", active)
			if got := testenv.Must(simulate(t, kernel, input, options))(t); !strings.Contains(got, want) {
				t.Errorf("got\n%swant %s", got, want)
			}
		}
	})
}

func TestLanesFromGo(t *testing.T) {
	bin, amount, active := ir.FromParam(0), ir.Word(3), ir.Word(1)
	kernel := &ir.Kernel{
		Host: ir.Host{
			Name:      "add",
			Registers: []ir.Binding{{Kind: ir.Argument, Type: arith.Ptr, Name: "bin"}},
			Steps:     []ir.Step{{Kind: ir.LaunchStep, Args: []ir.Register{0}}, {Kind: ir.ReturnStep}},
		},
		Graphs: []*ir.Graph{{
			Name:   "add",
			Params: []ir.Param{{Name: "bin", Type: arith.Ptr}},
			Actors: []ir.Actor{{Kind: ir.Start}, {
				Kind: ir.AtomicRMW, Type: arith.I32, Lanes: 3,
				Contract: ir.RMW{Kind: ir.RMWAdd, Access: ir.Atomic{Ordering: ir.Monotonic, Alignment: 4, Granularity: ir.PerLane}},
				Inputs:   []ir.Input{bin, bin, bin, amount, amount, amount, active, ir.Word(0), active, ir.Output(0, 0)},
			}},
		}},
	}
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		got := testenv.Must(simulate(t, kernel, "memory: {m: {type: i32, values: [1]}}\narguments: {bin: m}", options))(t)
		if !strings.Contains(got, "values: [7]") {
			t.Errorf("two active lanes that add 3 to 1 leave\n%s", got)
		}
	})
}

func TestLanesFromTheHeader(t *testing.T) {
	s := samples(t, "testdata/contracts/lanes.c")[0]
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, compiler, s.path)
		actors := testenv.Must(runtime.Compile(t.Context(), program, runtime.Options{}))(t).Graphs[0].Actors
		if perLane := slices.DeleteFunc(actors, func(a ir.Actor) bool { return a.Lanes == 0 }); len(perLane) != 9 {
			t.Errorf("nine intrinsics make %d per-lane actors", len(perLane))
		}
		for _, on := range everyTarget() {
			expectOutput(t, program, runtime.Options{On: on, Seed: 1, Effort: 0.1}, s.output)
		}
	})
}

func TestCheckTriesEveryOrderOfLanes(t *testing.T) {
	const header = "#include <assert.h>\n#include <weft.h>\nint bins[2], up[2] = {0, 1}, same[2], ones[2] = {1, 1}, old[2], seen[2];\n"
	const publish = `void kernel(void) { weft_lanes_store(2, bins, up, 3, ones, __ATOMIC_RELEASE); }
		void *first(void *arg) { kernel(); return 0; }`
	for _, test := range []struct {
		name, source string
		verdict      explore.Verdict
		executions   uint64
	}{
		{"either lane may come first", `void kernel(void) { weft_lanes_add(2, bins, same, 3, ones, old, __ATOMIC_RELAXED); }
			int main(void) { kernel(); assert(old[0] == 0); }`, explore.Assert, 2},
		{"alone, only a repeated address is a choice", `void kernel(void) { weft_lanes_add(2, bins, up, 3, ones, old, __ATOMIC_SEQ_CST); }
			int main(void) { kernel(); assert(bins[0] + bins[1] == 2); }`, explore.OK, 1},
		{"one lane does not publish another", publish + `void *second(void *arg) {
			if (__atomic_load_n(&bins[1], __ATOMIC_ACQUIRE)) assert(__atomic_load_n(&bins[0], __ATOMIC_RELAXED));
			return 0; }` + twoThreads, explore.Assert, 0},
		// Two orders in each thread, and two at each bin, less the two cycles of program order and reads-from.
		{"each order is explored once", `void kernel(int *out) { weft_lanes_add(2, bins, up, 3, ones, out, __ATOMIC_RELAXED); }
			void *first(void *arg) { kernel(old); return 0; }
			void *second(void *arg) { kernel(seen); return 0; }` + twoThreads, explore.OK, 2*2*2*2 - 2},
		{"a spin loop still blocks", `void kernel(void) { int out[2]; do weft_lanes_load(2, bins, up, 3, out, __ATOMIC_ACQUIRE); while (!out[0]); }
			void *first(void *arg) { __atomic_store_n(&bins[0], 1, __ATOMIC_RELEASE); return 0; }
			void *second(void *arg) { kernel(); return 0; }` + twoThreads, explore.OK, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := runtime.CheckOptions{Limits: explore.Limits{Executions: 1000, Events: 100}}
			got := testenv.Must(runtime.Check(t.Context(), loadThreaded(t, header+test.source), options))(t)
			if got.Verdict() != test.verdict || got.Bounds != 0 || (test.executions != 0 && got.Executions != test.executions) {
				t.Errorf("got %+v, want %s after %d executions", got, test.verdict, test.executions)
			}
		})
	}
}
