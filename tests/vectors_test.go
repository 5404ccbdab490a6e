package tests

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/randvector"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

var vectorSeeds = flag.Uint64("vectors", 60, "how many random programs with vector accesses to run")

func TestRandomVectorAccessesGiveWhatAModelDoes(t *testing.T) {
	t.Parallel()
	for _, seed := range thinned(seedsBelow(*vectorSeeds)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			width := 8 << (seed % 4)
			text, want := randvector.Program(seed, width)
			program := link(t, text)
			f := openFabric(t, []string{"mesh4x4", "dynamic8x8", "cached8x8"}[seed%3], fmt.Sprint("memory.port_width=", width), fmt.Sprint("queue_depth=", 2+seed%5))
			for _, on := range []runtime.Target{runtime.Core, runtime.DFG, runtime.CGRA} {
				options := runtime.Options{On: on, Fabric: f, Seed: seed, Effort: 0.1}
				if got, _ := run(t, program, options); got != want {
					t.Fatalf("on %s the buffer is\n%s\nwant\n%s\n%s", on, got, want, text)
				}
				if seed%5 == 0 {
					record(t, program, options)
				}
			}
		})
	}
}

// withWidePorts is [onBothSimulators] with ports of 16 bytes.
func withWidePorts(t *testing.T, test func(t *testing.T, options runtime.Options)) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		options.Fabric = openFabric(t, "mesh4x4", "memory.port_width=16")
		test(t, options)
	})
}

const twoVectors = "@from = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>, align 16; @to = global <4 x i32> zeroinitializer, align 16"

func expectOneVectorRecord(t *testing.T, events history) {
	t.Helper()
	const lanes = 4
	if len(events) != 1 || events[0].Vector == nil || events[0].Vector.Shape.Lanes != lanes {
		t.Errorf("got %d records, want one of %d lanes: %+v", len(events), lanes, events)
	}
}

func TestAVectorAccessIsOneActorAndOneRecord(t *testing.T) {
	withWidePorts(t, func(t *testing.T, options runtime.Options) {
		for _, manner := range []string{"", "volatile"} {
			program := loneKernel(t, twoVectors, fmt.Sprintf("%%v = load %s <4 x i32>, ptr @from; store %[1]s <4 x i32> %%v, ptr @to", manner))
			events, _ := record(t, program, options)
			expectOneVectorRecord(t, events.of("from"))
			expectOneVectorRecord(t, events.of("to"))
			actors := testenv.Must(runtime.Compile(t.Context(), program, options))(t).Graphs[0].Actors
			if accesses := slices.DeleteFunc(actors, func(a ir.Actor) bool { return !a.Kind.HasAddress() }); len(accesses) != 2 {
				t.Errorf("the graph has %d accesses", len(accesses))
			}
		}
	})
}

func TestANarrowPortCutsAPlainVectorButTheTraceShowsItWhole(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		events, _ := record(t, loneKernel(t, twoVectors, "%v = load <4 x i32>, ptr @from; store <4 x i32> %v, ptr @to"), options)
		expectOneVectorRecord(t, events.of("from"))
		expectOneVectorRecord(t, events.of("to"))
	})
}

func TestAPortRefusesAVolatileOrAtomicAccessThatItCannotTakeWhole(t *testing.T) {
	for _, body := range []string{
		"%v = load volatile <4 x i32>, ptr @from",
		"store atomic i128 1, ptr @to monotonic, align 16",
	} {
		options := runtime.Options{On: runtime.CGRA, Fabric: openFabric(t, "mesh4x4")}
		_, err := runtime.Run(t.Context(), loneKernel(t, twoVectors, body), options)
		expectError(t, err, "test.ll:3", "16 bytes", "memory.port_width")
	}
}

func TestAMaskChoosesLanesAndAnEmptyOneLeavesNoRecord(t *testing.T) {
	const globals = twoVectors + "; @mask = global i8 %d; declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, i32, <4 x i1>, <4 x i32>)"
	const body = "%byte = load volatile i8, ptr @mask; %bits = trunc i8 %byte to i4; %mask = bitcast i4 %bits to <4 x i1>; " +
		"%v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr @from, i32 4, <4 x i1> %mask, <4 x i32> zeroinitializer); " +
		"store volatile <4 x i32> %v, ptr @to"
	withWidePorts(t, func(t *testing.T, options runtime.Options) {
		for mask, want := range map[int][]uint64{0b0101: {1, 0, 3, 0}, 0: {0, 0, 0, 0}} {
			events, _ := record(t, loneKernel(t, fmt.Sprintf(globals, mask), body), options)
			if loads := events.of("from"); len(loads) != min(mask, 1) {
				t.Errorf("the mask %b leaves %d records", mask, len(loads))
			}
			var stored []uint64
			for _, lane := range events.of("to")[0].Vector.Written {
				stored = append(stored, uint64(lane))
			}
			if !slices.Equal(stored, want) {
				t.Errorf("the mask %b gives %v, want %v", mask, stored, want)
			}
		}
	})
}

func TestAWholePayloadAtomicOf128BitsIsOneObject(t *testing.T) {
	// The two additions carry into the upper word only if each is indivisible.
	const addition = "atomicrmw add ptr @pair, i128 9223372036854775808 monotonic, align 16"
	withWidePorts(t, func(t *testing.T, options runtime.Options) {
		program, kernels := workers(t, "@pair = global i128 0, align 16", addition, addition)
		options.Kernels = kernels
		events, stats := record(t, program, options)
		updates := events.of("pair").where(func(e trace.Event) bool { return e.Operation == trace.AtomicRMW })
		if len(updates) != 2 || stats.Races != 0 || fmt.Sprint(updates[1].Vector.Written) != fmt.Sprint([]trace.Word{0, 1}) {
			t.Errorf("%d races, and the updates are %+v", stats.Races, updates)
		}
	})
}

func TestAReleaseThatIsAcknowledgedLaterCostsCycles(t *testing.T) {
	const releases = 3
	program := loneKernel(t, "@flag = global i32 0", strings.Repeat("store atomic i32 1, ptr @flag release, align 4; ", releases)+"fence acquire")
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		_, prompt := record(t, program, options)
		options.Fabric = openFabric(t, "mesh4x4", "memory.atomics.release=retirement", "memory.atomics.acknowledge_latency=9")
		_, acknowledged := record(t, program, options)
		// Everything takes one cycle on the graph simulator.
		want := map[runtime.Target]uint64{runtime.DFG: releases, runtime.CGRA: 9 * releases}[options.On]
		if added := acknowledged.Kernels[0].Cycles - prompt.Kernels[0].Cycles; added != want {
			t.Errorf("acknowledging adds %d cycles, want %d", added, want)
		}
	})
}

// Threads 2 and 3 lie in one group of two tiles, and thread 1 in another.
func publicationBetween(writer, reader int) ([]string, string) {
	bodies := []string{"fence acquire", "fence acquire", "fence acquire"}
	bodies[writer-1] = `store i32 42, ptr @data; store atomic i32 1, ptr @flag syncscope("pair") release, align 4`
	bodies[reader-1] = `br label %wait; wait:; %seen = load atomic i32, ptr @flag syncscope("pair") acquire, align 4; ` +
		"%set = icmp ne i32 %seen, 0; br i1 %set, label %read, label %wait; read:; %value = load volatile i32, ptr @data"
	return bodies, "@data = global i32 0; @flag = global i32 0"
}

func TestATargetScopeSynchronizesOnlyWithinItsGroupOfTiles(t *testing.T) {
	f := openFabric(t, "mesh4x4", "scopes={pair: {tiles: 2}}")
	for writer, together := range map[int]bool{1: false, 2: true} {
		bodies, globals := publicationBetween(writer, 3)
		program, kernels := workers(t, globals, bodies...)
		onBothSimulators(t, func(t *testing.T, options runtime.Options) {
			options.Fabric, options.Kernels = f, kernels
			if _, stats := record(t, program, options); (stats.Races == 0) != together {
				t.Errorf("a release by thread %d gives %d races", writer, stats.Races)
			}
		})
		result := testenv.Must(runtime.Check(t.Context(), program, runtime.CheckOptions{Fabric: f}))(t)
		if (result.Fault == nil) != together {
			t.Errorf("the check of a release by thread %d finds %v", writer, result.Fault)
		}
	}
}

func TestAnAtomicVolatileAccessReachesADeviceThatAcceptsIt(t *testing.T) {
	const globals = "@weft_registers = external addrspace(77) global [64 x i64]; @weft_console = external addrspace(77) global i8"
	const addition = "atomicrmw volatile add ptr addrspace(77) @weft_registers, i64 5 monotonic"
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		program, kernels := workers(t, globals, addition, addition)
		options.Kernels = kernels
		events, _ := record(t, program, options)
		if updates := events.of("weft_registers"); len(updates) != 2 || *updates[1].Read != 5 {
			t.Errorf("the device saw %+v", updates)
		}
		options.Kernels = nil
		_, err := runtime.Run(t.Context(), loneKernel(t, globals, "atomicrmw volatile add ptr addrspace(77) @weft_console, i8 1 monotonic"), options)
		expectError(t, err, "test.ll:3", "weft_console", "atomic")
	})
}

func TestWidePortsHalveAByteStencil(t *testing.T) {
	t.Parallel()
	stencil := samples(t, "../examples/stencil/stencil.c")[0]
	program := load(t, testenv.Clang(t), stencil.path)
	narrow := expectOutput(t, program, runtime.Options{}, stencil.output).Kernels[0].Cycles
	wide := expectOutput(t, program, runtime.Options{Fabric: openFabric(t, "mesh8x8", "memory.port_width=16")}, stencil.output).Kernels[0].Cycles
	if t.Log(narrow, wide); 2*wide > narrow {
		t.Errorf("wide ports take %d cycles, and narrow ones %d", wide, narrow)
	}
}
