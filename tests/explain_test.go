package tests

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

func TestStallsAddUpAndChangeNothing(t *testing.T) {
	for _, s := range samples(t, "testdata/programs/control/*.c")[:4] {
		program := load(t, testenv.Clang(t), s.path)
		for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
			options := runtime.Options{On: on, MaxActors: 60, CacheDir: t.TempDir()}
			plain := expectOutput(t, program, options, s.output)
			options.Profile, options.Verify = true, true
			profiled := expectOutput(t, program, options, s.output)
			if plain.Cycles != profiled.Cycles || profiled.Kernels[0].VerifiedCalls == 0 {
				t.Errorf("%s on %s: %d cycles, but %+v with a profile", s.name, on, plain.Cycles, profiled)
			}
			for _, c := range profiled.Kernels[0].Configurations {
				var firings uint64
				for _, a := range c.Stalls {
					firings += a.Firing
					if a.Firing+a.Starved+a.BackPressured+a.PEConflict+a.BankConflict+a.OrderingWait != c.Cycles {
						t.Fatalf("%s on %s: %+v does not add up to %d", s.name, on, a, c.Cycles)
					}
				}
				if firings != c.Firings {
					t.Errorf("%s on %s: the actors have %d of %d firings", s.name, on, firings, c.Firings)
				}
			}
		}
	}
}

func TestALoopsIntervalAndCriticalRecurrence(t *testing.T) {
	program := loadThreaded(t, `unsigned data[2000];
unsigned kernel(unsigned *data, int n, unsigned hash) {
    for (int i = 0; i < n; i++) {
        hash *= data[i] | 1;
        hash ^= hash >> 7;
    }
    return hash;
}
int main(int argc, char **argv) { kernel(data, 1999 + argc, 5) ? puts("") : 0; }`)
	_, stats := run(t, program, runtime.Options{Profile: true})
	c := stats.Kernels[0].Configurations[0]
	loop := c.Loops[0]
	// A multiplication of three cycles, a shift, an exclusive or and the carry.
	if loop.Iterations != 2000 || loop.RecurrenceBound != 6 || math.Abs(loop.Achieved-float64(c.Cycles)/2000) > 0.05 {
		t.Errorf("in %d cycles: %+v", c.Cycles, loop)
	}
	if critical := strings.Join(loop.Critical, " "); !strings.Contains(critical, "0.c:4") || !strings.Contains(critical, "0.c:5") {
		t.Errorf("the critical recurrence is %s", critical)
	}
}

func TestEstimatesFollowTheCosts(t *testing.T) {
	program := loadThreaded(t, `float data[1000];
void kernel(float *data, int n) { for (int i = 0; i < n; i++) data[i] *= 3; }
int main(int argc, char **argv) { kernel(data, 999 + argc); }`)
	f := openFabric(t, "mesh4x4", "costs={source: a test, picojoules: {float: 2, memory: 5}, square_micrometres: {bank: 1000, port: 500}}")
	_, stats := run(t, program, runtime.Options{Fabric: f, Profile: true})
	e := stats.Estimates
	if e.Source != "a test" || e.Nanojoules != 12 || e.NanojoulesByEvent[fabric.MemoryEvent] != 10 || e.SquareMillimetres != 0.008 {
		t.Errorf("got %+v", e)
	}
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	program := loadThreaded(t, `int data[64] = {1};
void kernel(int *to, const int *from, int n) { _Pragma("clang loop vectorize(assume_safety)") for (int i = 0; i < n; i++) to[i] = from[i] * 3; }
int main(int argc, char **argv) {
    kernel(data + 32, data, 16 + argc);
    kernel(data + 1, data, 16 + argc);
}`)
	_, err := runtime.Run(t.Context(), program, runtime.Options{Verify: true})
	expectError(t, err, "0.c:2", "call 2 of kernel differs", `offset 8 of global "data"`, "on the host core 09 00", "assume_safety")
}

func TestVerifyRefusesThreads(t *testing.T) {
	program := loadThreaded(t, `#define THREADS 1
void kernel(long *x) { ++*x; }
long x;
void *work(void *id) { kernel(&x); return 0; }
void report(void) {}`+team)
	_, err := runtime.Run(t.Context(), program, runtime.Options{Verify: true})
	expectError(t, err, "started a thread", "without --verify")
}

func TestTheCycleLimitSaysWhatEachThreadDoes(t *testing.T) {
	program := loadThreaded(t, `#define THREADS 4
atomic_int first, second, third;
sem_t never;
void kernel(atomic_int *flag) { while (!*flag) {} }
void *work(void *id) {
    if ((long)id == 0) kernel(&first);
    if ((long)id == 1) kernel(&second);
    if ((long)id == 2) while (!third) {}
    return (void *)(long)sem_wait(&never);
}
void report(void) {}`+team)
	for _, on := range everyTarget() {
		_, err := runtime.Run(t.Context(), program, runtime.Options{On: on, MaxCycles: 20_000})
		expectError(t, err, "thread 0 waits for thread 1", "first", "second", "third", `thread 4 waits for global "never"`)
	}
}

func TestRegionsTakeNoCycles(t *testing.T) {
	const source = `#include <weft.h>
%s
int kernel(int x) { return x + 1; }
int main(int argc, char **argv) {
    weft_region_begin("all");
    for (int i = 1; i <= 1000; i++) {
        weft_region_begin("nap");
        usleep(i);
        weft_region_end("nap");
        weft_region_begin("nothing");
        weft_region_end("nothing");
    }
    weft_region_end("all");
    return kernel(argc) - 2;
}`
	_, marked := run(t, loadThreaded(t, fmt.Sprintf(source, "")), runtime.Options{})
	_, bare := run(t, loadThreaded(t, fmt.Sprintf(source, "#define weft_region_begin(x)\n#define weft_region_end(x)")), runtime.Options{})
	if marked.Cycles != bare.Cycles || marked.HostInstructions != bare.HostInstructions {
		t.Errorf("%d cycles with markers, and %d without", marked.Cycles, bare.Cycles)
	}
	all, nap, nothing := marked.Regions[0], marked.Regions[1], marked.Regions[2]
	call := nap.Max - 1_000_000
	want := []runtime.Percentile{{Percent: 50, Cycles: 500_000 + call}, {Percent: 90, Cycles: 900_000 + call}, {Percent: 99, Cycles: 990_000 + call}}
	if all.Count != 1 || nothing.Max != 0 || nap.Count != 1000 || call > 100 || !reflect.DeepEqual(nap.Percentiles, want) {
		t.Errorf("got %+v, %+v and %+v", all, nap, nothing)
	}
	if summary := marked.Summary(); !strings.Contains(summary, `region "nothing": 1000 times; cycles: p50 0, p90 0, p99 0, max 0`) {
		t.Errorf("the summary is\n%s", summary)
	}
}

func TestMisusedRegions(t *testing.T) {
	for body, want := range map[string]string{
		`weft_region_end("x");`:            `"x" ends, but this thread has not begun it`,
		`for (;;) weft_region_begin("x");`: "regions would be open",
		`weft_region_begin(0);`:            "must be a string",
	} {
		program := loadThreaded(t, "#include <weft.h>\nint main(void) { "+body+" }")
		_, err := runtime.Run(t.Context(), program, runtime.Options{On: runtime.Core})
		expectError(t, err, "0.c:2", want)
	}
}
