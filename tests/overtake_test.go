package tests

import (
	"fmt"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// The kernel's releases are slow, so that its stores run far ahead of them. The reader acquires one
// flag, and long afterwards reads one cell.
const overtakingStores = `
int before[8], after[8], last, slow[8], divisor = 3;
atomic_int flags[8];
void kernel(int n) {
	for (int i = 0; i < n; i++) {
		if (i != 1) before[i] = 1;
		slow[i] = 1000 / (divisor + i) / divisor / divisor;
		if (i % 3 != 2) atomic_store_explicit(&flags[i], 1, memory_order_release);
		if (i != 4) after[i] = 1;
	}
	last = 1;
}
void *writer(void *unused) { kernel(8); return NULL; }
int main(int count, char **words) {
	pthread_t thread;
	int flag = atoi(words[1]), cell = atoi(words[2]);
	pthread_create(&thread, NULL, writer, NULL);
	while (!atomic_load_explicit(&flags[flag], memory_order_acquire)) {}
	usleep(2);
	printf("%d", cell == 16 ? last : cell % 2 ? after[cell / 2] : before[cell / 2]);
	pthread_join(thread, NULL);
}`

func TestReleasePublishesOnlyWhatPrecedesItInTheSource(t *testing.T) {
	t.Parallel()
	program := loadThreaded(t, overtakingStores)
	for _, on := range everyTarget() {
		for _, flag := range []int{0, 3, 7} {
			for cell := max(2*flag-2, 0); cell <= min(2*flag+4, 16); cell++ {
				options := runtime.Options{On: on, Args: []string{"program", fmt.Sprint(flag), fmt.Sprint(cell)}}
				stats := testenv.Must(runtime.Run(t.Context(), program, options))(t)
				if want := cell > 2*flag && cell != 2*1 && cell != 2*4+1; (stats.Races > 0) != want {
					t.Errorf("on %s, flag %d and cell %d: %d races", on, flag, cell, stats.Races)
				}
			}
		}
	}
}

func TestReleaseAfterALoopPublishesOnlyTheLoop(t *testing.T) {
	t.Parallel()
	program := loadThreaded(t, `
		int cells[8], late, divisor = 3;
		atomic_int flag;
		void kernel(int n) {
			for (int i = 0; i < n; i++) cells[i & 7] = 1000 / (divisor + i);
			atomic_store_explicit(&flag, 1, memory_order_release);
			late = 1;
		}
		void *writer(void *unused) { kernel(8); return NULL; }
		int main(int count, char **words) {
			pthread_t thread;
			pthread_create(&thread, NULL, writer, NULL);
			while (!atomic_load_explicit(&flag, memory_order_acquire)) {}
			usleep(2);
			int *volatile cell = atoi(words[1]) ? &late : &cells[7];
			printf("%d", *cell);
			pthread_join(thread, NULL);
		}`)
	for _, on := range everyTarget() {
		for argument, races := range map[string]int{"0": 0, "1": 1} {
			if got := testenv.Must(runtime.Run(t.Context(), program, runtime.Options{On: on, Args: []string{"program", argument}}))(t); got.Races != races {
				t.Errorf("on %s with %s: %d races", on, argument, got.Races)
			}
		}
	}
}
