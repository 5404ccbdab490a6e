package takeover

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const plainFolder = "../testdata/plain"

// cyclesOverNamed runs a plain program as it is, and with its kernel renamed and free to be inlined.
// It returns the ratios of their cycles, for the whole run and for the kernel's call.
func cyclesOverNamed(t testing.TB, name string) (whole, call float64) {
	t.Helper()
	read := func(file string) string {
		return string(testenv.Must(os.ReadFile(filepath.Join(plainFolder, file)))(t))
	}
	renamed, dir := strings.NewReplacer("__attribute__((noinline)) void kernel", "static void work", "kernel(", "work("), t.TempDir()
	save(t, dir, "bench.h", renamed.Replace(read("bench.h")))
	free, want := save(t, dir, name+".c", renamed.Replace(read(name+".c"))), read(name+".out")

	named := expectOutput(t, load(t, filepath.Join(plainFolder, name+".c")), runtime.Options{}, want)
	found := expectOutput(t, load(t, free), runtime.Options{}, want)
	if named.Trial != nil || found.Trial == nil {
		t.Fatalf("only the renamed program should have trial runs:\n%s%s", named.Summary(), found.Summary())
	}
	return float64(found.Cycles) / float64(named.Cycles), float64(found.Regions[0].Max) / float64(named.Regions[0].Max)
}

func TestFoundLoopsAreAsFastAsNamedKernels(t *testing.T) {
	for _, name := range []string{"diffuse", "hadamard", "power_method", "sparse_solve"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Two mappings of one graph can differ by a fifth.
			if whole, call := cyclesOverNamed(t, name); whole > 1.1 || call > 1.3 {
				t.Errorf("the run takes %.2f times the cycles, and the call %.2f times", whole, call)
			}
		})
	}
}

// BenchmarkFound gives the cycles of the plain programs without a kernel, over those with one.
func BenchmarkFound(b *testing.B) {
	paths := testenv.Must(filepath.Glob(plainFolder + "/*.c"))(b)
	for b.Loop() {
		worstWhole, worstCall, meanWhole, meanCall := 0.0, 0.0, 1.0, 1.0
		for _, path := range paths {
			whole, call := cyclesOverNamed(b, strings.TrimSuffix(filepath.Base(path), ".c"))
			worstWhole, worstCall = max(worstWhole, whole), max(worstCall, call)
			meanWhole, meanCall = meanWhole*whole, meanCall*call
		}
		b.ReportMetric(math.Pow(meanWhole, 1/float64(len(paths))), "MEAN-run")
		b.ReportMetric(math.Pow(meanCall, 1/float64(len(paths))), "MEAN-call")
		b.ReportMetric(worstWhole, "WORST-run")
		b.ReportMetric(worstCall, "WORST-call")
	}
}

// verdicts returns the reason for each candidate, by its first loop.
func verdicts(stats *runtime.Stats) map[string]string {
	reasons := map[string]string{}
	for _, c := range stats.Trial.Candidates {
		reasons[c.Loops[0]] = fmt.Sprintf("taken=%v: %s", c.Taken, c.Reason)
	}
	return reasons
}

const mixedLoops = `#include <stdio.h>
#include <stdlib.h>
int a[20000], b[20000], trips = 2;
volatile int flag;
int main(void) {
    for (int i = 0; i < 20000; i++) a[i] = rand() % 1000;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 20000; i++) b[i] += a[i] * round;
        printf("%d ", b[round]);
    }
    for (int i = 0; i < 20000; i++) flag = i;
    for (int i = 0; i < 10000; i++) {
        srand(i);
        for (int j = 0; j < trips; j++) b[i + j] ^= j;
    }
    for (int i = 0; i < 20000; i++) {
        if (a[i] == 999 && i > 15000) printf("%d ", b[i - 1]);
        b[i] = (b[i] * 7 + a[i]) / 3 % 1001 / (a[i] | 1);
    }
}`

func TestEachCandidateGetsAVerdict(t *testing.T) {
	program := load(t, save(t, t.TempDir(), "mixed.c", mixedLoops))
	want, onCore := run(t, program, runtime.Options{On: runtime.Core})
	stats := expectOutput(t, program, runtime.Options{Profile: true}, want)
	for loop, reason := range map[string]string{
		"mixed.c:6":  "taken=false: each iteration needs the host core, for rand at mixed.c:6",
		"mixed.c:8":  "taken=true",
		"mixed.c:11": "taken=false: it may wait for another thread or a device",
		"mixed.c:14": "taken=false",
		"mixed.c:16": "taken=true",
	} {
		if got := verdicts(stats)[loop]; !strings.HasPrefix(got, reason) {
			t.Errorf("%s is %q, want %q", loop, got, reason)
		}
	}
	if onCore.Trial != nil || stats.Cycles >= onCore.Cycles {
		t.Errorf("with trials:\n%swithout:\n%s", stats.Summary(), onCore.Summary())
	}
}

// The first calls here are so short that they lose, and the later ones are long.
const growingCalls = `#include <stdio.h>
#include <stdlib.h>
int a[3000];
int main(void) {
    for (int call = 0; call < 9000; call++) {
        int n = call < 8000 ? 1 + rand() % 2 : 2999 + rand() % 2;
        for (int i = 0; i < n; i++) a[i] += i;
    }
    printf("%d\n", a[1]);
}`

func TestATrialSamplesTheWholeRun(t *testing.T) {
	_, stats := run(t, load(t, save(t, t.TempDir(), "growing.c", growingCalls)), runtime.Options{Profile: true})
	if len(stats.Kernels) != 1 {
		t.Fatal(stats.Summary())
	}
	if promised := stats.Trial.Candidates[0].Speedup; math.Abs(promised/stats.Kernels[0].Speedup-1) > 0.25 {
		t.Error(stats.Summary())
	}
}

// usesFiles gives another result, or fails, if it finds what an earlier run has left.
const usesFiles = `#include <stdio.h>
#include <sys/stat.h>
int a[20000];
int main(void) {
    int n, factor;
    FILE *in = fopen("factor", "r"), *log = fopen("log", "a");
    if (scanf("%d", &n) != 1 || !in || fscanf(in, "%d", &factor) != 1) return 1;
    if (remove("doomed") || rename("factor", "used") || mkdir("made", 0777)) return 2;
    fputs("again\n", log);
    fputs("working\n", stderr);
    fprintf(fopen("made/out", "wx"), "%d", n);
    for (int i = 0; i < n; i++) a[i] = i * factor;
    printf("%d\n", a[n / 2]);
}`

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(testenv.Must(os.ReadFile(filepath.Join(dir, path)))(t))
		}
		return err
	})
	return testenv.Must(files, err)(t)
}

func TestTrialsReadTheSameInputAndLeaveNothing(t *testing.T) {
	program, dir, temporary := load(t, save(t, t.TempDir(), "files.c", usesFiles)), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for name, text := range map[string]string{"factor": "3", "log": "once\n", "doomed": ""} {
		save(t, dir, name, text)
	}
	var stderr strings.Builder
	options := runtime.Options{Dir: dir, Stdin: iotest.OneByteReader(strings.NewReader("20000\n")), Stderr: &stderr}
	if stats := expectOutput(t, program, options, "30000\n"); launches(stats) != 1 || stderr.String() != "working\n" {
		t.Errorf("the program said %q\n%s", &stderr, stats.Summary())
	}
	if got, want := contents(t, dir), map[string]string{"used": "3", "log": "once\nagain\n", "made/out": "20000"}; !maps.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
	if left := testenv.Must(os.ReadDir(temporary))(t); len(left) > 0 {
		t.Errorf("the trials have left %v", left)
	}
}

func TestATrialWaitsForNoPerson(t *testing.T) {
	const asks = `#include <stdio.h>
int main(void) { puts("?"); putchar(getchar()); }`
	options := runtime.Options{Stdin: strings.NewReader("y"), StdinIsTyped: true}
	stats := expectOutput(t, load(t, save(t, t.TempDir(), "asks.c", asks)), options, "?\ny")
	if !strings.Contains(stats.Trial.EndedEarly, "terminal") {
		t.Error(stats.Summary())
	}
}
