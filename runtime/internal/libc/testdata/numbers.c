// Conversions from text, integer helpers and random numbers.
#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *texts[] = {
    "", " ", "-", "0", "-0", " \t+42abc", "0x", "0xg", "0X1f", "-0x1F", "0777", "08", "zz", "101", "- 1",
    "2147483648", "9223372036854775807", "9223372036854775808", "-9223372036854775808",
    "-9223372036854775809", "18446744073709551615", "18446744073709551616", "-18446744073709551615",
    "1.", ".5", ".", "-.e1", "1e", "1e+", "1E-2x", "00.001", "1_000", "0x.8", "0x.", "0x1p", "0x1.8P+2",
    "1e308", "1e309", "1e39", "1e-40", "1e-310", "1e-400", "0e999999999999", "1e-99999999999", "0x1p-1074",
    "1.00000005960464477539062501", "9007199254740993", "2.2250738585072014e-308",
    "in", "INF", "-infinit", "Infinity", "nan", "-NaN", "nan()", "nan(x", "na",
};

#define SHOW(format, call) \
  do { \
    char *end = (char *)text; \
    errno = 0; \
    printf(" " format, call); \
    printf("/%d/%d", (int)(end - text), errno); \
  } while (0)

static void convert(const char *text) {
  static const int bases[] = {0, 2, 8, 10, 16, 36, 1, 37};
  printf("'%s'", text);
  for (int i = 0; i < 8; i++) {
    SHOW("%ld", strtol(text, &end, bases[i]));
    SHOW("%llu", strtoull(text, &end, bases[i]));
  }
  SHOW("%a", strtod(text, &end));
  SHOW("%a", strtof(text, &end));
  printf(" %d %ld %g %jd\n", atoi(text), atol(text), atof(text), strtoimax(text, NULL, 10));
}

// The exponent makes up for any number of digits.
static void convertLong(const char *start, int zeros, const char *end) {
  static char text[21000];
  strcpy(text, start);
  strcpy((char *)memset(text + strlen(start), '0', zeros) + zeros, end);
  printf("%a %a\n", strtod(text, NULL), strtof(text, NULL));
}

static void draw(void) {
  for (int i = 0; i < 40; i++) {
    printf("%d ", rand());
    printf("%ld ", random());
    printf("%a ", drand48());
    printf("%ld ", lrand48());
    printf("%ld\n", mrand48());
  }
}

int main(void) {
  for (unsigned i = 0; i < sizeof texts / sizeof *texts; i++) convert(texts[i]);
  // Just below the smallest normal double and float, to which they round.
  convert("2.2250738585072012e-308");
  convert("2.2250738585072013e-308");
  convert("0x1.fffffep-127");
  convert("0x1.ffffffp-127");
  convertLong("1", 900, "e-900");
  convertLong("9007199254740993", 20000, "1e-20001");
  convertLong("0.", 20000, "25e20001");
  convertLong("0x3", 5000, "p-20000");
  convertLong("0x.", 5000, "3p20000");

  draw();
  static const unsigned seeds[] = {0, 42, 0x7fffffff, 0x80000000, 0xffffffff};
  for (int i = 0; i < 5; i++) {
    unsigned seed = seeds[i];
    unsigned short state[3] = {seed, 2, 3};
    srand(seed);
    srand48(seed);
    draw();
    printf("%d ", rand_r(&seed));
    printf("%a ", erand48(state));
    printf("%ld ", nrand48(state));
    printf("%ld %u\n", jrand48(state), seed);
  }
  unsigned short *old = seed48((unsigned short[]){1, 2, 3});
  printf("%x %x %x %ld\n", old[0], old[1], old[2], lrand48());

  div_t small = div(-7, 2);
  ldiv_t large = ldiv(-70000000001, 20);
  printf("%d %d %ld %ld\n", small.quot, small.rem, large.quot, large.rem);
  printf("%d %ld %d %d %x %x\n", abs(-3), labs(-1L << 40), ffs(0), ffs(-8), htonl(0x1234), htons(0x1234));
}
