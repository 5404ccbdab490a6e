// Two threads draw from one generator, which has no lock. Verdict: race
#include <pthread.h>
#include <stdlib.h>

static void *work(void *arg) {
    return drand48() < 1 ? NULL : arg;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
}
