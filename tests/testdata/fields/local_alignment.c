// Genomics: Smith-Waterman scores, in a table of rows.
#include "data.h"

static int most(int a, int b) { return a > b ? a : b; }

int kernel(int n, int m, const char *a, const char *b, int **score) {
    int best = 0;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int diagonal = score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1);
            score[i][j] = most(most(diagonal, 0), most(score[i - 1][j], score[i][j - 1]) - 2);
            best = most(best, score[i][j]);
        }
    return best;
}

int main(void) {
    ARRAY(char, a, 200, random_below(4));
    ARRAY(char, b, 250, random_below(4));
    ARRAY(int *, score, 201, calloc(251, sizeof(int)));
    printf("%d\n", kernel(200, 250, a, b, score));
    show(score[200], sizeof(int) * 251);
}
