/* The owners of tuples that may be marked, as marks.h says. */
#pragma once

#include "layout.h"

enum { WIDEST_MARKED = 4 };

/* The hash that picks the owner of a tuple that may be marked. Those of one row of marks stay together. */
__attribute__((always_inline)) static inline u64 hash_of_neighbours(const u64 *tuple, u64 arity) {
    u64 hash = 0;
    for (u64 i = 0; i + 1 < arity; i++)
        hash = hash_word(hash, tuple[i]);
    return hash_word(hash, tuple[arity - 1] >> MARK_BITS);
}

__attribute__((always_inline)) static inline void readdress_rows(u64 *items, u64 count, u64 stride, u64 arity) {
    for (u64 *item = items; item < items + count * stride; item += stride)
        item[stride - 1] = (u32)item[stride - 1] | hash_of_neighbours(item, arity) >> 32 << 32;
}

/* Replaces the half of each item's hash that picks its owner. The usual arity gets a loop of its own. */
static void readdress(u64 *items, u64 count, u64 stride, u64 arity) {
    if (arity == 2)
        readdress_rows(items, count, stride, 2);
    else
        readdress_rows(items, count, stride, arity);
}
