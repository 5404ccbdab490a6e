// Complex division, at both ends of the range and on infinities, zeros and NaNs.
#include <complex.h>
#include <float.h>
#include <math.h>

#include "check.h"

static volatile double samples[] = {
    0.0, -0.0, 1.5, -0.1, 7e-17, 3e-310, DBL_MIN, -1e-40, 3e38, 1e291, -1e300, DBL_MAX, INFINITY, -INFINITY, NAN,
};

enum { COUNT = sizeof samples / sizeof *samples };

static void mix_part(double x) {
    if (x != x)
        mix(1);
    else
        mix_bytes(&x, sizeof x);
}

int main(void) {
    for (int i = 0; i < COUNT * COUNT; i++) {
        for (int k = 0; k < COUNT * COUNT; k++) {
            double complex x = __builtin_complex(samples[i / COUNT], samples[i % COUNT]);
            double complex y = __builtin_complex(samples[k / COUNT], samples[k % COUNT]);
            double complex wide = x / y;
            float complex narrow = (float complex)x / (float complex)y;
            mix_part(creal(wide));
            mix_part(cimag(wide));
            mix_part(crealf(narrow));
            mix_part(cimagf(narrow));
        }
    }
    report("quotients");
}
