// The files beside this one were made from it, for mesh4x4 with speculation and ports of 16 bytes.
// It has an update in a bank, a loop that runs ahead of its exit, and vector accesses.
typedef int four __attribute__((vector_size(16)));

int kernel(const int *restrict keys, int *restrict counts, volatile four *copy) {
    int n = 0;
    while (keys[n] >= 0) n++;
    for (int i = 0; i < n; i++) counts[keys[i]]++;
    copy[1] = copy[0];
    return n;
}

int keys[8] = {3, 1, 3, 0, 3, -1}, counts[4];
four copy[2] = {{1, 2, 3, 4}};
int main(void) { return kernel(keys, counts, copy) != 5; }
