#include "filter.h"

void fir(const int *samples, const int *weights, int *filtered, int count) {
    for (int i = 0; i + TAPS <= count; i++) {
        int sum = 0;
        for (int tap = 0; tap < TAPS; tap++)
            sum += samples[i + tap] * weights[tap];
        filtered[i] = sum;
    }
}
