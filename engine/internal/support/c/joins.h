/* The coordinator's side of a join: it deals out the driving rows, and alternates joins and merges. */
#pragma once

#include "marks.h"
#include "pipeline.h"

static bool fetch_patterns(engine *e); /* in protocol.h */

/* Each worker should get so many chunks, as the work of a row varies, but none of less than a grain. */
enum { CHUNKS_PER_WORKER = 8, CHUNKS_PER_THREAD = 64 };

static bool fill_queue(engine *e, join_queue *queue, const segment *segments, u64 count, u64 crew, double work) {
    u64 tickets = 0, chunks = crew * (e->has_real_threads ? CHUNKS_PER_THREAD : CHUNKS_PER_WORKER);
    for (const segment *s = segments; s < segments + count; s++) {
        double rows = count_rows(s->driver, s->rows) * fmax(work / chunks, e->grain) / s->work;
        u64 chunk = crew == 1 || rows >= e->batch_rows ? e->batch_rows : (u64)rows + 1;
        for (u64 part = 0; part < (leaps(s) ? 1 : s->driver->parts); part++) {
            piece p = leaps(s) ? (piece){.rows.count = s->driver->size} : rows_of(s->driver, part, s->rows);
            if (p.rows.count == 0)
                continue;
            p.segment = s;
            p.chunk = chunk;
            p.first_ticket = tickets;
            tickets += (p.rows.count + chunk - 1) / chunk;
            queue->pieces[queue->count++] = p;
        }
    }
    tickets_issue(&queue->tickets, tickets);
    return tickets > 0;
}

static bool is_anyone_joining(const engine *e, u64 crew) {
    for (u64 i = 0; i < crew; i++)
        if (e->workers[i]->piece)
            return true;
    return false;
}

static void grant_room(engine *e, u64 crew) {
    bool needed = false;
    for (u64 i = 0; i < crew; i++) {
        needed |= e->workers[i]->needs_room;
        e->workers[i]->needs_room = false;
    }
    if (needed && is_sound(e) && fetch_patterns(e))
        is_granted(e, values_grant(&e->values));
}

static void read_drivers(engine *e, const segment *segments, u64 count, bool begins) {
    for (const segment *s = segments; s < segments + count; s++) {
        if (begins)
            insist(source_read_begin(&s->driver->source));
        else
            source_read_end(&s->driver->source);
    }
}

/* A crew sifts while most of what it derives is known, and so does a real thread alone. What is new gets through every
 * sieve until it has been merged, so a join that may be repetitive starts with one slice among them all, and doubles that. */
static void choose_sifting(engine *e, u64 crew, bool may_sift, u64 passes) {
    const relation *target = e->orders.relation;
    choose_slice(e, crew);
    may_sift = may_sift && (crew > 1 || e->has_real_threads) && target->plan->sift;
    e->orders.sifts = may_sift && target->is_repetitive && target->size > 0;
    if (may_sift && (target->is_repetitive || target->plan->is_scratch || target->size == 0) && passes < 64 && crew >> passes > 1)
        e->orders.slice = e->orders.slice / (crew >> passes) + 1;
}

static void note_repetition(const engine *e, relation *target, u64 crew, u64 added) {
    u64 yielded = 0;
    for (u64 i = 0; i < crew; i++)
        yielded += e->workers[i]->yielded;
    if (yielded > 0)
        target->is_repetitive = 3 * added < yielded;
}

static void run_segments(engine *e, const task_plan *task, const segment *segments, u64 count);

/* Runs the segment after one that has collected its distinct rows. */
static void run_rest(engine *e, const task_plan *task, const segment *before, relation *store) {
    segment rest = {.pipeline = before->pipeline, .first_step = before->end_step + 1, .driver = store, .next_estimate = before->next_estimate};
    if (!plan_segment(e, &rest, store->size).is_empty)
        run_segments(e, task, &rest, 1);
    reuse(e, store);
}

/* A store of distinct rows is passed on and emptied once it has this many, or as many as the head. */
enum { STORE_BATCHES = 128 };

/* Runs segments that fill one relation: all end with their pipelines, or there is only one. What a merge
 * adds belongs to this round, so the joins that follow it do not see it. */
static void run_segments(engine *e, const task_plan *task, const segment *segments, u64 count) {
    const pipeline_plan *p = segments->pipeline;
    bool is_last = segments->end_step == p->steps.count;
    relation *head = &e->relations[task->head], *target = is_last ? head : &e->relations[p->steps.at[segments->end_step].detail];
    u64 effect = target->plan->is_scratch ? EFFECT_INSERT : task->effect;
    double work = 0;
    for (u64 i = 0; i < count; i++)
        work += segments[i].work;
    u64 crew = crew_for(e, work), pieces = 0;
    if (!is_last || e->open_queues == 0)
        spread(e, target, crew, work);

    for (u64 i = 0; i < count; i++)
        pieces += segments[i].driver->parts;
    piece room[pieces];
    join_queue queue = {.pieces = room};
    bool has_work = fill_queue(e, &queue, segments, count, crew, work);
    for (u64 passes = 0; has_work && is_sound(e); passes++) {
        if (account_pressed(&e->account))
            evict_idle(e);
        hold_indexes(e, segments, count);
        read_drivers(e, segments, count, true);
        e->orders.relation = target;
        e->orders.queue = &queue;
        atomic_init(&queue.is_pausing, false);
        choose_sifting(e, crew, !(is_last && p->can_fail), passes);
        u64 before = target->size, sent = sending_sub_pass(e, crew, UINT64_MAX, target->parts, join);
        read_drivers(e, segments, count, false);
        release_indexes(e);

        grant_room(e, crew);
        merge_into(e, target, sent, effect, task->rule);
        note_repetition(e, target, crew, target->size - before);
        weigh_marks(e, target);
        if (budget_exceeded(&e->budget))
            fail(e, FAILED_BUDGET, task->rule);

        bool is_paused = is_anyone_joining(e, crew);
        has_work = is_paused || tickets_remain(&queue.tickets);
        queue.is_closed = !is_last && target->size >= greatest(STORE_BATCHES * e->batch_rows, head->size);
        if (!is_last && !is_paused && (queue.is_closed || !has_work)) {
            e->open_queues += has_work;
            run_rest(e, task, segments, target);
            e->open_queues -= has_work;
            queue.is_closed = false;
        }
    }
}
