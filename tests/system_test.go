package tests

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

var allOnSystem = flag.Bool("system-all", false, "run every program on every target through the SystemC platform")

// platform is the path of the built example platform.
type platform string

func (p platform) with(settings ...string) []string { return append([]string{string(p)}, settings...) }

// cramped makes nearly every access evict a line, wait for admission, or both.
func (p platform) cramped() []string { return p.with("line=8", "sets=2", "ways=1", "outstanding=2") }

// through runs the platform in a shell pipeline, where it is "$0".
func (p platform) through(pipeline string) []string { return []string{"sh", "-c", pipeline, string(p)} }

func buildPlatform(t testing.TB) platform {
	compiler := testenv.Tool(t, "g++")
	testenv.Library(t, compiler, "libsystemc.so")
	p := platform(filepath.Join(t.TempDir(), "platform"))
	tool(t, "", compiler, "-std=c++17", "-O1", "-Wall", "-Wextra", "-Werror", "-o", string(p),
		"../examples/systemc/platform/main.cpp", "-lsystemc")
	return p
}

func BenchmarkSystemC(b *testing.B) {
	const actions = 100_000
	options := runtime.Options{On: runtime.Core, System: buildPlatform(b).with()}
	program := loadThreaded(b, fmt.Sprintf("atomic_int n; int main(void) { while (++n < %d); }", actions))
	for b.Loop() {
		run(b, program, options)
	}
	b.ReportMetric(float64(b.N*actions)/b.Elapsed().Seconds(), "actions/s")
}

func TestSystemC(t *testing.T) {
	p := buildPlatform(t)
	for name, test := range map[string]func(*testing.T){
		"stored conversation": p.testStoredConversation,
		"threads":             p.testThreads,
		"thread library":      p.testThreadLibrary,
		"lone threads":        p.testLoneThreads,
		"false sharing":       p.testFalseSharing,
		"timing":              p.testTiming,
		"updates":             p.testUpdates,
		"devices":             p.testDevices,
		"values":              p.testValuesAreTheSimulators,
		"faults and races":    p.testFaultsAndRaces,
		"failures":            p.testFailures,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (p platform) testStoredConversation(t *testing.T) {
	var requests, answers strings.Builder
	for line := range strings.Lines(string(testenv.Must(os.ReadFile("../internal/sim/system/testdata/v1.txt"))(t))) {
		if request, ok := strings.CutPrefix(line, "> "); ok {
			requests.WriteString(request)
		} else if answer, ok := strings.CutPrefix(line, "< "); ok {
			answers.WriteString(answer)
		}
	}
	if got := tool(t, requests.String(), string(p), "outstanding=1"); got != answers.String() {
		t.Errorf("the platform answers\n%swant\n%s", got, &answers)
	}
}

// targetsFor gives the programs of a list a target each in turn, or under -system-all every one.
func targetsFor(index int) []runtime.Target {
	targets := everyTarget()
	if *allOnSystem {
		return targets
	}
	return targets[index%len(targets):][:1]
}

func (p platform) testThreads(t *testing.T) {
	for i, s := range thinned(samples(t, "testdata/threads/*.c")) {
		program := load(t, testenv.Clang(t), s.path)
		for _, on := range targetsFor(i) {
			t.Run(fmt.Sprint(s.name, " on ", on), func(t *testing.T) {
				var text bytes.Buffer
				options := runtime.Options{On: on, System: p.with(), Trace: &text, TraceLevel: trace.Accesses, OnRace: failOnRace(t)}
				expectOutput(t, program, options, s.output)
				validateTrace(t, &text)
			})
		}
	}
}

func (p platform) testThreadLibrary(t *testing.T) {
	for _, name := range []string{"c11.c", "openmp.c"} {
		program := load(t, testenv.Clang(t), "testdata/library/"+name)
		want, _ := run(t, program, runtime.Options{On: runtime.Core})
		var text bytes.Buffer
		// The threads take turns on as many tiles as the platform has.
		got, _ := run(t, program, runtime.Options{
			On: runtime.Core, System: append(p.cramped(), "tiles=3"), Fabric: openFabric(t, "mesh8x8", "tiles=3", "time_slice=5000"),
			Memory: consistency.Weak, Trace: &text, OnRace: failOnRace(t),
		})
		if got != want {
			t.Errorf("%s prints\n%s\nwant\n%s", name, got, want)
		}
		validateTrace(t, &text)
	}
}

func (p platform) testLoneThreads(t *testing.T) {
	chosen := map[string]bool{"overlap": true, "mixed_widths": true, "by_value": true}
	for _, s := range samples(t, allPrograms) {
		if !chosen[s.name] && !*allOnSystem {
			continue
		}
		program := load(t, testenv.Clang(t), s.path)
		for _, on := range targetsFor(2) {
			expectOutput(t, program, runtime.Options{On: on, System: p.cramped()}, s.output)
		}
	}
}

func (p platform) testFalseSharing(t *testing.T) {
	s := samples(t, "../examples/systemc/false_sharing.c")[0]
	program := load(t, "", s.llvmPath())
	kernelCycles := func(on runtime.Target, system []string, layout string) uint64 {
		options := runtime.Options{On: on, System: system, Args: []string{"false_sharing", layout}}
		return expectOutput(t, program, options, s.output).Kernels[0].Cycles
	}
	packed, padded := kernelCycles(runtime.Core, p.with(), "packed"), kernelCycles(runtime.Core, p.with(), "padded")
	if packed != 130_164 || padded != 57_168 {
		t.Errorf("on the host core the kernel takes %d cycles packed and %d padded", packed, padded)
	}
	// The fabric's cycles depend on the mapping too.
	packed, padded = kernelCycles(runtime.CGRA, p.with(), "packed"), kernelCycles(runtime.CGRA, p.with(), "padded")
	if packed < 3*padded {
		t.Errorf("on the fabric the kernel takes %d cycles packed and %d padded", packed, padded)
	}
	// With lines of 256 bytes, the padded counters share one again.
	if wide := kernelCycles(runtime.CGRA, p.with("line=256"), "padded"); wide < packed*9/10 {
		t.Errorf("with wide lines the padded kernel takes %d cycles, and the packed one %d", wide, packed)
	}
}

func (p platform) testTiming(t *testing.T) {
	// Each way through the arrays misses on 100 lines, one after another.
	const misses, slower = 100, 1000
	program := loadThreaded(t, `
struct node { _Alignas(64) long skip; } list[100], copy[100];
long kernel(struct node *node) { long i = 0; while (i < 100) i += 1 + node[i].skip; return i; }
int main(int argc, char **argv) {
	size_t size = argc / 2 * sizeof list;
	switch (argv[1][0]) {
	case 'k': return kernel(list) != 100;
	case 'f': memset(copy, 1, size); return 0;
	default: return memchr(list, 1, size) != NULL;
	}
}`)
	for _, example := range []struct {
		on  runtime.Target
		way string
	}{{runtime.Core, "kernel"}, {runtime.DFG, "kernel"}, {runtime.CGRA, "kernel"}, {runtime.Core, "fill"}, {runtime.Core, "library"}} {
		cycles := func(latency int) uint64 {
			system := p.with(fmt.Sprint("dram_latency=", latency))
			_, stats := run(t, program, runtime.Options{On: example.on, System: system, Args: []string{"p", example.way}})
			return stats.Cycles
		}
		// main's arguments miss twice more.
		if more := cycles(60+slower) - cycles(60); more != (misses+2)*slower {
			t.Errorf("%s on %s: %d misses that are %d cycles slower cost %d more", example.way, example.on, misses, slower, more)
		}
	}
}

// testUpdates relies on weft's check of each atomic load against its own result for the update before.
func (p platform) testUpdates(t *testing.T) {
	var body strings.Builder
	count := 0
	update := func(kind ir.RMWKind, word string, size int, values []string) {
		for _, old := range values {
			for _, operand := range values {
				count++
				fmt.Fprintf(&body, "store atomic %s %s, ptr @x monotonic, align %d\n", word, old, size)
				fmt.Fprintf(&body, "%%old%d = atomicrmw %s ptr @x, %s %s monotonic, align %d\n", count, kind, word, operand, size)
				fmt.Fprintf(&body, "%%new%d = load atomic volatile %s, ptr @x monotonic, align %d\n", count, word, size)
			}
		}
	}
	var floats []string
	for _, x := range []float64{0, math.Copysign(0, -1), 1.5, -2, math.Inf(1)} {
		floats = append(floats, fmt.Sprintf("0x%016X", arith.F64.FromFloat(x)))
	}
	floats = append(floats, "0x7FF8000000000000", "0xFFFC000000000000")
	for kind := ir.RMWXchg; kind <= ir.RMWUSubSat; kind++ {
		if ir.RMWFAdd <= kind && kind <= ir.RMWFMinimum {
			update(kind, "float", 4, floats)
			update(kind, "double", 8, floats)
			continue
		}
		for _, size := range []int{1, 2, 4, 8} {
			update(kind, fmt.Sprint("i", 8*size), size, []string{"0", "5", "102", "-3"})
		}
	}
	var text bytes.Buffer
	program := link(t, "@x = global i64 0\ndefine i32 @main() {\n"+body.String()+"ret i32 0\n}\n")
	run(t, program, runtime.Options{On: runtime.Core, System: p.with(), Trace: &text})
	if loads := strings.Count(text.String(), `"operation":"load"`); loads != count {
		t.Errorf("%d of %d updates were checked", loads, count)
	}
	validateTrace(t, &text)
}

func (p platform) testDevices(t *testing.T) {
	texts := []string{"123456789", "", "each access reaches the device once, and in order"}
	var want strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&want, "%08x %s\n", crc32.ChecksumIEEE([]byte(text)), text)
	}
	checksum := load(t, testenv.Clang(t), "../examples/systemc/device/checksum.c")
	standard := samples(t, "testdata/contracts/devices.c")[0]
	for _, on := range everyTarget() {
		expectOutput(t, checksum, runtime.Options{On: on, System: p.cramped(), Args: append([]string{"checksum"}, texts...)}, want.String())
	}
	expectOutput(t, load(t, testenv.Clang(t), standard.path), runtime.Options{System: p.with()}, standard.output)
}

// A filter changes a global on its way from the loader, so any copy that weft kept would show.
func (p platform) testValuesAreTheSimulators(t *testing.T) {
	program := loadThreaded(t, `#include <weft.h>
char text[] = "weft", copy[5];
int kernel(const char *c) { return *c; }
int main(int argc, char **argv) {
	weft_region_begin("printing");
	memcpy(copy, text, 4 * argc);
	printf("%s %s %c %c", text, copy, *(volatile char *)text, kernel(text));
	weft_region_end("printing");
}`)
	system := p.through(fmt.Sprintf(`sed -u '0,/^poke .* %x00$/s/%x/%x/' | "$0"`, "weft", "weft", "loom"))
	for _, on := range everyTarget() {
		stats := expectOutput(t, program, runtime.Options{On: on, System: system}, "loom loom l l")
		if len(stats.Regions) != 1 || stats.Regions[0].Name != "printing" {
			t.Errorf("on %s the regions are %+v", on, stats.Regions)
		}
	}
}

func (p platform) testFaultsAndRaces(t *testing.T) {
	faulty := loadThreaded(t, `const char constant[] = "abc"; char *volatile at;
int main(int argc, char **argv) {
	at = malloc(4);
	switch (argv[1][0]) {
	case 'b': return at[4];
	case 'f': free(at); return strlen(at);
	case 's': memset(at, 1, 4); return strlen(at);
	case 'm': memcpy(at, argv, 4 * argc); return 0;
	default: at = (char *)constant; return atomic_fetch_add((atomic_char *)at, 1);
	}
}`)
	for _, way := range []string{"bounds", "freed", "string", "memcpy", "constant"} {
		options := runtime.Options{On: runtime.Core, Args: []string{"p", way}}
		_, want := runtime.Run(t.Context(), faulty, options)
		options.System = p.with()
		if _, got := runtime.Run(t.Context(), faulty, options); want == nil || fmt.Sprint(got) != want.Error() {
			t.Errorf("%s: the error is %v, and without a system simulator %v", way, got, want)
		}
	}

	racy := loadThreaded(t, `char text[8] = "abc";
void kernel(char *c) { c[1] = 'x'; }
void *first(void *arg) { kernel(text); return arg; }
void *second(void *arg) { usleep(9); return (void *)strlen(text); }`+twoThreads)
	if _, stats := run(t, racy, runtime.Options{System: p.with()}); stats.Races != 1 {
		t.Errorf("%d races are found, want 1", stats.Races)
	}
}

func (p platform) testFailures(t *testing.T) {
	program := loadThreaded(t, `#include <weft.h>
extern WEFT_MMIO unsigned crc[]; atomic_int total;
void kernel(atomic_int *n) { for (int i = 0; i < 300; i++) ++*n; }
void *first(void *arg) { kernel(&total); return arg; }
void *second(void *arg) { kernel(&total); return (void *)(long)crc[3]; }`+twoThreads)
	for _, example := range []struct {
		system []string
		want   []string
	}{
		{p.through(`sed -u 200q | "$0"`), []string{"0.c:3", `ended (exit status 0) when it was to answer "rmw`}},
		{p.through(`"$0" | sed -u 's/ 0x64$/ 0x63/'`), []string{"0.c:3", "breaks the memory model: it reads 0x63"}},
		{p.with(), []string{"0.c:5", "TLM_ADDRESS_ERROR_RESPONSE"}},
		{p.with("tiles=2"), []string{"more threads run at once than the platform's 2 tiles"}},
		{p.with("line=48"), []string{"reports: line is a power of two"}},
	} {
		_, err := runtime.Run(t.Context(), program, runtime.Options{System: example.system})
		for _, want := range example.want {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("the error lacks %q: %v", want, err)
			}
		}
	}
}
