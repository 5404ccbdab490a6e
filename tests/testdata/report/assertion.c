// Fails an assertion: with an argument before it starts a thread, and without one after.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int count;

void kernel(void) { count += 2; }

static void *work(void *unused) {
    kernel();
    return unused;
}

int main(int argc, char **argv) {
    assert(argc == 1);
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    int seen = count;
    assert(seen == 1);
}
