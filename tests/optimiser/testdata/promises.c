// Kernels with pragmas and with restrict. An argument picks one.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 2000 };

void scatter(float *a, float *b, const int *to, int n) {
    for (int i = 0; i < n; i++)
        a[to[i]] += b[i];
}

void scatter_safely(float *a, float *b, const int *to, int n) {
#pragma clang loop vectorize(assume_safety)
    for (int i = 0; i < n; i++)
        a[to[i]] += b[i];
}

void scatter_simd(float *a, float *b, const int *to, int n) {
#pragma omp simd
    for (int i = 0; i < n; i++)
        a[to[i]] += b[i];
}

// OpenMP keeps a dependence that runs forwards in the text, as vector instructions do.
void read_ahead_simd(float *a, float *b, const int *to, int n) {
#pragma omp simd
    for (int i = 0; i < n - 9; i++) {
        b[i] = a[i + 1 + to[to[to[i]]] / N] / 3;
        a[i] = i;
    }
}

void write_ahead_simd(float *a, float *b, const int *to, int n) {
#pragma omp simd
    for (int i = 0; i < n - 9; i++) {
        a[i + 7] = b[i] / 3 / 5 / 7;
        b[i] = a[i];
    }
}

// The elements are small whole numbers, so that every order gives the same sum.
void sum(float *a, float *b, const int *to, int n) {
    float total = 0;
    for (int i = 0; i < n; i++)
        total += b[i];
    *a = total;
}

void sum_reassociated(float *a, float *b, const int *to, int n) {
#pragma clang fp reassociate(on)
    float total = 0;
    for (int i = 0; i < n; i++)
        total += b[i];
    *a = total;
}

void sum_simd(float *a, float *b, const int *to, int n) {
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < n; i++)
        total += b[i];
    *a = total;
}

void smooth(float *a, float *b, const int *to, int n) {
    for (int i = 0; i < n - 4; i++) {
        float total = 0;
        for (int k = 0; k < 4; k++)
            total += b[i + k];
        a[i] = total;
    }
}

void smooth_nounroll(float *a, float *b, const int *to, int n) {
#pragma nounroll
    for (int i = 0; i < n - 4; i++) {
        float total = 0;
#pragma nounroll
        for (int k = 0; k < 4; k++)
            total += b[i + k];
        a[i] = total;
    }
}

// The second call breaks the promise.
void false_restrict(float *restrict a, float *restrict b, const int *to, int n) {
    for (int i = 0; i < n - 1; i++)
        a[i] = b[i] + 1;
}

void sum_in_place(float *a, float *b, const int *to, int n) {
    for (int i = 0; i < n; i++)
        *a += b[i];
}

void every_third(float *a, float *b, const int *to, int n) {
    for (int i = 0; i < n / 3; i++, b += 3)
        a[i] = *b;
}

#define ENTRY(kernel) {#kernel, kernel}
const struct {
    const char *name;
    void (*kernel)(float *, float *, const int *, int);
} entries[] = {
    ENTRY(scatter), ENTRY(scatter_safely), ENTRY(scatter_simd), ENTRY(read_ahead_simd), ENTRY(write_ahead_simd),
    ENTRY(sum), ENTRY(sum_reassociated), ENTRY(sum_simd), ENTRY(smooth), ENTRY(smooth_nounroll),
    ENTRY(false_restrict), ENTRY(sum_in_place), ENTRY(every_third),
};

float a[N], b[N];
int to[N];

// A second argument has the kernel go past the end of an array: "a" or "b".
int main(int argc, char **argv) {
    for (size_t e = 0; e < sizeof entries / sizeof *entries; e++) {
        if (argc > 1 && strcmp(argv[1], entries[e].name))
            continue;
        for (int i = 0; i < N; i++)
            a[i] = i % 7, b[i] = i % 11, to[i] = i * 7 % N;
        if (argc > 2)
            entries[e].kernel(a + N * (*argv[2] == 'a'), b + 5 * (*argv[2] == 'b'), to, N);
        entries[e].kernel(a, b, to, N);
        if (entries[e].kernel == false_restrict)
            entries[e].kernel(a + 1, a, to, N);
        double hash = 0;
        for (int i = 0; i < N; i++)
            hash += (a[i] + 3.0 * b[i]) * (i + 1);
        printf("%s %a\n", entries[e].name, hash);
    }
}
