/* The delta ring carries batches from one producer to one consumer. */
#pragma once

#include "base.h"

enum { CACHE_LINE = 64 };

/* A batch of tuples. */
typedef struct {
  u32 kind, relation, rule;
  u64 first, rows; /* in the producer's storage, which the consumer may read from now on */
} delta_message;

/* The cursors wrap. The gaps give each a line of its own, however the ring is aligned. */
typedef struct {
  delta_message *slots;
  u32 capacity;
  char before_tail[CACHE_LINE];
  _Atomic u32 tail;
  u32 peak; /* the most messages that the producer has seen waiting */
  char before_head[CACHE_LINE];
  _Atomic u32 head;
  char after_head[CACHE_LINE];
} delta_ring;

/* The number of slots that a program with this many relations needs. */
static inline u32 ring_capacity(u32 relations) {
  u32 capacity = 2;
  while (capacity / 2 < relations)
    capacity *= 2;
  return capacity;
}

static inline void ring_init(delta_ring *ring, delta_message *slots, u32 capacity) {
  ring->slots = slots;
  ring->capacity = capacity;
  ring->peak = 0;
  atomic_init(&ring->tail, 0);
  atomic_init(&ring->head, 0);
}

/* Refuses when the ring is full. */
static inline bool ring_push(delta_ring *ring, delta_message message) {
  u32 tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
  u32 head = atomic_load_explicit(&ring->head, memory_order_acquire);
  u32 waiting = tail - head;
  if (waiting == ring->capacity)
    return false;
  ring->slots[tail & (ring->capacity - 1)] = message;
  if (waiting >= ring->peak)
    ring->peak = waiting + 1;
  atomic_store_explicit(&ring->tail, tail + 1, memory_order_release);
  return true;
}

/* Refuses when the ring is empty. */
static inline bool ring_pop(delta_ring *ring, delta_message *message) {
  u32 head = atomic_load_explicit(&ring->head, memory_order_relaxed);
  u32 tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
  if (head == tail)
    return false;
  *message = ring->slots[head & (ring->capacity - 1)];
  atomic_store_explicit(&ring->head, head + 1, memory_order_release);
  return true;
}
