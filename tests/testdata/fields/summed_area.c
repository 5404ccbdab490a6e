// Vision: a table of sums over rectangles, with unsigned subscripts.
#include "data.h"

void kernel(unsigned width, unsigned height, const uint8_t *image, uint32_t *sums) {
    for (unsigned y = 1; y < height; y++)
        for (unsigned x = 1; x < width; x++)
            sums[y * width + x] = image[y * width + x] + sums[(y - 1) * width + x] + sums[y * width + x - 1] -
                                  sums[(y - 1) * width + x - 1];
}

int main(void) {
    ARRAY(uint8_t, image, 200 * 150, random_below(256));
    ARRAY(uint32_t, sums, 200 * 150, 0);
    kernel(200, 150, image, sums);
    show(sums, sizeof(uint32_t) * 200 * 150);
}
