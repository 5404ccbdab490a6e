/* Records live in the arena, each once, so equal records have equal handles. */
#pragma once

#include "../mechanisms/arena.h"
#include "../mechanisms/lock.h"
#include "account.h"
#include "layout.h"

enum {
  FIRST_CHUNK_CELLS = 64,
  FIRST_COLLECTION_CELLS = 1024,
  /* The least size worth a collection doubles this often, so the epochs never run out. */
  EPOCHS_PER_DOUBLING = 128,
};

typedef struct {
  u64 arity;
  const u64 *types; /* of the fields */
} shape;

typedef struct {
  arena_chunk space;
  u64 granted; /* the size of the last grant */
  u64 wanted;  /* the cells of a record that did not fit, or 0 */
} record_chunk;

/* A record's `next` links its bucket. During a collection it links the records to visit. */
typedef struct {
  arena arena;
  const shape *shapes;
  cas_lock lock; /* guards the buckets and `placed` */
  u32 *buckets;
  u64 bucket_count; /* a power of two, or 0 */
  u64 placed;       /* cells in records */
  u64 survived;     /* `placed` after the last collection */
} record_store;

static inline bool have_same_words(const u64 *a, const u64 *b, u64 count) {
  u64 difference = 0;
  for (u64 i = 0; i < count; i++)
    difference |= a[i] ^ b[i];
  return difference == 0;
}

static inline void copy_words(u64 *to, const u64 *from, u64 count) {
  for (u64 i = 0; i < count; i++)
    to[i] = from[i];
}

static inline u32 *record_bucket(const record_store *store, u64 shape_id, const u64 *fields) {
  const u64 golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  u64 hash = shape_id;
  for (u64 i = 0; i < store->shapes[shape_id].arity; i++) {
    hash = (hash ^ fields[i]) * golden_ratio;
    hash ^= hash >> 32;
  }
  return &store->buckets[(hash * golden_ratio >> 32) & (store->bucket_count - 1)];
}

static inline void record_link(record_store *store, u32 *bucket, u32 offset) {
  store->arena.cells[offset].next = *bucket;
  store->placed += store->arena.cells[offset].length;
  *bucket = offset;
}

static inline u32 record_find_or_place(record_store *store, arena_chunk *space, u64 shape_id,
                                       const u64 *fields) {
  arena_cell *cells = store->arena.cells;
  u64 arity = store->shapes[shape_id].arity;
  u32 *bucket = record_bucket(store, shape_id, fields);
  for (u32 offset = *bucket; offset != 0; offset = cells[offset].next) {
    if (cells[offset].shape == shape_id && have_same_words(arena_fields(&cells[offset]), fields, arity))
      return offset;
  }
  u32 offset = arena_place(&store->arena, space, (u32)shape_id, (u32)arena_cells_for(arity));
  if (offset != 0) {
    copy_words(arena_fields(&cells[offset]), fields, arity);
    record_link(store, bucket, offset);
  }
  return offset;
}

static inline void records_relink(record_store *store) {
  arena_cell *cells = store->arena.cells;
  memset(store->buckets, 0, store->bucket_count * sizeof *store->buckets);
  store->placed = 0;
  for (u32 offset = ARENA_FIRST_OFFSET; offset < store->arena.top; offset += cells[offset].length) {
    if (cells[offset].live)
      record_link(store, record_bucket(store, cells[offset].shape, arena_fields(&cells[offset])), offset);
  }
}

/* Makes room for `extra` cells above the top. */
static inline bool records_grow(record_store *store, account *a, u64 extra) {
  u64 capacity = FIRST_CHUNK_CELLS;
  while (capacity < store->arena.top + extra)
    capacity *= 2;
  if (capacity > UINT32_MAX)
    return false;
  u64 bucket_count = capacity / 2;
  u32 *buckets = account_resize(a, store->buckets, PART_GAUGED, bucket_count * sizeof *buckets);
  if (buckets == NULL)
    return false;
  store->buckets = buckets;
  arena_cell *cells = account_resize(a, store->arena.cells, PART_GAUGED, capacity * sizeof *cells);
  if (cells == NULL)
    return false;
  store->arena.cells = cells;
  store->arena.capacity = (u32)capacity;
  store->bucket_count = bucket_count;
  records_relink(store);
  return true;
}

static inline bool records_grant(record_store *store, account *a, record_chunk *chunk) {
  u64 cells = chunk->granted == 0 ? FIRST_CHUNK_CELLS : 2 * chunk->granted;
  while (cells < chunk->wanted)
    cells *= 2;
  if (cells > UINT32_MAX || !arena_may_allocate(&store->arena))
    return false;
  u32 missing = (u32)cells - arena_grant(&store->arena, &chunk->space, (u32)cells);
  if (missing != 0) {
    if (!records_grow(store, a, missing))
      return false;
    arena_grant(&store->arena, &chunk->space, missing);
  }
  chunk->granted = cells;
  chunk->wanted = 0;
  return true;
}

static inline bool records_want_collection(const record_store *store) {
  u64 least = (u64)FIRST_COLLECTION_CELLS << store->arena.epoch / EPOCHS_PER_DOUBLING;
  return store->placed >= least && store->placed >= 2 * store->survived;
}

/* Marks a record and puts it on the list that `pending` starts, unless it is marked already. */
static inline void record_reach(record_store *store, u64 handle, u32 *pending) {
  if (handle == 0)
    return;
  arena_cell *record = arena_resolve(&store->arena, handle);
  insist(record != NULL);
  if (record->marked)
    return;
  record->marked = true;
  record->next = *pending;
  *pending = (u32)handle;
}

static inline void records_mark(record_store *store, u64 handle) {
  u32 pending = 0;
  record_reach(store, handle, &pending);
  while (pending != 0) {
    arena_cell *record = &store->arena.cells[pending];
    pending = record->next;
    const shape *fields = &store->shapes[record->shape];
    for (u64 i = 0; i < fields->arity; i++) {
      if (fields->types[i] == TYPE_RECORD)
        record_reach(store, arena_fields(record)[i], &pending);
    }
  }
}

static inline void records_sweep(record_store *store) {
  insist(arena_sweep(&store->arena));
  records_relink(store);
  store->survived = store->placed;
}

static inline u64 records_bytes(const record_store *store) {
  return block_bytes(store->arena.cells) + block_bytes(store->buckets);
}

static inline void records_destroy(record_store *store, account *a) {
  account_free(a, store->arena.cells);
  account_free(a, store->buckets);
}
