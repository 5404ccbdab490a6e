package tests

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

func TestASpeedupCoversEveryCall(t *testing.T) {
	program := loadThreaded(t, `int a[4096];
int kernel(int *a, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * a[i];
    for (int i = 0; i < n; i++) a[i] += sum;
    return sum;
}
int main(int argc, char **argv) {
    kernel(a, 4095 + argc);
    for (int i = 0; i < 3000; i++) kernel(a, argc);
}`)
	_, onCore := run(t, program, runtime.Options{On: runtime.Core})
	hostCycles := onCore.Kernels[0].Cycles
	outside := onCore.Cycles - hostCycles
	for _, maxActors := range []int{0, 16} {
		_, stats := run(t, program, runtime.Options{Profile: true, MaxActors: maxActors})
		want := float64(hostCycles) / float64(stats.Cycles-outside)
		if k := stats.Kernels[0]; math.Abs(k.Speedup-want) > want/100 || k.Calls != 3001 {
			t.Errorf("the speed-up is %.3f for %d calls, but the runs give %.3f", k.Speedup, k.Calls, want)
		}
	}
	if _, stats := run(t, program, runtime.Options{}); stats.Kernels[0].Speedup != 0 {
		t.Errorf("one call in 3001 gave a speed-up of %.2f", stats.Kernels[0].Speedup)
	}
}

func TestASpeedupIsLeftOutUnlessEveryCallIsMeasured(t *testing.T) {
	for name, source := range map[string]string{
		"a thread calls it too": `#define THREADS 1
void kernel(long *x) { ++*x; }
long x;
__attribute__((constructor)) void first(void) { kernel(&x); }
void *work(void *id) { kernel(&x); return 0; }
void report(void) {}` + team,
		"there are many tiny calls": `int kernel(int x) { return x * 3; }
int main(int argc, char **argv) { for (int i = 0; i < 50000; i++) argc = kernel(argc); }`,
		"each call is far cheaper than undoing it": `char big[1 << 24];
void kernel(char *p) { ++*p; }
int main(void) { for (int i = 0; i < 100000; i++) kernel(big + i); }`,
	} {
		_, stats := run(t, loadThreaded(t, source), runtime.Options{Profile: true})
		if strings.Contains(stats.Summary(), "speed-up") || stats.Kernels[0].Calls < 2 {
			t.Errorf("%s, but the summary is\n%s", name, stats.Summary())
		}
	}
}

const siblingLoops = `float in[2000], out[200], grid[200 * 64];
void kernel(float *restrict in, float *restrict out, float *restrict grid, int n, int few) {
    float x = 0;
#pragma nounroll
    for (int i = 0; i < n; i++)
        x = x / 3 + in[i];
#pragma nounroll
    for (int i = 0; i < few; i++)
        out[i] = x;
#pragma nounroll
    for (int i = 0; i < few; i++)
        grid[64 * i] = grid[64 * i + 16] + grid[64 * i + 32] + x;
}
int main(int argc, char **argv) { kernel(in, out, grid, 1999 + argc, 99 + argc); }`

func loopAt(t *testing.T, stats *runtime.Stats, line string) runtime.LoopStats {
	t.Helper()
	for _, c := range stats.Kernels[0].Configurations {
		index := slices.IndexFunc(c.Loops, func(l runtime.LoopStats) bool { return strings.HasSuffix(l.Source, line) && l.Iterations > 0 })
		if index >= 0 {
			return c.Loops[index]
		}
	}
	t.Fatalf("no loop ran at %s:\n%s", line, stats.Summary())
	return runtime.LoopStats{}
}

func TestALoopIsNotChargedWithItsSiblingsTime(t *testing.T) {
	var html bytes.Buffer
	_, stats := run(t, loadThreaded(t, siblingLoops), runtime.Options{Report: &html})
	slow, fast, strided := loopAt(t, stats, "0.c:5"), loopAt(t, stats, "0.c:8"), loopAt(t, stats, "0.c:11")
	if slow.Cause != "recurrence" || float64(slow.OwnCycles) < 0.95*float64(stats.Kernels[0].Cycles) {
		t.Errorf("the first loop: %+v", slow)
	}
	// It waits 36,000 cycles for the first, and then shares the banks with the third.
	if fast.Achieved > 5 {
		t.Errorf("the second loop: %+v", fast)
	}
	// Its three accesses go to one bank.
	if strided.Cause != "banks" || strided.Achieved < 2.5 || strided.Achieved > 4 {
		t.Errorf("the third loop: %+v", strided)
	}

	summary, page := stats.Summary(), parseReport(t, html.Bytes())
	first, third := strings.Index(summary, slow.Explanation), strings.Index(summary, strided.Explanation)
	if first < 0 || third < first {
		t.Errorf("the summary is\n%s", summary)
	}
	if !strings.Contains(page.Findings[0].Text, slow.Explanation) {
		t.Errorf("the report opens with %+v", page.Findings[0])
	}
	for i, c := range page.Configurations[0].Loops {
		if want := stats.Kernels[0].Configurations[0].Loops[i]; c.Cause != want.Cause || c.Achieved != want.Achieved {
			t.Errorf("the report has %+v, and the statistics %+v", c, want)
		}
	}
}

func TestTheHostCodeOfASplitKernelIsBlamedOnTheSplit(t *testing.T) {
	program := loadThreaded(t, `int data[64];
void kernel(int *p, int n, int a, int b, int c, int d) {
    for (int i = 0; i < n; i++) {
        int x = p[i & 63];
        if (x & a) p[(i + 1) & 63] = x * b + c;
        p[(i + 2) & 63] = (x ^ d) + (x >> c) * a + b;
    }
}
int main(int argc, char **argv) { kernel(data, 500 * argc, argc, argc + 1, argc + 2, argc + 3); }`)
	var html bytes.Buffer
	fast := openFabric(t, "unit8x8", "config_bits_per_cycle=4096")
	_, stats := run(t, program, runtime.Options{MaxActors: 6, Fabric: fast, Report: &html})
	page, k := parseReport(t, html.Bytes()), stats.Kernels[0]
	_, onCore := run(t, program, runtime.Options{On: runtime.Core, Fabric: fast})
	if outside := onCore.HostCycles; page.Time.Host != outside || page.Time.Split != stats.HostCycles-outside || k.SplitCycles != page.Time.Split {
		t.Errorf("%d cycles lie outside the kernel, but the report has %+v and the statistics %+v", outside, page.Time, k)
	}
	if first := page.Findings[0]; !strings.Contains(first.Text+first.Advice, "split") || !strings.Contains(stats.Summary(), "the split took") {
		t.Errorf("the report opens with %+v, and the summary is\n%s", first, stats.Summary())
	}
}

// iterationsByLine adds up the source loops of a run's one kernel.
func iterationsByLine(stats *runtime.Stats) map[string]uint64 {
	iterations := map[string]uint64{}
	for _, loop := range stats.Kernels[0].Loops {
		_, line, _ := strings.Cut(filepath.Base(loop.Source), ":")
		iterations[line] += loop.Iterations
	}
	return iterations
}

func TestALoopIsNamedByItsOwnLineAndCountsAsTheSourceDoes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "loops.c")
	const source = `int grid[30 * 30], next[30];
void kernel(int *grid, int *next, int n) {
    for (int i = 0; i < n; i++) {
        int sum = i;

        for (int j = 0; j < n; j++)
            sum += grid[i * n + j] * j;
        next[i] = sum;
    }
    int k = 0;
    while (grid[k] < 11) {
        grid[k + 1] = grid[k] + 1;
        k++;
    }
#pragma omp simd
    for (int i = 0; i < n; i++)
        next[i] ^= k;
#pragma unroll 4
    for (int i = 0; i < n; i++)
        grid[i] += next[i];
}
int main(int argc, char **argv) { kernel(grid, next, 29 + argc); }`
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	want := map[string]uint64{"3": 30, "6": 900, "11": 11, "16": 30, "19": 30}
	for _, compiler := range []string{"clang-14", "clang-19", "clang-22"} {
		program := load(t, testenv.Tool(t, compiler), path)
		for _, plain := range []bool{false, true} {
			_, stats := run(t, program, runtime.Options{Profile: true, NoOptimise: plain})
			if got := iterationsByLine(stats); !maps.Equal(got, want) {
				t.Errorf("%s, plain %t: the iterations by line are %v, not %v", compiler, plain, got, want)
			}
		}
	}
}

func TestEveryViewSaysWhatTheOptimiserDid(t *testing.T) {
	program := loadThreaded(t, `float a[5000], b[5000];
void kernel(float *to, const float *from, int n) {
    for (int i = 0; i < n; i++)
        to[i] = from[i] * 3;
}
int main(int argc, char **argv) {
    kernel(a, b, 3999 + argc);
    kernel(b, a, 3999 + argc);
    kernel(a + 1, a, 99 + argc);
}`)
	var html bytes.Buffer
	_, stats := run(t, program, runtime.Options{Report: &html})
	k, summary := stats.Kernels[0], stats.Summary()
	if len(k.Loops) != 2 {
		t.Fatalf("the summary is\n%s", summary)
	}
	fast, cautious := k.Loops[0], k.Loops[1]
	if fast.Iterations != 8000 || fast.Transformations == nil || fast.SerialAccesses != nil {
		t.Errorf("the calls on two arrays: %+v", fast)
	}
	if cautious.Iterations != 100 || cautious.Version != "cautious" || len(cautious.SerialAccesses) != 2 || !strings.Contains(cautious.SerialAccesses[0], "0.c:4") {
		t.Errorf("the call on one array: %+v", cautious)
	}
	for _, loop := range k.Loops {
		version := k.Versions[slices.IndexFunc(k.Versions, func(v runtime.VersionStats) bool { return v.Name == loop.Version })]
		if whole := float64(version.Cycles) / float64(loop.Iterations); math.Abs(loop.CyclesPerIteration-whole) > whole/10 {
			t.Errorf("%+v, but its version took %.2f cycles for each iteration", loop, whole)
		}
		for _, text := range loop.Remarks {
			if !strings.Contains(summary, text) || !strings.Contains(html.String(), text) {
				t.Errorf("the summary or the report lacks %q", text)
			}
		}
	}
	if !regexp.MustCompile(`the \w+ version ran: \d+ cycles in 2 calls\n.*the cautious version ran: \d+ cycles in 1 call\n`).MatchString(summary) {
		t.Errorf("the summary is\n%s", summary)
	}
}
