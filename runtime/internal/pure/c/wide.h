// Arithmetic on pairs of doubles. It follows ir/arith/internal/elementary step by step,
// which explains the methods, so that both round alike.

// weft makes instructions of these.
double fma(double, double, double), sqrt(double), fabs(double), copysign(double, double), ldexp(double, int);
double trunc(double), round(double), rint(double), fmod(double, double), exp(double), log(double), sin(double), cos(double);

#define INFINITY __builtin_inf()
#define NAN __builtin_nan("")
#define TINY 0x1p-30
#define HUGE 0x1p40
#define APART __attribute__((noinline)) static

typedef struct {
    double hi, lo;
} wide;

extern const wide weft_exp_table[128], weft_log_table[97], weft_sine_table[129];
extern const struct {
    wide pi, ln2, rootPi, halfLogTwoPi;
} weft_constants;

typedef unsigned long long word;
static word bitsOf(double x) { return __builtin_bit_cast(word, x); }
static double fromBits(word bits) { return __builtin_bit_cast(double, bits); }
static int isFinite(double x) { return fabs(x) <= __DBL_MAX__; }
static double smaller(double a, double b) { return a > b ? b : a; }

static wide widen(double x) { return (wide){x, 0}; }
static wide neg(wide a) { return (wide){-a.hi, -a.lo}; }
static wide scale(wide a, double factor) { return (wide){a.hi * factor, a.lo * factor}; }

static wide sum(double a, double b) {
    double hi = a + b, fromB = hi - a;
    return (wide){hi, (a - (hi - fromB)) + (b - fromB)};
}

static wide orderedSum(double a, double b) {
    double hi = a + b;
    return (wide){hi, b - (hi - a)};
}

static wide product(double a, double b) { return (wide){a * b, fma(a, b, -(a * b))}; }

APART wide add(wide a, wide b) {
    wide high = sum(a.hi, b.hi);
    return orderedSum(high.hi, high.lo + (a.lo + b.lo));
}

static wide sub(wide a, wide b) { return add(a, neg(b)); }

APART wide plus(wide a, double b) {
    wide high = sum(a.hi, b);
    return orderedSum(high.hi, high.lo + a.lo);
}

APART wide mul(wide a, wide b) {
    wide high = product(a.hi, b.hi);
    return orderedSum(high.hi, fma(a.hi, b.lo, fma(a.lo, b.hi, high.lo)));
}

APART wide times(wide a, double b) {
    wide high = product(a.hi, b);
    return orderedSum(high.hi, fma(a.lo, b, high.lo));
}

APART wide divide(wide a, wide b) {
    double quotient = a.hi / b.hi;
    return orderedSum(quotient, fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo) / b.hi);
}

static wide over(wide a, double b) { return divide(a, widen(b)); }

static wide root(wide a) {
    if (a.hi == 0) return a;
    double r = sqrt(a.hi);
    return orderedSum(r, (fma(-r, r, a.hi) + a.lo) / (r + r));
}

static double powerOfTwo(long exponent) { return fromBits((word)(exponent + 1023) << 52); }
static double nearestInteger(double x) { return x + 0x1.8p52 - 0x1.8p52; }

typedef struct {
    double fraction; // from 1/2 to 1 in size
    int exponent;
} parts;

APART parts split(double x) {
    if (x == 0 || !isFinite(x)) return (parts){x, 0};
    int subnormal = fabs(x) < __DBL_MIN__;
    word bits = bitsOf(subnormal ? x * 0x1p52 : x), field = 0x7ffull << 52;
    return (parts){fromBits((bits & ~field) | 1022ull << 52), (int)((bits & field) >> 52) - 1022 - 52 * subnormal};
}

APART double roundScaled(wide a, int exponent) {
    if (exponent > -1000 && exponent < 1000) return a.hi * powerOfTwo(exponent);
    double rounded = ldexp(a.hi, exponent), lost = a.hi - ldexp(rounded, -exponent);
    int wasTie = lost != 0 && fabs(lost) == ldexp(1, -1075 - exponent);
    return wasTie && a.lo != 0 && (lost > 0) == (a.lo > 0) ? rounded + copysign(__DBL_DENORM_MIN__, lost) : rounded;
}

// oddSeries takes the polynomial in the square of x.hi.
static wide oddSeries(wide x, double polynomial) {
    return orderedSum(x.hi, fma(polynomial * (x.hi * x.hi), fma(3, x.lo, x.hi), x.lo));
}

typedef struct {
    int exponent;
    wide base, excess;
} reduced;

__attribute__((always_inline)) static reduced reduceExp(wide x) {
    double steps = nearestInteger(x.hi * 0x1.71547652b82fep7);
    wide r = sub(x, times(weft_constants.ln2, steps / 128)), square = product(r.hi, r.hi);
    double polynomial = fma(fma(fma(fma(1. / 5040, r.hi, 1. / 720), r.hi, 1. / 120), r.hi, 1. / 24), r.hi, 1. / 6);
    wide secondOrder = {square.hi / 2, fma(r.hi, fma(polynomial, square.hi, r.lo), square.lo / 2)};
    return (reduced){(long)steps >> 7, weft_exp_table[(long)steps & 127], add(r, secondOrder)};
}

static wide mantissaOf(reduced power) { return add(power.base, mul(power.base, power.excess)); }

APART double roundedExp(wide x) {
    reduced power = reduceExp(x);
    return roundScaled(mantissaOf(power), power.exponent);
}

// logarithm needs a positive, finite x.
APART wide logarithm(wide x) {
    parts p = split(x.hi);
    if (p.fraction < 0.75) p = (parts){p.fraction + p.fraction, p.exponent - 1};
    wide mantissa = {p.fraction, x.lo != 0 ? ldexp(x.lo, -p.exponent) : 0};
    double step = nearestInteger(p.fraction * 128), centre = step / 128;
    wide s = divide(sum(mantissa.hi - centre, mantissa.lo), plus(mantissa, centre));
    double square = s.hi * s.hi;
    wide offCentre = scale(oddSeries(s, fma(fma(fma(1. / 9, square, 1. / 7), square, 1. / 5), square, 1. / 3)), 2);
    return add(add(times(weft_constants.ln2, p.exponent), weft_log_table[(long)step - 96]), offCentre);
}

static wide sineOfSteps(long steps) {
    long within = steps & 255;
    wide sine = weft_sine_table[within < 128 ? within : 256 - within];
    return steps & 256 ? neg(sine) : sine;
}

static wide sine(long steps, wide rest) {
    wide square = mul(rest, rest);
    double tail = fma(fma(1. / 40320, square.hi, -1. / 720), square.hi, 1. / 24) * square.hi, rough = rest.hi * rest.hi;
    wide cosineLessOne = {-square.hi / 2, fma(tail, square.hi, -square.lo / 2)};
    wide restSine = oddSeries(rest, fma(fma(-1. / 5040, rough, 1. / 120), rough, -1. / 6));
    wide stepSine = sineOfSteps(steps);
    return add(add(stepSine, mul(stepSine, cosineLessOne)), mul(sineOfSteps(steps + 128), restSine));
}
