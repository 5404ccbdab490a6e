// Chemistry: Lennard-Jones forces over neighbour lists, with all arrays in one struct.
#include "data.h"

enum { ATOMS = 256, NEIGHBOURS = 24 };

struct {
    double x[ATOMS], y[ATOMS], force_x[ATOMS], force_y[ATOMS];
    int near[ATOMS * NEIGHBOURS];
} system_state;

void kernel(const double *x, const double *y, const int *near, double *force_x, double *force_y) {
    for (int i = 0; i < ATOMS; i++) {
        double fx = 0, fy = 0;
        for (int k = 0; k < NEIGHBOURS; k++) {
            int j = near[i * NEIGHBOURS + k];
            double dx = x[i] - x[j], dy = y[i] - y[j], inverse = 1 / (dx * dx + dy * dy + 1);
            double sixth = inverse * inverse * inverse, pull = inverse * sixth * (1.5 * sixth - 2);
            fx += dx * pull;
            fy += dy * pull;
        }
        force_x[i] = fx;
        force_y[i] = fy;
    }
}

int main(void) {
    for (int i = 0; i < ATOMS * NEIGHBOURS; i++) {
        system_state.x[i % ATOMS] = FRACTION;
        system_state.y[i % ATOMS] = FRACTION;
        system_state.near[i] = random_below(ATOMS);
    }
    kernel(system_state.x, system_state.y, system_state.near, system_state.force_x, system_state.force_y);
    show(system_state.force_x, 2 * sizeof system_state.force_x);
}
