package tests

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

func TestCompilingTheHostChangesNoCount(t *testing.T) {
	program := load(t, testenv.Clang(t), "testdata/programs/features/hot_calls.c")
	output, compiled := run(t, program, runtime.Options{On: runtime.Core})
	want, interpreted := run(t, program, runtime.Options{On: runtime.Core, Interpret: true})
	if output != want || compiled.Cycles != interpreted.Cycles || compiled.HostInstructions != interpreted.HostInstructions {
		t.Errorf("compiled: %q in %d cycles and %d instructions; interpreted: %q in %d and %d", output,
			compiled.Cycles, compiled.HostInstructions, want, interpreted.Cycles, interpreted.HostInstructions)
	}
}

// busyThreads contends for banks long enough for its threads to run ahead. An argument plants a fault near its end.
const busyThreads = `enum { THREADS = 5, ROUNDS = 60, N = 150 };
int table[N], late; long total, parts[THREADS][N]; atomic_int ticket; volatile int marks[THREADS];
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; char fault;
__attribute__((noinline)) long kernel(long *part, int n) { long s = 0; for (int i = 0; i < n; i++) s += part[i]; return s; }
__attribute__((noinline)) void spread(char *bytes, int n, int seed) { for (int i = 0; i < n; i++) bytes[i] += table[(i * seed) % N]; }
__attribute__((noinline)) long shuffle(long *part, int seed) {
	char bytes[40]; long word;
	memcpy(bytes, part + seed % 50, sizeof bytes); spread(bytes, seed % 41, seed); memcpy(&word, bytes + seed % 30, 8);
	return word % 1000;
}
void *work(void *arg) {
	long id = (long)arg, *part = parts[id], *block = malloc(80);
	for (int round = 0; round < ROUNDS; round++) {
		int seed = atomic_fetch_add(&ticket, 1);
		for (int i = 0; i < N * (1 + id % 3); i++) part[(i * 7 + seed) % N] += table[i % N] + (i % 50 ? 0 : shuffle(part, seed + i));
		marks[id] = round;
		long sum = kernel(part, seed % 20);
		pthread_mutex_lock(&lock); total = total * 3 % 100003 + sum; pthread_mutex_unlock(&lock);
		if (round == ROUNDS - 1 && fault == 'r') late++;
		block[round == ROUNDS - 1 && fault == 'b' ? 10 + seed / 1000 : seed % 10] = sum;
	}
	return block;
}
int main(int argc, char **argv) {
	pthread_t threads[THREADS];
	fault = argc > 1 ? argv[1][0] : 0;
	for (int i = 0; i < N; i++) table[i] = i * i % 37;
	for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
	for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
	printf("%ld %d\n", total, late);
}`

// A trace makes every access wait for its turn.
func TestRunningAheadChangesNoCycle(t *testing.T) {
	program := loadThreaded(t, busyThreads)
	for _, on := range []runtime.Target{runtime.Core, runtime.CGRA} {
		options := runtime.Options{On: on, OnRace: failOnRace(t), CacheDir: t.TempDir(), Trace: io.Discard}
		want, inTurn := run(t, program, options)
		for _, options.Interpret = range []bool{false, true} {
			options.Trace = nil
			if got, ahead := run(t, program, options); got != want || !reflect.DeepEqual(ahead.Threads, inTurn.Threads) {
				t.Errorf("on %s: %q with %+v, want %q with %+v", on, got, ahead.Threads, want, inTurn.Threads)
			}
		}
	}
}

func TestRunningAheadHidesNoFault(t *testing.T) {
	program := loadThreaded(t, busyThreads)
	var races []string
	options := runtime.Options{On: runtime.Core, Stdout: io.Discard, Args: []string{"", "race"}}
	options.OnRace = func(race consistency.Race) { races = append(races, race.Allocation.Name) }
	if _, err := runtime.Run(t.Context(), program, options); err != nil || len(races) == 0 || races[0] != "late" {
		t.Errorf("the races are on %q, with error %v", races, err)
	}
	options.Args = []string{"", "bounds"}
	_, err := runtime.Run(t.Context(), program, options)
	options.Trace = io.Discard
	_, want := runtime.Run(t.Context(), program, options)
	if err == nil || want == nil || err.Error() != want.Error() || !strings.Contains(err.Error(), "write at offset 80") {
		t.Errorf("got %v, want %v", err, want)
	}
}
