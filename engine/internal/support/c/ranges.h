/* The values of range(from, to, step). */
#pragma once

#include "plan.h"

/* The start of a row for a range step. */
typedef struct {
    u64 from, to, step, wanted, value;
} range_row;

typedef struct {
    u64 type, to, step;
    int direction;
    bool subtracts;
} range;

static int compare_numbers(u64 type, u64 a, u64 b) { return order_of(rank_of(type, a), rank_of(type, b)); }

static range range_of(const step_plan *step, const range_row *row) {
    if (step->detail & RANGE_HAS_STEP)
        return (range){step->type, row->to, row->step, compare_numbers(step->type, row->step, 0), false};
    int direction = compare_numbers(step->type, row->to, row->from);
    return (range){step->type, row->to, step->type == TYPE_FLOAT ? canonical(1) : 1, direction, direction < 0};
}

static bool is_before_end(const range *r, u64 value) {
    return r->direction == 0 ? value != r->to : compare_numbers(r->type, r->to, value) == r->direction;
}

/* Moves to the next value, and returns false if there is none. */
static bool range_advance(const range *r, u64 *value) {
    u64 before = *value;
    if (r->type == TYPE_FLOAT)
        *value = canonical(real_of(before) + (r->subtracts ? -1 : 1) * real_of(r->step));
    else
        *value = r->subtracts ? before - r->step : before + r->step;
    return r->direction != 0 && compare_numbers(r->type, *value, before) == r->direction && is_before_end(r, *value);
}

/* Whether a range of integers that is not empty has a value. */
static bool range_has(const range *r, u64 from, u64 value) {
    if (value == from)
        return true;
    u64 distance = r->direction > 0 ? value - from : from - value, stride = r->direction > 0 || r->subtracts ? r->step : -r->step;
    return compare_numbers(r->type, value, from) == r->direction && is_before_end(r, value) && distance % stride == 0;
}
