// One thread closes a stream while another reads its indicators. Verdict: race
#include <pthread.h>
#include <stdio.h>

static void *work(void *stream) {
    fclose(stream);
    return NULL;
}

int main(void) {
    FILE *stream = fopen("/dev/null", "r");
    pthread_t other;
    pthread_create(&other, NULL, work, stream);
    int ended = feof_unlocked(stream);
    pthread_join(other, NULL);
    return ended;
}
