/* Choice domains and autoinc(). The coordinator takes a round's offers alone and in the order of their
 * values, so that nothing else can decide which are chosen or how they are numbered. */
#pragma once

#include "ordinals.h"
#include "parts.h"

typedef struct {
    values *values;
    word_list types;
} tuple_order;

static int compare_tuples(const void *a, const void *b, void *context) {
    const tuple_order *order = context;
    const u64 *left = *(const u64 *const *)a, *right = *(const u64 *const *)b;
    for (u64 i = 0; i < order->types.count; i++)
        if (left[i] != right[i])
            return values_compare(order->values, order->types.at[i], left[i], right[i]);
    return 0;
}

/* Returns the slot that has a key, or the free one where it belongs. */
static u32 *slot_for(const table *t, const u64 *key, u64 keys, u64 hash) {
    for (u64 at = hash;; at++) {
        u32 *slot = &t->slots[at & t->mask];
        if (*slot == 0 || have_same_words(row_of(t, keys, *slot & t->mask), key, keys))
            return slot;
    }
}

/* Reports whether an offer's values in a domain are free, and perhaps takes them. */
static bool visit_domain(engine *e, const key_plan *domain, const u64 *offer, bool takes) {
    relation *taken = &e->relations[domain->relation];
    table *t = taken->tables;
    u64 keys = domain->columns.count, key[keys];
    for (u64 i = 0; i < keys; i++)
        key[i] = offer[domain->columns.at[i]];
    u64 hash = hash_words(key, keys);
    if (!takes)
        return *slot_for(t, key, keys, hash) == 0;
    if (!is_granted(e, table_reserve(t, &e->account, &taken->form, 1)))
        return false;
    *slot_for(t, key, keys, hash) = (u32)((hash & ~t->mask) | (t->count + 1));
    copy_row(row_of(t, keys, taken->size = ++t->count), key, keys);
    return true;
}

static bool take_offer(engine *e, const task_plan *task, const u64 *offer) {
    EACH(key_plan, domain, task->domains)
        if (!visit_domain(e, domain, offer, false))
            return false;
    EACH(key_plan, domain, task->domains)
        visit_domain(e, domain, offer, true);
    return is_sound(e);
}

static u64 list_offers(engine *e, const relation *r, u64 rows, const u64 **offers) {
    u64 count = 0;
    for (u64 part = 0; part < r->parts; part++) {
        piece p = rows_of(r, part, rows);
        for (u64 i = 0; i < p.rows.count; i++) {
            offers[count] = row_of(&r->tables[part], r->form.width, id_in(&p, i));
            count += !has_states(r) || is_visible(offers[count][r->form.keys], view_named(e, VIEW_CURRENT));
        }
    }
    values_begin(&e->values, COORDINATOR);
    qsort_r(offers, count, sizeof *offers, compare_tuples, &(tuple_order){&e->values, r->plan->types});
    values_end(&e->values, COORDINATOR);
    return count;
}

__attribute__((noinline)) static void run_selection(engine *e, const task_plan *task) {
    relation *head = &e->relations[task->head];
    const relation *r = &e->relations[task->branches.at->trigger];
    u64 rows = task->branches.at->rows, most = count_rows(r, rows), arity = head->form.keys;
    const u64 **offers = most > 0 ? account_allocate(&e->account, PART_CACHE, most * sizeof *offers) : NULL;
    if (most == 0 || !is_granted(e, offers != NULL))
        return;
    u64 count = list_offers(e, r, rows, offers);
    buffer *taken = &e->workers[0]->tuples;
    for (u64 i = 0; i < count && is_granted(e, buffer_reserve(taken, &e->account, least(count, e->batch_rows) * arity)) && is_sound(e);) {
        for (taken->rows = 0; i < count && taken->rows < e->batch_rows; i++) {
            if (!take_offer(e, task, offers[i]))
                continue;
            u64 *tuple = taken->words + taken->rows++ * arity;
            for (u64 column = 0; column < arity; column++)
                tuple[column] = column < r->form.keys ? offers[i][column] : e->counter++;
        }
        merge_tuples(e, head, 1, EFFECT_INSERT, task->rule);
    }
    account_free(&e->account, offers);
}
