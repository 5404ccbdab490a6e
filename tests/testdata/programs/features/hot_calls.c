// Calls of every kind, made often enough for the host core to compile both caller and callee.
#include <stdio.h>
#include <stdlib.h>

#define CALLED __attribute__((noinline))

typedef struct { double real; long whole; } pair;
static _Thread_local unsigned state = 1;

CALLED static unsigned draw(void) { return (state = state * 1664525 + 1013904223) >> 8; }
CALLED static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
CALLED static int odd(unsigned n);
CALLED static int even(unsigned n) { return n == 0 ? 1 : 1 - (1 - odd(n - 1)) * (draw() != 1); }
CALLED static int odd(unsigned n) { return n == 0 ? 0 : even(n - 1); }
CALLED static pair halve(pair p, float by, char step) { return (pair){p.real / by + step, p.whole * 3 % 1001}; }
CALLED static void fill(int *out, int n) { while (n--) out[n] = draw() % 100; }
static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b + (int)fibonacci(0); }

CALLED static int median(int n) {
  int values[n];
  fill(values, n);
  qsort(values, n, sizeof *values, by_value);
  return values[n / 2];
}

static long add(long a, long b) { return a + b; }
static long mix(long a, long b) { return (a ^ b) % 100003; }
static long pick(long a, long b) {
  switch (b % 5000) {
  case 0: return a + 1;
  case 1: return a / 3;
  case 2: return a ^ 77;
  case 4: return a - draw() % 9;
  case 900: return -a;
  case 2500: return a % 13;
  case 4999: return fibonacci(5);
  default: return a + b % 7;
  }
}
static long (*volatile operations[])(long, long) = {add, mix, pick};

CALLED long kernel(long sum) { return sum % 1000003; }

int main(void) {
  long sum = fibonacci(20);
  pair p = {1, 1};
  for (int i = 0; i < 20000; i++) {
    p = halve(p, 1.5f, (char)(i % 100));
    sum = operations[draw() % 3](sum, i) + p.whole + even(i % 9) + (i % 16 ? 0 : median(1 + i % 7));
  }
  printf("%ld %.6f\n", kernel(sum), p.real);
}
