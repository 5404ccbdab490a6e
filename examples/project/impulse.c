// A second program with the same filter: the response to one impulse is the weights in reverse.
#include <stdio.h>

#include "filter.h"

int main(void) {
    enum { COUNT = 2 * TAPS - 1 };
    int weights[TAPS], samples[COUNT] = {[TAPS - 1] = 1}, filtered[TAPS];
    for (int tap = 0; tap < TAPS; tap++)
        weights[tap] = tap + 1;
    fir(samples, weights, filtered, COUNT);
    printf("response: %d down to %d\n", filtered[0], filtered[TAPS - 1]);
}
