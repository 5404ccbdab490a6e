package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

const threadHeaders = `#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#line 1
`

func everyTarget() []runtime.Target { return []runtime.Target{runtime.Core, runtime.DFG, runtime.CGRA} }

// loadThreaded compiles C files called 0.c, 1.c and so on, after the usual headers.
func loadThreaded(t testing.TB, sources ...string) *ssa.Program {
	t.Helper()
	var paths []string
	for i, source := range sources {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".c")))
		if err := os.WriteFile(paths[i], []byte(threadHeaders+source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return testenv.Must(clang.Load(t.Context(), paths, clang.Options{Clang: testenv.Clang(t)}))(t)
}

func failOnRace(t testing.TB) func(consistency.Race) {
	return func(race consistency.Race) { t.Error(race) }
}

func validateTrace(t testing.TB, text *bytes.Buffer) {
	t.Helper()
	execution := testenv.Must(audit.Load(t.Context(), "trace", text))(t)
	if err := execution.Validate(t.Context()); err != nil || execution.Actions() == 0 {
		t.Fatalf("a trace of %d actions: %v", execution.Actions(), err)
	}
}

func TestThreadedProgramsOnEveryTargetAndMemory(t *testing.T) {
	for _, s := range thinned(samples(t, "testdata/threads/*.c")) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			program, cache := load(t, testenv.Clang(t), s.path), t.TempDir()
			for _, on := range everyTarget() {
				for _, options := range []runtime.Options{{}, {Memory: consistency.Weak}, {Memory: consistency.Weak, Seed: 1}} {
					var text bytes.Buffer
					options.On, options.Trace, options.OnRace, options.CacheDir = on, &text, failOnRace(t), cache
					expectOutput(t, program, options, s.output)
					validateTrace(t, &text)
				}
			}
		})
	}
}

func TestThreadLibraryAgreesWithNativeBuilds(t *testing.T) {
	for _, path := range thinned(testenv.Must(filepath.Glob("testdata/library/*"))(t)) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			native, compiler := filepath.Join(t.TempDir(), "native"), "gcc"
			if filepath.Ext(path) == ".cpp" {
				compiler = "g++"
			}
			tool(t, "", testenv.Tool(t, compiler), "-O1", "-fopenmp", "-pthread", "-o", native, path)
			want := tool(t, "", native)
			testenv.EachClang(t, func(t *testing.T, compiler string) {
				program := load(t, compiler, path)
				for seed := range uint64(4) {
					var text bytes.Buffer
					options := runtime.Options{On: runtime.Core, Seed: seed, OnRace: failOnRace(t)}
					if seed > 0 {
						options.Memory = consistency.Weak
					}
					if seed == 1 {
						options.Trace = &text
					}
					if got, _ := run(t, program, options); got != want {
						t.Fatalf("with seed %d the program printed\n%s\nwant\n%s", seed, got, want)
					}
					if options.Trace != nil {
						validateTrace(t, &text)
					}
				}
			})
		})
	}
}

func TestResultsDoNotDependOnGOMAXPROCS(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(0))
	program := load(t, testenv.Clang(t), "testdata/threads/treiber_stack.c")
	for _, on := range everyTarget() {
		observe := func(processors int, seed uint64) (string, *runtime.Stats) {
			goruntime.GOMAXPROCS(processors)
			var text strings.Builder
			_, stats := run(t, program, runtime.Options{On: on, Memory: consistency.Weak, Seed: seed, Trace: &text})
			stats.Seconds = runtime.Seconds{}
			return text.String(), stats
		}
		first, firstStats := observe(1, 5)
		second, secondStats := observe(4, 5)
		if first != second || !reflect.DeepEqual(firstStats, secondStats) {
			t.Errorf("on %s, two runs with one seed differ", on)
		}
		if _, otherStats := observe(4, 6); reflect.DeepEqual(firstStats, otherStats) {
			t.Errorf("on %s, the seed changes nothing", on)
		}
	}
}

// A traced thread goes through its strand, and an untraced one past it.
func TestTracingALoneThreadChangesNoCount(t *testing.T) {
	for _, s := range thinned(samples(t, allPrograms)) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			program, cache := load(t, testenv.Clang(t), s.path), t.TempDir()
			for _, on := range everyTarget() {
				plain := expectOutput(t, program, runtime.Options{On: on, CacheDir: cache}, s.output)
				traced := expectOutput(t, program, runtime.Options{On: on, CacheDir: cache, Trace: &bytes.Buffer{}}, s.output)
				plain.Seconds, traced.Seconds = runtime.Seconds{}, runtime.Seconds{}
				if !reflect.DeepEqual(plain, traced) {
					t.Errorf("on %s, tracing turns\n%sinto\n%s", on, plain.Summary(), traced.Summary())
				}
			}
		})
	}
}

// twoThreads runs first and second, which the source defines, side by side.
const twoThreads = `
int main(void) {
	pthread_t a, b;
	pthread_create(&a, NULL, first, NULL);
	pthread_create(&b, NULL, second, NULL);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
}`

// twoSums has two kernels read the same 2000 words.
const twoSums = `
long cells[2000];
long kernel(const long *cell, int n) { long sum = 0; for (int i = 0; i < n; i++) sum += cell[i]; return sum; }
void *first(void *arg) { return (void *)kernel(cells, 2000); }
void *second(void *arg) { return (void *)kernel(cells, 2000); }` + twoThreads

func TestFullTracesShowEveryFiringAndTheThreeMoments(t *testing.T) {
	program := loadThreaded(t, twoSums)
	for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
		var text bytes.Buffer
		_, stats := run(t, program, runtime.Options{On: on, Trace: &text, TraceLevel: trace.Firings})
		var firings, clock uint64
		for line := range bytes.Lines(text.Bytes()) {
			var event trace.Event
			_ = json.Unmarshal(line, &event) // the header is no event
			switch event.Kind {
			case trace.ActorFired:
				firings++
			case trace.MemoryLinearized:
				if event.Cycle < clock || *event.Issued > event.Cycle || *event.Retires <= event.Cycle {
					t.Fatalf("on %s, after cycle %d comes %s", on, clock, line)
				}
				clock = event.Cycle
			}
		}
		if want := stats.Kernels[0].Firings; firings != want {
			t.Errorf("on %s the trace has %d of %d firings", on, firings, want)
		}
		validateTrace(t, &text)
	}
}

func TestFabricsShareTheBanksFairly(t *testing.T) {
	const loads = 2000
	program := loadThreaded(t, twoSums)
	for banks, want := range map[int]uint64{1: 2 * loads, 8: loads} {
		_, stats := run(t, program, runtime.Options{Fabric: openFabric(t, "unit8x8", fmt.Sprint("memory.banks=", banks)), Unroll: 1})
		for _, thread := range stats.Threads[1:] {
			if got := thread.KernelCycles; got < want-100 || got > want+100 {
				t.Errorf("with %d banks thread %d takes %d cycles, want about %d", banks, thread.ID, got, want)
			}
		}
	}
}

func TestHostCoresContendWithFabrics(t *testing.T) {
	program := loadThreaded(t, `
long cells[2000];
long kernel(const long *cell, int n) { long sum = 0; for (int i = 0; i < n; i++) sum += cell[i]; return sum; }
void *first(void *arg) { return (void *)kernel(cells, 2000); }
void *second(void *arg) { for (int i = 0; i < 200; i++) ((volatile long *)cells)[0]; return NULL; }`+twoThreads)
	_, stats := run(t, program, runtime.Options{Fabric: openFabric(t, "unit8x8", "memory.banks=1")})
	if fabric, host := stats.Threads[1], stats.Threads[2]; fabric.KernelCycles < 2150 || host.HostBankStalls == 0 {
		t.Errorf("2000 and 200 loads share one bank as %+v and %+v", fabric, host)
	}
}

func TestRacesAreReportedWithBothLines(t *testing.T) {
	for name, example := range map[string]struct{ source, current, previous string }{
		"in kernels": {`int x;
void kernel(int *p) { ++*p; }
void *first(void *arg) { kernel(&x); return arg; }
void *second(void *arg) { usleep(9); return (void *)(long)*(volatile int *)&x; }`, "0.c:4", "0.c:2"},
		"through the C library": {`char text[64] = "abc";
void kernel(char *p) { p[1] = 'x'; }
void *first(void *arg) { kernel(text); return arg; }
void *second(void *arg) { usleep(9); return (void *)strlen(text); }`, "strlen", "0.c:2"},
		"with a bulk copy": {`char from[999], to[999];
void kernel(char *p) { p[500] = 'x'; }
void *first(void *arg) { kernel(from); return arg; }
void *second(void *arg) { usleep(9); return memcpy(to, from, 999); }`, "0.c:4", "0.c:2"},
		"with free": {`int *_Atomic block;
int kernel(int *p) { return *p; }
void *first(void *arg) { block = malloc(8); return (void *)(long)kernel(block); }
void *second(void *arg) { usleep(9); free(block); return arg; }`, "free", "0.c:2"},
		"between readers of a lock": {`int x; pthread_rwlock_t l;
void kernel(int *p) { ++*p; }
void *first(void *arg) { pthread_rwlock_rdlock(&l); kernel(&x); pthread_rwlock_unlock(&l); return arg; }
void *second(void *arg) { usleep(9); return first(arg); }`, "0.c:2", "0.c:2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := loadThreaded(t, example.source+twoThreads)
			for _, on := range everyTarget() {
				var reports string
				_, stats := run(t, program, runtime.Options{On: on, OnRace: func(race consistency.Race) { reports += race.String() }})
				current, previous, _ := strings.Cut(reports, "Previous")
				if stats.Races == 0 || !strings.Contains(current, example.current) || !strings.Contains(previous, example.previous) {
					t.Errorf("on %s the reports are\n%s", on, reports)
				}
			}
		})
	}
}

func TestGuardedLoadsOfAnotherFileAreNotSpeculated(t *testing.T) {
	program := loadThreaded(t, `int x, y;
int kernel(int mine, int n) { int sum = 0; for (int i = 0; i < n; i++) if (mine & i) y += i; return mine ? x : sum; }`, `
extern int x, y;
int kernel(int mine, int n);
void *first(void *arg) { x = y = 1; return arg; }
void *second(void *arg) { return (void *)(long)kernel(0, 9); }`+twoThreads)
	for _, on := range everyTarget() {
		run(t, program, runtime.Options{On: on, OnRace: failOnRace(t)})
	}
}

func TestSignalWakesOneWaiter(t *testing.T) {
	got, _ := run(t, loadThreaded(t, `
pthread_mutex_t lock; pthread_cond_t bell; atomic_int woken;
void *sleeper(void *arg) { pthread_mutex_lock(&lock); pthread_cond_wait(&bell, &lock); woken++; pthread_mutex_unlock(&lock); return arg; }
int main(void) {
	pthread_t t;
	pthread_cond_signal(&bell);
	for (int i = 0; i < 4; i++) pthread_create(&t, NULL, sleeper, NULL);
	sleep(1000); printf("%d", woken);
	pthread_cond_signal(&bell); sleep(1000); printf("%d", woken);
	pthread_cond_broadcast(&bell); sleep(1000); printf("%d", woken);
}`), runtime.Options{On: runtime.Core})
	if got != "014" {
		t.Errorf("the counts of woken threads are %s, want 014", got)
	}
}

func TestLowAddressBitsDoNotDependOnTheInterleaving(t *testing.T) {
	program := loadThreaded(t, `
_Thread_local int own; void *seen[2][3]; int late;
void *work(void *arg) {
	int id = arg != NULL, local;
	usleep(id == late ? 50 : 0);
	for (int i = 0; i < 5000; i++) free(seen[id][0] = malloc(8));
	seen[id][1] = &local, seen[id][2] = &own;
	return NULL;
}
int main(int argc, char **argv) {
	pthread_t a, b;
	late = argc - 1;
	pthread_create(&a, NULL, work, NULL); pthread_create(&b, NULL, work, &a);
	pthread_join(a, NULL); pthread_join(b, NULL);
	for (int i = 0; i < 6; i++) printf("%x ", (unsigned)(long)seen[i / 3][i % 3]);
}`)
	first, _ := run(t, program, runtime.Options{On: runtime.Core, Args: []string{"p"}})
	second, _ := run(t, program, runtime.Options{On: runtime.Core, Args: []string{"p", "late"}})
	if first != second {
		t.Errorf("the addresses are %s or %s", first, second)
	}
}

func TestEndlessKernelsDoNotOutliveMain(t *testing.T) {
	program := loadThreaded(t, `
atomic_int never;
unsigned kernel(atomic_int *flag, unsigned x) { if (flag) while (!*flag); else while (1) if (!(x = x * 3 + 2)) break; return x; }
void *spin(void *flag) { return (void *)(long)kernel(flag, 1); }
int main(void) { pthread_t t; pthread_create(&t, NULL, spin, &never); pthread_create(&t, NULL, spin, NULL); usleep(20); }`)
	before := goruntime.NumGoroutine()
	for _, on := range everyTarget() {
		if _, stats := run(t, program, runtime.Options{On: on}); stats.Cycles < 20_000 || stats.Cycles > 21_000 {
			t.Errorf("on %s a sleep of 20 µs takes %d cycles", on, stats.Cycles)
		}
	}
	if after := goruntime.NumGoroutine(); after > before {
		t.Errorf("%d goroutines have become %d", before, after)
	}
}

func TestThreadFaultsAreExplainedAndLeaveAValidTrace(t *testing.T) {
	for source, wanted := range map[string][]string{
		`pthread_mutex_t left, right;
void *first(void *arg) { pthread_mutex_lock(&left); usleep(1); pthread_mutex_lock(&right); return arg; }
void *second(void *arg) { pthread_mutex_lock(&right); usleep(1); pthread_mutex_lock(&left); return arg; }` + twoThreads: {
			"deadlock", "thread 0 waits for thread 1 in pthread_join",
			`thread 1 waits for global "right"`, "0.c:2", `thread 2 waits for global "left"`, "0.c:3",
		},
		`sem_t s; int main(void) { sem_wait(&s); }`: {"deadlock", `thread 0 waits for global "s"`, "sem_wait"},
		`pthread_mutex_t m;
void *first(void *arg) { pthread_mutex_lock(&m); return arg; }
void *second(void *arg) { usleep(1); pthread_mutex_unlock(&m); return arg; }` + twoThreads: {"0.c:3", "does not hold the lock", "on thread 2"},
		`sem_t s; void *stay(void *arg) { sem_wait(&s); return arg; }
int main(void) { for (pthread_t t;;) pthread_create(&t, NULL, stay, NULL); }`: {"0.c:2", "more than 1000 threads", "join some"},
		`atomic_int flag; void *first(void *arg) { while (!flag); return arg; }
void *second(void *arg) { return arg; }` + twoThreads: {"0.c:1", "cycle limit"},
	} {
		var text bytes.Buffer
		_, err := runtime.Run(t.Context(), loadThreaded(t, source), runtime.Options{On: runtime.Core, Trace: &text, MaxCycles: 50_000})
		for _, want := range wanted {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("the error lacks %q: %v", want, err)
			}
		}
		validateTrace(t, &text)
	}
}

func TestThreadExitDoesNotSkipADestructor(t *testing.T) {
	const program = threadHeaders + `struct Loud { ~Loud() { puts("destroyed"); } };
__attribute__((noinline)) void leave(void *arg) { if (!arg) pthread_exit(arg); }
void *work(void *arg) { %s leave(arg); return arg; }
int main() { pthread_t t; pthread_create(&t, NULL, work, NULL); return pthread_join(t, NULL); }`
	for _, local := range []string{"Loud loud;", "{ Loud loud; }"} {
		path := filepath.Join(t.TempDir(), "exit.cpp")
		if err := os.WriteFile(path, fmt.Appendf(nil, program, local), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := run(t, load(t, testenv.Clang(t), path), runtime.Options{On: runtime.Core}); got != "destroyed\n" {
			t.Errorf("with %s it prints %q", local, got)
		}
	}
}

// writerFunc lets a test act when a run writes.
type writerFunc func() error

func (w writerFunc) Write(data []byte) (int, error) { return len(data), w() }

func TestSpinningThreadsStopWhenCancelledOrWhenTheTraceFails(t *testing.T) {
	program := loadThreaded(t, `
atomic_int never;
void kernel(atomic_int *flag) { while (!*flag); }
void *first(void *arg) { kernel(&never); return arg; }
void *second(void *arg) { usleep(5); write(1, "x", 1); return first(arg); }`+twoThreads)
	for _, on := range everyTarget() {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := runtime.Run(ctx, program, runtime.Options{On: on, Stdout: writerFunc(func() error { cancel(); return nil })})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("on %s a cancelled run gives %v", on, err)
		}
		cancel()
		_, err = runtime.Run(t.Context(), program, runtime.Options{On: on, Trace: writerFunc(func() error { return os.ErrClosed })})
		if !errors.Is(err, os.ErrClosed) {
			t.Errorf("on %s a failed trace gives %v", on, err)
		}
	}
}

// BenchmarkSharedHostCores has two threads work on heap blocks and locals of their own.
func BenchmarkSharedHostCores(b *testing.B) {
	program := loadThreaded(b, `
__attribute__((noinline)) long visit(volatile long *cell, int i) { volatile int local = i; cell[i % 64] += local; return cell[i % 7]; }
void *first(void *arg) { long *cells = malloc(512), sum = 0; for (int i = 0; i < 500000; i++) sum += visit(cells, i); return (void *)sum; }
void *second(void *arg) { return first(arg); }`+twoThreads)
	for b.Loop() {
		run(b, program, runtime.Options{On: runtime.Core})
	}
}
