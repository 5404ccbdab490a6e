/* The account is the only way to memory: the governor admits each block, and the ledger
 * books it. Any thread may use it, each on blocks of its own. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "../mechanisms/governor.h"
#include "../mechanisms/identity.h"
#include "../mechanisms/ledger.h"

typedef struct account {
  governor governor;
  ledger ledger;
  identity_counter identities;
  u64 identity; /* owns every block at first */
  u64 near_bytes; /* that the processor reads quickly in any order */
} account;

/* For blocks whose owner reports them to the ledger as a gauge. */
#define PART_GAUGED PART_COUNT

/* Precedes each block. The token lives apart, as it cannot move with the block. */
typedef struct {
  _Alignas(16) token *token;
  ledger_part part;
} block_header;

/* Stops the program where the runtime has broken one of its own rules. */
static inline void insist(bool holds) {
  if (!holds)
    abort();
}

/* A limit of 0 admits whatever the system has. */
static inline void account_init(account *a, u64 limit_bytes) {
  u64 usable = limit_bytes != 0 ? limit_bytes : UINT64_MAX / 2;
  memset(a, 0, sizeof *a);
  governor_init(&a->governor, usable);
  a->ledger.budget = usable;
  a->identity = identity_next(&a->identities);
}

static inline bool account_pressed(account *a) { return ledger_pressed(&a->ledger); }

static inline u64 account_peak(account *a) { return ledger_peak(&a->ledger.total); }

static inline void account_book(account *a, ledger_part part, u64 added, u64 removed) {
  if (part == PART_GAUGED)
    return;
  if (added != 0)
    ledger_add(&a->ledger, part, added);
  if (removed != 0)
    ledger_subtract(&a->ledger, part, removed);
}

static inline block_header *header_of(void *block) { return (block_header *)block - 1; }

static inline u64 block_bytes(void *block) {
  return block == NULL ? 0 : header_of(block)->token->bytes;
}

/* Returns a reserved token, or NULL. Each token has a reference to the governor. */
static inline token *account_reserve(account *a, u64 bytes) {
  token *t = malloc(sizeof *t);
  if (t == NULL)
    return NULL;
  token_init(t, &a->governor);
  if (token_reserve(t, bytes) != GOVERNOR_OK) {
    free(t);
    return NULL;
  }
  refcount_retain(&a->governor.references);
  return t;
}

static inline void account_release(account *a, token *t) {
  insist(token_release(t) == GOVERNOR_OK);
  free(t);
  insist(!refcount_drop(&a->governor.references));
}

__attribute__((noinline)) static void *account_obtain(account *a, ledger_part part, u64 bytes,
                                                      bool zeroed) {
  token *t = account_reserve(a, bytes);
  if (t == NULL)
    return NULL;
  block_header *header = zeroed ? calloc(1, sizeof *header + bytes) : malloc(sizeof *header + bytes);
  if (header == NULL) {
    account_release(a, t);
    return NULL;
  }
  *header = (block_header){.token = t, .part = part};
  insist(token_commit(t, a->identity) == GOVERNOR_OK);
  account_book(a, part, bytes, 0);
  return header + 1;
}

/* Returns zeroed memory, or NULL. */
static inline void *account_allocate(account *a, ledger_part part, u64 bytes) {
  return account_obtain(a, part, bytes, true);
}

__attribute__((noinline)) static void account_free(account *a, void *block) {
  if (block == NULL)
    return;
  block_header *header = header_of(block);
  token *t = header->token;
  account_book(a, header->part, 0, t->bytes);
  free(header);
  account_release(a, t);
}

static inline void *account_shrink(account *a, block_header *header, u64 bytes) {
  header = realloc(header, sizeof *header + bytes);
  if (header == NULL)
    return NULL;
  account_book(a, header->part, 0, header->token->bytes - bytes);
  insist(token_downsize(header->token, bytes) == GOVERNOR_OK);
  return header + 1;
}

/* Keeps the contents and the part of a block, but does not zero what it adds.
 * After NULL the old block is intact. */
__attribute__((noinline)) static void *account_resize(account *a, void *old, ledger_part part,
                                                      u64 bytes) {
  if (old == NULL)
    return account_obtain(a, part, bytes, false);
  token *t = header_of(old)->token;
  u64 old_bytes = t->bytes;
  if (bytes <= old_bytes)
    return account_shrink(a, header_of(old), bytes);
  if (token_begin_replacement(t, bytes) != GOVERNOR_OK)
    return NULL;
  block_header *header = realloc(header_of(old), sizeof *header + bytes);
  replacement_outcome outcome = header != NULL ? REPLACEMENT_COMMIT : REPLACEMENT_ROLLBACK;
  insist(token_end_replacement(t, outcome) == GOVERNOR_OK);
  if (header == NULL)
    return NULL;
  account_book(a, header->part, bytes, old_bytes);
  return header + 1;
}

/* A slab is blocks that never move and are freed together. One token grows to cover them. */
typedef struct slab_block {
  _Alignas(16) struct slab_block *next;
} slab_block;

typedef struct {
  token *token;
  slab_block *newest;
} slab;

static inline bool slab_init(account *a, slab *blocks) {
  *blocks = (slab){.token = account_reserve(a, 0)};
  return blocks->token != NULL && token_commit(blocks->token, a->identity) == GOVERNOR_OK;
}

static inline void *slab_allocate(slab *blocks, u64 bytes) {
  if (token_begin_replacement(blocks->token, bytes) != GOVERNOR_OK)
    return NULL;
  slab_block *block = malloc(sizeof *block + bytes);
  replacement_outcome outcome = block != NULL ? REPLACEMENT_GROWTH : REPLACEMENT_ROLLBACK;
  insist(token_end_replacement(blocks->token, outcome) == GOVERNOR_OK);
  if (block == NULL)
    return NULL;
  block->next = blocks->newest;
  blocks->newest = block;
  return block + 1;
}

static inline void slab_destroy(account *a, slab *blocks) {
  while (blocks->newest != NULL) {
    slab_block *block = blocks->newest;
    blocks->newest = block->next;
    free(block);
  }
  if (blocks->token != NULL)
    account_release(a, blocks->token);
}

/* True if every block has come back. */
static inline bool account_close(account *a) {
  return refcount_drop(&a->governor.references) && governor_reserved(&a->governor) == 0;
}
