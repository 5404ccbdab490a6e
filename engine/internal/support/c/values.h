/* The values that do not fit in a word: symbols and records. Workers build them under a
 * lease, in chunks that the coordinator grants between sub-passes. */
#pragma once

#include <stdio.h>

#include "../mechanisms/hold.h"
#include "patterns.h"
#include "records.h"
#include "symbols.h"

typedef struct {
  lease lease;
  text_chunk text;
  record_chunk records;
  u64 wanted_pattern; /* one more than a symbol that has not been compiled, or 0 */
} value_worker;

/* To the store of values, the coordinator is one more worker. */
enum { MAX_WORKERS = 512, COORDINATOR = MAX_WORKERS };

typedef struct values {
  account *account;
  gate gate;
  hold_count holds;
  symbol_store symbols;
  record_store records;
  u64 given_symbols;  /* how many there were before the first evaluation */
  pattern **patterns; /* by symbol */
  u64 pattern_capacity;
  bool lease_lent; /* the coordinator's own lease is put aside for a mutation */
  u64 hired;
  value_worker workers[MAX_WORKERS + 1];
} values;

typedef enum {
  VALUE_OK,
  VALUE_NO,         /* no match, or not a number */
  VALUE_NEEDS_ROOM, /* try again after values_grant */
  VALUE_BUSY,       /* try again: another worker has the lock */
} value_status;

typedef enum {
  VALUE_PACK,
  VALUE_UNPACK,
  VALUE_ORDER,
  VALUE_CONCAT,
  VALUE_LENGTH,
  VALUE_SUBSTRING,
  VALUE_PRINT,
  VALUE_PARSE,
  VALUE_ORDINAL,
  VALUE_CONTAINS,
  VALUE_MATCHES,
  VALUE_MATH,
} value_op;

/* The store starts as zeros. */
static inline bool values_init(values *v, account *a, const shape *shapes) {
  v->account = a;
  v->records.shapes = shapes;
  u64 identity = identity_next(&a->identities);
  if (!arena_init(&v->records.arena, identity) || !slab_init(a, &v->symbols.blocks))
    return false;
  v->records.arena.frozen = true;
  insist(token_transfer(v->symbols.blocks.token, identity) == GOVERNOR_OK);
  return true;
}

/* Counts through the hired workers and then the coordinator. */
static inline value_worker *values_worker(values *v, u64 index) { return &v->workers[index < v->hired ? index : COORDINATOR]; }

static inline void values_begin(values *v, u64 worker) {
  insist(lease_borrow(&v->workers[worker].lease, &v->gate));
}

static inline void values_end(values *v, u64 worker) {
  insist(lease_return(&v->workers[worker].lease));
}

/* Keeps every handle alive until values_unhold. */
static inline void values_hold(values *v) { insist(hold_take(&v->holds, &v->gate)); }

static inline void values_unhold(values *v) { insist(hold_drop(&v->holds)); }

static inline const char *values_text(values *v, u64 id, u64 *length) {
  const intern_entry *entry = symbol_entry(&v->symbols, id);
  *length = entry->length;
  return entry->text;
}

static inline u64 values_shape(values *v, u64 handle) {
  arena_cell *record = arena_resolve(&v->records.arena, handle);
  insist(record != NULL);
  return record->shape;
}

/* Interns one text followed by another. */
static inline value_status values_join(values *v, u64 worker, const char *head, u64 head_length,
                                       const char *tail, u64 tail_length, u64 *id) {
  text_chunk *chunk = &v->workers[worker].text;
  u64 length = head_length + tail_length;
  char *text = symbol_start(chunk, length);
  if (text == NULL)
    return VALUE_NEEDS_ROOM;
  if (head_length != 0)
    memcpy(text, head, head_length);
  if (tail_length != 0)
    memcpy(text + head_length, tail, tail_length);
  intern_status status = symbol_finish(&v->symbols, chunk, length, id);
  if (status == INTERN_BUSY)
    return VALUE_BUSY;
  return status == INTERN_FULL ? VALUE_NEEDS_ROOM : VALUE_OK;
}

static inline value_status values_intern(values *v, u64 worker, const char *text, u64 length, u64 *id) {
  return values_join(v, worker, text, length, NULL, 0, id);
}

static inline value_status values_pack(values *v, u64 worker, u64 shape_id, const u64 *fields, u64 *handle) {
  record_store *store = &v->records;
  record_chunk *chunk = &v->workers[worker].records;
  u32 offset = 0;
  if (store->bucket_count != 0) {
    if (!lock_try(&store->lock))
      return VALUE_BUSY;
    offset = record_find_or_place(store, &chunk->space, shape_id, fields);
    lock_open(&store->lock);
  }
  if (offset == 0) {
    chunk->wanted = arena_cells_for(store->shapes[shape_id].arity);
    return VALUE_NEEDS_ROOM;
  }
  *handle = arena_handle(&store->arena, offset);
  return VALUE_OK;
}

static inline value_status values_unpack(values *v, u64 shape_id, u64 handle, u64 *fields) {
  if (handle == 0 || values_shape(v, handle) != shape_id)
    return VALUE_NO;
  arena_cell *record = arena_resolve(&v->records.arena, handle);
  copy_words(fields, arena_fields(record), v->records.shapes[shape_id].arity);
  return VALUE_OK;
}

static inline int64_t text_order(const intern_entry *left, const intern_entry *right) {
  u64 common = left->length < right->length ? left->length : right->length;
  int order = memcmp(left->text, right->text, common);
  if (order != 0)
    return order < 0 ? -1 : 1;
  return (left->length > right->length) - (left->length < right->length);
}

/* Makes a concatenation or a substring. Read without sign, a negative start is outside and a
 * negative length takes the rest. */
static inline value_status values_splice(values *v, u64 worker, value_op op, const u64 *in, u64 *id) {
  const intern_entry *head = symbol_entry(&v->symbols, in[0]);
  u64 from = 0, length = head->length, tail_length = 0;
  const char *tail = NULL;
  if (op == VALUE_CONCAT) {
    tail = values_text(v, in[1], &tail_length);
  } else {
    from = in[1] < length ? in[1] : length;
    length = in[2] < length - from ? in[2] : length - from;
  }
  return values_join(v, worker, head->text + from, length, tail, tail_length, id);
}

static inline value_status values_print(values *v, u64 worker, u64 type, u64 bits, u64 *id) {
  char text[32];
  int length;
  if (type == TYPE_NUMBER) {
    length = snprintf(text, sizeof text, "%lld", (long long)bits);
  } else if (type == TYPE_UNSIGNED) {
    length = snprintf(text, sizeof text, "%llu", (unsigned long long)bits);
  } else {
    length = snprintf(text, sizeof text, "%.17g", real_of(bits));
  }
  return values_intern(v, worker, text, (u64)length, id);
}

static inline value_status values_match(values *v, u64 worker, const u64 *in, u64 *matches) {
  const pattern *p = in[0] < v->pattern_capacity ? v->patterns[in[0]] : NULL;
  if (p == NULL) {
    v->workers[worker].wanted_pattern = in[0] + 1;
    return VALUE_NEEDS_ROOM;
  }
  const intern_entry *symbol = symbol_entry(&v->symbols, in[1]);
  *matches = p->count > 0 && pattern_matches(p, (const unsigned char *)symbol->text, symbol->length);
  return p->count > 0 ? VALUE_OK : VALUE_NO;
}

static inline void values_lend_lease(values *v) {
  v->lease_lent = lease_return(&v->workers[COORDINATOR].lease);
}

static inline void values_regain_lease(values *v) {
  if (v->lease_lent)
    values_begin(v, COORDINATOR);
}

static inline void values_end_mutation(values *v) {
  u64 bytes = symbols_bytes(&v->symbols) + records_bytes(&v->records);
  ledger_set_gauge(&v->account->ledger, PART_ARENA, bytes);
  v->records.arena.frozen = true;
  mutation_end(&v->gate);
  values_regain_lease(v);
}

static inline bool values_grant_all(values *v) {
  bool table_full = false;
  for (u64 i = 0; i <= v->hired; i++) {
    value_worker *worker = values_worker(v, i);
    table_full |= worker->text.table_full;
    worker->text.table_full = false;
    if (worker->text.wanted != 0 && !symbols_grant_text(&v->symbols, &worker->text))
      return false;
    if (worker->records.wanted != 0 && !records_grant(&v->records, v->account, &worker->records))
      return false;
  }
  return !table_full || symbols_grow_table(&v->symbols, v->account);
}

/* Gives twice as much room to everyone who ran out. False when memory is refused. */
__attribute__((noinline)) static bool values_grant(values *v) {
  values_lend_lease(v);
  insist(mutation_begin(&v->gate));
  v->records.arena.frozen = false;
  bool granted = values_grant_all(v);
  values_end_mutation(v);
  return granted;
}

/* True if a collection is due and nothing holds it off. The caller then marks every handle
 * that it keeps, and sweeps. */
static inline bool values_begin_collection(values *v) {
  if (!records_want_collection(&v->records))
    return false;
  values_lend_lease(v);
  if (!collection_begin(&v->holds, &v->gate)) {
    values_regain_lease(v);
    return false;
  }
  v->records.arena.frozen = false;
  return true;
}

static inline void values_mark(values *v, u64 handle) { records_mark(&v->records, handle); }

static inline void values_sweep(values *v) {
  records_sweep(&v->records);
  for (u64 i = 0; i <= v->hired; i++)
    values_worker(v, i)->records = (record_chunk){0};
  values_end_mutation(v);
}

/* No lease or hold may be out. */
static inline void values_destroy(values *v) {
  insist(collection_begin(&v->holds, &v->gate));
  symbols_destroy(&v->symbols, v->account);
  records_destroy(&v->records, v->account);
  for (u64 i = 0; i < v->pattern_capacity; i++)
    account_free(v->account, v->patterns[i]);
  account_free(v->account, v->patterns);
  ledger_set_gauge(&v->account->ledger, PART_ARENA, 0);
}
