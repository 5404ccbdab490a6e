/* The kernels that every program shares. None allocates: its caller makes room first. */
#pragma once

#include <weft.h>

#include "layout.h"

static inline void copy_row(u64 *restrict to, const u64 *restrict from, u64 width) {
#pragma clang loop unroll(disable)
    for (u64 word = 0; word < width; word++)
        to[word] = from[word];
}

/* Makes items of plain tuples. */
WEFT_KERNEL void admit(const u64 *restrict tuples, u64 count, u64 arity, u64 *restrict items) {
    for (u64 i = 0; i < count; i++) {
        u64 *item = &items[i * (arity + 1)], hash = 0;
        for (u64 column = 0; column < arity; column++) {
            item[column] = tuples[i * arity + column];
            hash = hash_word(hash, item[column]);
        }
        item[arity] = hash;
    }
}

/* Copies out the first `kept` words of some rows. */
WEFT_KERNEL void gather(const u64 *restrict rows, u64 width, const u32 *restrict ids, u64 count, u64 kept, u64 *restrict copies) {
    for (u64 i = 0; i < count; i++)
        copy_row(&copies[i * kept], &rows[ids[i] * width], kept);
}

/* The words go in pairs, so that the usual item takes one iteration. */
static inline void copy_item(u64 *restrict to, const u64 *restrict from, u64 stride) {
#pragma clang loop unroll(disable)
    for (u64 word = 0; word + 1 < stride; word += 2) {
        to[word] = from[word];
        to[word + 1] = from[word + 1];
    }
    to[stride - 1] = from[stride - 1];
}

/* The delta exchange: sorts items by their owners. `ends` starts as zeros, and receives how many
 * items come before the end of each owner's part. */
WEFT_KERNEL void exchange(const u64 *restrict items, u64 count, u64 stride, u64 *restrict sorted, u64 *restrict ends, u64 parts) {
    const u64 *hashes = items + stride - 1;
    for (u64 i = 0; i < count; i++)
        ends[owner_of(hashes[i * stride], parts)]++;
    for (u64 owner = 0, start = 0; owner < parts; owner++) {
        u64 own = ends[owner];
        ends[owner] = start;
        start += own;
    }
    for (const u64 *item = items; item != items + count * stride; item += stride)
        copy_item(&sorted[ends[owner_of(item[stride - 1], parts)]++ * stride], item, stride);
}

enum { FEW_PARTS = 4, COUNTER_BITS = 16, FEW_ITEMS = (1 << COUNTER_BITS) - 1 };

/* The same for few owners and items. All its counters are in one word, so no item waits for memory. */
WEFT_KERNEL void exchange_among_few(const u64 *restrict items, u64 count, u64 stride, u64 *restrict sorted, u64 *restrict ends, u64 parts) {
    const u64 each_counter = UINT64_MAX / FEW_ITEMS;
    u64 counts = 0;
    for (const u64 *item = items; item != items + count * stride; item += stride)
        counts += UINT64_C(1) << COUNTER_BITS * owner_of(item[stride - 1], parts);
    u64 sums = counts * each_counter, next = sums - counts;
    for (u64 owner = 0; owner < parts; owner++)
        ends[owner] = sums >> COUNTER_BITS * owner & FEW_ITEMS;
    for (const u64 *item = items; item != items + count * stride; item += stride) {
        u64 shift = COUNTER_BITS * owner_of(item[stride - 1], parts);
        copy_item(&sorted[(next >> shift & FEW_ITEMS) * stride], item, stride);
        next += UINT64_C(1) << shift;
    }
}

/* Gives slots to `count` rows from the number `first` on. `hashes` is scratch. */
WEFT_KERNEL void rehash(const u64 *restrict rows, u64 first, u64 count, u64 width, u64 keys, u32 *restrict hashes,
                        u32 *restrict slots, u32 mask) {
    for (u64 i = 0; i < count; i++) {
        hashes[i] = (u32)hash_words(&rows[(first + i) * width], keys);
        __builtin_prefetch(&slots[hashes[i] & mask]);
    }
    for (u64 i = 0; i < count; i++) {
        u32 at = hashes[i] & mask;
        while (slots[at] != 0)
            at = (at + 1) & mask;
        slots[at] = (hashes[i] & ~mask) | (u32)(first + i);
    }
}

/* Applies a transition to some rows, whose states lie `width` words apart. It logs those that change, and
 * returns their number. The log needs room for one more. */
WEFT_KERNEL u64 restamp(const u32 *restrict ids, u64 count, u64 *restrict states, u64 width, const transition *restrict change,
                        u32 *restrict log) {
    u64 changed = 0;
    for (u64 i = 0; i < count; i++) {
        u64 before = states[ids[i] * width];
        bool applies = (ids[i] != 0) & is_visible(before, change->from);
        u64 after = applies ? (before & change->keeps) | change->sets : before;
        states[ids[i] * width] = after;
        log[changed] = ids[i];
        changed += after != before;
    }
    return changed;
}

/* Makes an arrangement's items of some rows: the `chosen` columns, of which the first are the key, a
 * reference that counts up, and the hash. Where there are no references, the hash takes their place. */
WEFT_KERNEL void project(const u64 *restrict rows, u64 count, u64 width, const u64 *restrict chosen, u64 arity, u64 keys,
                         u64 reference, u64 *restrict items) {
    for (u64 i = 0; i < count; i++) {
        u64 *item = &items[i * (width + 1)], hash = 0;
        for (u64 column = 0; column < arity; column++) {
            item[column] = rows[i * width + chosen[column]];
            hash = column < keys ? hash_word(hash, item[column]) : hash;
        }
        item[arity] = reference + i;
        item[width] = hash;
    }
}

typedef struct {
    u64 stride, keys, entry_words, epoch;
    u64 entry_count, entry_capacity;
} enlistment;

/* Adds an entry for each item to its group, and moves a full group to twice the room. It returns how
 * many items it has taken before the entries ran out. */
WEFT_KERNEL u64 enlist(const u64 *restrict items, const u32 *restrict ids, u64 count, u64 *restrict rows, u64 *restrict entries,
                       enlistment *restrict call) {
    const enlistment given = *call;
    u64 used = given.entry_count, i = 0;
    for (; i < count; i++) {
        group *g = (group *)&rows[ids[i] * (given.keys + WORDS(group)) + given.keys];
        u64 size = g->count, begin = g->begin;
        if ((size & (size - 1)) == 0) {
            u64 room = greatest(2 * size, 1);
            if (used + room > given.entry_capacity)
                break;
            for (u64 word = 0; word < size * given.entry_words; word++)
                entries[used * given.entry_words + word] = entries[begin * given.entry_words + word];
            g->begin = begin = used;
            used += room;
        }
        copy_row(&entries[(begin + size) * given.entry_words], &items[i * given.stride + given.keys], given.entry_words);
        g->count = size + 1;
        g->earlier = g->epoch == given.epoch ? g->earlier : size;
        g->epoch = given.epoch;
    }
    call->entry_count = used;
    return i;
}

/* Accumulates integers after their groups' keys: their sum, or the one that is least once `flip` is xored in. */
WEFT_KERNEL void fold(const contribution *restrict contributions, u64 count, u64 keys, bool sums, u64 flip) {
    for (u64 i = 0; i < count; i++) {
        const contribution c = contributions[i];
        total *t = (total *)(c.group + keys);
        const total before = *t;
        bool wins = !before.found || (c.value ^ flip) < (before.value ^ flip);
        u64 best = wins ? c.value : before.value;
        t->value = sums ? before.value + c.value : best;
        t->found = true;
        t->fault = c.fault ? c.fault : before.fault;
    }
}

/* Gives each item the total of its group. */
WEFT_KERNEL void recall(u64 *restrict items, const u32 *restrict ids, u64 count, u64 stride, const u64 *restrict groups, u64 keys) {
    for (u64 i = 0; i < count; i++) {
        const total *t = (const total *)&groups[ids[i] * (keys + WORDS(total)) + keys];
        u64 *results = &items[i * stride + keys];
        results[0] = t->value;
        results[1] = t->found;
        results[2] = t->fault;
    }
}
