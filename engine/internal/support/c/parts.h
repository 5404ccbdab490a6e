/* Dividing a relation among its owners, and emptying it. */
#pragma once

#include "relations.h"

/* Gives a relation empty parts, and forgets those that it had. */
static bool make_parts(engine *e, relation *r, u64 parts) {
    table *tables = new_tables(e, parts, sizeof(shard) + sizeof(span));
    if (!tables)
        return false;
    r->tables = tables;
    r->shards = (shard *)(r->tables + parts);
    r->spans = (span *)(r->shards + parts);
    r->parts = parts;
    r->crowded_work = 0;
    r->size = 0;
    return true;
}

static void drop_marks(engine *e, relation *r) {
    for (u64 part = 0; part < r->parts && r->marks; part++)
        table_clear(&r->marks[part], &e->account);
    account_free(&e->account, r->marks);
    r->marks = NULL;
    r->sized_up = 0;
}

__attribute__((noinline)) static void empty_parts(engine *e, relation *r) {
    drop_marks(e, r);
    for (u64 part = 0; part < r->parts; part++) {
        shard *s = &r->shards[part];
        table_clear(&r->tables[part], &e->account);
        if (has_states(r)) {
            account_free(&e->account, s->added.at);
            account_free(&e->account, s->removed.at);
            account_free(&e->account, s->doubted.at);
        }
    }
    r->size = 0;
}

static void evict_all(engine *e, relation *r) {
    for (relation_index *index = r->indexes; index; index = index->next)
        evict(e, index);
}

/* Empties a scratch relation, but keeps its storage for the next task. */
static void reuse_own(worker *w) {
    table *t = &w->engine->orders.relation->tables[w->id];
    if (t->count > 0 && t->count < t->mask / 64)
        table_clear(t, &w->engine->account);
    else if (t->count > 0)
        memset(t->slots, 0, (t->mask + 1) * sizeof *t->slots);
    t->count = 0;
}

static void reuse(engine *e, relation *r) { write_relation(e, r, r->size, NO_RULE, reuse_own); }

/* Rows are told apart by when they came: before the last round, in it, or in this one. */
enum age { AGE_EARLIER, AGE_DELTA, AGE_ARRIVING };

static bool has_age(const engine *e, u64 state, enum age age) {
    return state != ROW_DEAD && age == (e->steps > 0 ? AGE_EARLIER : (state >= e->round - STAMP_STEP) + (state >= e->round));
}

static bool adopt_row(worker *w, const u64 *row) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    table *t = &r->tables[w->id];
    shard *s = own_shard(w);
    bool is_logged = has_states(r) && e->steps == 0;
    if (!has_memory(w, table_reserve_rows(t, &e->account, PART_RELATIONS, r->form.width, 1) &&
                           (!is_logged || id_list_reserve(&s->added, &e->account, PART_TIMESTAMPS, 1))))
        return false;
    copy_row(row_of(t, r->form.width, ++t->count), row, r->form.width);
    if (is_logged)
        s->added.at[s->added.count++] = t->count;
    return true;
}

/* Copies the rows of one age that a worker now owns, and returns how many it then has. */
__attribute__((noinline)) static u64 adopt_rows(worker *w, enum age age) {
    const engine *e = w->engine;
    const relation *r = e->orders.relation, *old = e->orders.undivided;
    u64 keys = r->form.keys, width = r->form.width, parts = r->parts, own = w->id;
    bool by_neighbours = may_be_marked(e, r);
    for (const table *t = old->tables; t < old->tables + old->parts; t++) {
        const u64 ends[] = {0, t->earlier, t->current, t->count};
        u64 first = width > keys ? 0 : ends[age], last = width > keys ? t->count : ends[age + 1];
        for (u64 id = first + 1; id <= last; id++) {
            const u64 *row = row_of(t, width, id);
            if (width > keys && !has_age(e, row[keys], age))
                continue;
            if (owner_of(by_neighbours ? hash_of_neighbours(row, keys) : hash_words(row, keys), parts) == own && !adopt_row(w, row))
                return 0;
        }
    }
    return r->tables[own].count;
}

static void rehash_own(worker *w) {
    const relation *r = w->engine->orders.relation;
    table *t = &r->tables[w->id];
    if (t->count > 0)
        has_memory(w, table_rehash(t, &w->engine->account, PART_RELATIONS, r->form.width, r->form.keys, 0));
}

static void divide_own(worker *w) {
    table *t = &w->engine->orders.relation->tables[w->id];
    shard *s = own_shard(w);
    t->earlier = adopt_rows(w, AGE_EARLIER);
    t->current = adopt_rows(w, AGE_DELTA);
    s->live = adopt_rows(w, AGE_ARRIVING);
    s->added_rows = (handover){.delta = {t->earlier, t->current - t->earlier}, .arriving = {t->current, t->count - t->current}};
    rehash_own(w);
}

/* Divides a relation afresh, and drops its dead rows. That may be between two tasks of the first step,
 * in which the log of added rows is all that there are, or else between two steps. */
__attribute__((noinline)) static void divide(engine *e, relation *r, u64 parts) {
    read_announcements(e);
    evict_all(e, r);
    drop_marks(e, r);
    relation old = {.form = r->form, .parts = r->parts, .tables = r->tables, .shards = r->shards, .size = r->size};
    if (!make_parts(e, r, parts))
        return;
    e->orders.undivided = &old;
    write_relation(e, r, old.size, NO_RULE, divide_own);
    empty_parts(e, &old);
    account_free(&e->account, old.tables);
}

/* Spreads a relation over the crew that is about to fill it, once the work that it has held up would repay moving its rows. */
static void spread(engine *e, relation *r, u64 crew, double work) {
    if (crew <= r->parts || (crew < 2 * r->parts && crew < e->worker_limit) || (e->steps > 0 && !r->plan->is_scratch))
        return;
    r->crowded_work += work;
    /* A relation that has begun to grow is given more parts than it needs yet, as each division costs. */
    if (r->crowded_work >= 2.0 * r->size)
        divide(e, r, r->size > 0 ? crew_for(e, 2 * work) : crew);
}

/* Dead rows wait to be revived, until they outnumber the others. A relation that has grown is spread now. */
static void tidy(engine *e, relation *r) {
    u64 live = count_live(r), crew = crew_for(e, live);
    if (r->size > 2 * live + FIRST_CAPACITY || crew >= 2 * r->parts)
        divide(e, r, greatest(crew, r->parts));
}
