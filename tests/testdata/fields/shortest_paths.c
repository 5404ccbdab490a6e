// Logistics: Floyd and Warshall's distances between all pairs.
#include "data.h"

void kernel(int n, int distance[n][n]) {
    for (int via = 0; via < n; via++)
        for (int from = 0; from < n; from++)
            for (int to = 0; to < n; to++)
                if (distance[from][via] + distance[via][to] < distance[from][to])
                    distance[from][to] = distance[from][via] + distance[via][to];
}

int main(void) {
    ARRAY(int, distance, 36 * 36, 1 + random_below(1000));
    kernel(36, (int(*)[36])distance);
    show(distance, sizeof(int) * 36 * 36);
}
