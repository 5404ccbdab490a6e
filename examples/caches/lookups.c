// Looks up a table of 128 KiB at random, each time at a place that the last result gives.
//
//     weft sweep lookups.c --fabric cached8x8 --set memory.l1.size=16K,32K,64K,128K,256K,512K
//
// The cycles fall until the first cache holds the table, and no further.
#include <stdio.h>

enum { ENTRIES = 1 << 15, LOOKUPS = 200000 };

static unsigned table[ENTRIES];

unsigned kernel(void) {
    unsigned at = 0;
    for (unsigned i = 0; i < LOOKUPS; i++) at = table[(at + i) % ENTRIES];
    return at;
}

int main(void) {
    unsigned state = 1;
    for (int i = 0; i < ENTRIES; i++) {
        state = state * 1664525 + 1013904223;
        table[i] = state >> 8;
    }
    printf("%u\n", kernel());
    return 0;
}
