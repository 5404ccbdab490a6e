// Databases: a filtered sum over columns.
#include "data.h"

struct table {
    size_t rows;
    const int *date, *quantity;
    const long *price;
};

long kernel(const struct table *t, int from, int to) {
    long revenue = 0;
    for (size_t row = 0; row < t->rows; row++)
        if (t->date[row] >= from && t->date[row] < to && t->quantity[row] < 24)
            revenue += t->price[row] * t->quantity[row];
    return revenue;
}

int main(void) {
    ARRAY(int, date, 20000, random_below(1000));
    ARRAY(int, quantity, 20000, random_below(50));
    ARRAY(long, price, 20000, random_below(10000));
    printf("%ld\n", kernel(&(struct table){20000, date, quantity, price}, 200, 700));
}
