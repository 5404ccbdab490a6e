/* Chase and Lev's work-stealing deque, with an owner and two thieves. The owner pushes and takes
 * at the bottom, thieves steal at the top, and a full array is replaced by a larger one.
 *
 *     weft check deque.c --weaken
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifndef ITEMS
#define ITEMS 3
#endif

enum { THIEVES = 2, FIRST_SIZE = 2, NOTHING = -1 };

typedef struct array {
  long size;
  struct array *replaced; /* a thief may still be reading it */
  atomic_int items[];
} array;

static atomic_long top, bottom;
static _Atomic(array *) current;

/* An item is an index into this. Whoever gets it does the work. */
static int work[ITEMS];

static array *new_array(long size, array *replaced) {
  array *a = calloc(1, sizeof *a + size * sizeof a->items[0]);
  a->size = size;
  a->replaced = replaced;
  return a;
}

static int get(array *a, long index) { return atomic_load_explicit(&a->items[index % a->size], memory_order_relaxed); }
static void put(array *a, long index, int item) { atomic_store_explicit(&a->items[index % a->size], item, memory_order_relaxed); }

static void push(int item) {
  long b = atomic_load_explicit(&bottom, memory_order_relaxed);
  long t = atomic_load_explicit(&top, memory_order_acquire);
  array *a = atomic_load_explicit(&current, memory_order_relaxed);
  if (b - t == a->size) {
    a = new_array(2 * a->size, a);
    for (long index = t; index < b; index++)
      put(a, index, get(a->replaced, index));
    atomic_store_explicit(&current, a, memory_order_release);
  }
  put(a, b, item);
  atomic_thread_fence(memory_order_release);
  atomic_store_explicit(&bottom, b + 1, memory_order_relaxed);
}

static int claim_top(long t, int item) {
  return atomic_compare_exchange_strong_explicit(&top, &t, t + 1, memory_order_seq_cst, memory_order_relaxed) ? item : NOTHING;
}

static int take(void) {
  long b = atomic_load_explicit(&bottom, memory_order_relaxed) - 1;
  array *a = atomic_load_explicit(&current, memory_order_relaxed);
  atomic_store_explicit(&bottom, b, memory_order_relaxed);
  atomic_thread_fence(memory_order_seq_cst); /* either a thief sees the new bottom, or this sees its top */
  long t = atomic_load_explicit(&top, memory_order_relaxed);
  if (t < b)
    return get(a, b);
  int item = t == b ? claim_top(t, get(a, b)) : NOTHING;
  atomic_store_explicit(&bottom, b + 1, memory_order_relaxed);
  return item;
}

static int steal(void) {
  long t = atomic_load_explicit(&top, memory_order_acquire);
  atomic_thread_fence(memory_order_seq_cst);
  long b = atomic_load_explicit(&bottom, memory_order_acquire);
  if (t >= b)
    return NOTHING;
  return claim_top(t, get(atomic_load_explicit(&current, memory_order_acquire), t));
}

static void run(int item) {
  if (item != NOTHING)
    work[item]--;
}

static void *thief(void *unused) {
  run(steal());
  return NULL;
}

int main(void) {
  pthread_t thieves[THIEVES];
  atomic_init(&current, new_array(FIRST_SIZE, NULL));
  for (int i = 0; i < THIEVES; i++)
    pthread_create(&thieves[i], NULL, thief, NULL);
  for (int item = 0; item < ITEMS; item++) {
    work[item] = 1;
    push(item);
  }
  for (int item; (item = take()) != NOTHING;)
    run(item);
  for (int i = 0; i < THIEVES; i++)
    pthread_join(thieves[i], NULL);
  for (int item = 0; item < ITEMS; item++)
    assert(work[item] == 0);
}
