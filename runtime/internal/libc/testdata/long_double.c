#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const texts[] = {
  "0", "-0.0", "1", "0.1", "-2.5", "3.5", "15.5", "0xf.ffffffffffffffep0", "123456789.987654321e-3x", "999999.5", "1e+",
  "18446744073709551617", "18446744073709551619", "18446744073709551617.000000000000000000000001", "1e400", "1e-400",
  "1.18973149535723176502e4932", "1.2e4932", "3.3621031431120935063e-4932", "1e-4940", "0x1p-16445", "0x1p-16446",
  "0x1.0001p-16446", "1e-99999999999", "1e99999999999", "-inf", "nan", "-nan", "-", ".", " +.5",
  "0x1.fffffffffffffffep-16383", "0x1.ffffffffffffffffp-16383",
};

static void convert(const char *text) {
  char *end;
  errno = 0;
  long double x = strtold(text, &end), scanned = 7;
  printf("%La %d %d", x, (int)(end - text), errno);
  printf(" %d", sscanf(text, "%Lf", &scanned));
  printf(" %LA %.0La %.3La %#.20La %Lg %.21Lg %#.0Le %+.30LE", scanned, x, x, x, x, x, x, x);
  printf(" %012.1Lf %-9.0LF|\n", x, x);
}

// The last digits are left out, since glibc does not always round these functions correctly.
static void transcend(long double x, long double y) {
  printf("%.16Lg %.16Lg %.16Lg ", logl(x), log2l(x), log10l(x));
  printf("%.16Lg %.16Lg %.16Lg %.16Lg\n", expl(y), exp2l(y), exp10l(y), powl(x, y));
}

int main(void) {
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) convert(texts[i]);
  static char halfway[13000] = "18446744073709551617.";
  memset(halfway + strlen(halfway), '0', 12900);
  convert(halfway);
  convert(strcat(halfway, "1"));

  printf("%d %Lg %g %d %d %d %d %d %Lg %d %Lg\n", 1, 2.L, 3., 4, 5, 6, 7, 8, 9.L, 10, 11.L);
  printf("%4$d %3$Lg %2$*1$g %6$s %5$g\n", 5, 2., 3.L, 4, 5., "six");

  static volatile long double numbers[] = {0, -0.L, 1, -1, 2, -2, 3, -3, .5, -.5, 10, 0.1L, 1 + LDBL_EPSILON, 1000.25, -16400,
                                           11356, LDBL_MAX, LDBL_MIN / 8, INFINITY, -INFINITY};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    for (size_t k = 0; k < sizeof numbers / sizeof *numbers; k++) transcend(numbers[i], numbers[k]);
  printf("%La %La %La %La\n", powl(numbers[10], 27), log10l(numbers[2]), log2l(numbers[17]), logl(numbers[4]));
}
