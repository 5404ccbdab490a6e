package cgra

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/memo"
	"github.com/weft/weft/sim/internal/lone"
	"github.com/weft/weft/sim/internal/native"
	"github.com/weft/weft/tests/testenv"
)

// The cycle counts here are worked out by hand from docs/reference/timing.md. They pin the
// reference as well as the engine.
func TestWorkedExamples(t *testing.T) {
	// counting sends 0 to 9 from slot 1, first in cycle 1, to a sum in slot 2.
	counting := func(b *builder) {
		index := b.add("stream ult i32 a=0 b=9 c=1 trigger=queue", b.add("start"))
		sum := b.add("compute add i32 a=0,feedback b=queue gate=queue,flag", index, index)
		b.add("result a=queue,if_false", sum)
	}
	twoLoads := func(second string) func(*builder) {
		return func(b *builder) {
			start := b.add("start")
			b.add("load i64 a=$0 trigger=queue [plain]", start)
			b.add("result a=queue", b.add("load i64 a=$0 trigger=queue "+second+" [plain]", start))
		}
	}
	tests := []struct {
		name   string
		build  func(*builder)
		counts sim.Counts
		result uint64
	}{
		// The sum fires in cycles 2 to 11, and the result in 12.
		{"a token per cycle", counting, sim.Counts{Cycles: 13, Firings: 22}, 45},
		{"registers delay tokens", func(b *builder) {
			counting(b)
			b.edge(2, fabric.B).Registers = 3
		}, sim.Counts{Cycles: 16, Firings: 22}, 45},
		// A credit comes round every 1 + 2×2 + 1 cycles: the sum fires in 4, 10, … 58.
		{"credits limit the rate", func(b *builder) {
			counting(b)
			b.edge(2, fabric.B).Registers, b.edge(2, fabric.B).Credits = 2, 1
		}, sim.Counts{Cycles: 60, Firings: 22}, 45},
		// The twenty firings of the shared PE fill cycles 1 to 20.
		{"a PE fires once per cycle", func(b *builder) {
			counting(b)
			b.share(2)
		}, sim.Counts{Cycles: 22, Firings: 22}, 45},
		// The product, fired in 1, claims cycle 4, so the sum fires in 4 instead of 3.
		{"a claimed cycle holds a slot back", func(b *builder) {
			start := b.add("start")
			b.add("compute mul i32 a=2 b=3 trigger=queue", start)
			sum := b.add("compute add i32 a=2 b=3 trigger=queue", start)
			b.share(sum)
			b.edge(sum, fabric.Trigger).Registers = 2
			b.add("result a=queue", sum)
		}, sim.Counts{Cycles: 6, Firings: 4}, 5},
		{"different banks", twoLoads("offset=8"), sim.Counts{Cycles: 4, Firings: 4}, 0},
		{"one bank", twoLoads("offset=64"), sim.Counts{Cycles: 5, Firings: 4}, 0},
		{"an access that straddles into a taken bank", twoLoads("offset=60"), sim.Counts{Cycles: 5, Firings: 4}, 0},
		{"atomics", func(b *builder) {
			added := b.add("atomic_rmw i32 a=$0 c=7 trigger=queue ["+addContract+"]", b.add("start"))
			swapped := b.add("cmpxchg i8 a=$0 b=7 c=9 trigger=queue ["+exchangeContract+"]", added)
			b.add("result a=queue", b.add("load i32 a=$0 trigger=queue,if_true [plain]", swapped))
		}, sim.Counts{Cycles: 8, Firings: 5}, 9},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := &builder{TB: t}
			test.build(b)
			b.netlist.Params = 1
			tr := trial{fabric: b.fabric(), netlist: &b.netlist, data: make([]byte, 128), maxCycles: 1 << 20, launches: 1}
			tr.params = func(_ int, base uint64) []uint64 { return []uint64{base} }
			if got := tr.check(t); got.counts != test.counts || !slices.Equal(got.results, []uint64{test.result}) {
				t.Errorf("got %+v, want %+v and result %d", got, test.counts, test.result)
			}
		})
	}
}

func endless(b *builder) { b.add("stream ne i64 a=0 b=1 c=0 trigger=queue", b.add("start")) }

func TestErrors(t *testing.T) {
	tests := []struct {
		name  string
		build func(*builder)
		want  string
	}{
		{"out of bounds", func(b *builder) {
			index := b.add("stream ult i32 a=0 b=999 c=1 trigger=queue", b.add("start"))
			b.add("store i32 a=$0 b=queue scale=4 [plain]", index)
		}, `k.c:3: out-of-bounds 4-byte write at offset 400 of global "data" (400 bytes)`},
		{"division", func(b *builder) {
			index := b.add("stream ult i8 a=100 b=255 c=255 trigger=queue", b.add("start"))
			b.add("compute udiv i8 a=1 b=queue", index)
		}, "k.c:3: division by zero"},
		{"trap", func(b *builder) {
			b.netlist.Slots[b.add("trap trigger=queue", b.add("start"))].Debug.Note = "reached unreachable code"
		}, "k.c:2: reached unreachable code"},
		{"deadlock", func(b *builder) {
			index := b.add("stream ult i32 a=0 b=99 c=1 trigger=queue", b.add("start"))
			last := b.add("compute copy i32 a=queue,if_false", index)
			b.add("compute add i32 a=queue b=queue", index, last)
		}, `k.c:2: deadlock after 9 cycles:
  s1 (k.c:2) waits for a credit from s3
  s3 (k.c:4) waits for a token from s2
  s2 (k.c:3) waits for a token from s1`},
		{"leftover token", func(b *builder) {
			start := b.add("start")
			b.add("compute add i32 a=queue b=queue,if_true", start, start)
		}, "k.c:2: the kernel stopped after 1 cycles, but a token from s0 (k.c:1) is left over at s1"},
		{"unfinished loop", func(b *builder) {
			start := b.add("start")
			b.add("invariant a=queue gate=queue,if_true", start, start)
		}, "k.c:2: the kernel stopped after 2 cycles, but s1 is in the middle of a loop"},
		{"missing result", func(b *builder) {
			b.add("result a=queue,if_true", b.add("start"))
		}, "k.c:2: the kernel stopped after 1 cycles, but result 0 is missing"},
		{"result written twice", func(b *builder) {
			b.add("result a=queue", b.add("stream ult i32 a=0 b=1 c=1 trigger=queue", b.add("start")))
		}, "k.c:3: result 0 is written twice in one launch"},
		{"too many cycles", endless,
			"k.c:2: the kernel is still running after 100000 cycles; look for an endless loop, or raise the limit on cycles"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := &builder{TB: t}
			test.build(b)
			b.netlist.Params = 1
			for _, v := range engines {
				space, base := newSpace(t, make([]byte, 400))
				e := v.apply(newEngine(t, b.fabric(), &b.netlist, space, Options{MaxCycles: 100_000}))
				_, err := e.Launch(t.Context(), []uint64{base}, make([]uint64, b.netlist.Results))
				if err == nil || err.Error() != test.want {
					t.Errorf("%s:\n got %v\nwant %s", v.name, err, test.want)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	b := &builder{TB: t}
	b.add("load i8 a=$0 trigger=queue [plain]", b.add("start"))
	f, space := b.fabric(), memory.NewSpace(memory.DefaultLimit)
	e := newEngine(t, f, &b.netlist, space, Options{})
	if _, err := e.Launch(t.Context(), nil, nil); err == nil || !strings.Contains(err.Error(), "has 1 parameters") {
		t.Errorf("a launch without its parameter gave %v", err)
	}
	var fault *memory.Fault
	if _, err := e.Launch(t.Context(), []uint64{0}, nil); !errors.As(err, &fault) || fault.Kind != memory.Null {
		t.Errorf("a load through null gave %v", err)
	}
	f.Nodes[1].MemoryPort = false
	if _, err := New(f, &b.netlist, space, Options{}); err == nil || !strings.Contains(err.Error(), "cannot run it") {
		t.Errorf("a load without a port gave %v", err)
	}
}

// pollCounter is a context that is cancelled when it has been asked a few times.
type pollCounter struct {
	context.Context
	left int
}

func (p *pollCounter) Err() error {
	if p.left--; p.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsAnEndlessKernel(t *testing.T) {
	b := &builder{TB: t}
	endless(b)
	for _, v := range engines {
		e := v.apply(newEngine(t, b.fabric(), &b.netlist, memory.NewSpace(0), Options{}))
		if _, err := e.Launch(&pollCounter{t.Context(), 2}, nil, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", v.name, err)
		}
	}
}

func TestLaunchesAllocateNothing(t *testing.T) {
	for _, v := range engines {
		k := newKernel(t, matrixVector, Options{})
		v.apply(k.engine)
		for range 50 { // until all is recorded and compiled
			k.launch(t)
		}
		if allocations := testing.AllocsPerRun(5, func() { k.launch(t) }); allocations != 0 {
			t.Errorf("%s: %v allocations per launch", v.name, allocations)
		}
	}
}

func TestMatrixVectorProduct(t *testing.T) {
	k := newKernel(t, matrixVector, Options{})
	k.launch(t)
	data := k.engine.wheel.Space.Readable(k.params[0])
	element := func(offset int) uint32 { return binary.LittleEndian.Uint32(data[offset:]) }
	for row := range side {
		var want uint32
		for column := range side {
			want += element(4*(row*side+column)) * element(vectorOffset+4*column)
		}
		if got := element(productOffset + 4*row); got != want {
			t.Fatalf("row %d: got %d, want %d", row, got, want)
		}
	}
}

func TestMemoReplaysARegularKernel(t *testing.T) {
	for _, slow := range []bool{false, true} {
		k := newKernel(t, matrixVector, Options{})
		if slow {
			port := lone.NewPort(k.engine.wheel.Space)
			lone.Slow(port)
			k.engine = newEngine(t, k.fabric, k.netlist, k.engine.wheel.Space, Options{Port: port})
		}
		variant{policy: richPolicy}.apply(k.engine)
		for range 3 {
			k.launch(t)
		}
		before := k.engine.memo.Size()
		counts := k.launch(t)
		if after := k.engine.memo.Size(); after.Versions != before.Versions || after.Balance-before.Balance < int64(counts.Firings)/2 {
			t.Errorf("slow is %t: %d firings took the memo from %+v to %+v", slow, counts.Firings, before, after)
		}
	}
}

func TestChaoticKernelGoesToTheTickOrTheWheel(t *testing.T) {
	for _, interpret := range []bool{false, true} {
		k := newKernel(t, gather, Options{Interpret: interpret})
		e, policy := k.engine, memo.PolicyFor(false)
		policy.MaxBytes = 1 << 18
		e.memo = memo.New(e.wheel, native.Lazily, policy)
		counts := k.launch(t)
		if e.firings < counts.Firings*9/10 || (e.tick != nil) != native.ModeFor(interpret).Compiles() {
			t.Errorf("interpret is %t: the memo left %d of %d firings, and the tick is %p", interpret, e.firings, counts.Firings, e.tick)
		}
		if size, slack := e.memo.Size(), 1<<13; size.Bytes > policy.MaxBytes+slack {
			t.Errorf("the cache holds %d bytes", size.Bytes)
		}
	}
}

// A replay may break off after an update, and whichever engine goes on must not make it again.
func TestNoHandOverRepeatsAnUpdate(t *testing.T) {
	const iterations, lanes, counters = 200_000, 3, 64
	counting := func(b *builder) {
		index := b.add(fmt.Sprintf("stream ult i64 a=0 b=%d c=1 trigger=queue", iterations), b.add("start"))
		for lane := range uint64(lanes) {
			hash := b.add(fmt.Sprintf("compute mul i64 a=queue b=%d", 0x9e3779b97f4a7c15+lane*0x2545f4914f6cdd1d), index)
			b.add("atomic_rmw i64 a=$0 b=queue c=1 scale=8 [update add]", b.add("compute lshr i64 a=queue b=58", hash))
		}
	}
	for _, grant := range []int64{5_000, 20_000, 80_000} {
		k := newKernel(t, counting, Options{})
		variant{policy: &memo.Policy{MaxBytes: unlimited, MaxVersions: 4, Grant: grant, Rest: 20}, ticks: true, mode: native.AtOnce}.apply(k.engine)
		total := func() (sum uint64) {
			for i := range uint64(counters) {
				sum += testenv.OrPanic(k.engine.wheel.Space.Load(k.params[0]+8*i, 8))
			}
			return sum
		}
		before := total()
		if k.launch(t); total()-before != lanes*(iterations+1) {
			t.Errorf("with a grant of %d, the updates add %d", grant, total()-before)
		}
	}
}

func TestShortRunCompilesNothing(t *testing.T) {
	k := newKernel(t, tiny, Options{})
	variant{}.apply(k.engine).ticker = newTicker(k.engine.wheel, native.Lazily)
	for range 100 {
		k.launch(t)
	}
	if k.engine.tick != nil {
		t.Error("400 firings made a tick")
	}
}
