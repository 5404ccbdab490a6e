// Multiplies each of N vectors with each other one. The macro N can be swept.
#include <stdio.h>

#ifndef N
#define N 32
#endif
enum { LENGTH = 40 };
static int vectors[N * LENGTH], products[N * N];

void kernel(const int *rows, int *result, int count, int length) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            int sum = 0;
            for (int k = 0; k < length; k++)
                sum += rows[i * length + k] * rows[j * length + k];
            result[i * count + j] = sum;
        }
}

int main(void) {
    for (int i = 0; i < N * LENGTH; i++)
        vectors[i] = (i & 7) - 3;
    kernel(vectors, products, N, LENGTH);
    printf("the first has the square %d\n", products[0]);
}
