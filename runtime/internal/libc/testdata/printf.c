// Every combination of flags, width and precision, and each way to deliver text.
#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (int)(sizeof array / sizeof *array)

const char *integerForms[] = {"d", "hhd", "hi", "ld", "u", "hhu", "llu", "o", "x", "zX"};
const char *fields[] = {"", "12", ".0", ".1", "12.3", ".17"};
static const long integers[] = {0, 1, -1, 200, 70000, INT_MIN, LONG_MIN};
static const double floats[] = {0,   -0.0, 0.5,    1.5,     2.5,     -9.9996,  0.0001,    0.00001234,
                                1e5, 1e15, 5e-324, DBL_MIN, 1.96875, INFINITY, -INFINITY, NAN, -NAN};

static void convert(const char *flags, const char *field) {
  char format[32];
  for (int form = 0; form < COUNT(integerForms); form++) {
    sprintf(format, "[%%%s%s%s]", flags, field, integerForms[form]);
    for (int i = 0; i < COUNT(integers); i++) printf(format, integers[i]);
    puts(format);
  }
  for (const char *form = "fFeEgGaA"; *form; form++) {
    sprintf(format, "[%%%s%s%c]", flags, field, *form);
    for (int i = 0; i < COUNT(floats); i++) printf(format, floats[i]);
    puts(format);
  }
  sprintf(format, "[%%%s%ss]", flags, field);
  printf(format, "some text");
  printf(format, NULL);
  sprintf(format, "[%%%s%sp]", flags, field);
  printf(format, (void *)0xabc);
  printf(format, NULL);
  sprintf(format, "[%%%s%sc]\n", flags, field);
  printf(format, 'x');
}

static void throughVaList(const char *format, ...) {
  char text[64], *heap;
  va_list list;
  va_start(list, format);
  va_arg(list, int);
  va_list copies[4];
  for (int i = 0; i < 4; i++) va_copy(copies[i], list);
  vprintf(format, copies[0]);
  vfprintf(stderr, format, copies[1]);
  int length = vsprintf(text, format, copies[2]);
  printf("%d %s", length, text);
  length = vsnprintf(text, 5, format, copies[3]);
  printf("%d %s\n", length, text);
  length = vasprintf(&heap, format, list);
  printf("%d %s", length, heap);
  free(heap);
}

int main(void) {
  for (int set = 0; set < 32; set++) {
    char flags[6] = "", *end = flags;
    for (int i = 0; i < 5; i++)
      if (set >> i & 1) *end++ = "-+ #0"[i];
    for (int i = 0; i < COUNT(fields); i++) convert(flags, fields[i]);
  }
  printf("%*d|%*d|%.*f|%.*f|%%|%'d\n", 5, 1, -5, 2, 2, 3.0, -1, 4.0, 1234567);
  printf("%2$s %1$*3$d %2$.1s\n", 7, "two", 4);
  printf("%f %.40f %.0f %g %g\n", DBL_MAX, 0.1, 1e23, 999999.5, 0.00009999995);
  printf("%lc %ls %.2ls\n", 'w', L"wide", L"wide");
  printf("%d\n", printf("before %5lc after", 0x20ac));
  char cut[] = "unchanged";
  printf("%d %s\n", snprintf(cut, sizeof cut, "a%lsd", L"b\x20ac"), cut);
  errno = ENOENT;
  printf("%m\n");

  char unterminated[3] = {'a', 'b', 'c'}, small[4] = "xyz";
  printf("%.3s %d\n", unterminated, snprintf(NULL, 0, "%d", 12345));
  printf("%d %s\n", snprintf(small, 1, "%d", 12345), small);
  signed char shortCount;
  long longCount;
  printf("abc%hhn de%ln\n", &shortCount, &longCount);
  printf("%d %ld\n", shortCount, longCount);
  throughVaList("%d %.2f %s\n", 0, 1, 2.0, "three");
  fflush(stdout);
  dprintf(1, "%s\n", "direct");
  dprintf(1, "before %lc", 0x20ac);
}
