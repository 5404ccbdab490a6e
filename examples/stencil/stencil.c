// Smooths a picture of 8-bit samples. Each result needs a byte and its four neighbours.
//
//     weft run stencil.c
//     weft run stencil.c --set memory.port_width=16
//
// With the default ports, each byte is a load or a store of its own, and eight neighbours queue for
// one bank. With wide ports the optimiser joins neighbouring accesses, and the kernel takes less
// than half the cycles.
#include <stdio.h>

enum { ROWS = 64, COLUMNS = 1024 };

static unsigned char noisy[ROWS][COLUMNS], smooth[ROWS][COLUMNS];

void kernel(void) {
    for (int y = 1; y < ROWS - 1; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            smooth[y][x] = (noisy[y - 1][x] + noisy[y][x - 1] + 4 * noisy[y][x] + noisy[y][x + 1] + noisy[y + 1][x]) / 8;
}

int main(void) {
    unsigned state = 1;
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            state = state * 1664525 + 1013904223;
            noisy[y][x] = state >> 24;
        }
    }
    kernel();

    unsigned checksum = 0;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++) checksum = 31 * checksum + smooth[y][x];
    printf("checksum %u\n", checksum);
    return 0;
}
