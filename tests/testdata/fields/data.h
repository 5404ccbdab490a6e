// Seeded inputs and a checksum of outputs, for the programs in this folder.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t random_state = 88172645463325252u;

static inline uint32_t random_below(uint32_t limit) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (uint32_t)(random_state >> 20) % limit;
}

// ARRAY declares name as count new elements, each of which is value.
#define ARRAY(type, name, count, value)                 \
    type *name = (type *)malloc(sizeof(type) * (count)); \
    for (int i = 0; i < (count); i++)                    \
    name[i] = (value)

#define FRACTION (random_below(4096) / 4096.0)

static inline void show(const void *data, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 131 + ((const uint8_t *)data)[i];
    printf("%016llx\n", (unsigned long long)sum);
}
