// Finance: a binomial tree of option prices, folded in place.
#include "data.h"

void kernel(int steps, double up, double down, double *value) {
    for (int level = steps; level > 0; level--)
        for (int i = 0; i < level; i++)
            value[i] = up * value[i + 1] + down * value[i];
}

int main(void) {
    ARRAY(double, value, 301, FRACTION);
    kernel(300, 0.51, 0.48, value);
    show(value, sizeof(double) * 301);
}
