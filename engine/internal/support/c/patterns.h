/* The patterns of match(). Go compiles each one that a worker meets, and the worker runs the
 * automaton on all paths at once, so that a match takes time in proportion to its text. */
#pragma once

#include <string.h>

#include "../mechanisms/base.h"

/* As the Go package machine numbers them. */
enum { PATTERN_FAIL, PATTERN_ACCEPT, PATTERN_BYTE, PATTERN_SPLIT, PATTERN_ASSERT };

/* As Go's regexp/syntax numbers them. */
enum { AT_LINE_START = 1, AT_LINE_END = 2, AT_TEXT_START = 4, AT_TEXT_END = 8, AT_WORD_EDGE = 16, AT_NO_WORD_EDGE = 32 };

typedef struct {
    u64 op, next;
    u64 other;    /* the second way of a split, or what an assertion needs */
    u64 bytes[4]; /* a set */
} pattern_state;

/* One that cannot be compiled has no states. */
typedef struct {
    u64 count, start;
    pattern_state states[];
} pattern;

static bool is_word_byte(int c) { return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

/* What holds between two bytes, of which -1 is outside the text. */
static u64 assertions_between(int before, int after) {
    u64 holds = is_word_byte(before) != is_word_byte(after) ? AT_WORD_EDGE : AT_NO_WORD_EDGE;
    holds |= before < 0 ? AT_TEXT_START | AT_LINE_START : before == '\n' ? AT_LINE_START : 0;
    holds |= after < 0 ? AT_TEXT_END | AT_LINE_END : after == '\n' ? AT_LINE_END : 0;
    return holds;
}

/* The states that are still to be visited at a place in the text, and the last place at which each was listed. */
typedef struct {
    u32 *pending, *listed_at;
    u64 count;
} frontier;

static void reach(frontier *f, u64 state, u64 place) {
    if (f->listed_at[state] == place + 1)
        return;
    f->listed_at[state] = place + 1;
    f->pending[f->count++] = state;
}

static bool pattern_matches(const pattern *p, const unsigned char *text, u64 length) {
    u32 room[4][p->count];
    memset(room[0], 0, 2 * sizeof room[0]);
    frontier sides[2] = {{room[2], room[0], 0}, {room[3], room[1], 0}};
    reach(&sides[0], p->start, 0);
    for (u64 place = 0; place <= length && sides[place % 2].count > 0; place++) {
        frontier *now = &sides[place % 2], *next = &sides[1 - place % 2];
        int byte = place < length ? text[place] : -1;
        while (now->count > 0) {
            const pattern_state *s = &p->states[now->pending[--now->count]];
            if (s->op == PATTERN_ACCEPT && byte < 0)
                return true;
            if (s->op == PATTERN_BYTE && byte >= 0 && (s->bytes[byte / 64] >> byte % 64 & 1))
                reach(next, s->next, place + 1);
            if (s->op == PATTERN_SPLIT)
                reach(now, s->other, place);
            if (s->op == PATTERN_SPLIT || (s->op == PATTERN_ASSERT && (s->other & ~assertions_between(place ? text[place - 1] : -1, byte)) == 0))
                reach(now, s->next, place);
        }
    }
    return false;
}
