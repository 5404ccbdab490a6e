/* Containers that grow on the engine's account. A function returns false if the account
 * refuses, and leaves its container fit to be cleared. */
#pragma once

#include "account.h"
#include "kernels.h"
#include "leapfrog.h"

enum { FIRST_CAPACITY = 64, SMALL_BLOCK_UNITS = 1 << 16 };

/* Grows a block to at least `wanted` units, and keeps its contents. */
__attribute__((noinline)) static bool grow(account *a, ledger_part part, void *pointer, u64 *capacity, u64 wanted, u64 unit_bytes) {
    void **block = pointer;
    u64 units = greatest(greatest(wanted, *capacity < SMALL_BLOCK_UNITS ? 3 * *capacity : *capacity + *capacity / 2), FIRST_CAPACITY);
    void *grown = account_resize(a, *capacity != 0 ? *block : NULL, part, units * unit_bytes);
    if (!grown)
        return false;
    *block = grown;
    *capacity = units;
    return true;
}

#define RESERVE(a, part, block, capacity, wanted) ((wanted) < (capacity) || grow(a, part, &(block), &(capacity), (wanted) + 1, sizeof *(block)))

/* Rows of one width in a block that moves as it grows. */
typedef struct {
    u64 *words;
    u64 capacity; /* in words */
    u64 rows, width;
} buffer;

static bool buffer_reserve(buffer *b, account *a, u64 words) { return RESERVE(a, PART_CACHE, b->words, b->capacity, words); }

/* The same for a buffer whose contents are not needed. */
static bool buffer_renew(buffer *b, account *a, u64 words) {
    if (words < b->capacity)
        return true;
    account_free(a, b->words);
    *b = (buffer){0};
    return buffer_reserve(b, a, 2 * words);
}

/* The numbers of some rows. */
typedef struct {
    u32 *at;
    u64 count, capacity;
} id_list;

static bool id_list_reserve(id_list *list, account *a, ledger_part part, u64 more) {
    return RESERVE(a, part, list->at, list->capacity, list->count + more);
}

/* An empty table owns nothing. Its one slot and its blank row are these, which nobody writes. */
enum { WIDEST_ROW = 512 };
static const u64 nothing[WIDEST_ROW];

/* Also initialises a table that is all zeros. */
__attribute__((noinline)) static void table_clear(table *t, account *a) {
    if (t->mask != 0)
        account_free(a, t->slots);
    if (t->capacity != 0)
        account_free(a, t->rows);
    if (t->entry_capacity != 0)
        account_free(a, t->entries);
    *t = (table){.slots = (u32 *)nothing, .rows = (u64 *)nothing};
}

static u64 *row_of(const table *t, u64 width, u64 id) { return t->rows + id * width; }

/* Makes room for more rows, but not for their slots. */
static bool table_reserve_rows(table *t, account *a, ledger_part part, u64 width, u64 more) {
    bool is_new = t->capacity == 0;
    if (!RESERVE(a, part, t->rows, t->capacity, (t->count + more + 1) * width))
        return false;
    if (is_new)
        memset(t->rows, 0, width * sizeof(u64));
    return true;
}

/* A small table is sparse and grows in great strides, for speed. A large one is dense. */
enum { TINY_TABLE_SLOTS = 1 << 15, SMALL_TABLE_SLOTS = 1 << 20, REHASH_ROWS = 256 };

static u64 most_rows(u64 slots) { return slots / 4 * (1 + (slots >= TINY_TABLE_SLOTS) + (slots >= SMALL_TABLE_SLOTS)); }

static void table_drop_slots(table *t, account *a) {
    if (t->mask != 0)
        account_free(a, t->slots);
    t->slots = (u32 *)nothing;
    t->mask = 0;
}

/* The old slots go first, as the rows alone say what belongs in the new ones. */
__attribute__((noinline)) static bool table_rehash(table *t, account *a, ledger_part part, u64 width, u64 keys, u64 more) {
    u64 size = greatest(t->mask + 1, FIRST_CAPACITY);
    while (most_rows(size) < t->count + more)
        size *= size < SMALL_TABLE_SLOTS / 2 && t->count > 0 ? 4 : 2;
    table_drop_slots(t, a);
    t->slots = size - 1 <= UINT32_MAX ? account_allocate(a, part, size * sizeof(u32)) : NULL;
    t->mask = t->slots ? size - 1 : 0;
    t->is_far = size * sizeof(u32) + most_rows(size) * width * sizeof(u64) > a->near_bytes;
    u32 hashes[REHASH_ROWS];
    for (u64 done = 0; done < t->count && t->slots; done += REHASH_ROWS)
        rehash(t->rows, done + 1, least(t->count - done, REHASH_ROWS), width, keys, hashes, t->slots, (u32)t->mask);
    return t->slots != NULL;
}

/* How the rows of a table are laid out, booked and found. */
typedef struct {
    u64 keys, width;
    ledger_part part;
    place_kernel *place;
} table_form;

/* Some items. */
typedef struct {
    const u64 *words;
    u64 count, stride;
} batch;

static batch part_of(batch whole, u64 first, u64 most) {
    return (batch){whole.words + first * whole.stride, least(whole.count - first, most), whole.stride};
}

static bool table_reserve(table *t, account *a, const table_form *form, u64 more) {
    return table_reserve_rows(t, a, form->part, form->width, more) &&
           (t->count + more <= most_rows(t->mask + 1) || table_rehash(t, a, form->part, form->width, form->keys, more));
}

/* Finds the rows of some items, and perhaps creates them. New rows have zeros after their keys. */
__attribute__((noinline)) static bool table_place(table *t, account *a, const table_form *form, batch items, bool creates, u32 *ids) {
    if (creates && !table_reserve(t, a, form, items.count))
        return false;
    if (creates && form->width > form->keys)
        memset(row_of(t, form->width, t->count + 1), 0, items.count * form->width * sizeof(u64));
    t->count = form->place(items.words, items.count, items.stride, t, t->slots, t->rows, creates, ids);
    return true;
}

typedef struct pool_chunk {
    struct pool_chunk *previous;
    u64 words[];
} pool_chunk;

/* Zeroed memory that never moves, and is freed all at once. */
typedef struct {
    pool_chunk *newest;
    u64 *vacant, *end;
} pool;

enum { POOL_CHUNK_WORDS = 512 };

static void *pool_take(pool *p, account *a, u64 words) {
    if ((u64)(p->end - p->vacant) < words) {
        u64 size = greatest(words, POOL_CHUNK_WORDS);
        pool_chunk *chunk = account_allocate(a, PART_CACHE, sizeof(pool_chunk) + size * sizeof(u64));
        if (!chunk)
            return NULL;
        chunk->previous = p->newest;
        *p = (pool){chunk, chunk->words, chunk->words + size};
    }
    p->vacant += words;
    return p->vacant - words;
}

static void pool_clear(pool *p, account *a) {
    for (pool_chunk *chunk = p->newest, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        account_free(a, chunk);
    }
    *p = (pool){0};
}
