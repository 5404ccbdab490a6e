#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

#ifndef COUNT
#define COUNT 300
#endif
double xs[COUNT], ys[COUNT], results[COUNT];

#define PAIR(name, ...) CASE(name, double, name(__VA_ARGS__)) CASE(name##f, float, name##f(__VA_ARGS__))
#define CASES                                                                                                   \
    PAIR(cbrt, x) PAIR(expm1, x) PAIR(log1p, x) PAIR(asinh, x) PAIR(acosh, x) PAIR(atanh, x)                    \
    PAIR(erf, x) PAIR(erfc, x) PAIR(lgamma, x) PAIR(tgamma, x) PAIR(logb, x) PAIR(ilogb, x)                     \
    PAIR(lround, x) PAIR(lrint, x) PAIR(hypot, x, y) PAIR(remainder, x, y) PAIR(fdim, x, y)                     \
    PAIR(nextafter, x, y) PAIR(scalbn, x, 20 * i - 1100) PAIR(frexp, x, &n) PAIR(modf, x, &other)               \
    CASE(exponent, double, (frexp(x, &n), n)) CASE(whole, double, (modf(x, &other), other))                     \
    CASE(sincos, double, (sincos(x, &other, &y), other - y)) CASE(sincosf, float, (sincosf(x, &other, &y), other - y))

#define CASE(name, real, expression)         \
    WEFT_KERNEL void try_##name(void) {      \
        for (int i = 0; i < COUNT; i++) {    \
            real x = xs[i], y = ys[i], other; \
            int n;                           \
            results[i] = expression;         \
        }                                    \
    }
CASES
#undef CASE

static const double edges[] = {0, 1, 2, 0.5, 2.5, 3, 28, 50.5, 171.5, 1.0001, 2.0001, 26.9, 0x1p-1074, 0x1p-1030, 0x1p-149,
                               0x1p-70, 0x1p41, 0x1p63, 0x1p90, DBL_MAX, INFINITY, NAN};
enum { EDGES = sizeof edges / sizeof *edges };

static double pick(int i) {
    double size = i < EDGES ? edges[i] : i % 3 ? drand48() * (i % 3 == 1 ? 4 : 200) : ldexp(drand48(), lrand48() % 160 - 80);
    return lrand48() % 2 ? -size : size;
}

int main(void) {
    for (int i = 0; i < COUNT; i++) xs[i] = pick(i), ys[i] = pick(lrand48() % (3 * EDGES));
    for (int i = 0; i < EDGES; i++) xs[EDGES + i] = -xs[i];
#define CASE(name, real, expression) \
    try_##name();                    \
    for (int i = 0; i < COUNT; i++) printf(#name "(%a, %a) = %a\n", xs[i], ys[i], results[i]);
    CASES
}
