/* Arrangements: building them, holding them for a join, and evicting them. */
#pragma once

#include "workers.h"

static relation *relation_of(const engine *e, const relation_index *index) {
    return &e->relations[index->plan->relation];
}

static u64 unsent_rows(const engine *e, u64 part) {
    const table *t = &relation_of(e, e->orders.index)->tables[part];
    u64 sent = e->orders.index->shards[part].sent;
    return greatest(e->orders.sends_earlier ? t->earlier : t->current, sent) - sent;
}

static void send_keys(worker *w) {
    engine *e = w->engine;
    const arrangement_plan *plan = e->orders.index->plan;
    const relation *r = relation_of(e, e->orders.index);
    u64 count = least(unsent_rows(e, w->id), e->orders.slice), *sent = &e->orders.index->shards[w->id].sent;
    if (!reserve_candidates(w, count, r->form.width + 1) || count == 0)
        return;
    project(row_of(&r->tables[w->id], r->form.width, *sent + 1), count, r->form.width, plan->columns.at, plan->columns.count,
            plan->keys, reference_to(w->id, *sent + 1), w->candidates.words);
    *sent += count;
    send_candidates(w);
}

static group *group_of(const relation_index *index, u64 part, u64 id) {
    return (group *)(row_of(&index->tables[part], index->plan->keys + WORDS(group), id) + index->plan->keys);
}

static bool note_unsorted(worker *w, u64 count) {
    engine *e = w->engine;
    id_list *unsorted = &e->orders.index->shards[w->id].unsorted;
    if (!has_memory(w, id_list_reserve(unsorted, &e->account, PART_ARRANGEMENTS, count)))
        return false;
    for (u64 i = 0; i < count; i++) {
        group *g = group_of(e->orders.index, w->id, w->ids.at[i]);
        if (g->epoch == e->orders.epoch)
            continue;
        *g = (group){g->begin, g->count, .earlier = g->count, .epoch = e->orders.epoch};
        unsorted->at[unsorted->count++] = w->ids.at[i];
    }
    return true;
}

static bool enlist_batch(worker *w, batch items) {
    engine *e = w->engine;
    const arrangement_plan *plan = e->orders.index->plan;
    table *t = &e->orders.index->tables[w->id];
    table_form form = {plan->keys, plan->keys + WORDS(group), PART_ARRANGEMENTS, plan->place};
    if (!place_items(w, t, &form, items, true, &w->ids) || (plan->form == FORM_ORDERED && !note_unsorted(w, items.count)))
        return false;
    for (u64 done = 0, wanted = t->entry_count + items.count;; wanted = t->entry_capacity + 1) {
        if (!has_memory(w, wanted < UINT32_MAX / 2 && (wanted <= t->entry_capacity ||
                           grow(&e->account, PART_ARRANGEMENTS, &t->entries, &t->entry_capacity, wanted, plan->entry_words * sizeof(u64)))))
            return false;
        enlistment call = {items.stride, plan->keys, plan->entry_words, e->orders.epoch, t->entry_count, t->entry_capacity};
        done += enlist(items.words + done * items.stride, w->ids.at + done, items.count - done, t->rows, t->entries, &call);
        t->entry_count = call.entry_count;
        if (done == items.count)
            return true;
    }
}

static void receive_keys(worker *w) { read_mail(w, enlist_batch); }

static int compare_entries(const void *a, const void *b, void *type) {
    return order_of(rank_of(*(const u64 *)type, *(const u64 *)a), rank_of(*(const u64 *)type, *(const u64 *)b));
}

/* Moves an entry back to its place among the `sorted` ones before it. */
static void insert_entry(u64 *entries, u64 sorted, u64 words, u64 type) {
    u64 moved[words], low = 0;
    memcpy(moved, entries + sorted * words, sizeof moved);
    for (u64 high = sorted; low < high;) {
        u64 middle = (low + high) / 2;
        if (compare_entries(entries + middle * words, moved, &type) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    memmove(entries + (low + 1) * words, entries + low * words, (sorted - low) * sizeof moved);
    memcpy(entries + low * words, moved, sizeof moved);
}

enum { MOST_INSERTIONS = 16 };

static void sort_groups(worker *w) {
    relation_index *index = w->engine->orders.index;
    const arrangement_plan *plan = index->plan;
    u64 type = relation_of(w->engine, index)->plan->types.at[plan->columns.at[plan->keys]];
    for (id_list *unsorted = &index->shards[w->id].unsorted; unsorted->count > 0;) {
        const group *g = group_of(index, w->id, unsorted->at[--unsorted->count]);
        u64 *entries = index->tables[w->id].entries + g->begin * plan->entry_words;
        if (g->count - g->earlier > MOST_INSERTIONS)
            qsort_r(entries, g->count, plan->entry_words * sizeof(u64), compare_entries, &type);
        else
            for (u64 sorted = greatest(g->earlier, 1); sorted < g->count; sorted++)
                insert_entry(entries, sorted, plan->entry_words, type);
    }
}

static void add_entries(engine *e, relation_index *index, bool only_earlier) {
    const relation *r = relation_of(e, index);
    e->orders.sends_earlier = only_earlier;
    e->orders.epoch = only_earlier ? 0 : r->epoch;
    while (is_sound(e)) {
        u64 unsent = 0;
        for (u64 part = 0; part < r->parts; part++)
            unsent += unsent_rows(e, part);
        if (unsent == 0)
            return;
        choose_slice(e, r->parts);
        u64 sent = sending_sub_pass(e, r->parts, unsent, index->parts, send_keys);
        sub_pass(e, index->parts, sent, receive_keys);
        index->size += sent;
    }
}

/* Gives a hash arrangement entries for the rows that were stored when this round began. */
static void catch_up(engine *e, relation_index *index) {
    const relation *r = relation_of(e, index);
    if (index->pin.valid || (index->parts == 0 && !(index->tables = new_tables(e, r->parts, sizeof(index_shard)))))
        return;
    index->parts = r->parts;
    index->shards = (index_shard *)(index->tables + index->parts);
    e->orders.index = index;
    u64 before = index->size;
    if (index->plan->form == FORM_HASHED)
        add_entries(e, index, true);
    add_entries(e, index, false);
    if (index->plan->form == FORM_ORDERED)
        sub_pass(e, index->parts, index->size - before, sort_groups);
    index->pin.valid = true;
}

static void sort_index(worker *w, relation_index *index) {
    engine *e = w->engine;
    const relation *r = relation_of(e, index);
    u64 bytes = (r->size + 1) * sizeof(sorted_entry);
    account_free(&e->account, index->entries);
    index->entries = account_resize(&e->account, NULL, PART_ARRANGEMENTS, bytes);
    sorted_entry *spare = account_resize(&e->account, NULL, PART_CACHE, bytes);
    index->count = 0;
    index->size = r->size;
    if (has_memory(w, index->entries && spare)) {
        view visible = view_named(e, VIEW_CURRENT);
        for (const table *t = r->tables; t < r->tables + r->parts; t++)
            index->count += collect(row_of(t, r->form.width, 1), t->count, r->form.width, index->plan->columns.at[0], has_states(r),
                                    visible, index->entries + index->count);
        for (u64 run = 1; run < index->count; run *= 2) {
            sorted_entry *merged = spare;
            merge_runs(index->entries, merged, index->count, run);
            spare = index->entries;
            index->entries = merged;
        }
    }
    account_free(&e->account, spare);
}

static void sort_probed(worker *w) {
    engine *e = w->engine;
    for (u64 i = w->id; i < e->probed_count; i += e->orders.parts)
        if (e->probed[i]->needs_sorting)
            sort_index(w, e->probed[i]);
}

/* Frees an arrangement's contents, unless a join holds it. */
__attribute__((noinline)) static void evict(engine *e, relation_index *index) {
    if (!arrangement_evict(&index->pin) || !sorted_copy_discard(&index->copy))
        return;
    for (u64 part = 0; part < index->parts; part++) {
        table_clear(&index->tables[part], &e->account);
        account_free(&e->account, index->shards[part].unsorted.at);
    }
    account_free(&e->account, index->tables);
    account_free(&e->account, index->entries);
    index->tables = NULL;
    index->entries = NULL;
    index->parts = index->size = 0;
}

/* Those that this stratum has used stay, or each round would build them again. */
static void evict_idle(engine *e) {
    for (u64 i = 0; i < datalog_plan.arrangements.count; i++)
        if (e->indexes[i].last_round < e->stratum_round)
            evict(e, &e->indexes[i]);
}

static void probe_index(engine *e, relation_index *index) {
    index->last_round = e->round;
    if (index->copy.probes > 0)
        return;
    probe_status status = probe_begin(&index->copy);
    index->needs_sorting = status == PROBE_STALE;
    if (NOT_BUSY(e, status != PROBE_BUSY))
        e->probed[e->probed_count++] = index;
}

static void sort_stale(engine *e) {
    u64 rows = 0;
    for (u64 i = 0; i < e->probed_count; i++)
        if (e->probed[i]->needs_sorting)
            rows += relation_of(e, e->probed[i])->size + 1;
    if (rows == 0)
        return;
    e->orders.parts = least(crew_for(e, rows), e->probed_count);
    sub_pass(e, e->orders.parts, rows, sort_probed);
    for (u64 i = 0; i < e->probed_count; i++)
        if (e->probed[i]->needs_sorting)
            probe_rebuilt(&e->probed[i]->copy);
}

/* Brings a hash arrangement up to date, and lists it once among those to pin. */
static void want_index(engine *e, relation_index *index) {
    index->last_round = e->round;
    for (u64 i = 0; i < e->pinned_count; i++)
        if (e->pinned[i] == &index->pin)
            return;
    catch_up(e, index);
    e->pinned[e->pinned_count++] = &index->pin;
}

static void list_spans(relation *r) {
    r->span_count = 0;
    for (const table *t = r->tables; t < r->tables + r->parts; t++)
        if (t->count > 0)
            r->spans[r->span_count++] = (span){row_of(t, r->form.width, 1), t->count};
}

/* Brings what some segments read up to date, and holds it. */
static void hold_indexes(engine *e, const segment *segments, u64 count) {
    for (const segment *s = segments; s < segments + count; s++) {
        EACH(u64, id, s->pipeline->leapfrog)
            probe_index(e, &e->indexes[*id]);
        EACH(u64, id, s->pipeline->arrangements)
            want_index(e, &e->indexes[*id]);
        EACH(u64, id, s->pipeline->scanned)
            list_spans(&e->relations[*id]);
    }
    sort_stale(e);
    if (!NOT_BUSY(e, arrangement_pin_all(e->pinned, e->pinned_count)))
        e->pinned_count = 0;
}

static void release_indexes(engine *e) {
    arrangement_unpin_all(e->pinned, e->pinned_count);
    e->pinned_count = 0;
    while (e->probed_count > 0)
        probe_end(&e->probed[--e->probed_count]->copy);
}
