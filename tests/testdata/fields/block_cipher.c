// Cryptography: 32 rounds of XTEA on each block.
#include "data.h"

void kernel(size_t blocks, uint32_t *data, const uint32_t *key) {
    for (size_t b = 0; b < blocks; b++) {
        uint32_t left = data[2 * b], right = data[2 * b + 1], sum = 0;
        for (int round = 0; round < 32; round++) {
            left += ((right << 4 ^ right >> 5) + right) ^ (sum + key[sum & 3]);
            sum += 0x9e3779b9;
            right += ((left << 4 ^ left >> 5) + left) ^ (sum + key[sum >> 11 & 3]);
        }
        data[2 * b] = left;
        data[2 * b + 1] = right;
    }
}

int main(void) {
    ARRAY(uint32_t, data, 1200, random_below(-1));
    ARRAY(uint32_t, key, 4, random_below(-1));
    kernel(600, data, key);
    show(data, sizeof(uint32_t) * 1200);
}
