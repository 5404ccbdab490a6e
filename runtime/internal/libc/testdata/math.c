// Each function of libm is wired to the right computation, in both precisions.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdio.h>

#define ONE(fn) printf(#fn " %.12g %.4g\n", (double)fn(x), (double)fn##f(x))
#define TWO(fn) printf(#fn " %.12g %.4g\n", fn(x, y), fn##f(x, y))

static void evaluate(double x, double y) {
  ONE(sin); ONE(cos); ONE(tan); ONE(asin); ONE(acos); ONE(atan); TWO(atan2);
  ONE(sinh); ONE(cosh); ONE(tanh); ONE(asinh); ONE(acosh); ONE(atanh);
  ONE(exp); ONE(exp2); ONE(exp10); ONE(expm1); ONE(log); ONE(log2); ONE(log10); ONE(log1p);
  TWO(pow); ONE(sqrt); ONE(cbrt); TWO(hypot); ONE(erf); ONE(erfc); ONE(lgamma); ONE(tgamma);
  ONE(floor); ONE(ceil); ONE(trunc); ONE(round); ONE(rint); ONE(nearbyint);
  if (isfinite(x)) ONE(lround), ONE(llrint);
  ONE(fabs); ONE(logb); ONE(ilogb); ONE(finite);
  TWO(fmod); TWO(remainder); TWO(fmin); TWO(fmax); TWO(fdim); TWO(copysign);

  int exponent;
  double whole, sine, cosine;
  float wholeFloat;
  printf("%a %a %a %a\n", ldexp(x, -3), scalbnf(x, 4), nextafter(x, y), nextafterf(x, y));
  printf("%a %a %a ", frexp(x, &exponent), modf(x, &whole), modff(x, &wholeFloat));
  sincos(x, &sine, &cosine);
  printf("%d %a %a %.12g %.12g %a\n", exponent, whole, wholeFloat, sine, cosine, fma(x, y, 0.1));
  printf("%d %d %d\n", __fpclassify(x), __isinf(x), !__isnanf(x));
}

// The manual pages fix these results, but not the sign of a NaN.
#define SPECIAL(fn, ...) printf(#fn " %.12g %.4g\n", plain(fn(__VA_ARGS__)), plain(fn##f(__VA_ARGS__)))
static double plain(double x) { return isnan(x) ? NAN : x; }

static void special_values(void) {
  static volatile double values[] = {0.0, -0.0, 1, -1, 2, -2, 5e-324, 1e308, -1e308, INFINITY, -INFINITY, NAN};
  const int count = sizeof values / sizeof *values;
  for (int i = 0; i < count; i++) {
    double x = values[i];
    SPECIAL(sin, x); SPECIAL(cos, x); SPECIAL(tan, x); SPECIAL(asin, x); SPECIAL(acos, x); SPECIAL(atan, x);
    SPECIAL(sinh, x); SPECIAL(cosh, x); SPECIAL(tanh, x); SPECIAL(asinh, x); SPECIAL(acosh, x); SPECIAL(atanh, x);
    for (int j = 0; j < count; j++) SPECIAL(atan2, x, values[j]);
  }
}

int main(void) {
  special_values();
  static volatile double values[] = {0, 0.3, -0.7, 2.5, -3.25, 11.1, INFINITY, 1.75};
  for (int i = 0; i < 7; i++) evaluate(values[i], values[i + 1]);
  printf("%g\n", fdim(values[6], values[6]));

  double (*volatile functions[])(double) = {sqrt, log, exp, acos, logb};
  for (int i = 0; i < 5; i++) {
    for (int x = -1; x < 900; x += x > 0 ? 800 : 1) {
      errno = 0;
      functions[i](x);
      printf("%d ", errno);
    }
  }
}
