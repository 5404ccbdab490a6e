// Fluid dynamics: Thomas's algorithm on many systems.
#include "data.h"

void kernel(int systems, int n, const double *below, double *diagonal, const double *above, double *x) {
    for (int s = 0; s < systems; s++) {
        double *d = diagonal + s * n, *r = x + s * n;
        for (int i = 1; i < n; i++) {
            double factor = below[i] / d[i - 1];
            d[i] -= factor * above[i - 1];
            r[i] -= factor * r[i - 1];
        }
        r[n - 1] /= d[n - 1];
        for (int i = n - 2; i >= 0; i--)
            r[i] = (r[i] - above[i] * r[i + 1]) / d[i];
    }
}

int main(void) {
    ARRAY(double, below, 100, FRACTION);
    ARRAY(double, above, 100, FRACTION);
    ARRAY(double, diagonal, 96 * 100, 3 + FRACTION);
    ARRAY(double, x, 96 * 100, FRACTION);
    kernel(96, 100, below, diagonal, above, x);
    show(x, sizeof(double) * 96 * 100);
}
