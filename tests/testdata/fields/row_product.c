// Teaching code: a matrix product over structs with tables of rows.
#include "data.h"

struct matrix {
    int rows, cols;
    double **at;
};

void kernel(const struct matrix *a, const struct matrix *b, struct matrix *c) {
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < b->cols; j++)
            for (int k = 0; k < a->cols; k++)
                c->at[i][j] += a->at[i][k] * b->at[k][j];
}

static struct matrix make(int n) {
    ARRAY(double *, at, n, malloc(sizeof(double) * n));
    for (int i = 0; i < n * n; i++)
        at[i / n][i % n] = FRACTION;
    return (struct matrix){n, n, at};
}

int main(void) {
    struct matrix a = make(40), b = make(40), c = make(40);
    kernel(&a, &b, &c);
    for (int i = 0; i < 40; i += 13)
        show(c.at[i], sizeof(double) * 40);
}
