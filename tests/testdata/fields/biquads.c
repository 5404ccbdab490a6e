// Audio: a recursive filter on each of several interleaved channels.
#include "data.h"

struct filter {
    float b0, b1, b2, a1, a2, z1, z2;
};

void kernel(int channels, int frames, struct filter *filters, const float *in, float *out) {
    for (int c = 0; c < channels; c++) {
        struct filter *f = &filters[c];
        for (int t = 0; t < frames; t++) {
            float x = in[t * channels + c], y = f->b0 * x + f->z1;
            f->z1 = f->b1 * x - f->a1 * y + f->z2;
            f->z2 = f->b2 * x - f->a2 * y;
            out[t * channels + c] = y;
        }
    }
}

int main(void) {
    ARRAY(float, coefficients, 7 * 24, FRACTION / 2);
    ARRAY(float, in, 24 * 1000, FRACTION);
    ARRAY(float, out, 24 * 1000, 0);
    kernel(24, 1000, (struct filter *)coefficients, in, out);
    show(out, sizeof(float) * 24 * 1000);
}
