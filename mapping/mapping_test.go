package mapping_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/mapping/verify"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// star has PEs that meet only at switches, and a link that goes one way.
const star = `
version: 1
topology: explicit
links: 3
slots: 14
queue_depth: 1
ops: {integer: 1}
kinds:
  heavy: {ops: {multiply: 3}}
nodes:
  hub: switch
  relay: switch
  alu: pe
  mul: {kind: heavy}
  mem: {port: true, slots: 4}
connections:
  - {between: [hub, alu]}
  - {between: [hub, mem]}
  - {from: hub, to: relay}
  - {from: relay, to: mul}
  - {from: mul, to: alu}
`

func mapOn(t testing.TB, k *ir.Kernel, f *fabric.Fabric) *witness.Mapping {
	t.Helper()
	m, err := mapping.Map(t.Context(), k, f, mapping.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryShapeOfFabricGivesTheSameResults(t *testing.T) {
	fabrics := map[string]*fabric.Fabric{
		"default":        open("mesh8x8"),
		"one PE":         open("unit8x8", "rows=1", "cols=1", "slots=40", "credits=80", "queue_depth=1"),
		"one slot":       open("unit8x8", "slots=1", "credits=3", "queue_depth=2"),
		"one link":       open("unit8x8", "links=1", "hops_per_cycle=1"),
		"torus":          open("mesh4x4", "topology=torus", "slots=3", "queue_depth=1"),
		"line":           open("mesh8x8", "rows=1", "slots=6"),
		"no fused op":    open("unit8x8", "ops.muladd=0"),
		"largest":        open("unit8x8", "rows=64", "cols=64"),
		"slow control":   open("mesh8x8", "control_latency=4", "queue_depth=2"),
		"switches alone": testenv.OrPanic(fabric.Parse("star.yaml", []byte(star), nil)),
	}
	for name, f := range fabrics {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectResults(t, mapOn(t, absorbing(), f), absorbingResults)
		})
	}
}

func TestProgramsRunWithoutSplittingOnTightFabrics(t *testing.T) {
	compiler := testenv.Clang(t)
	fabrics := []*fabric.Fabric{
		open("unit8x8", "queue_depth=1"),
		open("mesh8x8", "rows=20", "cols=20", "slots=1", "credits=4", "queue_depth=2", "topology=torus"),
		open("mesh8x8", "features={casts: false, held: false, drops_last: false, addressing: false}"),
	}
	for _, path := range testenv.OrPanic(filepath.Glob("../tests/testdata/programs/*/*.c")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			program := testenv.OrPanic(clang.Load(t.Context(), []string{path}, clang.Options{Clang: compiler}))
			want := testenv.OrPanic(os.ReadFile(strings.TrimSuffix(path, ".c") + ".out"))
			for _, f := range fabrics {
				var got bytes.Buffer
				options := runtime.Options{Fabric: f, NoSplit: true, Effort: 0.15, Stdout: &got}
				if _, err := runtime.Run(t.Context(), program, options); err != nil {
					t.Fatal(err)
				}
				if !bytes.Equal(got.Bytes(), want) {
					t.Errorf("on %s it printed %q, want %q", f.Name, &got, want)
				}
			}
		})
	}
}

func TestAnyFeaturesGiveTheSameResults(t *testing.T) {
	keys := []string{"casts", "held", "feedback", "drops_last", "addressing", "strides"}
	bitsPerSlot := func(off ...string) (slots, bits int) {
		var overrides []string
		for _, key := range off {
			overrides = append(overrides, "features."+key+"=false")
		}
		f := open("mesh4x4", overrides...)
		m := testenv.OrPanic(mapping.Map(t.Context(), absorbing(), f, mapping.Options{Effort: 0.05}))
		expectResults(t, testenv.OrPanic(mapping.Parse("test.map", testenv.OrPanic(mapping.Marshal(m)))), absorbingResults)
		loaded := testenv.OrPanic(testenv.OrPanic(configabi.Encode(m)).Bits(0))
		for _, bit := range loaded {
			if bit.Frame == loaded[0].Frame {
				bits++
			}
		}
		return len(m.Configurations[0].Slots), bits
	}
	for set := range 1 << len(keys) {
		bitsPerSlot(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return set>>slices.Index(keys, key)&1 == 0 })...)
	}
	slots, bits := bitsPerSlot()
	if bareSlots, bareBits := bitsPerSlot(keys...); bareSlots <= slots || bareBits >= bits {
		t.Errorf("with every feature: %d slots of %d bits; with none: %d of %d", slots, bits, bareSlots, bareBits)
	}
}

func TestMappingCannotUseAFeatureThatIsOff(t *testing.T) {
	m := mapOn(t, absorbing(), open("mesh4x4"))
	for _, key := range []string{"casts", "held", "feedback", "drops_last", "addressing", "strides"} {
		m.Fabric = open("mesh4x4", "features."+key+"=false")
		_, encoding := configabi.Encode(m)
		for _, err := range []error{verify.Mapping(m), encoding} {
			if err == nil || !strings.Contains(err.Error(), "needs features."+key) {
				t.Errorf("without %s: %v", key, err)
			}
		}
	}
}

func TestCoverAbsorbsLoopControlAndAddresses(t *testing.T) {
	m := mapOn(t, absorbing(), open("unit8x8"))
	var got []string
	for _, slot := range m.Configurations[0].Slots {
		got = append(got, slot.Instruction.String())
	}
	for _, want := range []string{
		"stream slt i64 a=0 b=31 c=1 trigger=queue",
		"store i32 a=held b=1 c=queue,cast:32:32 gate=queue,flag scale=4 offset=4 strided [plain]",
		"load i32 a=$0 b=$1 trigger=held,if_false gate=queue,flag scale=4 offset=4 strided [plain]",
		"compute muladd i64 a=queue,cast:32:64 b=queue c=5,feedback gate=queue,flag",
		"carry a=queue b=queue gate=queue,flag drops_last",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no slot is %q among\n%s", want, strings.Join(got, "\n"))
		}
	}
}

// The outer value %v enters a loop whose result selects a lane of %v, although no
// data flows from one to the other. If %v's slot waited for that selector, the loop
// would stall without %v.
func TestSlotDoesNotWaitForALoopThatItFeeds(t *testing.T) {
	k := kernelOf(`loop 1
		%zero = constant i64 %go, 0
		%v = add i64 %zero, 9
		%i = stream slt i64 %zero, 99, 1 in 1
		%a = carry i64 %v, %i.phase, %end.true in 1
		%p = index ptr $buffer, %i, 8 in 1
		%w = store i64 %p, %a, _ in 1
		%end = demux i64 %i.phase, %i in 1
		%big = sgt i64 %end.false, 5
		%side = demux i64 %big, %v
		result i64 %side.true`)
	expectResults(t, mapOn(t, k, open("unit8x8", "queue_depth=1")), "results: [9]")
}

// Only the first value of the sum is narrow: -56 + 100×(0 + 1 + … + 9).
func TestCastOfAnAccumulatorsFirstValueSparesTheRest(t *testing.T) {
	k := kernelOf(`loop 1
		%zero = constant i8 %go, 0
		%taken = eq i8 %zero, 0
		%early = add i8 %zero, 100
		%narrow = add i8 %early, 100
		%wide = sext i8 to i64 %narrow
		%first = demux i64 %taken, %wide
		%from = constant i64 %first.true, 0
		%i = stream slt i64 %from, 9, 1 in 1
		%sum = carry i64 %first.true, %i.phase, %next.true in 1
		%added = muladd i64 %i, 100, %sum in 1
		%next = demux i64 %i.phase, %added in 1
		result i64 %next.false`)
	expectResults(t, mapOn(t, k, open("unit8x8")), "results: [4444]")
}

func TestBuffersSustainOneIterationPerCycle(t *testing.T) {
	const trips, stages = 1000, 20
	var text strings.Builder
	fmt.Fprintf(&text, "loop 1\n%%zero = constant i64 %%go, 0\n%%v0 = stream slt i64 %%zero, %d, 1 in 1\n", trips-1)
	for i := range stages {
		fmt.Fprintf(&text, "%%v%d = add i64 %%v%d, 1 in 1\n", i+1, i)
	}
	fmt.Fprintf(&text, `%%gap = sub i64 %%v%d, %%v0 in 1
		%%sum = carry i64 %%zero, %%v0.phase, %%next.true in 1
		%%added = add i64 %%sum, %%gap in 1
		%%next = demux i64 %%v0.phase, %%added in 1
		result i64 %%next.false`, stages)
	m := mapOn(t, kernelOf(text.String()), open("unit8x8"))
	if cycles := expectResults(t, m, fmt.Sprintf("results: [%d]", trips*stages)); cycles > trips+2*stages {
		t.Errorf("%d iterations took %d cycles", trips, cycles)
	}
}

func TestShortageNamesTheResourceAndAFabricThatFits(t *testing.T) {
	noPort := strings.Replace(star, "port: true, ", "", 1)
	tests := []struct {
		name         string
		kernel       *ir.Kernel
		fabric       *fabric.Fabric
		resource     mapping.Resource
		need, supply int // 0 where they depend on the search
		results      string
	}{
		{"slots", chain("add", 30), open("unit8x8", "rows=2", "cols=2", "slots=4"), mapping.Slots, 32, 16, "[37]"},
		{"operation", chain("udiv", 3), open("unit8x8", "ops.divide=0"), mapping.OperationSlots, 3, 0, "[7]"},
		{"dividers", chain("udiv", 9), open("mesh4x4", "slots=1"), mapping.OperationSlots, 9, 8, "[7]"},
		{"no ports", absorbing(), open("unit8x8", "ports=none"), mapping.MemorySlots, 3, 0, absorbingResults},
		{"explicit", absorbing(), testenv.OrPanic(fabric.Parse("f.yaml", []byte(noPort), nil)), mapping.MemorySlots, 3, 0, absorbingResults},
		{"credits", absorbing(), open("unit8x8", "credits=1"), mapping.Credits, 2, 1, absorbingResults},
		{"links", absorbing(), open("unit8x8", "rows=1", "cols=32", "slots=1", "ports=all", "links=1"), mapping.Links, 0, 1, absorbingResults},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			_, err := mapping.Map(t.Context(), test.kernel, test.fabric, mapping.Options{})
			short, ok := errors.AsType[*mapping.CapacityError](err)
			if !ok || short.Resource != test.resource || short.Supply != test.supply || test.need > 0 && short.Need != test.need {
				t.Fatalf("got %v", err)
			}
			if len(short.Overrides) == 0 || !strings.Contains(err.Error(), "--set "+short.Overrides[0]) {
				t.Fatalf("no advice in %q", err)
			}
			expectResults(t, mapOn(t, test.kernel, testenv.OrPanic(test.fabric.With(short.Overrides...))), test.results)
			if counted := mapping.Fits(test.kernel.Graphs[0], test.fabric); (counted == nil) != (test.resource == mapping.Links) {
				t.Errorf("Fits gave %v", counted)
			}
		})
	}
}

func TestEveryGridThatHoldsTheCornerGivesTheSameMapping(t *testing.T) {
	layout := func(rows, cols int) []string {
		f := open("mesh8x8", fmt.Sprint("rows=", rows), fmt.Sprint("cols=", cols))
		m := mapOn(t, absorbing(), f)
		places := []string{fmt.Sprint(expectResults(t, m, absorbingResults), " cycles")}
		for _, slot := range m.Configurations[0].Slots {
			places = append(places, fmt.Sprint(f.Nodes[slot.Node].Name, ".", slot.Index))
		}
		return places
	}
	want := layout(9, 9)
	for _, size := range [][2]int{{12, 12}, {9, 13}, {32, 10}} {
		if got := layout(size[0], size[1]); !slices.Equal(got, want) {
			t.Errorf("on %v: %v\non 9x9: %v", size, got, want)
		}
	}
}

func TestQuickerPEsOutsideTheCornerAreUsed(t *testing.T) {
	f := open("mesh8x8", "ops.multiply=30", "kinds.quick={at: {edges: [bottom]}, ops: {multiply: 1}}")
	if cycles := expectResults(t, mapOn(t, chain("mul", 3), f), "results: [7]"); cycles >= 30 {
		t.Errorf("three multiplications took %d cycles", cycles)
	}
}

func TestSeedAloneDecidesTheMapping(t *testing.T) {
	text := func(seed uint64) string {
		return string(testenv.OrPanic(mapping.Marshal(testenv.OrPanic(mapping.Map(t.Context(), absorbing(), open("mesh8x8"), mapping.Options{Seed: seed})))))
	}
	first, again, other := text(1), text(1), text(2)
	if first != again || first == other {
		t.Errorf("equal for one seed: %v; equal for two seeds: %v", first == again, first == other)
	}
}

func TestMapRefusesBadOptionsAndStopsWhenCancelled(t *testing.T) {
	for _, effort := range []float64{-1, 1001, math.NaN()} {
		if _, err := mapping.Map(t.Context(), absorbing(), open("mesh4x4"), mapping.Options{Effort: effort}); err == nil {
			t.Errorf("effort %v was accepted", effort)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mapping.Map(ctx, absorbing(), open("mesh4x4"), mapping.Options{Effort: 1000}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
