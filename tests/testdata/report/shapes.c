// Loops for the graph view. The argument chooses what runs.
#include <string.h>

#define APART __attribute__((noinline))

// The optimiser makes many copies of the inner loop.
APART void search(int n, const int *sorted, int queries, const int *wanted, int *place) {
    for (int q = 0; q < queries; q++) {
        int low = 0, high = n;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < wanted[q])
                low = middle + 1;
            else
                high = middle;
        }
        place[q] = low;
    }
}

// The slow arm sets the recurrence's bound, and no iteration takes it.
APART int rarely(int n, const int *data, int divisor) {
    int sum = 1;
    for (int i = 0; i < n; i++)
        if (data[i] < 0)
            sum = sum / divisor / data[i] + 7;
    return sum;
}

int sorted[64], wanted[2000], place[2000];
volatile int count = 2000, sink;

int main(int argc, char **argv) {
    if (!strcmp(argv[1], "search"))
        search(64, sorted, count, wanted, place);
    else
        sink = rarely(count, wanted, count);
    return 0;
}
