// Radio: a Fourier transform in place, with a table of twiddle factors.
#include "data.h"

void kernel(int n, double *re, double *im, const double *cosine, const double *sine) {
    for (int size = 2; size <= n; size *= 2)
        for (int start = 0; start < n; start += size)
            for (int k = 0; k < size / 2; k++) {
                int low = start + k, high = low + size / 2, turn = k * (n / size);
                double x = re[high] * cosine[turn] - im[high] * sine[turn];
                double y = re[high] * sine[turn] + im[high] * cosine[turn];
                re[high] = re[low] - x;
                im[high] = im[low] - y;
                re[low] += x;
                im[low] += y;
            }
}

int main(void) {
    ARRAY(double, re, 2048, FRACTION);
    ARRAY(double, im, 2048, FRACTION);
    ARRAY(double, cosine, 1024, FRACTION);
    ARRAY(double, sine, 1024, FRACTION);
    kernel(2048, re, im, cosine, sine);
    show(re, sizeof(double) * 2048);
}
