// Two threads split strings of their own, but strtok has one position. Verdict: race
#include <pthread.h>
#include <string.h>

static void *work(void *arg) {
    char text[] = "a b";
    return strtok(text, " ") ? NULL : arg;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
}
