// Operations research: the 0/1 knapsack, on one row that is swept downwards.
#include "data.h"

void kernel(int items, int capacity, const int *weight, const int *worth, int *best) {
    for (int i = 0; i < items; i++)
        for (int room = capacity; room >= weight[i]; room--)
            if (best[room - weight[i]] + worth[i] > best[room])
                best[room] = best[room - weight[i]] + worth[i];
}

int main(void) {
    ARRAY(int, weight, 60, 1 + random_below(90));
    ARRAY(int, worth, 60, random_below(500));
    ARRAY(int, best, 1001, 0);
    kernel(60, 1000, weight, worth, best);
    show(best, sizeof(int) * 1001);
}
