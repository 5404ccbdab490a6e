// Smooths a sawtooth, and prints its highest point. An argument gives the number of samples.
#include <stdio.h>
#include <stdlib.h>

#include "filter.h"

enum { MAX_SAMPLES = 10000 };

static int samples[MAX_SAMPLES], filtered[MAX_SAMPLES];

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 1000;
    if (count < TAPS || count > MAX_SAMPLES) {
        fprintf(stderr, "give from %d to %d samples\n", TAPS, MAX_SAMPLES);
        return 2;
    }
    int weights[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        weights[tap] = 1;
    for (int i = 0; i < count; i++)
        samples[i] = i % 100;

    fir(samples, weights, filtered, count);

    int highest = 0;
    for (int i = 0; i + TAPS <= count; i++)
        if (filtered[i] > highest)
            highest = filtered[i];
    printf("highest sum: %d\n", highest);
}
