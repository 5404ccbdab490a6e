// Games: Conway's life on a torus.
#include "data.h"

void kernel(int n, int generations, uint8_t *now, uint8_t *next) {
    for (int g = 0; g < generations; g++) {
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++) {
                int around = -now[y * n + x];
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        around += now[(y + dy + n) % n * n + (x + dx + n) % n];
                next[y * n + x] = around == 3 || (around == 2 && now[y * n + x]);
            }
        uint8_t *old = now;
        now = next;
        next = old;
    }
}

int main(void) {
    ARRAY(uint8_t, now, 40 * 40, random_below(2));
    ARRAY(uint8_t, next, 40 * 40, 0);
    kernel(40, 4, now, next);
    show(now, 40 * 40);
}
