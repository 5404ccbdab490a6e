// Number theory: the schoolbook product of two long numbers.
#include "data.h"

void kernel(int n, const uint32_t *a, const uint32_t *b, uint32_t *product) {
    for (int i = 0; i < n; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < n; j++) {
            carry += (uint64_t)a[i] * b[j] + product[i + j];
            product[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        product[i + n] = (uint32_t)carry;
    }
}

int main(void) {
    ARRAY(uint32_t, a, 160, random_below(-1));
    ARRAY(uint32_t, b, 160, random_below(-1));
    ARRAY(uint32_t, product, 320, 0);
    kernel(160, a, b, product);
    show(product, sizeof(uint32_t) * 320);
}
