// Conversions and shifts that are out of range give what clang's code gives on x86-64.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { RESULTS = 16 };

__attribute__((noinline)) void kernel(double x, unsigned count, uint64_t word, volatile uint64_t *out) {
  out[0] = (int8_t)x;
  out[1] = (uint8_t)x;
  out[2] = (int16_t)x;
  out[3] = (uint16_t)x;
  out[4] = (int32_t)x;
  out[5] = (uint32_t)x;
  out[6] = (int64_t)x;
  out[7] = (uint64_t)x;
  out[8] = (int32_t)(float)x;
  out[9] = (uint64_t)(float)x;
  out[10] = (uint32_t)word << count;
  out[11] = (uint32_t)word >> count;
  out[12] = (int32_t)word >> count;
  out[13] = word << count;
  out[14] = word >> count;
  out[15] = (int64_t)word >> count;
}

static volatile double numbers[] = {350, -3.5, 70000.9, 0x1p31, -0x1p31 - 1, 5e9, 0x1p63, 1.5e19, 0x1p64, -1e19, INFINITY, NAN};
static volatile unsigned counts[] = {0, 31, 32, 33, 63, 64, 65, 100, 255, 256, 0x80000001, 0xffffffff};

int main(void) {
  for (int i = 0; i < 12; i++) {
    volatile uint64_t word = 0xfedcba9887654321, out[RESULTS];
    kernel(numbers[i], counts[i], word, out);
    for (int j = 0; j < RESULTS; j++) printf("%llx%c", (unsigned long long)out[j], j == RESULTS - 1 ? '\n' : ' ');
  }
}
