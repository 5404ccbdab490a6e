/* A large relation whose tuples lie close together is de-duplicated by marks, a bit for each possible
 * tuple, in place of slots. They take less room, and so stay in the caches of a real processor. */
#pragma once

#include "estimate.h"
#include "parts.h"

/* How many tuples a row of marks must hold on average to be made, and to be kept. */
enum { LEAST_DENSITY_TO_MARK = 3, LEAST_DENSITY_TO_STAY = 2 };

static void mark_own(worker *w) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    table *t = &r->tables[w->id];
    table_drop_slots(t, &e->account);
    batch rows = {row_of(t, r->form.width, 1), t->count, r->form.width};
    for (u64 done = 0, marked = 0; done < rows.count; done += e->batch_rows)
        if (!has_memory(w, buffer_reserve(&w->outbox, &e->account, (e->batch_rows + 1) * rows.stride)) ||
            !mark_batch(w, part_of(rows, done, e->batch_rows), w->outbox.words, &marked))
            return;
}

static u64 count_marks(const relation *r) {
    u64 rows = 0;
    for (u64 part = 0; part < r->parts; part++)
        rows += r->marks[part].count;
    return rows;
}

/* Decides afresh each time that a relation has doubled. */
static void weigh_marks(engine *e, relation *r) {
    if (!may_be_marked(e, r) || r->size < 2 * r->sized_up || (!r->marks && !r->tables->is_far))
        return;
    static const u64 columns[WIDEST_MARKED] = {0, 1, 2, 3};
    if (r->marks && count_marks(r) * LEAST_DENSITY_TO_STAY > r->size) {
        drop_marks(e, r);
        write_relation(e, r, r->size, NO_RULE, rehash_own);
    } else if (!r->marks && sample_fan_out(r, (word_list){r->form.keys, columns}, MARK_BITS) >= LEAST_DENSITY_TO_MARK &&
               (r->marks = new_tables(e, r->parts, 0))) {
        write_relation(e, r, r->size, NO_RULE, mark_own);
    }
    r->sized_up = r->size;
}
