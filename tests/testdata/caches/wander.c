// Makes the same accesses natively and in weft, and no others in the kernel.
#include <stdlib.h>

__attribute__((noinline)) unsigned kernel(volatile unsigned *data) {
    unsigned state = 1, at = 0, sum = 0;
    for (int i = 0; i < 100000; i++) {
        state = state * 1664525 + 1013904223;
        at = (at + ((state >> 8) >> (state >> 28) >> 8)) % (1 << 16);
        sum += data[at];
        data[(at * 5 + (state >> 30)) % (1 << 14)] = sum;
    }
    return sum;
}

int main(void) {
    kernel(aligned_alloc(1 << 16, sizeof(unsigned) << 16));
    return 0;
}
