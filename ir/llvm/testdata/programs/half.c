// Every number of half precision, and the roundings on either side of it.
#include <float.h>
#include <string.h>

#include "check.h"

// Clang 14 has only the storage format, which it converts with intrinsics.
#ifdef __FLT16_MAX__
typedef _Float16 half;
#else
typedef __fp16 half;
#endif

static volatile half stored;

static float value_of(unsigned short bits) {
    memcpy((void *)&stored, &bits, sizeof bits);
    return stored;
}

static void mix_stored(void) {
    unsigned short bits;
    memcpy(&bits, (void *)&stored, sizeof bits);
    mix((bits & 0x7fff) > 0x7c00 ? 1 : bits);
}

int main(void) {
    for (int bits = 0; bits < 0xffff; bits++) {
        float x = value_of(bits), tie = (x + value_of(bits + 1)) / 2;
        if (x == x)
            mix_bytes(&x, sizeof x);
        stored = tie;
        mix_stored();
        // Rounding these to float first would make them ties.
        stored = tie * (1 + DBL_EPSILON);
        mix_stored();
        stored = tie * (1 - DBL_EPSILON);
        mix_stored();
    }
    mix(FLT_ROUNDS);
    report("half");
}
