package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/export"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

// tracedCounter returns the events of two threads that count together.
func tracedCounter(t *testing.T, on runtime.Target) (export.Events, []trace.Event) {
	program := loadThreaded(t, `#define THREADS 2
atomic_int total __asm__("</script> $end \"é");
void kernel(atomic_int *total, int n) { for (int i = 0; i < n; i++) if (i % 3) atomic_fetch_add(total, i); }
void *work(void *id) { kernel(&total, 20 + (long)id); return 0; }
void report(void) { printf("%d\n", total); }`+team)
	var text bytes.Buffer
	run(t, program, runtime.Options{On: on, Memory: consistency.Weak, Trace: &text, TraceLevel: trace.Firings})
	events := func(visit func(*trace.Event) error) error {
		reader := testenv.Must(trace.NewReader("trace", bytes.NewReader(text.Bytes())))(t)
		return reader.Each(t.Context(), func(event *trace.Event, _ ir.Position) error { return visit(event) })
	}
	var all []trace.Event
	if err := events(func(event *trace.Event) error { all = append(all, *event); return nil }); err != nil {
		t.Fatal(err)
	}
	return events, all
}

func TestGTKWaveReadsBackEveryFiring(t *testing.T) {
	toFST, fromFST := testenv.Tool(t, "vcd2fst"), testenv.Tool(t, "fst2vcd")
	for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
		events, all := tracedCounter(t, on)
		want := map[string][]uint64{}
		for _, event := range all {
			if event.Kind == trace.ActorFired {
				name := fmt.Sprintf("weft.thread_%d.kernel.%s_fires", event.Thread, event.Actor)
				want[name] = slices.Compact(append(want[name], event.Cycle))
			}
		}
		var dump bytes.Buffer
		vcd, fst := filepath.Join(t.TempDir(), "run.vcd"), filepath.Join(t.TempDir(), "run.fst")
		if err := export.VCD(&dump, events); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(vcd, dump.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		tool(t, "", toFST, vcd, fst)
		readBack := tool(t, "", fromFST, fst)
		if got := cyclesOfFirings(t, readBack); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("on %s: got %v\nwant %v", on, got, want)
		}
		if total := fmt.Sprintf("b%064b ", 127+147); !strings.Contains(readBack, total) {
			t.Errorf("on %s no signal reaches the total", on)
		}
	}
}

// cyclesOfFirings returns the cycles in which each wire named *_fires is high.
func cyclesOfFirings(t *testing.T, dump string) map[string][]uint64 {
	var scopes []string
	var now uint64
	names, high, cycles := map[string]string{}, map[string]bool{}, map[string][]uint64{}
	for line := range strings.Lines(dump) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "$scope":
			scopes = append(scopes, words[2])
		case words[0] == "$upscope":
			scopes = scopes[:len(scopes)-1]
		case words[0] == "$var" && strings.HasSuffix(words[4], "_fires"):
			names[words[3]] = strings.Join(scopes, ".") + "." + words[4]
		case line[0] == '#':
			for next := testenv.Must(strconv.ParseUint(words[0][1:], 10, 64))(t); now < next; now++ {
				for name := range high {
					cycles[name] = append(cycles[name], now)
				}
			}
		case line[0] == '0':
			delete(high, names[words[0][1:]])
		case line[0] == '1' && names[words[0][1:]] != "":
			high[names[words[0][1:]]] = true
		}
	}
	return cycles
}

func TestPerfettoHasASliceForEachActionAndAnArrowForEachRead(t *testing.T) {
	events, all := tracedCounter(t, runtime.CGRA)
	type moment struct{ process, cycle int }
	writes, wantArrows, wantSlices := map[string]moment{}, [][2]moment{}, 0
	for _, event := range all {
		here := moment{int(event.Thread) + 1, int(event.Cycle)}
		if source := event.ReadsFrom; source != nil && !source.Initial && source.Occurrence.Thread != event.Thread {
			wantArrows = append(wantArrows, [2]moment{writes[source.Occurrence.String()], here})
		}
		if event.Kind == trace.MemoryLinearized {
			writes[event.Occurrence.String()] = here
			wantSlices++
		}
	}

	var text bytes.Buffer
	var file struct {
		TraceEvents []struct {
			Ph   string
			Pid  int
			Ts   float64
			Args struct{ Event, Symbol string }
		}
	}
	if err := export.Perfetto(&text, events); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	var arrows [][2]moment
	phases, symbols, actions := map[string]int{}, map[string]bool{}, 0
	for _, record := range file.TraceEvents {
		phases[record.Ph]++
		switch here := (moment{record.Pid, int(math.Round(record.Ts * 1000))}); {
		case record.Ph == "s":
			arrows = append(arrows, [2]moment{here})
		case record.Ph == "f":
			arrows[len(arrows)-1][1] = here
		case record.Args.Event == "MemoryLinearized":
			symbols[record.Args.Symbol] = true
			actions++
		}
	}
	if len(arrows) == 0 || !slices.Equal(arrows, wantArrows) {
		t.Errorf("got arrows %v\nwant %v", arrows, wantArrows)
	}
	if actions != wantSlices || phases["B"] != 3 || phases["E"] != 3 || !symbols[`</script> $end "é`] {
		t.Errorf("got %d of %d actions, phases %v and symbols %v", actions, wantSlices, phases, symbols)
	}
}
