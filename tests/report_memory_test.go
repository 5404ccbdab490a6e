package tests

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

// arrows lists a page's arrows as "RELATION FROM>TO", with each end as name gives it. It leaves
// out those with an end that has no name.
func (p *reportPage) arrows(name func(event int) string) (all []string) {
	for _, a := range p.Memory.Arrows {
		if from, to := name(a.From), name(a.To); from != "" && to != "" {
			all = append(all, fmt.Sprintf("%s %s>%s", a.Relation, from, to))
		}
	}
	slices.Sort(all)
	return all
}

func (p *reportPage) arrowsByLine() []string {
	return p.arrows(func(event int) string { return fmt.Sprint(p.Places[p.Memory.Events[event].Place].Line) })
}

// arrowsInTrace derives the arrows between a trace's atomic actions and fences, numbered from 0.
func arrowsInTrace(t *testing.T, text []byte) (arrows []string) {
	byName, byLine := map[string]int{}, map[audit.Line]int{}
	orders := map[trace.Word][]int{}
	reader := testenv.Must(trace.NewReader("trace", bytes.NewReader(text)))(t)
	err := reader.Each(t.Context(), func(e *trace.Event, place ir.Position) error {
		if e.Kind != trace.MemoryLinearized {
			return nil
		}
		number := len(byName)
		byName[e.Occurrence.String()], byLine[audit.Line(place.Line)] = number, number
		if e.ReadsFrom != nil && !e.ReadsFrom.Initial {
			arrows = append(arrows, fmt.Sprintf("rf %d>%d", byName[e.ReadsFrom.String()], number))
		}
		if previous := e.ModificationPredecessor; previous != nil {
			at := 0
			if !previous.Initial {
				at = 1 + slices.Index(orders[e.Address], byName[previous.String()])
			}
			orders[e.Address] = slices.Insert(orders[e.Address], at, number)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, order := range orders {
		for i, write := range order[1:] {
			arrows = append(arrows, fmt.Sprintf("mo %d>%d", order[i], write))
		}
	}
	for _, edge := range testenv.Must(audit.Load(t.Context(), "trace", bytes.NewReader(text)))(t).Synchronization() {
		if to, isAction := byLine[edge.To]; isAction {
			arrows = append(arrows, fmt.Sprintf("sw %d>%d", byLine[edge.From], to))
		}
	}
	slices.Sort(arrows)
	return arrows
}

func TestReportArrowsAgreeWithTheTrace(t *testing.T) {
	program := reportSample(t, "counter.c")
	for seed := range uint64(12) {
		var text bytes.Buffer
		on := []runtime.Target{runtime.DFG, runtime.Core}[seed%2]
		page := reportOn(t, program, runtime.Options{On: on, Seed: seed, Memory: consistency.Weak, Trace: &text})
		names, actions := make([]string, len(page.Memory.Events)), 0
		for i, event := range page.Memory.Events {
			if strings.HasPrefix(event.Text, "fence") || strings.Contains(event.Text, ":") && !strings.Contains(event.Text, "plain") {
				repeats := 1
				if _, count, repeated := strings.Cut(event.Text, "("); repeated {
					testenv.Must(fmt.Sscan(count, &repeats))(t)
				}
				names[i] = fmt.Sprint(actions)
				actions += repeats
			}
		}
		// A read that its thread repeats is one event on the page.
		want := slices.DeleteFunc(arrowsInTrace(t, text.Bytes()), func(arrow string) bool {
			_, to, _ := strings.Cut(arrow, ">")
			return strings.HasPrefix(arrow, "rf") && !slices.Contains(names, to)
		})
		if got := page.arrows(func(event int) string { return names[event] }); !slices.Equal(got, want) || len(got) < 100 {
			t.Fatalf("on %s with seed %d the page has\n%v\nand the trace\n%v", on, seed, got, want)
		}
	}
}

func TestReportCutsALongRunToWhatMatters(t *testing.T) {
	program := reportSample(t, "counter.c")
	page := reportOn(t, program, runtime.Options{Args: []string{"", "5000"}})
	if events := page.Memory.Events; len(events) != 2000 || events[0].Text != "start thread 1" || !strings.Contains(page.Memory.Note, "Cut") {
		t.Errorf("%d events from %+v, with the note %q", len(events), events[0], page.Memory.Note)
	}

	page = reportOn(t, program, runtime.Options{Args: []string{"", "5000"}, ReportWindow: runtime.Window{From: 40_000, To: 40_200}})
	for _, event := range page.Memory.Events {
		if event.When < "40,000" || event.When >= "40,200" {
			t.Fatalf("%+v is outside the window", event)
		}
	}
	if len(page.Memory.Events) < 20 {
		t.Errorf("the window has %d events", len(page.Memory.Events))
	}

	// The write is some 50,000 events before the read.
	page = reportOn(t, program, runtime.Options{Args: []string{"", "5000", "race"}})
	if !slices.Contains(page.arrowsByLine(), "race 34>48") || len(page.Memory.Events) > 2001 || page.Findings[0].Cause != "race" {
		t.Errorf("%d events without the race; the page opens with %+v", len(page.Memory.Events), page.Findings[0])
	}
}

func checkReportOn(t *testing.T, program *ssa.Program) *reportPage {
	var html bytes.Buffer
	testenv.Must(runtime.Check(t.Context(), program, runtime.CheckOptions{Report: &html}))(t)
	return parseReport(t, html.Bytes())
}

func TestReportDrawsARace(t *testing.T) {
	program := load(t, testenv.Clang(t), "../examples/tutorial/mailbox.c")
	if got, want := checkReportOn(t, program).arrowsByLine(), []string{"race 12>19", "rf 13>17", "sw 29>12"}; !slices.Equal(got, want) {
		t.Errorf("the check has %v, want %v", got, want)
	}
	got := reportOn(t, program, runtime.Options{}).arrowsByLine()
	for _, want := range []string{"race 12>19", "rf 12>19", "rf 13>17", "sw 0>31"} {
		if !slices.Contains(got, want) || slices.Contains(got, "sw 13>17") {
			t.Errorf("the run has %v, want %s and no synchronization on the flag", got, want)
		}
	}
}

func TestReportDrawsALitmusTestsExecution(t *testing.T) {
	// The race needs the release sequence that goes on through the update.
	test := testenv.Must(litmus.Parse("chain.litmus", []byte(`C chain
{ }
P0 (atomic_int* x, int* y) {
  atomic_store_explicit(x, 1, memory_order_release);
  *y = 1;
}
P1 (atomic_int* x) {
  atomic_fetch_add_explicit(x, 10, memory_order_relaxed);
}
P2 (atomic_int* x, int* y) {
  if (atomic_load_explicit(x, memory_order_acquire) == 11)
    *y = 2;
}`)))(t)
	var html bytes.Buffer
	testenv.Must(runtime.CheckLitmus(t.Context(), test, runtime.CheckOptions{Report: &html}))(t)
	want := []string{"mo 4>8", "race 5>12", "rf 4>8", "rf 8>11", "sw 4>11"}
	got := slices.DeleteFunc(parseReport(t, html.Bytes()).arrowsByLine(), func(arrow string) bool { return arrow == "mo 5>12" || arrow == "mo 12>5" })
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
