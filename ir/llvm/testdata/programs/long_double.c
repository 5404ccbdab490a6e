// The arithmetic of x87, on numbers at which rounding, overflow and underflow happen.
#include <math.h>

#include "check.h"

typedef long double real;

NOINLINE static real make(uint64_t significand, unsigned signExponent) {
    struct { uint64_t significand, signExponent; } bits = {significand, signExponent};
    real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

NOINLINE static real pick(void) {
    static const unsigned centres[] = {0, 0, 64, 8191, 16383, 16383, 16383, 16415, 16446, 16510, 24575, 32767,
                                       16383 - 1074, 16383 - 1022, 16383 - 149, 16383 + 127, 16383 + 1023};
    int exponent = centres[next() % (sizeof centres / sizeof *centres)];
    exponent += (int)(next() % 5) - 2;
    exponent = exponent < 0 ? 0 : exponent > 32767 ? 32767 : exponent;
    uint64_t fraction = edgy() << 1 >> 1;
    return make(fraction | (uint64_t)(exponent > 0) << 63, exponent | next() % 2 << 15);
}

static void exactly(real x) { mix_bytes(&x, 10); }

// Which NaN a function returns is glibc's own affair.
static void value(real x) { exactly(x != x ? NAN : x); }

#ifndef ROUNDS
#define ROUNDS 300
#endif

#define CHECK(name, ...) \
    for (int i = 0; i < ROUNDS; i++) { \
        real x = pick(), y = pick(), z = pick(); \
        __VA_ARGS__; \
    } \
    report(name)

int main(void) {
    CHECK("sum", exactly(x + y), exactly(x - y), exactly(x - x), exactly(-z));
    CHECK("product", exactly(x * y), exactly(x / y));
    CHECK("malformed", x = make(next() >> 1, 1 + next() % 32767), exactly(x + y), mix(x < y), mix(x != x));
    CHECK("order", mix(x < y), mix(x <= y), mix(x == y), mix(x != x), mix(!(x > y)), mix(islessgreater(x, y)));
    CHECK("class", mix(fpclassify(x)), mix(!signbit(x)), mix(!isinf(x)), mix(!isnormal(x)), mix(!isfinite(x)));
    CHECK("narrow", double d = x; float f = y; mix_bytes(&d, 8), mix_bytes(&f, 4));
    CHECK("widen", volatile double d = x; volatile float f = y; exactly(d), exactly(f));
    CHECK("from integer", uint64_t n = edgy(); unsigned __int128 wide = (unsigned __int128)edgy() << 64 | n;
          exactly(n), exactly((int64_t)n), exactly((int)n), exactly((uint8_t)n), exactly(wide), exactly((__int128)wide));
    CHECK("to integer", mix(fabsl(x) < 0x1p31 ? (int)x : 0), mix(fabsl(x) < 0x1p63 ? (int64_t)x : 0),
          mix(x > -1 && x < 0x1p64 ? (uint64_t)x : 0), mix(fabsl(x) < 0x1p127 ? (__int128)x >> 40 : 0));
    CHECK("whole", value(floorl(x)), value(ceill(x)), value(truncl(x)), value(roundl(x)), value(rintl(x)), value(nearbyintl(x)));
    CHECK("long", if (fabsl(x) < 0x1p62) mix(lroundl(x)), mix(llrintl(x)));
    CHECK("root", value(sqrtl(x)), value(sqrtl(y * y)));
    CHECK("fused", value(fmal(x, y, z)), value(fmal(x, y, -(x * y))));
    CHECK("rest", value(fmodl(x, y)), value(remainderl(x, y)));
    CHECK("sign", exactly(copysignl(x, y)), exactly(fabsl(z)));
    CHECK("choice", if (x != y) value(fminl(x + 0, y + 0) + 0), value(fmaxl(x + 0, y + 0) + 0));
    CHECK("neighbour", value(nextafterl(x, y)));
    CHECK("scale", value(ldexpl(x, next() % 200 - 100)), value(__builtin_ldexpl(y, next())));
    CHECK("parts", int n; value(__builtin_frexpl(x, &n)), mix(isfinite(x) ? n : 0), value(modfl(y, &z)), value(z));
}
