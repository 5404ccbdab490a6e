/* Estimates of a join's cost, by which the coordinator picks its order, the points at which it drops
 * duplicates, and the size of its crew. A unit of work is about one row through one step. */
#pragma once

#include <math.h>

#include "engine.h"

enum { TINY_RELATION = 32, MOST_SAMPLES = 16384 };

static u64 hash_of_key(const relation *r, word_list key, u64 blurred, u64 part, u64 id) {
    const u64 *row = row_of(&r->tables[part], r->form.width, id);
    u64 hash = 0;
    for (u64 i = 0; i < key.count; i++)
        hash = hash_word(hash, row[key.at[i]] >> (i + 1 == key.count ? blurred : 0));
    return hash;
}

/* Two random rows share a key with the probability fan-out / size, so the pairs that do in a sample
 * give the fan-out. A few large groups count for as much as they would cost. So many low bits of the
 * key's last column are `blurred`. */
__attribute__((noinline)) static double sample_fan_out(const relation *r, word_list key, u64 blurred) {
    u64 samples = least(4 * (u64)sqrt(r->size) + 2, MOST_SAMPLES), size = FIRST_CAPACITY, pairs = 0;
    while (size < 2 * samples)
        size *= 2;
    struct { u32 hash, count; } seen[size];
    memset(seen, 0, sizeof seen);
    for (u64 i = 1, part = 0; i <= samples; i++) {
        do
            part = part + 1 == r->parts ? 0 : part + 1;
        while (r->tables[part].count == 0);
        u32 hash = (u32)hash_of_key(r, key, blurred, part, 1 + owner_of(hash_word(hash_word(0, i), r->size), r->tables[part].count));
        u64 at = hash & (size - 1);
        while (seen[at].count != 0 && seen[at].hash != hash)
            at = (at + 1) & (size - 1);
        seen[at].hash = hash;
        pairs += seen[at].count++;
    }
    return fmax(1, 2.0 * pairs * r->size / (samples * (samples - 1)));
}

static const relation *measured_by(const engine *e, u64 statistic_id) {
    return &e->relations[datalog_plan.statistics.at[statistic_id].relation];
}

/* A relation is sampled again whenever its size has doubled or halved. */
static double fan_out(engine *e, u64 statistic_id) {
    const key_plan *key = &datalog_plan.statistics.at[statistic_id];
    const relation *r = measured_by(e, statistic_id);
    statistic *known = &e->statistics[statistic_id];
    if (key->columns.count == 0)
        return r->size;
    if (r->size <= TINY_RELATION)
        return 1 + r->size / (double)TINY_RELATION;
    if (r->size >= 2 * known->sampled || 2 * r->size <= known->sampled)
        *known = (statistic){r->size, sample_fan_out(r, key->columns, 0)};
    return known->fan_out;
}

static double distinct_keys(engine *e, u64 statistic_id) { return measured_by(e, statistic_id)->size / fan_out(e, statistic_id); }

/* How many rows a join finds for one binding. */
static double matches_of(engine *e, const estimate_plan *join) {
    const relation *r = measured_by(e, join->statistic);
    if (r->size == 0)
        return 0;
    double matches = fan_out(e, join->statistic) / (1 + 2 * join->bounds);
    if (join->is_delta)
        matches *= (double)count_rows(r, ROWS_JUST_ADDED) / r->size;
    if (join->domain == NONE || measured_by(e, join->domain)->size == 0)
        return matches;
    return matches * fmin(1, distinct_keys(e, join->statistic) / distinct_keys(e, join->domain));
}

/* Dropping duplicates costs a few units for each binding, which is little if the next join multiplies it by this. */
enum { LEAST_MATCHES_FOR_CUT = 8, LEAST_ROWS_FOR_CUT = 64 };

/* What nothing is known of. */
#define SHARE_THAT_PASSES 0.5
#define VALUES_OF_A_RANGE 16

typedef struct {
    double work;     /* of all the steps */
    double building; /* rows that lack entries */
    bool is_empty;   /* for certain */
} forecast;

/* Estimates the rest of a pipeline from a segment's start. It ends the segment where duplicates should be dropped. */
__attribute__((noinline)) static forecast plan_segment(engine *e, segment *s, u64 driving) {
    const pipeline_plan *p = s->pipeline;
    double rows = driving;
    forecast f = {.work = rows, .is_empty = driving == 0};
    s->end_step = p->steps.count;
    for (const estimate_plan *term = p->estimates.at + s->next_estimate; term < p->estimates.at + p->estimates.count && !f.is_empty; term++) {
        if (term->arrangement != NONE) {
            const relation_index *index = &e->indexes[term->arrangement];
            f.building += e->relations[index->plan->relation].size - index->size;
        }
        f.work += rows;
        switch (term->kind) {
        case ESTIMATE_SELECT:
            rows *= fmin(1, fan_out(e, term->statistic) / measured_by(e, term->statistic)->size);
            break;
        case ESTIMATE_JOIN:
            rows *= matches_of(e, term);
            f.is_empty = measured_by(e, term->statistic)->size == 0;
            break;
        case ESTIMATE_CHECK:
            rows *= SHARE_THAT_PASSES;
            break;
        case ESTIMATE_FOLD:
            f.work += term->statistic == NONE ? 0 : measured_by(e, term->statistic)->size * fmin(1, rows / TINY_RELATION);
            break;
        case ESTIMATE_RANGE:
            rows *= VALUES_OF_A_RANGE;
            break;
        default:
            if (s->end_step < p->steps.count || rows < LEAST_ROWS_FOR_CUT || term[1].kind != ESTIMATE_JOIN ||
                matches_of(e, &term[1]) < LEAST_MATCHES_FOR_CUT)
                break;
            s->end_step = term->step;
            s->next_estimate = term + 1 - p->estimates.at;
            s->work = f.work;
        }
    }
    f.work += rows;
    if (s->end_step == p->steps.count)
        s->work = f.work;
    s->later_work = f.work - s->work;
    return f;
}

/* An entry costs about as much as this many rows. Later rounds and steps share in an arrangement. */
#define BUILDING_ONCE 3.0
#define BUILDING_FOR_MANY 0.25
/* The planner's own preference stands unless another order promises less than this share of its cost. */
#define CLEAR_GAIN 0.7

/* Picks a branch's order, and returns false if it can yield nothing. */
static bool choose_order(engine *e, const branch_plan *branch, segment *best) {
    double least_cost = INFINITY, building = branch->rows == ROWS_ALL && e->steps == 0 ? BUILDING_ONCE : BUILDING_FOR_MANY;
    EACH(pipeline_plan, p, branch->orders) {
        segment s = {.pipeline = p, .driver = &e->relations[p->driver], .rows = p->rows};
        forecast f = plan_segment(e, &s, count_rows(s.driver, s.rows));
        if (f.is_empty)
            return false;
        double cost = (f.work + building * f.building) * (p == branch->orders.at ? CLEAR_GAIN : 1);
        if (cost < least_cost || p == branch->orders.at) {
            *best = s;
            least_cost = cost;
        }
    }
    return true;
}
