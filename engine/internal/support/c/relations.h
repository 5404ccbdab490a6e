/* Changing relations: merging candidates, and the bookkeeping of rounds and steps. */
#pragma once

#include "indexes.h"

static shard *own_shard(const worker *w) { return &w->engine->orders.relation->shards[w->id]; }

/* Applies a transition to the rows of the batch that a worker has just placed, and returns how many
 * have changed. They are written after the end of the log, and it is for the caller to count them in. */
static u64 change_states(worker *w, u64 count, transition change, id_list *log) {
    const relation *r = w->engine->orders.relation;
    if (r->tables[w->id].count == 0 || !has_memory(w, id_list_reserve(log, &w->engine->account, PART_TIMESTAMPS, count)))
        return 0;
    return restamp(w->ids.at, count, state_of(r, w->id, 0), r->form.width, &change, log->at + log->count);
}

static bool apply_effect(worker *w, batch items) {
    engine *e = w->engine;
    shard *s = own_shard(w);
    view old = view_named(e, VIEW_KEPT);
    u64 changed;
    switch (e->orders.effect) {
    case EFFECT_DOUBT:
        s->doubted.count += change_states(w, items.count, (transition){old, .keeps = UINT64_MAX, .sets = STAMP_DOUBTED}, &s->doubted);
        break;
    case EFFECT_ACQUIT:
        change_states(w, items.count, (transition){old, .keeps = ~(u64)STAMP_DOUBTED}, &s->doubted);
        break;
    case EFFECT_PRUNE:
        s->live -= change_states(w, items.count, (transition){states_from(e->step_round), .sets = ROW_DEAD}, &s->doubted);
        if (!e->orders.relation->had_tuples)
            break;
        __attribute__((fallthrough));
    case EFFECT_REMOVE:
        changed = change_states(w, items.count, (transition){old, .sets = ROW_REMOVED}, &s->removed);
        s->removed.count += changed;
        s->live -= changed;
        break;
    default:
        changed = change_states(w, items.count, (transition){states_between(ROW_DEAD, ROW_LIVE), .sets = e->round}, &s->added);
        s->added.count += changed;
        s->live += changed;
    }
    return w->failure.kind == FAILED_NOT;
}

static bool mark_batch(worker *w, batch items, u64 *fresh, u64 *count) {
    const relation *r = w->engine->orders.relation;
    table_form form = {r->form.keys, r->form.keys + 1, PART_RELATIONS};
    if (!has_memory(w, table_reserve(&r->marks[w->id], &w->engine->account, &form, items.count)))
        return false;
    *count += r->plan->mark(items.words, items.count, items.stride, &r->marks[w->id], fresh);
    return true;
}

static bool merge_batch(worker *w, batch items) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    table *t = &r->tables[w->id];
    if (r->marks)
        return has_memory(w, table_reserve_rows(t, &e->account, PART_RELATIONS, r->form.width, items.count + 1)) &&
               mark_batch(w, items, row_of(t, r->form.width, t->count + 1), &t->count);
    return place_items(w, t, &r->form, items, e->orders.effect == EFFECT_INSERT, &w->ids) && (!has_states(r) || apply_effect(w, items));
}

static void receive_candidates(worker *w) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    table *t = &r->tables[w->id];
    shard *s = own_shard(w);
    const u64 *added = has_states(r) ? &s->added.count : &t->count;
    u64 added_before = *added, removed_before = s->removed.count;
    read_mail(w, merge_batch);
    if (r->plan->is_scratch)
        return;
    announce(w, BATCH_ADDED, added_before, *added);
    announce(w, BATCH_REMOVED, removed_before, s->removed.count);
    if (e->orders.rule != NO_RULE)
        budget_charge(&e->budget, *added - added_before);
}

/* Runs a job that changes a relation on all its owners. */
static void write_relation(engine *e, relation *r, u64 rows, u64 rule, job *write) {
    if (rows == 0 || !NOT_BUSY(e, source_write_begin(&r->source)))
        return;
    e->orders.relation = r;
    e->orders.rule = rule;
    run_crew(e, r->parts, rows, write, true);
    source_write_end(&r->source);
    r->size = 0;
    for (u64 part = 0; part < r->parts; part++)
        r->size += r->tables[part].count;
}

/* Merges the candidates that the last sub-pass has sent. */
static void merge_into(engine *e, relation *r, u64 sent, u64 effect, u64 rule) {
    e->orders.effect = effect;
    write_relation(e, r, sent, effect == EFFECT_INSERT ? rule : NO_RULE, receive_candidates);
}

static void send_tuples(worker *w) {
    u64 arity = w->engine->orders.relation->form.keys;
    if (!reserve_candidates(w, w->tuples.rows, arity + 1) || w->tuples.rows == 0)
        return;
    admit(w->tuples.words, w->tuples.rows, arity, w->candidates.words);
    address(w->engine, (batch){w->candidates.words, w->candidates.rows, arity + 1});
    send_candidates(w);
}

/* Merges the tuples that a crew holds. */
static void merge_tuples(engine *e, relation *r, u64 crew, u64 effect, u64 rule) {
    e->orders.relation = r;
    merge_into(e, r, sending_sub_pass(e, crew, crew * e->workers[0]->tuples.rows, r->parts, send_tuples), effect, rule);
}

static void condemn_own(worker *w) {
    shard *s = own_shard(w);
    if (!has_memory(w, id_list_reserve(&s->removed, &w->engine->account, PART_TIMESTAMPS, s->doubted.count)))
        return;
    u64 before = s->removed.count;
    for (u64 i = 0; i < s->doubted.count; i++) {
        u64 *state = state_of(w->engine->orders.relation, w->id, s->doubted.at[i]);
        if (*state & STAMP_DOUBTED) {
            *state = ROW_REMOVED;
            s->removed.at[s->removed.count++] = s->doubted.at[i];
        }
    }
    s->doubted.count = 0;
    s->live -= s->removed.count - before;
    announce(w, BATCH_REMOVED, before, s->removed.count);
}

/* Removes the rows that are still in doubt. */
static void condemn(engine *e, relation *r) { write_relation(e, r, count_rows(r, ROWS_DOUBTED), NO_RULE, condemn_own); }

static u64 count_live(const relation *r) {
    u64 live = 0;
    for (u64 part = 0; part < r->parts; part++)
        live += r->shards[part].live;
    return has_states(r) ? live : r->size;
}

static void advance(handover *changes) { *changes = (handover){.delta = changes->arriving}; }

/* Makes the batches that have arrived since the last call the delta, and reports whether there are any. */
static bool take_delta(relation *r) {
    for (u64 part = 0; part < r->parts; part++) {
        table *t = &r->tables[part];
        t->earlier = t->current;
        t->current = t->count;
        advance(&r->shards[part].added_rows);
        advance(&r->shards[part].removed_rows);
    }
    r->epoch++;
    bool changed = r->has_arrivals;
    r->has_arrivals = false;
    for (relation_index *index = r->indexes; index && changed; index = index->next)
        arrangement_invalidate(&index->pin);
    return changed;
}

/* Leaves only net changes in a part's logs, each once. */
static void settle_own(worker *w) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    shard *s = own_shard(w);
    id_list *removed = &s->removed, *added = &s->added;
    for (u64 i = removed->count; i-- > 0;) {
        u32 id = removed->at[i];
        u64 *state = state_of(r, w->id, id);
        if (*state < ROW_LIVE) {
            *state = ROW_REMOVED;
            continue;
        }
        *state -= REVIVAL;
        removed->at[i] = removed->at[--removed->count];
        removed->at[removed->count] = id;
        s->revived++;
    }
    u64 kept = 0;
    for (u64 i = 0; i < added->count; i++) {
        u64 *state = state_of(r, w->id, added->at[i]);
        if (*state < e->step_round || (*state & STAMP_DOUBTED))
            continue;
        *state |= STAMP_DOUBTED; /* for now, to mark that it is listed */
        added->at[kept++] = added->at[i];
    }
    for (added->count = kept; kept-- > 0;)
        *state_of(r, w->id, added->at[kept]) &= ~(u64)STAMP_DOUBTED;
}

/* A row may have been removed and derived again or, if `pruned`, added and pruned again. */
static void settle(engine *e, relation *r, bool pruned) {
    if (has_states(r) && (pruned || count_rows(r, ROWS_REMOVED) > 0))
        write_relation(e, r, count_rows(r, ROWS_ADDED), NO_RULE, settle_own);
}

static void forget_changes(relation *r) {
    r->has_changed = false;
    for (u64 part = 0; part < r->parts; part++) {
        shard *s = &r->shards[part];
        for (u64 i = 0; i < s->removed.count; i++)
            *state_of(r, part, s->removed.at[i]) = ROW_DEAD;
        for (u64 i = 0; i < s->revived; i++)
            *state_of(r, part, s->removed.at[s->removed.count + i]) += REVIVAL;
        s->added.count = s->removed.count = s->revived = 0;
        s->added_rows = s->removed_rows = (handover){0};
    }
    r->had_tuples = count_live(r) > 0;
}
