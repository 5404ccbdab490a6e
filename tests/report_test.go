package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// reportPage is a report, and the parts of its data that the tests look at.
type reportPage struct {
	html []byte

	Findings []struct{ Cause, Text, Advice string }
	Time     struct{ Host, Split, Configuration, Kernel, Waiting, Queued uint64 }
	Places   []struct{ Line int }
	Memory   struct {
		Note   string
		Events []reportEvent
		Arrows []struct {
			Relation string
			From, To int
		}
	}
	Configurations []reportConfiguration
}

type reportEvent struct {
	Thread, Place int
	When, Text    string
}

type reportConfiguration struct {
	Name  string
	Loops []struct {
		Cause    string
		Achieved float64
	}
	Units []struct{ Node, Firing int }
	Wires []struct {
		From, To int
		Route    []int
	}
	Films []struct {
		From    uint64
		Firings [][]int
		Tokens  [][4]int
	}
}

func parseReport(t testing.TB, html []byte) *reportPage {
	t.Helper()
	_, data, _ := bytes.Cut(html, []byte(`id="data">`))
	data, _, _ = bytes.Cut(data, []byte("</script>"))
	page := &reportPage{html: html}
	if err := json.Unmarshal(data, page); err != nil {
		t.Fatalf("the page's data: %v", err)
	}
	return page
}

// reportOn returns the page of a run, which may fail.
func reportOn(t testing.TB, program *ssa.Program, options runtime.Options) *reportPage {
	t.Helper()
	var html bytes.Buffer
	options.Report = &html
	if _, err := runtime.Run(t.Context(), program, options); html.Len() == 0 {
		t.Fatalf("there is no report: %v", err)
	}
	return parseReport(t, html.Bytes())
}

func reportSample(t testing.TB, name string) *ssa.Program {
	t.Helper()
	return load(t, testenv.Clang(t), filepath.Join("testdata", "report", name))
}

func TestReportNamesTheBottleneck(t *testing.T) {
	program := reportSample(t, "bottlenecks.c")
	cases := []struct {
		kernels, set string
		options      runtime.Options
		cause, says  string
	}{
		{kernels: "copy", options: runtime.Options{Unroll: 1}, cause: "full rate", says: "bottlenecks.c:11 in copy"},
		{kernels: "copy_aliased", cause: "full rate", says: "in copy_aliased (wide version)"},
		{kernels: "copy_aliased", options: runtime.Options{NoOptimise: true}, cause: "ordering", says: "accesses at line 17 must follow"},
		{kernels: "copy_aliased", options: runtime.Options{On: runtime.DFG, NoOptimise: true}, cause: "ordering", says: "accesses at line 17 must follow"},
		{kernels: "hash", cause: "recurrence", says: "through lines 23 and 24"},
		{kernels: "hash", options: runtime.Options{On: runtime.DFG}, cause: "recurrence", says: "takes 4 cycles per iteration"}, // carry, mul, xor, demux
		{kernels: "hash", options: runtime.Options{On: runtime.Core}, cause: "host", says: "hash takes"},
		{kernels: "copy", set: "memory.banks=1", cause: "banks", says: "takes 2 cycles per iteration"},
		{kernels: "column", cause: "banks", says: "accesses at line 31 wait"},
		{kernels: "mix", set: "rows=1 cols=2", cause: "shared PEs", says: "share PEs"},
		{kernels: "copy", set: "queue_depth=2 memory.load_latency=12", cause: "queues", says: "too short"},
		{kernels: "offset", options: runtime.Options{Unroll: 1}, cause: "starvation", says: "waits for what comes from outside it"},
		{kernels: "divide", cause: "latency", says: "outside any loop"},
		{kernels: "twice", cause: "host", says: "outside the kernels"},
		{kernels: "twice thrice", set: "config_bits_per_cycle=8", cause: "reconfiguration", says: "loading configurations"},
		{kernels: "twice thrice", set: "config_bits_per_cycle=8", cause: "reconfiguration", says: "--set contexts=2 keeps them resident"},
		{kernels: "mix", set: "config_bits_per_cycle=8", options: runtime.Options{MaxActors: 8}, cause: "reconfiguration", says: "mix is split"},
		{kernels: "twice", options: runtime.Options{Args: []string{"", "sleep"}}, cause: "waiting", says: "asleep or blocked"},
		{kernels: "await", cause: "waiting", says: "only spins: it reads at line 46"},
		// Main only waits for its workers, which is no bottleneck.
		{kernels: "hash", options: runtime.Options{Args: []string{"", "team"}}, cause: "recurrence", says: "in hash"},
		{kernels: "hash", set: "tiles=1 time_slice=100", options: runtime.Options{Args: []string{"", "team"}}, cause: "tiles", says: "too few tiles"},
		{kernels: "hash", options: runtime.Options{MaxCycles: 900}, cause: "failure", says: "after 900 cycles"},
	}
	for _, c := range cases {
		t.Run(c.kernels+" "+c.cause, func(t *testing.T) {
			options := c.options
			options.Kernels, options.Fabric = strings.Fields(c.kernels), openFabric(t, "mesh8x8", strings.Fields(c.set)...)
			if options.Args == nil {
				options.Args = []string{"", c.kernels}
			}
			first := reportOn(t, program, options).Findings[0]
			if first.Cause != c.cause || !strings.Contains(first.Text+first.Advice, c.says) {
				t.Errorf("the page opens with %+v, want %s and %q", first, c.cause, c.says)
			}
		})
	}
}

// Unrolling leaves a loop for the last iterations. It is slow only because it waits for the main
// one, where each load from the column of b goes to the same bank.
func TestReportDoesNotBlameALoopThatWaitsForAnother(t *testing.T) {
	findings := reportOn(t, load(t, "", "../examples/matmul/matmul.ll"), runtime.Options{Unroll: 2}).Findings
	if findings[0].Cause == "host" { // filling the matrices takes longer than the kernel
		findings = findings[1:]
	}
	if len(findings) == 0 || findings[0].Cause != "banks" {
		t.Errorf("of the kernel, the page says %+v", findings)
	}
}

func TestReportOfAFailedRunCountsTheOtherThreads(t *testing.T) {
	// Main is blocked in a join when its workers reach the limit.
	options := runtime.Options{Kernels: []string{"hash"}, Args: []string{"", "team"}, MaxCycles: 20_000}
	page := reportOn(t, reportSample(t, "bottlenecks.c"), options)
	if page.Time.Kernel < 18_000 || page.Findings[0].Cause != "failure" || page.Findings[1].Cause != "recurrence" {
		t.Errorf("time %+v, findings %+v", page.Time, page.Findings)
	}
}

func TestReportChangesNothingAndRepeats(t *testing.T) {
	program := reportSample(t, "counter.c")
	for _, on := range []runtime.Target{runtime.CGRA, runtime.DFG, runtime.Core} {
		observe := func(page io.Writer) string {
			var trace bytes.Buffer
			output, stats := run(t, program, runtime.Options{On: on, Profile: true, Trace: &trace, Report: page})
			stats.Seconds = runtime.Seconds{}
			return output + trace.String() + string(testenv.Must(json.Marshal(stats))(t))
		}
		var page bytes.Buffer
		if observe(&page) != observe(nil) {
			t.Errorf("on %s a report changes the output, the trace or the statistics", on)
		}
		if !bytes.Equal(page.Bytes(), reportOn(t, program, runtime.Options{On: on}).html) {
			t.Errorf("on %s the page differs between a run with a trace and one without", on)
		}
	}
}

func TestReportReplaysTheWindow(t *testing.T) {
	program := reportSample(t, "bottlenecks.c")
	for _, on := range []runtime.Target{runtime.CGRA, runtime.DFG} {
		options := runtime.Options{On: on, Kernels: []string{"mix"}, Args: []string{"", "mix"}, ReportWindow: runtime.Window{To: 10_000}}
		options.Unroll = 1 // so that the run outlasts the second window
		whole := reportOn(t, program, options).Configurations[0]
		fired := make([]int, len(whole.Units))
		for _, unit := range slices.Concat(whole.Films[0].Firings...) {
			fired[unit]++
		}
		for unit, counted := range whole.Units {
			if fired[unit] != counted.Firing {
				t.Errorf("on %s unit %d fires %d times in the film, and %d in the statistics", on, unit, fired[unit], counted.Firing)
			}
		}
		checkTokens(t, whole)

		options.ReportWindow = runtime.Window{From: 700, To: 800}
		part := reportOn(t, program, options).Configurations[0].Films[0]
		if part.From != 700 || fmt.Sprint(part.Firings) != fmt.Sprint(whole.Films[0].Firings[700:800]) {
			t.Errorf("on %s the window from %d is not that part of the whole run", on, part.From)
		}
	}
}

// checkTokens is for a film of whole launches on an 8 by 8 mesh, or on no fabric.
func checkTokens(t *testing.T, c reportConfiguration) {
	film := c.Films[0]
	if len(film.Tokens) == 0 {
		t.Error("there are no tokens")
	}
	for _, token := range film.Tokens {
		wire, sent, arrives, taken := c.Wires[token[0]], token[1], token[2], token[3]
		if sent >= arrives || arrives > taken || taken >= len(film.Firings) ||
			!slices.Contains(film.Firings[sent], wire.From) || !slices.Contains(film.Firings[taken], wire.To) {
			t.Fatalf("token %v does not go from a firing of %d to one of %d", token, wire.From, wire.To)
		}
	}
	for _, wire := range c.Wires {
		at := c.Units[wire.From].Node
		for _, node := range wire.Route {
			if !slices.Contains([]int{0, 1, -1, 8, -8}, node-at) {
				t.Errorf("route %v jumps from node %d", wire.Route, at)
			}
			at = node
		}
		if at != c.Units[wire.To].Node {
			t.Errorf("route %v does not reach node %d", wire.Route, c.Units[wire.To].Node)
		}
	}
}

func TestReportShowsABusyLaunchByDefault(t *testing.T) {
	// The first call has one iteration, and the later ones have hundreds.
	options := runtime.Options{Kernels: []string{"copy"}, Args: []string{"", "grow"}}
	film := reportOn(t, reportSample(t, "bottlenecks.c"), options).Configurations[0].Films[0]
	if firings := len(slices.Concat(film.Firings...)); firings < 1000 {
		t.Errorf("the window from cycle %d has only %d firings", film.From, firings)
	}
}

func TestReportReadsOnlySourceFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, readable := range map[string]bool{"k.c": true, "notes.txt": false} {
		if err := os.WriteFile(name, []byte("\ufeffprivate\r\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		page := reportOn(t, link(t, fmt.Sprintf(`
define i32 @kernel(i32 %%x) {
  %%y = mul i32 %%x, %%x, !dbg !2
  ret i32 %%y
}
define i32 @main() {
  %%y = call i32 @kernel(i32 0)
  ret i32 %%y
}
!0 = !DIFile(filename: %q)
!1 = distinct !DISubprogram(file: !0)
!2 = !DILocation(line: 1, scope: !1)`, name)), runtime.Options{})
		if bytes.Contains(page.html, []byte(`"text":"private"`)) != readable {
			t.Errorf("the page has the text of %s: %t, want %t", name, !readable, readable)
		}
	}
}

// BenchmarkReport runs ten million cycles with one thread and with three.
func BenchmarkReport(b *testing.B) {
	workloads := map[string]runtime.Options{
		"bottlenecks.c": {Kernels: []string{"hash"}, Args: []string{"", "long"}},
		"counter.c":     {Args: []string{"", "800000"}},
	}
	for file, options := range workloads {
		program := reportSample(b, file)
		options.Profile, options.CacheDir = true, b.TempDir()
		for name, page := range map[string]io.Writer{"without": nil, "with": io.Discard} {
			options.Report = page
			b.Run(file+"/"+name, func(b *testing.B) {
				for b.Loop() {
					_, stats := run(b, program, options)
					b.ReportMetric(float64(stats.Cycles), "cycles")
				}
			})
		}
	}
}
