// Verdict: race. Sleep orders nothing, and takes no steps in this thread, its kernel or its child.
#include <pthread.h>
#include <unistd.h>

int shared;

void kernel(int *to) { *to = 1; }

static void *writer(void *unused) {
  sleep(1);
  kernel(&shared);
  return unused;
}

int main(void) {
  pthread_t thread;
  sleep(3600);
  pthread_create(&thread, NULL, writer, NULL);
  sleep(2);
  int seen = shared;
  pthread_join(thread, NULL);
  return seen;
}
