// Photography: colour to grey, walking pointers.
#include "data.h"

void kernel(const uint8_t *rgb, const uint8_t *end, uint8_t *grey) {
    while (rgb != end) {
        *grey++ = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8;
        rgb += 3;
    }
}

int main(void) {
    ARRAY(uint8_t, rgb, 3 * 20000, random_below(256));
    ARRAY(uint8_t, grey, 20000, 0);
    kernel(rgb, rgb + 3 * 20000, grey);
    show(grey, 20000);
}
