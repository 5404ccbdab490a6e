package cgra

import (
	"errors"
	"reflect"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/lone"
)

// The figures here are worked out by hand, and pin the reference's headings too.
func TestWorkedUsage(t *testing.T) {
	const tenIndices = "stream ult i32 a=0 b=9 c=1 trigger=queue"
	tests := []struct {
		name  string
		build func(*builder) (slot int)
		want  sim.Usage
	}{
		// The stream fires in cycles 1, 3, … 19, as its one credit comes back.
		{"back-pressure", func(b *builder) int {
			index := b.add(tenIndices, b.add("start"))
			b.edge(b.add("compute copy i32 a=queue", index), fabric.A).Credits = 1
			return index
		}, sim.Usage{Firing: 10, BackPressured: 9, Starved: 2, Loops: 1, InLoop: 18}},
		// The product takes three cycles to come round: it fires in 2, 5 and 8.
		{"feedback", func(b *builder) int {
			index := b.add("stream ult i32 a=0 b=2 c=1 trigger=queue", b.add("start"))
			return b.add("compute mul i32 a=1,feedback b=queue gate=queue,flag", index, index)
		}, sim.Usage{Firing: 3, Starved: 8, Loops: 1, InLoop: 6}},
		{"a PE conflict", func(b *builder) int {
			start := b.add("start")
			b.add("compute copy i32 a=queue", start)
			second := b.add("compute copy i32 a=queue", start)
			b.share(second)
			return second
		}, sim.Usage{Firing: 1, PEConflict: 1, Starved: 1}},
		// The start's token orders nothing, so waiting for it is starving.
		{"a bank conflict", func(b *builder) int {
			start := b.add("start")
			b.add("load i64 a=$0 trigger=queue [plain]", start)
			return b.add("load i64 a=$0 trigger=queue [plain]", start)
		}, sim.Usage{Firing: 1, BankConflict: 1, Starved: 2}},
		// The address is there in cycle 1, and the store's done in 4.
		{"an ordering wait", func(b *builder) int {
			start := b.add("start")
			done := b.add("compute copy none trigger=queue", b.add("store i64 a=$0 c=1 trigger=queue [plain]", start))
			return b.add("load i64 a=$0 b=queue trigger=queue [plain]", start, done)
		}, sim.Usage{Firing: 1, OrderingWait: 3, Starved: 2}},
		// It fires in cycle 3, and waits for nothing in the eleven after.
		{"no ordering wait after the last firing", func(b *builder) int {
			store := b.add("store i64 a=$0 c=1 trigger=queue [plain]", b.add("start"))
			load := b.add("load i64 a=$0 trigger=queue [plain]", store)
			b.add(tenIndices, load)
			return load
		}, sim.Usage{Firing: 1, OrderingWait: 3, Starved: 11}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := &builder{TB: t}
			slot := test.build(b)
			b.netlist.Params = 1
			tr := trial{fabric: b.fabric(), netlist: &b.netlist, data: make([]byte, 8), maxCycles: 1 << 20, launches: 1}
			tr.params = func(_ int, base uint64) []uint64 { return []uint64{base} }
			if got := tr.check(t).usage[slot]; got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestWindowAfterALongReplay(t *testing.T) {
	record := func(v variant) (sim.Recording, []sim.Usage) {
		k := newKernel(t, matrixVector, Options{Profile: true})
		v.apply(k.engine)
		recording, start := sim.Recording{}, uint64(0)
		for launch := range 4 {
			if launch == 3 {
				recording.From, recording.To = start+3000, start+3100
			}
			k.engine.Record(&recording, start)
			start += k.launch(t).Cycles
		}
		return recording, k.engine.Usage()
	}
	want, wantUsage := record(wheelAlone)
	if len(want.InFlight) == 0 || want.Firings[0].Cycle != want.From {
		t.Fatalf("the wheel recorded %+v", want)
	}
	for _, v := range engines {
		if got, usage := record(v); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(usage, wantUsage) {
			t.Errorf("the %s changes the recording or the usage", v.name)
		}
	}
}

func TestCycleLimitNamesTheSpin(t *testing.T) {
	b := &builder{TB: t}
	start := b.add("start")
	b.add("load i32 a=$0 trigger=queue [plain]", start)
	again := b.add("invariant a=queue gate=queue", start, 4)
	b.add("compute eq i32 a=queue b=0", b.add("load i32 a=$0 trigger=queue offset=8 [plain]", again))
	const want = "k.c:4: the kernel is still running after 100000 cycles; s3 (k.c:4) keeps reading, last from data+8; " +
		"look for an endless loop, or raise the limit on cycles"
	space, base := newSpace(t, make([]byte, 16))
	for _, options := range []Options{{}, {Interpret: true}, {Port: lone.NewPort(space)}} {
		options.MaxCycles, options.Profile = 100_000, true
		e := newEngine(t, b.fabric(), &b.netlist, space, options)
		counts, err := e.Launch(t.Context(), []uint64{base}, nil)
		if !errors.Is(err, sim.ErrCycleLimit) || err.Error() != want {
			t.Errorf("got %v\nwant %s", err, want)
		}
		// An iteration takes four cycles.
		if got, want := e.Usage()[3], (sim.Usage{Firing: 25_000, Starved: 75_000}); got != want || counts.Cycles != 100_000 {
			t.Errorf("the load has %+v of %+v, want %+v", got, counts, want)
		}
	}
}
