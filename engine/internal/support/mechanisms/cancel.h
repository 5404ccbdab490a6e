/* Cancellation is a sticky flag that any thread may raise. It carries no data. */
#pragma once

#include "refcount.h"

/* The most units of work between two polls. */
enum { CANCEL_POLL_UNITS = 256 };

typedef struct {
  _Atomic u32 raised;
  refcount references;
} cancellation;

static inline void cancel_init(cancellation *flag) {
  atomic_init(&flag->raised, 0);
  refcount_init(&flag->references);
}

/* True for the first request. */
static inline bool cancel_request(cancellation *flag) {
  return atomic_exchange_explicit(&flag->raised, 1, memory_order_relaxed) == 0;
}

static inline bool cancel_requested(const cancellation *flag) {
  return atomic_load_explicit(&flag->raised, memory_order_relaxed) != 0;
}
