/* Michael and Scott's queue, whose nodes are freed under hazard pointers. Three items pass through
 * it: one is there at the start, one thread adds one, one removes one, and the third does both.
 *
 *     weft check queue.c
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { THREADS = 3, ITEMS = 3 };

typedef struct node {
  _Atomic(struct node *) next;
  int item;
  struct node *next_retired;
} node;

typedef struct {
  _Atomic(node *) hazards[2]; /* that no other thread may free */
  node *retired;              /* out of the queue, but not yet freed */
} thread;

static _Atomic(node *) head, tail;
static thread threads[THREADS];
static int removed[ITEMS];

static node *new_node(int item) {
  node *n = malloc(sizeof *n);
  atomic_init(&n->next, NULL);
  n->item = item;
  return n;
}

static void announce(thread *self, int slot, node *n) {
  atomic_store_explicit(&self->hazards[slot], n, memory_order_release);
  atomic_thread_fence(memory_order_seq_cst); /* either retire sees this, or the next load sees the removal */
}

static node *protect(thread *self, _Atomic(node *) *source) {
  for (node *n = atomic_load_explicit(source, memory_order_relaxed);;) {
    announce(self, 0, n);
    node *now = atomic_load_explicit(source, memory_order_acquire);
    if (now == n)
      return n;
    n = now;
  }
}

static bool is_hazard(const thread *self, const node *n) {
  for (thread *other = threads; other < threads + THREADS; other++)
    for (int slot = 0; slot < 2 && other != self; slot++)
      if (atomic_load_explicit(&other->hazards[slot], memory_order_acquire) == n)
        return true;
  return false;
}

static void retire(thread *self, node *n) {
  atomic_thread_fence(memory_order_seq_cst);
  if (is_hazard(self, n)) {
    n->next_retired = self->retired;
    self->retired = n;
  } else {
    free(n);
  }
}

static bool swing(_Atomic(node *) *place, node *from, node *to) {
  return atomic_compare_exchange_strong_explicit(place, &from, to, memory_order_release, memory_order_relaxed);
}

static void enqueue(thread *self, int item) {
  for (node *n = new_node(item);;) {
    node *last = protect(self, &tail), *next = NULL;
    if (atomic_compare_exchange_strong_explicit(&last->next, &next, n, memory_order_acq_rel, memory_order_acquire)) {
      swing(&tail, last, n);
      return;
    }
    swing(&tail, last, next);
  }
}

static bool dequeue(thread *self, int *item) {
  for (;;) {
    node *first = protect(self, &head);
    node *next = atomic_load_explicit(&first->next, memory_order_acquire);
    if (!next)
      return false;
    announce(self, 1, next);
    if (atomic_load_explicit(&head, memory_order_relaxed) != first)
      continue;
    /* The head must not pass the tail. */
    if (atomic_load_explicit(&tail, memory_order_relaxed) == first)
      swing(&tail, first, next);
    *item = next->item;
    if (swing(&head, first, next)) {
      retire(self, first);
      return true;
    }
  }
}

static void remove_one(thread *self) {
  int item;
  if (dequeue(self, &item))
    removed[item]++;
}

static void *producer(void *self) {
  enqueue(self, 1);
  return NULL;
}

static void *consumer(void *self) {
  remove_one(self);
  return NULL;
}

int main(void) {
  thread *self = &threads[0];
  pthread_t others[2];
  head = tail = new_node(-1);
  enqueue(self, 0);
  pthread_create(&others[0], NULL, producer, &threads[1]);
  pthread_create(&others[1], NULL, consumer, &threads[2]);
  enqueue(self, 2);
  remove_one(self);
  pthread_join(others[0], NULL);
  pthread_join(others[1], NULL);
  remove_one(self);
  for (int item = 0; item < ITEMS; item++)
    assert(removed[item] == 1);
}
