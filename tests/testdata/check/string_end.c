// A string is made longer while strlen reads its terminator. Verdict: race
#include <pthread.h>
#include <string.h>

char text[8] = "ab";

static void *extend(void *arg) {
    text[2] = 'c';
    return arg;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, extend, NULL);
    size_t length = strlen(text);
    pthread_join(other, NULL);
    return length > 3;
}
