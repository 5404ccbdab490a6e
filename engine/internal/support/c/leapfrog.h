/* The kernels of the leapfrog triejoin (Veldhuizen, ICDT 2014) on one key. Each relation is
 * a trie of two levels: its sorted keys, and under each key a range of rows. The leapfrog
 * intersects the first levels, and a rule's own kernel then visits the ranges. */
#pragma once

#include <weft.h>

#include "layout.h"

/* Makes unsorted entries for the visible rows, and returns their number. */
WEFT_KERNEL u64 collect(const u64 *restrict rows, u64 count, u64 width, u64 column, bool has_states, view visible,
                        sorted_entry *restrict entries) {
    u64 collected = 0;
    for (u64 i = 0; i < count; i++) {
        entries[collected].key = rows[i * width + column];
        entries[collected].row = &rows[i * width];
        collected += !has_states | is_visible(rows[(i + 1) * width - 1], visible);
    }
    return collected;
}

/* One pass of a merge sort: joins each pair of sorted runs of length `run`. */
WEFT_KERNEL void merge_runs(const sorted_entry *restrict from, sorted_entry *restrict to, u64 count, u64 run) {
    for (u64 start = 0; start < count; start += 2 * run) {
        u64 middle = least(start + run, count), end = least(start + 2 * run, count);
        u64 left = start, right = middle;
        for (u64 i = start; i < end; i++) {
            bool takes_left = right == end || (left < middle && from[left].key <= from[right].key);
            u64 taken = takes_left ? left : right;
            to[i].key = from[taken].key;
            to[i].row = from[taken].row;
            left += takes_left;
            right += !takes_left;
        }
    }
}

enum { MAX_WAYS = 64 };

typedef struct {
    const sorted_entry *begin, *end;
} sorted_range;

/* Returns the first entry whose key is at least `key`, or above it if `beyond` is set. */
static inline const sorted_entry *seek(sorted_range range, u64 key, bool beyond) {
    const sorted_entry *first = range.begin;
    for (u64 length = range.end - range.begin; length > 0;) {
        u64 half = length / 2;
        bool passes = first[half].key < key || (beyond && first[half].key == key);
        first = passes ? first + half + 1 : first;
        length = passes ? length - half - 1 : half;
    }
    return first;
}

/* Finds the keys from `key` to `last` that all the ways share, and returns their number.
 * For each it writes the key and its span in every way. */
WEFT_KERNEL u64 leapfrog(sorted_range *restrict ways, u64 count, u64 key, u64 last, u64 *restrict output) {
    u64 found = 0, agreeing = 0;
    for (u64 way = 0;; way = way + 1 == count ? 0 : way + 1) {
        const sorted_entry *at = ways[way].begin = seek(ways[way], key, false);
        if (at == ways[way].end || at->key > last)
            return found;
        agreeing = at->key == key ? agreeing + 1 : 1;
        key = at->key;
        if (agreeing < count)
            continue;

        u64 *written = &output[found++ * (1 + count * WORDS(span))];
        span *spans = (span *)(written + 1);
        *written = key;
        for (u64 i = 0; i < count; i++) {
            spans[i].first = ways[i].begin;
            spans[i].count = seek(ways[i], key, true) - ways[i].begin;
        }
        if (key == last)
            return found;
        key++;
        agreeing = 0;
    }
}
