// Prints the cycles for each step of a chain of loads, or for each line of a stream, over so many bytes.
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

enum { LINE = 64, ROUNDS = 4 };

WEFT_KERNEL void *chase(void **at, long steps) {
    for (long i = 0; i < steps; i++) at = *at;
    return at;
}

WEFT_KERNEL long stream(const long *words, long lines) {
    long sum = 0;
    for (long i = 0; i < lines; i++) sum += words[i * (LINE / sizeof *words)];
    return sum;
}

int main(int argc, char **argv) {
    long lines = atol(argv[2]) / LINE;
    char *ring = aligned_alloc(LINE, lines * LINE);
    for (long i = 0; i < lines; i++) *(void **)(ring + i * LINE) = ring + (i + 1) % lines * LINE;
    volatile long sink;
    unsigned long long start = 0;
    for (int round = 0; round <= ROUNDS; round++) {
        if (round == 1) start = weft_cycles();
        sink = argv[1][0] == 'c' ? (long)chase((void **)ring, lines) : stream((long *)ring, lines);
    }
    printf("%f\n", (double)(weft_cycles() - start) / ROUNDS / lines);
}
