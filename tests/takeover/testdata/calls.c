// Kernels that need the host core. The program runs the one that its argument names.
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 2000 };

long rare_print(int *a) {
    long sum = 0;
    for (int i = 0; i < N; i++) {
        if (a[i] % 500 == 1)
            printf("%d at %d after %ld\n", a[i], i, sum);
        sum += a[i] ^ i;
    }
    return sum;
}

static void check(int value) {
    if (value < 0) {
        fprintf(stderr, "%d is negative\n", value);
        exit(1);
    }
}

long never_prints(int *a) {
    long sum = 0;
    for (int i = 0; i < N; i++) {
        check(a[i]);
        sum += a[i];
    }
    return sum;
}

long returns_instead(int *a) {
    long sum = 0;
    for (int i = 0; i < N; i++) {
        if (a[i] < 0)
            return -1;
        sum += a[i];
    }
    return sum;
}

long ends_program(int *a) {
    for (int i = 0; i < N; i++) {
        if (i > 900 && a[i] % 7 == 0) {
            printf("%d %d %d\n", i, a[i - 1], a[i + 1]);
            exit(0);
        }
        a[i] = -i;
    }
    return 0;
}

long grows(int *a) {
    int count = 0, room = 1, *kept = malloc(sizeof(int));
    for (int i = 0; i < N; i++) {
        if (count == room)
            kept = realloc(kept, sizeof(int) * (room *= 2));
        if (a[i] % 3)
            kept[count++] = a[i];
    }
    long result = count * 10000 + kept[count / 2];
    free(kept);
    return result;
}

static void merge_sort(int *a, int n, int *spare) {
    if (n < 2)
        return;
    int half = n / 2, left = 0, right = half;
    merge_sort(a, half, spare);
    merge_sort(a + half, n - half, spare);
    for (int k = 0; k < n; k++)
        spare[k] = right == n || (left < half && a[left] <= a[right]) ? a[left++] : a[right++];
    memcpy(a, spare, sizeof(int) * n);
}

long recurses(int *a) {
    int spare[N];
    merge_sort(a, N, spare);
    return a[N / 3];
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;

long locks(int *a) {
    for (int row = 0; row < N / 100; row++) {
        long sum = 0;
        for (int i = 0; i < 100; i++)
            sum += a[row * 100 + i] * i;
        pthread_mutex_lock(&lock);
        total = total * 3 + sum;
        pthread_mutex_unlock(&lock);
    }
    return total;
}

long jumps(int *a) {
    static jmp_buf out;
    static int at;
    if (setjmp(out))
        return at;
    for (at = 0; at < N; at++)
        if (a[at] == 77)
            longjmp(out, 1);
    return -1;
}

static int halve(int x) { return x / 2; }
static int shout(int x) { return printf("%d!\n", x); }
int (*handlers[])(int) = {halve, abs, shout};

long dispatches(int *a) {
    long sum = 0;
    for (int i = 0; i < N; i++)
        sum += handlers[a[i] % 900 == 0 ? 2 : a[i] % 2](a[i]);
    return sum;
}

char text[] = "Seven 12 and 99999999999999999999 words";

long parses(int *a) {
    long sum = 0;
    for (char *at = text; *at;) {
        if (isdigit((unsigned char)*at)) {
            errno = 0;
            long number = strtol(at, &at, 10);
            sum += errno ? -1 : number;
        } else {
            sum += toupper(*at) + strlen(at) + lrint(cbrt(a[*at]));
            at++;
        }
    }
    return sum;
}

#define TRY(kernel) if (!strcmp(argv[1], #kernel)) printf("%ld\n", kernel(a))

int main(int argc, char **argv) {
    static int a[N];
    for (int i = 0; i < N; i++)
        a[i] = i * 7919 % 2003;
    TRY(rare_print);
    TRY(never_prints);
    TRY(returns_instead);
    TRY(ends_program);
    TRY(grows);
    TRY(recurses);
    TRY(locks);
    TRY(jumps);
    TRY(dispatches);
    TRY(parses);
}
