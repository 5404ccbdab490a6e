// Video: sums of absolute differences between a block and its candidates.
#include "data.h"

void kernel(int range, int stride, const uint8_t *block, const uint8_t *frame, int *cost) {
    for (int dy = 0; dy < range; dy++)
        for (int dx = 0; dx < range; dx++) {
            int sum = 0;
            for (int y = 0; y < 8; y++)
                for (int x = 0; x < 8; x++)
                    sum += abs(block[y * 8 + x] - frame[(dy + y) * stride + dx + x]);
            cost[dy * range + dx] = sum;
        }
}

int main(void) {
    ARRAY(uint8_t, block, 64, random_below(256));
    ARRAY(uint8_t, frame, 50 * 50, random_below(256));
    ARRAY(int, cost, 33 * 33, 0);
    kernel(33, 50, block, frame, cost);
    show(cost, sizeof(int) * 33 * 33);
}
