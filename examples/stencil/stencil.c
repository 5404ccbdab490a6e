// Smooths a row of 8-bit samples. Each result needs three neighbouring bytes.
//
//     weft run stencil.c
//     weft run stencil.c --set memory.port_width=16
//
// With the default ports, each byte is a load or a store of its own, and eight neighbours queue for
// one bank. With wide ports the optimiser joins neighbouring accesses, and the kernel takes less
// than half the cycles.
#include <stdio.h>

enum { SAMPLES = 1 << 16 };

static unsigned char noisy[SAMPLES], smooth[SAMPLES];

void kernel(const unsigned char *in, unsigned char *out, long count) {
    for (long i = 1; i < count - 1; i++) out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) / 4;
}

int main(void) {
    unsigned state = 1;
    for (int i = 0; i < SAMPLES; i++) {
        state = state * 1664525 + 1013904223;
        noisy[i] = state >> 24;
    }
    kernel(noisy, smooth, SAMPLES);

    unsigned checksum = 0;
    for (int i = 0; i < SAMPLES; i++) checksum = 31 * checksum + smooth[i];
    printf("checksum %u\n", checksum);
    return 0;
}
