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
enum age { AGE_EARLIER, AGE_DELTA, AGE_ARRIVING, AGE_DEAD };

static enum age age_of(const engine *e, const relation *r, u64 part, u64 id) {
    const table *t = &r->tables[part];
    if (!has_states(r))
        return (id > t->earlier) + (id > t->current);
    u64 state = *state_of(r, part, id);
    if (state == ROW_DEAD)
        return AGE_DEAD;
    return e->steps > 0 ? AGE_EARLIER : (state >= e->round - STAMP_STEP) + (state >= e->round);
}

static bool move_row(engine *e, relation *r, const u64 *row) {
    u64 part = owner_of((may_be_marked(e, r) ? hash_of_neighbours : hash_words)(row, r->form.keys), r->parts);
    table *t = &r->tables[part];
    shard *s = &r->shards[part];
    bool is_logged = has_states(r) && e->steps == 0;
    if (!is_granted(e, table_reserve_rows(t, &e->account, PART_RELATIONS, r->form.width, 1) &&
                           (!is_logged || id_list_reserve(&s->added, &e->account, PART_TIMESTAMPS, 1))))
        return false;
    copy_row(row_of(t, r->form.width, ++t->count), row, r->form.width);
    if (is_logged)
        s->added.at[s->added.count++] = t->count;
    s->live++;
    r->size++;
    return true;
}

static void move_rows(engine *e, const relation *from, relation *to, enum age age) {
    for (u64 part = 0; part < from->parts; part++)
        for (u64 id = 1; id <= from->tables[part].count; id++)
            if (age_of(e, from, part, id) == age && !move_row(e, to, row_of(&from->tables[part], from->form.width, id)))
                return;
}

static void rehash_own(worker *w) {
    const relation *r = w->engine->orders.relation;
    table *t = &r->tables[w->id];
    if (t->count > 0)
        has_memory(w, table_rehash(t, &w->engine->account, PART_RELATIONS, r->form.width, r->form.keys, 0));
}

/* Divides a relation afresh, and drops its dead rows. That may be between two tasks of the first step,
 * in which the log of added rows is all that there are, or else between two steps. */
__attribute__((noinline)) static void divide(engine *e, relation *r, u64 parts) {
    read_announcements(e);
    evict_all(e, r);
    drop_marks(e, r);
    relation old = {.form = r->form, .parts = r->parts, .tables = r->tables, .shards = r->shards};
    if (!make_parts(e, r, parts))
        return;
    move_rows(e, &old, r, AGE_EARLIER);
    for (table *t = r->tables; t < r->tables + parts; t++)
        t->earlier = t->count;
    move_rows(e, &old, r, AGE_DELTA);
    for (table *t = r->tables; t < r->tables + parts; t++)
        t->current = t->count;
    move_rows(e, &old, r, AGE_ARRIVING);
    for (u64 part = 0; part < parts; part++) {
        const table *t = &r->tables[part];
        r->shards[part].added_rows = (handover){.delta = {t->earlier, t->current - t->earlier}, .arriving = {t->current, t->count - t->current}};
    }
    empty_parts(e, &old);
    account_free(&e->account, old.tables);
    write_relation(e, r, r->size, NO_RULE, rehash_own);
}

/* Spreads a relation over the crew that is about to fill it, once the work that it has held up would repay moving its rows. */
static void spread(engine *e, relation *r, u64 crew, double work) {
    if (crew <= r->parts || (crew < 2 * r->parts && crew < e->worker_limit) || (e->steps > 0 && !r->plan->is_scratch))
        return;
    r->crowded_work += work;
    if (r->crowded_work >= 2.0 * r->size)
        divide(e, r, crew);
}

/* Dead rows wait to be revived, until they outnumber the others. A relation that has grown is spread now. */
static void tidy(engine *e, relation *r) {
    u64 live = count_live(r), crew = crew_for(e, live);
    if (r->size > 2 * live + FIRST_CAPACITY || crew >= 2 * r->parts)
        divide(e, r, greatest(crew, r->parts));
}
