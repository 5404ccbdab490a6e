/* Making and unmaking an engine. */
#pragma once

#include "aggregates.h"
#include "parts.h"

/* What the Go package machine sends first. */
typedef struct {
    u64 request, workers, memory_limit, tuple_budget, real_threads, grain, batch_rows, near_bytes;
} configuration;

static bool make_relations(engine *e) {
    if (!NEW_ARRAY(e, e->relations, datalog_plan.relations.count))
        return false;
    for (u64 i = 0; i < datalog_plan.relations.count; i++) {
        relation *r = &e->relations[i];
        const relation_plan *plan = r->plan = &datalog_plan.relations.at[i];
        r->form = (table_form){plan->types.count, plan->types.count + plan->has_states, PART_RELATIONS, plan->place};
        r->epoch = 1;
        if (!make_parts(e, r, 1))
            return false;
        source_attach(&r->source, &r->owner);
    }
    return true;
}

static bool make_indexes(engine *e) {
    u64 count = datalog_plan.arrangements.count;
    if (!NEW_ARRAY(e, e->indexes, count) || !NEW_ARRAY(e, e->pinned, count) || !NEW_ARRAY(e, e->probed, count))
        return false;
    for (u64 i = 0; i < count; i++) {
        relation_index *index = &e->indexes[i];
        index->plan = &datalog_plan.arrangements.at[i];
        relation *r = relation_of(e, index);
        index->next = r->indexes;
        r->indexes = index;
        index->pin.registry = &e->registry;
        index->pin.source = index->copy.source = &r->source;
    }
    return true;
}

/* Starts a zeroed engine. If that fails there are no threads, and it needs no destruction
 * beyond the end of the process. */
static bool start_engine(engine *e, const configuration *given) {
    e->worker_limit = given->workers;
    e->budget_limit = given->tuple_budget;
    e->has_real_threads = given->real_threads;
    e->grain = given->grain;
    e->batch_rows = given->batch_rows;
    e->started = first_thread(e);
    e->round = FIRST_STAMP;
    e->announcements.rings = e->rings;
    account_init(&e->account, given->memory_limit);
    e->account.near_bytes = given->near_bytes;
    e->cancellation = account_allocate(&e->account, PART_CACHE, sizeof *e->cancellation);
    if (!e->cancellation || !values_init(&e->values, &e->account, datalog_plan.shapes.at) || !NEW_ARRAY(e, e->rules, datalog_plan.rules) ||
        !NEW_ARRAY(e, e->statistics, datalog_plan.statistics.count) || !NEW_ARRAY(e, e->counted, datalog_plan.strata.count) ||
        !make_relations(e) || !make_indexes(e) || !hire_one(e))
        return fail(e, FAILED_MEMORY, 0);
    cancel_init(e->cancellation);
    sem_init(&e->all_done, 0, 0);
    return true;
}

static void free_buffers(engine *e, worker *w) {
    for (const stage *s = w->stages; s < w->stages + datalog_plan.longest_pipeline; s++) {
        account_free(&e->account, s->output.words);
        account_free(&e->account, s->ids.at);
    }
    void *const blocks[] = {w->tuples.words, w->ids.at, w->candidates.words, w->outbox.words, w->outbox_ends.words};
    for (u64 i = 0; i < sizeof blocks / sizeof *blocks; i++)
        account_free(&e->account, blocks[i]);
}

static void destroy_engine(engine *e) {
    stop_threads(e);
    insist(registry_may_move(&e->registry));
    forget_groups(e);
    for (u64 i = 0; i < e->hired; i++)
        free_buffers(e, e->workers[i]);
    for (relation *r = e->relations; r < e->relations + datalog_plan.relations.count; r++) {
        evict_all(e, r);
        empty_parts(e, r);
        account_free(&e->account, r->tables);
        source_detach(&r->source);
    }
    if (e->holds_values)
        values_unhold(&e->values);
    values_destroy(&e->values);
    pool_clear(&e->permanent, &e->account);
    insist(account_close(&e->account));
}
