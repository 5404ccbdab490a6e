// One thread reads the empty environment while another adds to it. Verdict: race
#include <pthread.h>
#include <stdlib.h>

static void *work(void *arg) {
    setenv("NAME", "value", 1);
    return arg;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    char *value = getenv("NAME");
    pthread_join(other, NULL);
    return value != NULL;
}
