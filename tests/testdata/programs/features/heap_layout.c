// Pointers have the low bits of a native build: aligned as asked, and good for hashing.
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 500, BUCKETS = 2048 };

static void *table[BUCKETS], *blocks[BLOCKS];
char odd[3];
alignas(8192) char page[5];

static __attribute__((noinline)) uintptr_t misalignment(void *pointer, uintptr_t alignment) {
  volatile uintptr_t bits = (uintptr_t)pointer;
  return bits % alignment;
}

__attribute__((noinline)) long kernel(void **pointers, int count) {
  alignas(16384) char local[3];
  long probes = 1000000 * misalignment(local, 16384);
  for (int i = 0; i < count; i++) {
    unsigned bucket = ((uintptr_t)pointers[i] >> 4) % BUCKETS;
    while (probes++, table[bucket]) bucket = (bucket + 1) % BUCKETS;
    table[bucket] = pointers[i];
  }
  return probes;
}

int main(void) {
  for (int i = 0; i < BLOCKS; i++) blocks[i] = malloc(24);
  puts(kernel(blocks, BLOCKS) < 2 * BLOCKS ? "spread" : "clustered");

  alignas(512) char local[7];
  printf("misaligned by %d\n", (int)(misalignment(page, 8192) + misalignment(local, 512) + misalignment(aligned_alloc(256, 256), 256)));

  // Two blocks that grow in turn move only now and then.
  char *grown[2] = {0};
  int moves = 0, sum = 0;
  for (int i = 0; i < 6000; i++) {
    volatile uintptr_t before = (uintptr_t)grown[i % 2];
    grown[i % 2] = realloc(grown[i % 2], i / 2 + 1);
    grown[i % 2][i / 2] = i % 100;
    moves += before != (uintptr_t)grown[i % 2];
  }
  for (int i = 0; i < 3000; i++) sum += grown[0][i] + 2 * grown[1][i];
  printf("%s, sum %d\n", moves < 600 ? "mostly in place" : "moved", sum);
}
