/* A software transactional memory over a tree, after kamestm. docs/guides/stm.md is the manual.
 *
 * Build the tree with stm_node_new, call stm_open, and give each thread its stm_thread.
 * Durations are in microseconds of the tree's clock, which runs time_scale times as fast
 * as the real one. Running out of memory aborts.
 */
#ifndef STM_H
#define STM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct stm_tree stm_tree;
typedef struct stm_node stm_node;
typedef struct stm_thread stm_thread;
typedef struct stm_transaction stm_transaction;

/* ---- The tree ---- */

enum { STM_MAX_THREADS = 65535 };

/* Departures from the design, for measuring what it is worth. */
typedef enum {
  STM_SHORT_CHUNKS = 1 << 0,     /* sleep in chunks a quarter as long */
  STM_WAKE_ON_CLEAR = 1 << 1,    /* clearing a tag wakes the sleepers */
  STM_TAG_BEFORE_SLEEP = 1 << 2, /* tag before each chunk of sleep */
  STM_IMMUNE_BUDGET = 1 << 3,    /* a spent budget overrides privilege */
  STM_NO_PATIENCE = 1 << 4,      /* HIGHEST strips privilege at first sight */
} stm_variant;

/* All but threads may be left zero. */
typedef struct {
  unsigned threads;
  unsigned hardware_threads; /* by default, what sysconf reports */
  unsigned time_scale;       /* divides every duration */
  unsigned reclaim_batch;    /* wrappers retired for each grace period; 64 by default */
  unsigned variants;         /* a set of stm_variant */
  uint64_t seed;             /* of the back-off's random choices */

  /* Hears of each retry of a LOW transaction that is 10 s old, from its second on.
   * Returning true fails it with STM_STARVED. */
  bool (*on_starved)(void *context, unsigned thread, uint64_t age_us);
  /* Hears that a thread's back-off has reached its cap. The thread goes on waiting. */
  void (*on_stuck)(void *context, unsigned thread, unsigned blocker);
  void *context;
} stm_config;

/* Makes a root, or the last child of parent, with a copy of the payload. Payloads are
 * aligned to 8 bytes. The tree must not be open yet. */
stm_node *stm_node_new(stm_node *parent, const void *payload, size_t size);
stm_tree *stm_open(stm_node *root, const stm_config *config);
/* Frees the tree and its nodes. Every snapshot must have been released. */
void stm_close(stm_tree *tree);
/* Returns a structural invariant that does not hold, or NULL. No transaction may be running. */
const char *stm_verify(const stm_tree *tree);
uint64_t stm_now_us(const stm_tree *tree);

/* ---- Threads ---- */

/* The last three are the LOW tiers. */
typedef enum { STM_NORMAL, STM_HIGHEST, STM_SCRIPTING, STM_UI_DEFERRABLE, STM_LOWEST } stm_tier;

/* Returns the handle numbered index, from 0. One thread may use it at a time. */
stm_thread *stm_thread_at(stm_tree *tree, unsigned index);
/* Sets the tier of the thread's later transactions, and returns the one before. */
stm_tier stm_set_tier(stm_thread *thread, stm_tier tier);
/* Ends the thread's waits budget_us from now, or at its present limit if that is earlier,
 * except while privilege blocks it. Pass the result to stm_budget_end. */
uint64_t stm_budget_begin(stm_thread *thread, uint64_t budget_us);
void stm_budget_end(stm_thread *thread, uint64_t outer_limit);
/* Says whether any tag bears the thread's stamp. None does between its transactions. */
bool stm_holds_tags(const stm_thread *thread);

typedef enum {
  STM_ATTEMPTS,      /* runs of a closure */
  STM_ENTRIES,       /* into the negotiator */
  STM_ROUNDS,        /* of its loop */
  STM_EXEMPT_ROUNDS, /* that privilege kept waiting past the budget */
  STM_BUDGET_EXITS,  /* waits that the budget ended */
  STM_SLEEPS,
  STM_CHUNKS,
  STM_WAKES, /* sleeps that another thread ended */
  STM_REQUESTED_US,
  STM_SLEPT_US,
  STM_TAGS_AT_SLEEP,
  STM_VERDICTS,
  STM_PRIVILEGE_TRIES,
  STM_PRIVILEGE_GRANTS,
  STM_STRIPS,        /* under Rule 0 */
  STM_RANDOM_PAUSES, /* to break a livelock that the tags have not */
  STM_COUNTERS
} stm_counter;

/* Returns the thread's STM_COUNTERS counters, which its user may read and clear. */
uint64_t *stm_counters(stm_thread *thread);

/* ---- Snapshots and commits ---- */

typedef enum {
  STM_SUBTREE, /* the node and all below it */
  STM_NODE,    /* the node's own payload */
} stm_scope;

typedef enum { STM_OK, STM_CANCELLED, STM_STARVED } stm_result;

/* The state of a scope at one instant. It never changes, and any thread may read it. */
typedef struct {
  stm_scope scope;
  struct stm_packet *packet;
} stm_snapshot;

/* After STM_OK the snapshot must be released. */
stm_result stm_snapshot_take(stm_thread *thread, stm_node *node, stm_scope scope, stm_snapshot *snapshot);
const void *stm_snapshot_read(const stm_snapshot *snapshot, const stm_node *node);
void stm_snapshot_release(stm_snapshot *snapshot);

/* A closure may run many times, each on a consistent state. Returning false cancels. */
typedef bool (*stm_closure)(stm_transaction *transaction, void *argument);

stm_result stm_commit(stm_thread *thread, stm_node *node, stm_scope scope, stm_closure closure, void *argument);

/* These return the payload of a node in the scope, which lasts until the closure returns.
 * What stm_read returned does not show a later stm_write. */
const void *stm_read(const stm_transaction *transaction, const stm_node *node);
void *stm_write(stm_transaction *transaction, const stm_node *node);
/* Calls back, in order, if this run of the closure commits. HIGHEST drops to NORMAL meanwhile. */
void stm_after_commit(stm_transaction *transaction, void (*callback)(void *argument), void *argument);

#endif
