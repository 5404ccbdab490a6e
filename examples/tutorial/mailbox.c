// One thread posts a letter and raises a flag, and another waits for the flag.
// There is a fault here, which docs/tutorials/missing-release.md finds.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <weft.h>

int letter;
atomic_int flag;

WEFT_KERNEL void post(int value) {
    letter = value;
    atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

WEFT_KERNEL int collect(void) {
    while (!atomic_load_explicit(&flag, memory_order_acquire)) {
    }
    return letter;
}

static void *sender(void *unused) {
    post(42);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, sender, NULL);
    printf("%d\n", collect());
    pthread_join(thread, NULL);
    return 0;
}
