// Every text against every format, then standard input.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "show.h"

static const char *texts[] = {
    "",     "  ",    "12 34", " -7,8",  "+",   "0x1F z", "017",  "089",    "99999999999999999999", "-1",
    "1.5e3x", ".5.5", ".",    "-inf",   "nan", "infinity!", "0x1.8p1", "abc]-d ef", "% 5", "1e400",
    "1e",   "1e+x",  "1ex",   "0x",     "0xg", "-0x",    "0x.",  "0x.p1",  "0x1p",  "0x1p+z", ".e1", "-", "-.", "+-1",
    "in",   "infi",  "infinit", "infx", "na",  "nanx",   "(nil)", "(NIL) 3", "(ni", "1,000", "\xff\x80 a", "z-a",
    "name", "item",  "nan(1)", "infinite",
};
static const char *formats[] = {
    "%d%n",    "%d %d",   "%d,%d",  "%2d%n",  "%hhd",      "%hu",      "%ld",       "%lu",     "%i%n",
    "%x%n",    "%o%n",    "%*d%d",  "%f%n",   "%lf%n",     "%3lf%n",   "%le%lg",    "%s%s",    "%2s%n",
    "%c%c",    " %c",     "%3c",    "%n",     "%[a-c]%n",  "%[^ ,]%n", "%[]a-c-]%n", "%[^]]%n", "%%%d",
    "12%d",    "%2$d %1$d", "%p",
    "%*d%*d",  "%*s%n",   "%*c%d",  "%d %n",  "%n%d",      " ",        "%1d%n",     "%1i%n",   "%2x%n",
    "%2i%n",   "%1f%n",   "%2f%n",  "%4lf%n", "%'d%n",     "%'*d%n",   "%0d%n",     "%zu%hhn", "%qd%ln",
    "%[z-a]%n", "%[-a]%n", "%[^-]%n", "%[a-c-e]%n", "%[0-9-+]%n", "%2[^\n]%n", "%d%%", "%p%n", "%3p%n",
};

static int throughVaList(const char *text, const char *format, ...) {
  va_list list;
  va_start(list, format);
  int count = vsscanf(text, format, list);
  va_end(list);
  return count;
}

// A stream shows how much a failed conversion uses up.
static void leftovers(void) {
  static const char *conversions[] = {"%*d", "%*2d", "%*i", "%*x", "%*f", "%*3f", "%*p", "%*4p", "%*2c", "%*[0-9]", "1e"};
  for (int t = 0; t < COUNT(texts); t++) {
    FILE *f = fopen("text", "w+");
    fputs(texts[t], f);
    for (int i = 0; i < COUNT(conversions); i++) {
      rewind(f);
      int count = fscanf(f, conversions[i], NULL);
      printf("'%s' '%s': %d, at %ld, end %d\n", conversions[i], texts[t], count, ftell(f), feof(f));
    }
    fclose(f);
  }
}

int main(void) {
  leftovers();
  for (int f = 0; f < COUNT(formats); f++) {
    for (int t = 0; t < COUNT(texts); t++) {
      unsigned long first[4], second[4];
      memset(first, 0xee, sizeof first);
      memset(second, 0xee, sizeof second);
      int count = throughVaList(texts[t], formats[f], first, second);
      printf("'%s' '%s': %d %lx %lx\n", formats[f], texts[t], count, first[0], second[0]);
    }
  }
  char *word, line[32];
  printf("%d", sscanf(" allocated text", "%ms", &word));
  puts(word);
  free(word);

  int a, b;
  double x;
  printf("%d", scanf("%d %d", &a, &b));
  printf("%d", fscanf(stdin, "%lf", &x));
  printf("%d", scanf("%d", &a));
  printf(" %d %d %g\n", a, b, x);
  while (fgets(line, 8, stdin)) printf("<%s>", line);
  printf("%d %d\n", scanf("%d", &a), feof(stdin));
}
