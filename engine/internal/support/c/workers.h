/* Sub-passes: the coordinator gives one job to a crew, the first so many workers, and waits until all
 * have done it. Semaphores give happens-before in both directions. A job that is too small to pay for
 * that it does itself, so a small program never starts a thread. */
#pragma once

#include <string.h>

#include "engine.h"

/* How many batches of candidates a worker sends in a sub-pass. Alone it keeps them in its cache, and a
 * real thread takes long to wake. */
enum { SLICE_BATCHES = 4, THREADED_SLICE_BATCHES = 24 };

static void choose_slice(engine *e, u64 crew) {
    u64 batches = crew > 1 && e->has_real_threads ? THREADED_SLICE_BATCHES : SLICE_BATCHES;
    e->orders.slice = e->batch_rows * (account_pressed(&e->account) ? 1 : batches);
}

static void drop_cancellation(engine *e) {
    if (refcount_drop(&e->cancellation->references))
        account_free(&e->account, e->cancellation);
}

/* The next sub-pass often comes sooner than a real thread could sleep and wake. */
enum { POLLS_BEFORE_SLEEP = 20000 };

static void await(const engine *e, sem_t *signal) {
    for (u64 polls = e->has_real_threads ? POLLS_BEFORE_SLEEP : 0; polls > 0; polls--)
        if (sem_trywait(signal) == 0)
            return;
    while (sem_wait(signal) != 0)
        continue;
}

static void *work(void *argument) {
    worker *w = argument;
    engine *e = w->engine;
    for (await(e, &w->wakes); e->assigned; await(e, &w->wakes)) {
        e->assigned(w);
        if (atomic_fetch_sub_explicit(&e->running, 1, memory_order_acq_rel) == 1)
            sem_post(&e->all_done);
    }
    drop_cancellation(e);
    return NULL;
}

static bool hire_one(engine *e) {
    u64 capacity = ring_capacity(datalog_plan.relations.count);
    worker *w;
    delta_message *slots;
    if (!NEW_ARRAY(e, w, 1) || !NEW_ARRAY(e, w->stages, datalog_plan.longest_pipeline) ||
        !NEW_ARRAY(e, w->memos, datalog_plan.memos) || !NEW_ARRAY(e, slots, capacity))
        return false;
    w->engine = e;
    w->id = e->hired;
    ring_init(&e->rings[w->id], slots, capacity);
    e->workers[w->id] = w;
    e->announcements.workers = e->values.hired = ++e->hired;
    return true;
}

/* A crew of any size pays for exchanging its results. The first also pays for threads, buffers and divisions. */
enum { GRAINS_FOR_A_CREW = 6, GRAINS_FOR_THE_FIRST_CREW = 14 };

static void expect_work(engine *e, double work) { e->has_large_work |= work >= GRAINS_FOR_THE_FIRST_CREW * e->grain; }

/* Returns how many workers some work is worth, and hires them. */
static u64 crew_for(engine *e, double work) {
    double worth = work / e->grain;
    expect_work(e, work);
    if (worth < GRAINS_FOR_A_CREW || !e->has_large_work)
        return 1;
    u64 crew = worth < e->worker_limit ? (u64)worth : e->worker_limit;
    while (e->hired < crew && hire_one(e))
        continue;
    return least(crew, e->hired);
}

/* Among real threads the coordinator takes the first worker's part, rather than a processor to wait on. */
static u64 first_thread(const engine *e) { return e->has_real_threads; }

static bool start_threads(engine *e, u64 crew) {
    for (; e->started < crew; e->started++) {
        worker *w = e->workers[e->started];
        sem_init(&w->wakes, 0, 0);
        refcount_retain(&e->cancellation->references);
        if (pthread_create(&w->thread, NULL, work, w) != 0) {
            drop_cancellation(e);
            return fail(e, FAILED_THREAD, 0);
        }
    }
    return true;
}

static void stop_threads(engine *e) {
    e->assigned = NULL;
    for (u64 i = first_thread(e); i < e->started; i++)
        sem_post(&e->workers[i]->wakes);
    drop_cancellation(e);
    for (u64 i = first_thread(e); i < e->started; i++)
        pthread_join(e->workers[i]->thread, NULL);
}

enum { BATCH_ADDED, BATCH_REMOVED };

/* Hands the coordinator the tuples by which a worker has changed its part of the relation in its orders.
 * A worker does so once in a sub-pass at most. */
static void announce(worker *w, u32 kind, u64 first, u64 end) {
    engine *e = w->engine;
    delta_message news = {.kind = kind, .relation = id_of(e, e->orders.relation), .rule = e->orders.rule, .first = first, .rows = end - first};
    if (end > first && !ring_push(&e->rings[w->id], news))
        give_up(w, FAILED_INTERNAL, __LINE__);
}

/* A part's batches follow one another, so together they are one stretch. */
static void read_announcements(engine *e) {
    delta_message message;
    u32 owner;
    while (e->unread > 0 && fan_in_pop(&e->announcements, &message, &owner)) {
        relation *r = &e->relations[message.relation];
        shard *s = &r->shards[owner];
        stretch *arriving = message.kind == BATCH_ADDED ? &s->added_rows.arriving : &s->removed_rows.arriving;
        if (arriving->count == 0)
            arriving->first = message.first;
        arriving->count += message.rows;
        r->has_changed = r->has_arrivals = true;
        if (message.rule != NO_RULE)
            e->rules[message.rule].tuples += message.rows;
    }
    e->unread = 0;
}

/* In a sub-pass that may fill a ring, the coordinator makes room for the next. */
static void expect_announcements(engine *e, bool announces) {
    if (announces && e->unread + 1 == e->rings->capacity)
        read_announcements(e);
    e->unread += announces;
}

static void submit_and_wait(engine *e, u64 crew, job *assigned, bool announces) {
    e->assigned = assigned;
    atomic_store_explicit(&e->running, crew - first_thread(e), memory_order_relaxed);
    for (u64 i = first_thread(e); i < crew; i++)
        sem_post(&e->workers[i]->wakes);
    expect_announcements(e, announces); /* while the workers run */
    if (e->has_real_threads)
        assigned(e->workers[0]);
    await(e, &e->all_done);
}

/* Runs a job on a crew. `rows` is about how many it handles in all. */
__attribute__((noinline)) static void run_crew(engine *e, u64 crew, u64 rows, job *assigned, bool announces) {
    if (!is_sound(e))
        return;
    if (crew == 1 || rows < (e->has_real_threads ? e->grain / 4 : 1)) {
        expect_announcements(e, announces);
        for (u64 i = 0; i < crew; i++)
            assigned(e->workers[i]);
    } else if (start_threads(e, crew)) {
        submit_and_wait(e, crew, assigned, announces);
    }
    for (u64 i = 0; i < crew && cancel_requested(e->cancellation); i++)
        if (e->workers[i]->failure.kind != FAILED_NOT)
            fail(e, e->workers[i]->failure.kind, e->workers[i]->failure.detail);
}

static void sub_pass(engine *e, u64 crew, u64 rows, job *assigned) { run_crew(e, crew, rows, assigned, false); }

/* A sub-pass that leaves each of its crew with candidates for some owners. Returns how many there are. */
static u64 sending_sub_pass(engine *e, u64 crew, u64 rows, u64 parts, job *send) {
    e->orders.senders = crew;
    e->orders.parts = parts;
    sub_pass(e, crew, rows, send);
    u64 sent = 0;
    for (u64 i = 0; i < crew; i++)
        sent += e->workers[i]->candidates.rows;
    return is_sound(e) ? sent : 0;
}

static bool reserve_candidates(worker *w, u64 rows, u64 width) {
    w->candidates.rows = rows;
    w->candidates.width = width;
    return has_memory(w, buffer_reserve(&w->candidates, &w->engine->account, rows * width));
}

/* Sorts a worker's candidates into its outbox, unless they all have one owner. */
static void send_candidates(worker *w) {
    engine *e = w->engine;
    const buffer *items = &w->candidates;
    u64 parts = e->orders.parts;
    if (parts == 1 || items->rows == 0 ||
        !has_memory(w, buffer_renew(&w->outbox, &e->account, items->rows * items->width) && buffer_reserve(&w->outbox_ends, &e->account, parts)))
        return;
    memset(w->outbox_ends.words, 0, parts * sizeof(u64));
    (parts <= FEW_PARTS && items->rows <= FEW_ITEMS ? exchange_among_few : exchange)(
        items->words, items->rows, items->width, w->outbox.words, w->outbox_ends.words, parts);
}

/* Gives new candidates for the relation in the orders their proper owners. */
static void address(const engine *e, batch made) {
    const relation *r = e->orders.relation;
    if (r->parts > 1 && may_be_marked(e, r))
        readdress((u64 *)made.words, made.count, made.stride, r->form.keys);
}

static batch mail_from(const worker *sender, u64 owner) {
    const buffer *items = &sender->candidates;
    if (items->rows == 0 || sender->engine->orders.parts == 1)
        return (batch){items->words, items->rows, items->width};
    const u64 *ends = sender->outbox_ends.words;
    u64 begin = owner == 0 ? 0 : ends[owner - 1];
    return (batch){sender->outbox.words + begin * items->width, ends[owner] - begin, items->width};
}

/* Passes a worker's mail on a batch at a time, until that fails. */
static void read_mail(worker *w, bool receive(worker *, batch)) {
    engine *e = w->engine;
    for (u64 sender = 0; sender < e->orders.senders; sender++) {
        batch mail = mail_from(e->workers[sender], w->id);
        for (u64 done = 0; done < mail.count; done += e->batch_rows)
            if (!receive(w, part_of(mail, done, e->batch_rows)))
                return;
    }
}

/* Leaves the numbers of the items' rows in a list. */
static bool place_items(worker *w, table *t, const table_form *form, batch items, bool creates, id_list *ids) {
    account *a = &w->engine->account;
    return has_memory(w, id_list_reserve(ids, a, PART_CACHE, items.count) && table_place(t, a, form, items, creates, ids->at));
}

/* Returns a block of empty tables, or NULL. After them it has so many more zeroed bytes for each. */
static table *new_tables(engine *e, u64 parts, u64 more_bytes) {
    table *tables = account_allocate(&e->account, PART_CACHE, parts * (sizeof(table) + more_bytes));
    for (u64 part = 0; part < parts && is_granted(e, tables != NULL); part++)
        table_clear(&tables[part], &e->account);
    return tables;
}
