// Machine learning: each row is normalised in place, by a function that takes an input and an output.
#include "data.h"

void kernel(int rows, int n, const float *in, float *out) {
    for (int r = 0; r < rows; r++, in += n, out += n) {
        float top = in[0], sum = 0;
        for (int i = 1; i < n; i++)
            top = in[i] > top ? in[i] : top;
        for (int i = 0; i < n; i++) {
            out[i] = 1 / (1 + (in[i] - top) * (in[i] - top));
            sum += out[i];
        }
        for (int i = 0; i < n; i++)
            out[i] /= sum;
    }
}

int main(void) {
    ARRAY(float, x, 100 * 100, FRACTION);
    kernel(100, 100, x, x);
    show(x, sizeof(float) * 100 * 100);
}
