package tests

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// dataMisses is what a line of source has done: its accesses, and their misses in two levels.
type dataMisses [3]uint64

// cachegrind returns the counts for the lines of the function kernel that access memory.
func cachegrind(t *testing.T, source string, flags ...string) map[string]dataMisses {
	dir := t.TempDir()
	binary, counts := filepath.Join(dir, "native"), filepath.Join(dir, "counts")
	tool(t, "", testenv.Tool(t, "gcc"), "-O1", "-g", "-fcf-protection=none", source, "-o", binary)
	flags = append([]string{"--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=" + counts}, append(flags, binary)...)
	tool(t, "", testenv.Tool(t, "valgrind"), flags...)
	_, kernel, _ := strings.Cut(string(testenv.Must(os.ReadFile(counts))(t)), "\nfn=kernel\n")
	byLine := map[string]dataMisses{}
	for text := range strings.Lines(kernel) {
		var line, instructions int
		var reads, writes dataMisses
		if _, err := fmt.Sscan(text, &line, &instructions, new(int), new(int), &reads[0], &reads[1], &reads[2], &writes[0], &writes[1], &writes[2]); err != nil {
			break
		}
		if reads[0]+writes[0] > 1 { // the return is no access of weft's
			byLine[fmt.Sprint(source, ":", line)] = dataMisses{reads[0] + writes[0], reads[1] + writes[1], reads[2] + writes[2]}
		}
	}
	return byLine
}

func TestHitsAndMissesEqualCachegrinds(t *testing.T) {
	t.Parallel()
	const source = "testdata/caches/wander.c"
	program := load(t, testenv.Clang(t), source)
	for _, c := range []struct{ first, ways, second, line int }{{4096, 4, 32768, 64}, {1024, 1, 65536, 32}} {
		want := cachegrind(t, source, "--I1=32768,8,64", fmt.Sprintf("--D1=%d,%d,%d", c.first, c.ways, c.line), fmt.Sprintf("--LL=%d,8,%d", c.second, c.line))
		f := openFabric(t, "mesh8x8", fmt.Sprintf("memory.l1={size: %d, ways: %d, line: %d}", c.first, c.ways, c.line),
			fmt.Sprintf("memory.l2={size: %d, ways: 8, line: %d}", c.second, c.line))
		for _, on := range []runtime.Target{runtime.Core, runtime.CGRA} {
			_, stats := run(t, program, runtime.Options{On: on, Fabric: f})
			for _, entry := range stats.Memory.Accesses {
				if got := (dataMisses{entry.Accesses, entry.Misses[0], entry.Misses[1]}); got != want[entry.Source] {
					t.Errorf("%v on %s: %s has %v, but %v in Cachegrind", c, on, entry.Source, got, want[entry.Source])
				}
			}
			if len(stats.Memory.Accesses) != 2 {
				t.Errorf("want two lines: %+v", stats.Memory.Accesses)
			}
		}
	}
}

func TestMicrobenchmarksRecoverTheConfiguredFigures(t *testing.T) {
	t.Parallel()
	program := load(t, testenv.Clang(t), "testdata/caches/probe.c")
	measure := func(f *fabric.Fabric, kind string, bytes int) float64 {
		output, _ := run(t, program, runtime.Options{Fabric: f, Args: []string{"probe", kind, strconv.Itoa(bytes)}})
		return testenv.Must(strconv.ParseFloat(strings.TrimSpace(output), 64))(t)
	}
	sizes := []string{"memory.scratchpad.size=0", "memory.l2.size=128K"}
	latencies := openFabric(t, "cached8x8", append(sizes,
		"memory.l1.prefetch=0", "memory.l2.prefetch=0", "memory.l2.latency=17", "memory.dram.latency=3000", "memory.dram.row_miss=320")...)
	rates := openFabric(t, "cached8x8", append(sizes, "memory.l2.bytes_per_cycle=32", "memory.dram.bytes_per_cycle=8")...)
	const inFirst, inSecond, inDRAM, linesOfRow = 16 << 10, 96 << 10, 512 << 10, 32
	hit := measure(openFabric(t, "mesh8x8"), "chase", inFirst)
	for name, c := range map[string]struct{ got, want float64 }{
		"a hit takes what a flat memory does": {measure(latencies, "chase", inFirst), hit},
		"the latency of L2":                   {measure(latencies, "chase", inSecond) - hit, 17},
		"the latency of DRAM":                 {measure(latencies, "chase", inDRAM) - hit, 17 + 3000 + 320/linesOfRow},
		"the bytes per cycle of L2":           {64 / measure(rates, "stream", inSecond), 32},
		"the bytes per cycle of DRAM":         {64 / measure(rates, "stream", inDRAM), 8},
	} {
		if math.Abs(c.got-c.want) > min(0.03*c.want, 1) {
			t.Errorf("%s: measured %.2f, want %.2f", name, c.got, c.want)
		}
	}
}

func TestTilingAndDMAPayOff(t *testing.T) {
	t.Parallel()
	program := load(t, testenv.Clang(t), "../examples/caches/transpose.c")
	want := string(testenv.Must(os.ReadFile("../examples/caches/caches.out"))(t))
	stats := expectOutput(t, program, runtime.Options{Fabric: openFabric(t, "cached8x8"), Profile: true}, want)
	dma, plain, tiled := stats.Regions[0].Total, stats.Regions[1].Total, stats.Regions[2].Total
	if 2*tiled > plain || 2*dma > tiled {
		t.Errorf("plain takes %d cycles, tiled %d and DMA %d", plain, tiled, dma)
	}
	if loop := stats.Kernels[0].Loops[0]; loop.Cause != "memory" {
		t.Errorf("the plain loop is put down to %s: %s", loop.Cause, loop.Explanation)
	}
	for _, event := range []fabric.Event{"l1", "l2", "scratchpad", "dram_byte", "dram_row"} {
		if stats.Estimates.NanojoulesByEvent[event] == 0 {
			t.Errorf("%s takes no energy", event)
		}
	}
	// Without a hierarchy, buffers are ordinary memory.
	expectOutput(t, program, runtime.Options{On: runtime.DFG}, want)
}

func TestASweepOverCacheSizesHasItsKneeAtTheTablesSize(t *testing.T) {
	t.Parallel()
	program := load(t, testenv.Clang(t), "../examples/caches/lookups.c")
	cycles := func(size string) float64 {
		_, stats := run(t, program, runtime.Options{Fabric: openFabric(t, "cached8x8", "memory.l1.size="+size)})
		return float64(stats.Kernels[0].Cycles)
	}
	if small, fitting, large := cycles("64K"), cycles("128K"), cycles("512K"); small < 2*fitting || fitting > 1.01*large {
		t.Errorf("the cycles are %.0f, %.0f and %.0f", small, fitting, large)
	}
}

func loadText(t *testing.T, text string) *ssa.Program {
	path := filepath.Join(t.TempDir(), "main.c")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, testenv.Clang(t), path)
}

const sumsTwice = `int data[2048];
int kernel(int *p) { int sum = 0; for (int i = 0; i < 2048; i++) sum += p[i]; return sum; }
int main(void) { return kernel(data) + (data[0] = 0, kernel(data)); }`

func TestColdCachesAndTheAutomaticScratchpad(t *testing.T) {
	t.Parallel()
	program := loadText(t, sumsTwice)
	const bytes = 8192
	for _, c := range []struct {
		overrides             []string
		inScratchpad, fetches uint64
	}{
		{nil, 4096, 1},
		{[]string{"memory.cold=true"}, 4096, 2},
		{[]string{"memory.scratchpad.size=4K"}, 0, 1},
		{[]string{"memory.scratchpad.automatic=false", "memory.cold=true"}, 0, 2},
	} {
		f := openFabric(t, "cached8x8", append(c.overrides, "memory.l1.prefetch=0", "memory.l2.prefetch=0")...)
		_, stats := run(t, program, runtime.Options{Fabric: f, Profile: true})
		kernel := stats.Memory.Accesses[slices.IndexFunc(stats.Memory.Accesses, func(a runtime.AccessStats) bool { return a.Kernel != "" })]
		if kernel.Array != "global data" || kernel.Accesses != 4096 || kernel.ScratchpadAccesses != c.inScratchpad || stats.Memory.DRAM.Bytes/bytes != c.fetches {
			t.Errorf("with %v, DRAM moves %d bytes, and the kernel has %+v", c.overrides, stats.Memory.DRAM.Bytes, kernel)
		}
	}
}

func TestMisusesOfTheScratchpadAreFaultsWithTheirLine(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]string{
		"weft_dma_start(buffer, data, 65)":               "the destination of a DMA transfer: out-of-bounds",
		"weft_dma_start_rows(buffer, 8, data, 99, 8, 4)": "the source of a DMA transfer: out-of-bounds",
		"weft_scratchpad_alloc(65536)":                   "does not fit the scratchpad",
		"weft_scratchpad_free(data)":                     "which weft_scratchpad_alloc did not return",
		"weft_dma_wait(12345678)":                        "no transfer has returned",
	} {
		program := loadText(t, "#include <weft.h>\nchar data[256];\nint main(void) {\nchar *buffer = weft_scratchpad_alloc(64);\n"+statement+";\n}")
		_, err := runtime.Run(t.Context(), program, runtime.Options{On: runtime.Core, Fabric: openFabric(t, "cached8x8")})
		expectError(t, err, "main.c:5", want)
	}
}

func TestTheHeadersDMABuildsNatively(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "native")
	tool(t, "", testenv.Tool(t, "gcc"), "-Wall", "-Werror", "-I../lowering/clang/include", "../examples/caches/transpose.c", "-o", binary)
	got, want := testenv.Must(exec.CommandContext(t.Context(), binary).Output())(t), testenv.Must(os.ReadFile("../examples/caches/caches.out"))(t)
	if string(got) != string(want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
