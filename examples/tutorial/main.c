// Slides a pattern along a signal and prints where it fits best. Each of dot1.c,
// dot2.c and dot3.c has the kernel, and docs/tutorials/slow-kernel.md goes through them.
#include <stdio.h>

enum { LENGTH = 1024, SHIFTS = 64 };

void kernel(const float *x, const float *y, int n, float *dot);

static float signal[LENGTH + SHIFTS];

int main(void) {
    unsigned noise = 1;
    for (int i = 0; i < LENGTH + SHIFTS; i++) {
        noise = noise * 1103515245 + 12345;
        signal[i] = (int)(noise >> 28) - 8;
    }
    const float *pattern = signal + 42;
    int best = 0;
    float fits[SHIFTS];
    for (int shift = 0; shift < SHIFTS; shift++) {
        kernel(signal + shift, pattern, LENGTH, &fits[shift]);
        if (fits[shift] > fits[best])
            best = shift;
    }
    printf("the pattern fits best at %d\n", best);
    return 0;
}
