// Speech: the likeliest path through a hidden Markov model.
#include "data.h"

void kernel(int states, int steps, const float *move, const float *emit, float *score) {
    for (int t = 1; t < steps; t++)
        for (int to = 0; to < states; to++) {
            float best = -1e30f;
            for (int from = 0; from < states; from++) {
                float candidate = score[(t - 1) * states + from] + move[from * states + to];
                if (candidate > best)
                    best = candidate;
            }
            score[t * states + to] = best + emit[t * states + to];
        }
}

int main(void) {
    ARRAY(float, move, 40 * 40, -FRACTION);
    ARRAY(float, emit, 40 * 40, -FRACTION);
    ARRAY(float, score, 40 * 40, 0);
    kernel(40, 40, move, emit, score);
    show(score, sizeof(float) * 40 * 40);
}
