// The functions of math.h that are not operations of a fabric.
#include "wide.h"

static double Cbrt(double x) {
    return x == 0 || !isFinite(x) ? x : copysign(roundedExp(over(logarithm(widen(fabs(x))), 3)), x);
}

static double Expm1(double x) {
    if (x != x || fabs(x) < TINY * TINY) return x;
    if (x > 50) return exp(x);
    if (x < -50) return -1;
    reduced power = reduceExp(widen(x));
    wide base = scale(power.base, powerOfTwo(power.exponent));
    return add(plus(base, -1), mul(base, power.excess)).hi;
}

static double Log1p(double x) {
    if (fabs(x) < TINY * TINY) return x;
    return x <= -1 || !isFinite(x) ? log(1 + x) : logarithm(sum(1, x)).hi;
}

APART double inverseHyperbolic(double x, double offset) {
    if (!isFinite(x)) return x;
    wide result = logarithm(x > HUGE ? widen(x) : plus(root(plus(product(x, x), offset)), x));
    return x > HUGE ? add(result, weft_constants.ln2).hi : result.hi;
}

static double Asinh(double x) { return fabs(x) < TINY ? x : copysign(inverseHyperbolic(fabs(x), 1), x); }
static double Acosh(double x) { return x < 1 ? NAN : inverseHyperbolic(x, -1); }

static double Atanh(double x) {
    if (fabs(x) < TINY) return x;
    if (fabs(x) < 1) return logarithm(divide(sum(1, x), sum(1, -x))).hi / 2;
    return fabs(x) == 1 ? copysign(INFINITY, x) : NAN;
}

static double Hypot(double x, double y) {
    if (fabs(x) == INFINITY || fabs(y) == INFINITY) return INFINITY;
    if (x != x || y != y) return NAN;
    int exponent = split(fabs(x) > fabs(y) ? x : y).exponent;
    x = ldexp(x, -exponent), y = ldexp(y, -exponent);
    return roundScaled(root(add(product(x, x), product(y, y))), exponent);
}

static double Remainder(double x, double y) {
    if (!isFinite(x) || y != y || y == 0) return NAN;
    double size = fabs(y), rest = fabs(size <= __DBL_MAX__ / 2 ? fmod(x, size + size) : x);
    if (rest + rest > size) {
        rest -= size;
        if (rest + rest >= size) rest -= size;
    }
    return __builtin_signbit(x) ? -rest : rest;
}

APART double erfcTail(double x) {
    x = smaller(x, 28);
    wide denominator = widen(x);
    for (int n = 48; n > 0; n--) denominator = plus(divide(widen(n / 2.0), denominator), x);
    reduced power = reduceExp(product(x, -x));
    return roundScaled(divide(mantissaOf(power), mul(denominator, weft_constants.rootPi)), power.exponent);
}

APART wide erfSeries(double x) {
    wide ratio = product(x, -x), total = widen(x), term = total;
    for (double n = 1; fabs(term.hi) > 0x1p-100 * fabs(total.hi); n++) {
        term = mul(term, over(times(ratio, n - 0.5), n * (n + 0.5)));
        total = add(total, term);
    }
    return divide(scale(total, 2), weft_constants.rootPi);
}

static double Erf(double x) {
    double size = fabs(x);
    if (size < 0x1p-900) return copysign(roundScaled(divide(widen(x * 0x1p200), weft_constants.rootPi), 1 - 200), x);
    return copysign(size >= 3 ? 1 - erfcTail(size) : erfSeries(size).hi, x);
}

static double Erfc(double x) {
    if (fabs(x) >= 3) {
        double tail = erfcTail(fabs(x));
        return x > 0 ? tail : plus(sum(1, -tail), 1).hi;
    }
    wide erf = erfSeries(fabs(x));
    return x < 0 ? plus(erf, 1).hi : sub(widen(1), erf).hi;
}

static wide logGammaOfPositive(double x) {
    wide z = widen(x), raisedBy = widen(1);
    for (; z.hi < 20; z = plus(z, 1)) raisedBy = mul(raisedBy, z);
    wide inverse = divide(widen(1), z);
    double square = inverse.hi * inverse.hi;
    double polynomial = fma(fma(fma(-3617. / 10200, square, 1. / 13), square, -691. / 30030), square, 1. / 99);
    polynomial = fma(fma(fma(polynomial, square, -1. / 140), square, 1. / 105), square, -1. / 30);
    wide stirling = add(sub(mul(plus(z, -0.5), logarithm(z)), z), weft_constants.halfLogTwoPi);
    return sub(add(stirling, over(oddSeries(inverse, polynomial), 12)), logarithm(raisedBy));
}

typedef struct {
    wide value;
    double sign;
} signedLog;

__attribute__((always_inline)) static signedLog logGamma(double x) {
    if (fabs(x) < TINY * TINY) return (signedLog){neg(logarithm(widen(fabs(x)))), x};
    wide ofSize = logGammaOfPositive(fabs(x)), pi = weft_constants.pi;
    if (x > 0) return (signedLog){ofSize, 1};
    double halfTurns = fmod(x, 2), steps = nearestInteger(halfTurns * 256);
    wide s = sine(steps, times(pi, fma(steps, -1. / 256, halfTurns)));
    return (signedLog){sub(logarithm(divide(pi, times(s, copysign(x, s.hi)))), ofSize), s.hi};
}

static int isPole(double x) { return x <= 0 && x == trunc(x); }

APART wide logGammaNearOne(double x) {
    const wide euler = {0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58};
    // The coefficients are zeta(n) / n.
    double tail = fma(fma(0.16955717699740818995, x, -0.20738555102867398527), x, 0.27058080842778454788);
    tail = fma(fma(tail, x, -0.40068563438653142847), x, 0.82246703342411321824);
    return times(sub(product(tail, x), euler), x);
}

static double Lgamma(double x) {
    if (isPole(x) || !isFinite(x)) return fabs(x) + INFINITY;
    if (x == 1 || x == 2) return 0;
    if (fabs(x - 1) < 0x1p-11) return logGammaNearOne(x - 1).hi;
    if (fabs(x - 2) < 0x1p-11) return add(logGammaNearOne(x - 2), logarithm(widen(x - 1))).hi;
    if (x > HUGE * HUGE) return roundScaled(times(plus(logarithm(widen(x)), -1), split(x).fraction), split(x).exponent);
    return logGamma(x).value.hi;
}

static double Tgamma(double x) {
    if (x == 0) return 1 / x;
    if (isPole(x) || x != x) return NAN;
    if (x > 172) return INFINITY;
    signedLog gamma = logGamma(x);
    double rough = gamma.value.hi;
    return copysign(rough > 1100 ? INFINITY : rough < -1100 ? 0 : roundedExp(times(gamma.value, 1)), gamma.sign);
}

// choose gives an argument that is a NaN, or else the NaN that glibc gives outside the domain.
static double choose(double result, double x, double y, double invalid) {
    return result == result ? result : x != x ? x : y != y ? y : invalid;
}

#define UNARY(name, compute, invalid)                                                                   \
    __attribute__((noinline)) double name(double x) { return x != x ? x : choose(compute(x), 0, 0, invalid); } \
    float name##f(float x) { return name(x); }
UNARY(cbrt, Cbrt, -NAN)
UNARY(expm1, Expm1, -NAN)
UNARY(log1p, Log1p, -NAN)
UNARY(asinh, Asinh, -NAN)
UNARY(acosh, Acosh, -NAN)
UNARY(atanh, Atanh, -NAN)
UNARY(erf, Erf, -NAN)
UNARY(erfc, Erfc, -NAN)
UNARY(lgamma, Lgamma, -NAN)
UNARY(tgamma, Tgamma, NAN)

#define BINARY(name, compute)                                                                            \
    __attribute__((noinline)) double name(double x, double y) { return choose(compute(x, y), x, y, -NAN); } \
    float name##f(float x, float y) { return name(x, y); }
BINARY(hypot, Hypot)
BINARY(remainder, Remainder)

static long toLong(double whole) { return fabs(whole) < 0x1p63 ? (long)whole : -__LONG_MAX__ - 1; }

// EXACT defines, for one type, the functions that need no approximation.
#define EXACT(real, f, integer, least)                                                                 \
    long lround##f(real x) { return toLong(round(x)); }                                                \
    long llround##f(real x) { return toLong(round(x)); }                                               \
    long lrint##f(real x) { return toLong(rint(x)); }                                                  \
    long llrint##f(real x) { return toLong(rint(x)); }                                                 \
    real scalbn##f(real x, int n) { return ldexp(x, n); }                                              \
    real fdim##f(real x, real y) { return x <= y ? 0 : x - y; }                                        \
    real logb##f(real x) { return x != x ? x : x == 0 ? -INFINITY : isFinite(x) ? split(x).exponent - 1 : INFINITY; } \
    int ilogb##f(real x) { return x != x || x == 0 ? -__INT_MAX__ - 1 : isFinite(x) ? split(x).exponent - 1 : __INT_MAX__; } \
    real frexp##f(real x, int *exponent) {                                                             \
        parts p = split(x);                                                                            \
        *exponent = p.exponent;                                                                        \
        return p.fraction;                                                                             \
    }                                                                                                  \
    real modf##f(real x, real *whole) {                                                                \
        *whole = trunc(x);                                                                             \
        return x != x ? x : copysign(isFinite(x) ? x - trunc(x) : 0, x);                               \
    }                                                                                                  \
    real nextafter##f(real x, real y) {                                                                \
        if (x != x) return x;                                                                          \
        if (y != y || x == y) return y;                                                                \
        if (x == 0) return copysign(least, y);                                                         \
        return __builtin_bit_cast(real, __builtin_bit_cast(integer, x) + ((y > x) == (x > 0) ? 1 : -1)); \
    }
EXACT(double, , long, __DBL_DENORM_MIN__)
EXACT(float, f, int, __FLT_DENORM_MIN__)

float sinf(float), cosf(float);
void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
