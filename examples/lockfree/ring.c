/* A ring between one producer and one consumer. Each keeps a copy of the other's index, and
 * reads the real one only when the copy says that the ring is full or empty.
 *
 *     weft check ring.c --weaken
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef ITEMS
#define ITEMS 3
#endif

enum { SLOTS = 2 };

static struct {
  int slots[SLOTS];
  atomic_size_t tail; /* the producer's, with its copy of head */
  size_t known_head;
  atomic_size_t head; /* the consumer's, with its copy of tail */
  size_t known_tail;
} ring;

static bool try_push(int item) {
  size_t tail = atomic_load_explicit(&ring.tail, memory_order_relaxed);
  if (tail - ring.known_head == SLOTS) {
    ring.known_head = atomic_load_explicit(&ring.head, memory_order_acquire);
    if (tail - ring.known_head == SLOTS)
      return false;
  }
  ring.slots[tail % SLOTS] = item;
  atomic_store_explicit(&ring.tail, tail + 1, memory_order_release);
  return true;
}

static bool try_pop(int *item) {
  size_t head = atomic_load_explicit(&ring.head, memory_order_relaxed);
  if (head == ring.known_tail) {
    ring.known_tail = atomic_load_explicit(&ring.tail, memory_order_acquire);
    if (head == ring.known_tail)
      return false;
  }
  *item = ring.slots[head % SLOTS];
  atomic_store_explicit(&ring.head, head + 1, memory_order_release);
  return true;
}

static void *produce(void *unused) {
  for (int item = 1; item <= ITEMS; item++)
    while (!try_push(item)) {}
  return NULL;
}

int main(void) {
  pthread_t producer;
  pthread_create(&producer, NULL, produce, NULL);
  for (int wanted = 1; wanted <= ITEMS; wanted++) {
    int item;
    while (!try_pop(&item)) {}
    assert(item == wanted);
  }
  pthread_join(producer, NULL);
}
