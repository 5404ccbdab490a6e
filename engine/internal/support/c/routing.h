/* How real threads divide candidates among owners. A processor with caches gains much by loops whose
 * widths are constants, which a fabric would pay for with more kernels. */
#pragma once

#include "layout.h"

enum { WIDEST_MARKED = 4, MOST_PARTS_TO_DEAL = 4 };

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

/* Replaces the half of each item's hash that picks its owner. */
static void readdress(u64 *items, u64 count, u64 stride, u64 arity) {
    if (arity == 2)
        readdress_rows(items, count, stride, 2);
    else
        readdress_rows(items, count, stride, arity);
}

__attribute__((always_inline)) static inline void deal_rows(const u64 *restrict items, u64 count, u64 stride, u64 *restrict sorted,
                                                            u64 *ends, u64 parts) {
    for (u64 owner = 0, dealt = 0; owner < parts; ends[owner++] = dealt) {
        for (const u64 *item = items; item < items + count * stride; item += stride) {
            __builtin_memcpy(&sorted[dealt * stride], item, stride * sizeof(u64));
            dealt += owner_of(item[stride - 1], parts) == owner;
        }
    }
}

/* Does what the exchange kernel does, in one pass for each owner and without a branch. `sorted` needs room
 * for one more. It returns false if the items are too wide or the owners too many for that to pay. */
static bool deal(const u64 *items, u64 count, u64 stride, u64 *sorted, u64 *ends, u64 parts) {
    switch (parts <= MOST_PARTS_TO_DEAL ? stride : 0) {
    case 2:
        deal_rows(items, count, 2, sorted, ends, parts);
        return true;
    case 3:
        deal_rows(items, count, 3, sorted, ends, parts);
        return true;
    case 4:
        deal_rows(items, count, 4, sorted, ends, parts);
        return true;
    default:
        return false;
    }
}
