#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf handler;
static volatile int seven = 7;

__attribute__((noinline)) static int descend(int depth, int code) {
    volatile char local[100] = {depth};
    if (depth == 0) longjmp(handler, code);
    return descend(depth - 1, code) + local[0];
}

static int giveUp(const void *a, const void *b) { longjmp(handler, *(const int *)a + *(const int *)b); }

// It keeps the outer handler by copying it, as many libraries do.
__attribute__((noinline)) static void nested(int levels) {
    jmp_buf outer;
    memcpy(outer, handler, sizeof outer);
    if (!setjmp(handler)) levels ? nested(levels - 1) : (void)descend(1, 1);
    printf("level %d\n", levels);
    memcpy(handler, outer, sizeof outer);
    longjmp(handler, 1);
}

__attribute__((noinline)) static int attempt(int i) {
    sigjmp_buf own;
    int kept = i * seven;
    if (sigsetjmp(own, 1)) return kept;
    siglongjmp(own, 0);
}

int main(void) {
    long before = seven * 6;
    volatile int rounds = 0;
    int code = setjmp(handler);
    if (rounds < 4) printf("round %d: %d, %ld\n", rounds, code, before);
    if (++rounds < 5000) descend(rounds % 20, rounds - 2);

    int pair[] = {20, 22};
    if (!(code = setjmp(handler))) qsort(pair, 2, sizeof *pair, giveUp);
    printf("out of qsort: %d\n", code);

    if (!setjmp(handler)) nested(3);

    long sum = 0;
    for (int i = 0; i < 5000; i++) sum += attempt(i);
    printf("%ld\n", sum);
}
