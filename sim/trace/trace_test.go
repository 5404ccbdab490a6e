package trace_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
)

const samplePath = "testdata/v1.jsonl"

var update = flag.Bool("update", false, "rewrite the sample trace")

// step is an action of the sample program, whose source line is its place in the list.
type step struct {
	thread            sim.ThreadID
	kind              ir.Kind
	contract          string
	address           memory.Address
	operand, expected uint64
}

// writeSample runs a program in which T1 publishes data to T2, and main then reads it.
func writeSample(t *testing.T, out io.Writer, level trace.Level) error {
	space := memory.NewSpace(memory.DefaultLimit)
	data, _ := space.Allocate(memory.Allocation{Name: "data", Size: 8})
	ready, _ := space.Allocate(memory.Allocation{Name: "flag", Size: 4})
	writer := trace.NewWriter(out, trace.Header{Level: level, Memory: consistency.Strong})
	engine := rc11.New(space, rc11.Options{Observer: writer})
	main := &sim.Site{Actor: "main", Pos: ir.Position{File: "src/mp.c", Line: 30}}

	engine.Touch(0, 1, data, 8, true, main)
	for range 2 {
		if _, err := engine.Spawn(0, 2, main); err != nil {
			t.Fatal(err)
		}
	}
	for i, s := range []step{
		{1, ir.Store, "plain", data + 4, 42, 0},
		{1, ir.Store, "atomic release align 4", ready, 1, 0},
		{2, ir.Load, "atomic acquire align 4", ready, 0, 0},
		{2, ir.Load, "plain", data + 4, 0, 0},
		{2, ir.Fence, "fence seq_cst", 0, 0, 0},
		{1, ir.AtomicRMW, "rmw sub seq_cst align 4", ready, 2, 0},
		{2, ir.CmpXchg, "cmpxchg seq_cst monotonic align 4", ready, 7, 1},
		{2, ir.CmpXchg, "cmpxchg seq_cst monotonic align 4", ready, 7, 0xffffffff},
		{2, ir.Load, "plain volatile", data, 0, 0},
		{2, ir.Fence, "fence release", 0, 0, 0},
	} {
		contract, err := ir.ParseContract(s.contract)
		if err != nil {
			t.Fatal(err)
		}
		cycle := uint64(10 * (i + 1))
		site := &sim.Site{Kernel: "kernel", Actor: fmt.Sprint(s.kind, "_", i+1), Pos: ir.Position{File: "src/mp.c", Line: int32(i + 1)}}
		if i == 0 {
			writer.Firing(s.thread, cycle-1, site)
		}
		_, err = engine.Perform(s.thread, cycle, &sim.Action{
			Kind: s.kind, Contract: contract, Type: arith.I32, Address: s.address,
			Operand: s.operand, Expected: s.expected, Site: site, Issued: cycle - 1, Retires: cycle + 2,
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	engine.Finish(1, 110)
	engine.Join(0, 1, 111, main)
	engine.Touch(0, 112, data, 8, false, main)
	engine.Forget(data, 8)
	return writer.Close()
}

func readAll(ctx context.Context, text string) (events []*trace.Event, err error) {
	reader, err := trace.NewReader("t", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	err = reader.Each(ctx, func(event *trace.Event, _ ir.Position) error {
		events = append(events, event)
		return nil
	})
	return events, err
}

func sample(t testing.TB) string {
	text, err := os.ReadFile(samplePath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestWriterMatchesTheSample(t *testing.T) {
	var text bytes.Buffer
	if err := writeSample(t, &text, trace.Firings); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(samplePath, text.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// The sample is from a release in which each allocation started on a multiple of 4 GiB.
	if strings.NewReplacer("0x1004000", "0x1000000", "0x2004010", "0x2000000").Replace(text.String()) != sample(t) {
		t.Errorf("got:\n%s", &text)
	}
}

func TestRelationFields(t *testing.T) {
	events, err := readAll(t.Context(), sample(t))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range events {
		if e.Kind == trace.MemoryLinearized {
			got = append(got, fmt.Sprint(e.Actor, " | ", e.ReadsFrom, " | ", e.ModificationPredecessor, " | ", e.SeqCstPredecessor))
		}
	}
	want := []string{
		"store_1 | <nil> | <nil> | <nil>",
		"store_2 | <nil> | the initial value | <nil>",
		"load_3 | T1:kernel/store_2#1 | <nil> | <nil>",
		"load_4 | <nil> | <nil> | <nil>",
		"fence_5 | <nil> | <nil> | <nil>",
		"atomic_rmw_6 | T1:kernel/store_2#1 | T1:kernel/store_2#1 | T2:kernel/fence_5#1",
		"cmpxchg_7 | T1:kernel/atomic_rmw_6#1 | <nil> | <nil>",
		"cmpxchg_8 | T1:kernel/atomic_rmw_6#1 | T1:kernel/atomic_rmw_6#1 | T1:kernel/atomic_rmw_6#1",
		"load_9 | <nil> | <nil> | <nil>",
		"fence_10 | <nil> | <nil> | <nil>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestLevels(t *testing.T) {
	for name, want := range map[string][4]int{"memory": {8, 0, 0, 0}, "accesses": {10, 2, 10, 0}, "firings": {10, 2, 10, 1}} {
		var level trace.Level
		var text strings.Builder
		if err := errors.Join(level.UnmarshalText([]byte(name)), writeSample(t, &text, level)); err != nil {
			t.Fatal(err)
		}
		var got [4]int
		for i, word := range []string{"MemoryLinearized", "RangeAccessed", "retires", "ActorFired"} {
			got[i] = strings.Count(text.String(), word)
		}
		if got != want {
			t.Errorf("%s has %v actions, ranges, retirements and firings, want %v", name, got, want)
		}
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	if err := errors.Join(reader.Close(), writeSample(t, writer, trace.Firings)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestUntidyFilesReadAlike(t *testing.T) {
	clean := sample(t)
	untidy := "\ufeff\r\n" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n \r\n"))
	want, _ := readAll(t.Context(), clean)
	got, err := readAll(t.Context(), untidy)
	if err != nil || len(got) == 0 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	const header = `{"format":"weft-trace","version":1}` + "\n\n"
	for text, want := range map[string]string{
		"":           "t: this is not a weft trace",
		"int main;":  "t:1: this is not a weft trace",
		header + "{": "t:3: bad event",
		`{"format":"weft-trace","version":3,"level":7}`:     "t:1: the trace has version 3",
		`{"format":"weft-trace","version":1,"level":"all"}`: `there is no trace level "all"; there are memory, accesses, firings`,
		`{"format":"weft-trace","version":1,"memory":"sc"}`: `t:1: bad header: there is no memory model "sc"`,
		header + `{}`:                                        `t:3: bad event: it has no "event"`,
		header + `{"event":"Boom"}`:                          `there is no event "Boom"`,
		header + `{"event":"ThreadJoined"}`:                  `it has no "other_thread"`,
		header + `{"event":"MemoryFreed","address":"12"}`:    `"12" is not a 64-bit hexadecimal number`,
		header + `{"event":"ActorFired","contract":"solid"}`: `"solid" is not a memory contract`,
		header + `{"event":"ActorFired","reads_from":17}`:    `17 is neither "initial" nor an occurrence`,
		header + strings.Repeat(" ", 2<<20):                  "t:3: the line is past the limit of 1 MiB",
	} {
		if _, err := readAll(t.Context(), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadingIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(ctx, sample(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALongTraceIsReadInOrderUpToItsFirstBadLine(t *testing.T) {
	const events = 40_000 // several MiB, which are decoded in many batches
	var text strings.Builder
	text.WriteString(`{"format":"weft-trace","version":1}` + "\n")
	for number := 1; number <= events; number++ {
		fmt.Fprintf(&text, `{"event":"ActorFired","thread":0,"actor":"add_1","occurrence":%d}`+"\n\n", number)
	}
	text.WriteString("{}\n" + `{"event":"Unknown"}` + "\n")
	reader, err := trace.NewReader("t", strings.NewReader(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	errPause := errors.New("pause")
	var visited uint64
	visit := func(event *trace.Event, place ir.Position) error {
		if visited++; event.Number != visited || uint64(place.Line) != 2*visited {
			t.Fatalf("event %d is %v, at %v", visited, event, place)
		}
		if visited == events/3 {
			return errPause
		}
		return nil
	}
	if err := reader.Each(t.Context(), visit); !errors.Is(err, errPause) || visited != events/3 {
		t.Fatalf("got %v after %d events", err, visited)
	}
	err = reader.Each(t.Context(), visit)
	if want := fmt.Sprintf(`t:%d: bad event: it has no "event"`, 2*events+2); err == nil || err.Error() != want || visited != events {
		t.Errorf("got %v after %d events, want %s after %d", err, visited, want, events)
	}
}

// BenchmarkRead reads the sample's events, which are of every kind, thousands of times over.
func BenchmarkRead(b *testing.B) {
	header, events, _ := strings.Cut(sample(b), "\n")
	text := header + "\n" + strings.Repeat(events, 5000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		reader, err := trace.NewReader("t", strings.NewReader(text))
		if err == nil {
			err = reader.Each(b.Context(), func(*trace.Event, ir.Position) error { return nil })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
