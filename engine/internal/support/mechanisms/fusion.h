/* K-fusion: a rule with K recursive atoms has K branches, each reading one delta.
 * A branch is live when its delta is not empty. */
#pragma once

#include "base.h"

enum { FUSION_PARALLEL_BRANCHES = 4 };

typedef enum {
  FUSION_SERIAL,
  FUSION_ADAPTIVE, /* dispatch.h decides */
  FUSION_PARALLEL,
} fusion_mode;

static inline fusion_mode fusion_choose(u32 live, u32 workers) {
  if (workers < 2 || live < 2)
    return FUSION_SERIAL;
  return live >= FUSION_PARALLEL_BRANCHES ? FUSION_PARALLEL : FUSION_ADAPTIVE;
}

/* The deltas are cut into chunks, with a ticket for each. Every worker takes the next one, whatever its
 * branch. The chunks were published before the workers began, so a ticket orders nothing. */
typedef struct {
  _Atomic u64 next;
  u64 count;
} ticket_queue;

static inline void tickets_issue(ticket_queue *queue, u64 count) {
  atomic_init(&queue->next, 0);
  queue->count = count;
}

static inline bool ticket_take(ticket_queue *queue, u64 *ticket) {
  *ticket = atomic_fetch_add_explicit(&queue->next, 1, memory_order_relaxed);
  return *ticket < queue->count;
}

/* Only while no worker runs. */
static inline bool tickets_remain(const ticket_queue *queue) {
  return atomic_load_explicit(&queue->next, memory_order_relaxed) < queue->count;
}
