// Kernels that are each slow for one known reason. The argument chooses what runs.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
enum { N = 1000 };

APART void copy(const long *restrict from, long *restrict to, int n) {
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

APART void copy_aliased(const long *from, long *to, int n) {
    for (int i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

APART long hash(const long *from, int n) {
    long sum = 1;
    for (int i = 0; i < n; i++) {
        sum *= from[i];
        sum ^= i;
    }
    return sum;
}

APART void column(const long (*restrict m)[32], long *restrict to, int n) {
    for (int i = 0; i < n; i++)
        to[i] = m[i][0] + m[i][8] + m[i][16] + m[i][24]; // all in one bank
}

APART void mix(const long *restrict from, long *restrict to, int n) {
    for (int i = 0; i < n; i++)
        to[i] = ((from[i] ^ 5) + (from[i] >> 3)) * (from[i] | 9) - (from[i] << 7 & i);
}

APART long divide(long x, long y) { return x / y / (y + 1) / (y + 2) / (y + 3) / (y + 4); }
APART long twice(long x) { return 2 * x; }
APART long thrice(long x) { return 3 * x; }

atomic_int ready;

APART void await(void) {
    while (!atomic_load(&ready)) {
    }
}

APART void offset(const long *restrict from, long *restrict to, int n) {
    long late = from[0] / n / (n + 1) / (n + 2) / (n + 3) / (n + 4) / (n + 5);
    for (int i = 0; i < n; i++)
        to[i] = from[i] + late;
}

long source[N], target[N], matrix[N][32];
volatile long sink;
volatile int count = N;

static void *work(void *unused) {
    for (int i = 0; i < 10; i++)
        if (hash(source, count) == -1)
            sink = 1;
    return unused;
}

static void *release(void *unused) {
    usleep(20);
    atomic_store(&ready, 1);
    return unused;
}

int main(int argc, char **argv) {
    const char *name = argv[1];
    pthread_t threads[4];
    if (!strcmp(name, "copy"))
        copy(source, target, count);
    for (int i = 0, calls = strcmp(name, "copy_aliased") ? 0 : 10; i < calls; i++)
        copy_aliased(source, target, count);
    if (!strcmp(name, "hash"))
        sink = hash(source, count);
    if (!strcmp(name, "column"))
        column(matrix, target, count);
    if (!strcmp(name, "mix"))
        mix(source, target, count);
    for (int i = 0, calls = strcmp(name, "offset") ? 0 : 20; i < calls; i++)
        offset(source, target, count / 5);
    for (int i = 0, calls = strcmp(name, "divide") ? 0 : 100; i < calls; i++)
        sink = divide(sink, count);
    for (int i = 0, calls = strncmp(name, "twice", 5) ? 0 : 100; i < calls; i++)
        sink = thrice(twice(sink));
    for (int i = 0, calls = strcmp(name, "long") ? 0 : 2500; i < calls; i++)
        sink = hash(source, count);
    for (int i = 0, calls = strcmp(name, "grow") ? 0 : 4; i < calls; i++) {
        copy(source, target, 1 + i * (count / 4));
        usleep(1);
    }
    if (!strcmp(name, "sleep"))
        usleep(100);
    if (!strcmp(name, "await")) {
        pthread_create(&threads[0], NULL, release, NULL);
        await();
        pthread_join(threads[0], NULL);
    }
    if (!strcmp(name, "team")) {
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
