// Smooths a signal again and again. The argument says how often.
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 512 };
static float signal[LENGTH], spare[LENGTH];

void kernel(float *from, float *to, int length, int passes) {
    for (int pass = 0; pass < passes; pass++) {
        for (int i = 1; i + 1 < length; i++)
            to[i] = 0.25f * from[i - 1] + 0.5f * from[i] + 0.25f * from[i + 1];
        for (int i = 1; i + 1 < length; i++)
            from[i] = to[i];
    }
}

int main(int argc, char **argv) {
    signal[LENGTH / 2] = 1;
    kernel(signal, spare, LENGTH, argc > 1 ? atoi(argv[1]) : 1);
    printf("the peak is %.4f\n", signal[LENGTH / 2]);
}
