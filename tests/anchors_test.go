package tests

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

// Each TestAnchor pins one boundary of the memory semantics, and each TestExample one
// execution that they describe, on both simulators. Those of order and of lanes have
// files of their own.

func TestAnchorIllegalOrderingsAreRejected(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for _, test := range []struct{ instruction, contract, legal, illegal string }{
			{"%x = load atomic i32, ptr @a ?, align 4", "atomic ? align 4", "acquire", "release"},
			{"store atomic i32 1, ptr @a ?, align 4", "atomic ? align 4", "release", "acq_rel"},
			{"%x = atomicrmw add ptr @a, i32 1 ?", "rmw add ? align 4", "monotonic", "unordered"},
			{"%x = cmpxchg ptr @a, i32 0, i32 1 seq_cst ?", "cmpxchg seq_cst ? align 4", "acquire", "release"},
			{"fence ?", "fence ?", "acq_rel", "monotonic"},
		} {
			illegal := strings.NewReplacer("?", test.illegal)
			_, err := llvm.Parse("test.ll", []byte("define void @kernel() {\n"+illegal.Replace(test.instruction)+"\nret void\n}"))
			expectError(t, err, "test.ll:2", "cannot have the ordering "+test.illegal)

			program := loneKernel(t, "@a = global i32 0", strings.Replace(test.instruction, "?", test.legal, 1))
			record(t, program, options)

			// A graph from the Go API has passed no reader.
			kernel := testenv.Must(runtime.Compile(t.Context(), program, runtime.Options{}))(t)
			actors := kernel.Graphs[0].Actors
			actors[len(actors)-1].Contract = testenv.Must(ir.ParseContract(illegal.Replace(test.contract)))(t)
			if options.On == runtime.DFG {
				_, err = simulate(t, kernel, "memory: {a: {type: i32, count: 1}}", options)
			} else {
				_, err = mapping.Map(t.Context(), kernel, options.Fabric, mapping.Options{})
			}
			expectError(t, err, "ordering "+test.illegal+" is not one of")
		}
	})
}

func TestAnchorAnUnresolvedScopeEntersNoGraph(t *testing.T) {
	const add = `%x = atomicrmw add ptr @a, i32 1 syncscope("cluster") monotonic`
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		program, kernels := workers(t, "@a = global i32 0", add, add)
		options.Kernels = kernels
		_, err := runtime.Run(t.Context(), program, options)
		expectError(t, err, "test.ll:3", "cluster")

		fallback := options
		fallback.Fallback = true
		if _, stats := run(t, program, fallback); stats.Kernels[0].On != runtime.Core {
			t.Errorf("with a fallback the kernel ran on %s", stats.Kernels[0].On)
		}

		for holds, races := range map[string]int{"all": 0, "thread": 1} {
			options.Fabric = openFabric(t, "mesh4x4", "target=acme", "scopes.cluster="+holds)
			events, stats := record(t, program, options)
			if contract := events.of("a")[0].Contract.String(); stats.Races != races || !strings.Contains(contract, `"acme":"cluster"`) {
				t.Errorf("in a scope of %s, [%s] has %d races", holds, contract, stats.Races)
			}
		}
	})
}

func TestAnchorRelaxedHistogramHasNoChainOfWorkers(t *testing.T) {
	const count, updates = 3, 40
	body := fmt.Sprintf("br label %%loop; loop:; %%i = phi i32 [0, %%entry], [%%next, %%loop]; "+
		"%%old = atomicrmw add ptr @bin, i32 1 monotonic; %%next = add i32 %%i, 1; "+
		"%%more = icmp slt i32 %%next, %d; br i1 %%more, label %%loop, label %%done; done:", updates)
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		program, kernels := workers(t, "@bin = global i32 0", slices.Repeat([]string{body}, count)...)
		options.Kernels, options.OnRace = kernels, failOnRace(t)
		events, _ := record(t, program, options)
		adds, handovers := events.of("bin"), 0
		for i, add := range adds {
			if *add.Read != trace.Word(i) {
				t.Fatalf("update %d reads %d", i, *add.Read)
			}
			if i > 0 && add.Thread != adds[i-1].Thread {
				handovers++
			}
		}
		if len(adds) != count*updates || handovers < updates/2 {
			t.Errorf("%d updates, in which the worker changes only %d times", len(adds), handovers)
		}
	})
}

// delay holds back a worker's atomics for some iterations.
func delay(iterations int) string {
	return fmt.Sprintf("br label %%wait; wait:; %%i = phi i32 [0, %%entry], [%%next, %%wait]; "+
		"%%idle = load atomic i32, ptr @idle monotonic, align 4; %%next = add i32 %%i, 1; "+
		"%%more = icmp slt i32 %%next, %d; br i1 %%more, label %%wait, label %%go; go:; ", iterations)
}

func TestExampleTwoRelaxedAdditionsGoInEitherOrder(t *testing.T) {
	const add = "%old = atomicrmw add ptr @bin, i32 1 monotonic"
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for first, delays := range [][2]int{{1, 200}, {200, 1}} {
			program, kernels := workers(t, "@bin = global i32 0; @idle = global i32 0", delay(delays[0])+add, delay(delays[1])+add)
			options.Kernels, options.OnRace = kernels, failOnRace(t)
			events, _ := record(t, program, options)
			earlier, later := events.of("bin")[0], events.of("bin")[1]
			if earlier.Kernel != kernels[first] || *earlier.Read != 0 || *later.Read != 1 || *later.Written != 2 {
				t.Errorf("%s reads %d, then %s reads %d and writes %d", earlier.Kernel, *earlier.Read, later.Kernel, *later.Read, *later.Written)
			}
			if !earlier.ReadsFrom.Initial || later.ReadsFrom.Occurrence != earlier.Occurrence || *later.ModificationPredecessor != *later.ReadsFrom {
				t.Errorf("they read from %s and %s, and the second follows %s", earlier.ReadsFrom, later.ReadsFrom, later.ModificationPredecessor)
			}
		}
	})
}

// publication is two workers. One stores 42 to data and 1 to flag. The other loads both.
type publication struct {
	publish, consume string
	synchronizes     bool // if the load of flag reads 1
}

const (
	storeFlag = "store atomic i32 1, ptr @flag monotonic, align 4"
	loadFlag  = "%seen = load atomic i32, ptr @flag monotonic, align 4"

	releaseFlag = "store atomic i32 1, ptr @flag release, align 4"
	acquireFlag = "%seen = load atomic i32, ptr @flag acquire, align 4"
)

// expect runs p with each worker far ahead of the other, under both memory models.
func (p publication) expect(t *testing.T, options runtime.Options) {
	t.Helper()
	seen := map[trace.Word]bool{}
	for _, delays := range [][2]int{{1, 200}, {200, 1}} {
		program, kernels := workers(t, "@data = global i32 0; @flag = global i32 0; @idle = global i32 0",
			delay(delays[0])+"store i32 42, ptr @data; "+p.publish, delay(delays[1])+p.consume+"; %value = load i32, ptr @data")
		options.Kernels = kernels
		for seed, model := range []consistency.Model{consistency.Strong, consistency.Weak, consistency.Weak, consistency.Weak} {
			options.Seed, options.Memory = uint64(seed), model
			events, stats := record(t, program, options)
			flag, data := *events.of("flag").loads()[0].Read, *events.of("data").loads()[0].Read
			seen[flag] = true
			if ordered := p.synchronizes && flag == 1; ordered != (stats.Races == 0) || (ordered && data != 42) {
				t.Errorf("%+v with seed %d: flag %d, data %d and %d races", p, seed, flag, data, stats.Races)
			}
		}
	}
	if len(seen) != 2 {
		t.Errorf("%+v: the flag is only ever %v", p, slices.Collect(maps.Keys(seen)))
	}
}

func TestExampleReleaseAndAcquirePublish(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		publication{releaseFlag, acquireFlag, true}.expect(t, options)
		publication{storeFlag, acquireFlag, false}.expect(t, options)
	})
}

func TestExampleFencesPublishOnlyThroughReadsFrom(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		publication{"fence release; " + storeFlag, loadFlag + "; fence acquire", true}.expect(t, options)
		publication{"fence release; " + storeFlag, "fence acquire; " + loadFlag, false}.expect(t, options)
	})
}

func TestAnchorPublicationCrossesAliasRoots(t *testing.T) {
	const (
		globals = orderGlobals + "; @flag = global i32 0"
		consume = "br label %spin; spin:; " + acquireFlag + "; %set = icmp ne i32 %seen, 0; br i1 %set, label %read, label %spin; " +
			"read:; %x = load i32, ptr @a; %y = load i32, ptr @b"
	)
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		program, kernels := workers(t, globals, lateAddress()+"store i32 42, ptr %late; store i32 43, ptr @b; "+releaseFlag, consume)
		options.Kernels, options.OnRace, options.Memory = kernels, failOnRace(t), consistency.Weak
		for options.Seed = range uint64(6) {
			events, _ := record(t, program, options)
			if a, b := *events.of("a").loads()[0].Read, *events.of("b").loads()[0].Read; a != 42 || b != 43 {
				t.Errorf("with seed %d the consumer reads %d and %d", options.Seed, a, b)
			}
		}
	})
}

// Each output of the compare-exchange has one reader that waits for nothing else.
func TestAnchorResultsAndDoneAppearTogether(t *testing.T) {
	const (
		globals = "@word = global i32 7; @old = global i32 0; @success = global i1 0; @done = global i32 0"
		body    = "%pair = cmpxchg volatile ptr @word, i32 7, i32 8 monotonic monotonic; " +
			"%old = extractvalue {i32, i1} %pair, 0; %success = extractvalue {i32, i1} %pair, 1; " +
			"store i32 %old, ptr @old; store i1 %success, ptr @success; store volatile i32 1, ptr @done"
	)
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for _, latency := range []uint64{5, 40} {
			// Every route of this fabric takes the same time, whatever the placement.
			options.Fabric = openFabric(t, "unit8x8", "rows=2", "cols=2", fmt.Sprint("memory.atomic_latency=", latency))
			events, _ := record(t, loneKernel(t, globals, body), options)
			exchange := events.of("word")[0]
			if options.On == runtime.CGRA && *exchange.Retires-exchange.Cycle != latency {
				t.Errorf("it linearizes in cycle %d and retires in %d, with a latency of %d", exchange.Cycle, *exchange.Retires, latency)
			}
			for output, want := range map[string]trace.Word{"old": 7, "success": 1, "done": 1} {
				// Three readers may have to take turns at one PE or bank.
				if reader := events.of(output)[0]; *reader.Issued < *exchange.Retires || *reader.Issued > *exchange.Retires+3 || *reader.Written != want {
					t.Errorf("it retires in cycle %d, but %s is %d in cycle %d", *exchange.Retires, output, *reader.Written, *reader.Issued)
				}
			}
		}
	})
}

// expectRefusal checks that a graph runs with ideal resources, but does not map on
// a fabric with one setting.
func expectRefusal(t *testing.T, options runtime.Options, globals, instruction, setting, reason string) {
	t.Helper()
	program := loneKernel(t, globals, instruction)
	record(t, program, options)
	options.Fabric = openFabric(t, "mesh4x4", setting)
	if options.On == runtime.DFG {
		record(t, program, options)
		return
	}
	_, err := runtime.Run(t.Context(), program, options)
	expectError(t, err, "test.ll:3", reason)
	key, _, _ := strings.Cut(setting, "=")
	if refusal, ok := errors.AsType[*mapping.ContractError](err); !ok || refusal.Key != key {
		t.Errorf("%v does not blame %s", err, key)
	}
	options.Fallback = true
	if _, stats := run(t, program, options); !strings.Contains(stats.Kernels[0].FallbackReason, reason) {
		t.Errorf("with a fallback: %+v", stats.Kernels[0])
	}
}

func TestAnchorMMIOMapsOnlyWhereItHappensAtMostOnce(t *testing.T) {
	const fifo, push = "@weft_fifo = external addrspace(77) global i64", "store volatile i64 1, ptr addrspace(77) @weft_fifo"
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		if events, _ := record(t, loneKernel(t, fifo, push+"; "+push), options); len(events.of("weft_fifo")) != 2 {
			t.Errorf("two stores make %d accesses", len(events.of("weft_fifo")))
		}
		expectRefusal(t, options, fifo, push, "memory.mmio.splits=true", "would split the access")
		expectRefusal(t, options, fifo, push, "memory.mmio.replays=true", "would replay the access")
		expectRefusal(t, options, fifo, push, "memory.mmio.traps=true", "may trap")
		expectRefusal(t, options, fifo, push, "memory.mmio.widths=[32]", "no accesses of 64 bits")

		// The same actor on storage asks nothing of that service.
		options.Fabric = openFabric(t, "mesh4x4", "memory.mmio.replays=true")
		record(t, loneKernel(t, "@a = global i64 0", "store volatile i64 1, ptr @a"), options)
	})
}

func TestMappingRefusesContractsThatMemoryCannotKeep(t *testing.T) {
	const update = `%x = atomicrmw umax ptr @a, i32 1 syncscope("singlethread") release, align 4`
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for setting, reason := range map[string]string{
			"alignment=8":              "needs an alignment of 8 bytes, and the source guarantees 4",
			"widths=[64]":              "no atomics of 32 bits",
			"kinds=[add]":              "lacks the update umax",
			"scopes=[system]":          "lacks the scope singlethread",
			"operations=[load]":        "lacks the atomic operation atomic_rmw",
			"orderings=[monotonic]":    "lacks the ordering release",
			"granularities=[per_lane]": "lacks the granularity scalar",
			"release=eventually":       "would retire before it is visible",
		} {
			expectRefusal(t, options, "@a = global i32 0, align 8", update, "memory.atomics."+setting, reason)
		}
	})
}

func TestExchangeLoopsFromCBecomeUpdates(t *testing.T) {
	s := samples(t, "testdata/contracts/exchange_loops.c")[0]
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, compiler, s.path)
		actors := testenv.Must(runtime.Compile(t.Context(), program, runtime.Options{}))(t).Graphs[0].Actors
		if at := slices.IndexFunc(actors, func(a ir.Actor) bool { return a.Kind == ir.CmpXchg }); at >= 0 {
			t.Errorf("the loop at %s remains", actors[at].Pos)
		}
		for _, on := range everyTarget() {
			expectOutput(t, program, runtime.Options{On: on, Effort: 0.1}, s.output)
		}
	})
}
