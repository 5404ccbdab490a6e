/* A worker's part of a join. It claims a chunk of driving rows, and takes it through the steps depth
 * first, a batch at a time. All its progress is in its stages, so it can pause between any two batches. */
#pragma once

#include <sched.h>

#include "aggregates.h"
#include "ranges.h"
#include "services.h"

static void fill_frame(const engine *e, const step_plan *step, frame *f) {
    const access_plan *accesses = (const access_plan *)step->accesses.at;
    for (u64 i = 0; i * WORDS(access_plan) < step->accesses.count; i++) {
        if (accesses[i].kind == ACCESS_ENTRIES) {
            const relation_index *index = &e->indexes[accesses[i].source];
            f->accesses[i].tables = index->tables;
            f->accesses[i].parts = index->parts;
            f->accesses[i].view.first = (u32)e->relations[index->plan->relation].epoch;
            continue;
        }
        const relation *r = &e->relations[accesses[i].source];
        f->accesses[i].tables = accesses[i].kind == ACCESS_ROWS ? (const void *)r->tables : r->spans;
        f->accesses[i].parts = accesses[i].kind == ACCESS_ROWS ? r->parts : r->span_count;
        f->accesses[i].view = view_named(e, accesses[i].view);
    }
}

/* Runs a kernel on what is left of its input, or on as much as yields one batch. It returns the
 * rows, which it writes after the first `kept` of a buffer. */
static batch run_kernel(worker *w, const step_plan *step, stage *s, buffer *output, u64 kept) {
    engine *e = w->engine;
    u64 most = least(e->batch_rows, e->orders.slice);
    batch input = part_of(s->input, s->next, most);
    u64 room = step->expands ? most : input.count;
    if (!has_memory(w, buffer_reserve(output, &e->account, (kept + room) * step->width)))
        return (batch){0};
    frame f;
    f.stride = input.stride;
    f.parameters = step->parameters.at;
    f.skipped = s->skipped;
    f.begun = input.count;
    fill_frame(e, step, &f);
    u64 *rows = output->words + kept * step->width;
    step->kernel(input.words, input.count, rows, room, &f);
    s->skipped = f.skipped;
    s->next += f.begun - (f.skipped != 0);
    return (batch){rows, f.produced / step->width, step->width};
}

static void check_faults(worker *w, batch candidates) {
    for (u64 i = 0; i < candidates.count; i++) {
        u64 fault = candidates.words[(i + 1) * candidates.stride - 2];
        if (fault) {
            give_up(w, FAILED_CALL, fault);
            return;
        }
    }
}

/* Runs a segment's last kernel. It may pay to drop the tuples that are known before they are sent. */
static void yield_candidates(worker *w, const step_plan *step, stage *s) {
    engine *e = w->engine;
    const relation *r = e->orders.relation;
    const segment *whole = w->piece->segment;
    buffer *candidates = &w->candidates;
    candidates->width = step->width;
    if (!e->orders.sifts) {
        batch made = run_kernel(w, step, s, candidates, candidates->rows);
        address(e, made);
        candidates->rows += made.count;
        w->yielded += made.count;
        if (whole->pipeline->can_fail && whole->end_step == whole->pipeline->steps.count)
            check_faults(w, made);
        return;
    }
    batch made = run_kernel(w, step, s, &s->output, 0);
    if (made.count == 0 || !has_memory(w, buffer_reserve(candidates, &e->account, (candidates->rows + made.count + 1) * made.stride)))
        return;
    batch kept = {candidates->words + candidates->rows * made.stride, 0, made.stride};
    if (r->marks) {
        kept.count = r->plan->sift_marks(made.words, made.count, made.stride, r->marks, r->parts, (u64 *)kept.words);
        address(e, kept);
    } else {
        address(e, made);
        kept.count = r->plan->sift(made.words, made.count, made.stride, r->tables, r->parts, (u64 *)kept.words);
    }
    candidates->rows += kept.count;
    w->yielded += made.count;
}

/* Returns no rows if the worker must wait for room first. */
static batch run_service(worker *w, const step_plan *step, stage *s) {
    u64 *rows = (u64 *)s->input.words, stride = s->input.stride;
    service_call call = {w->id, step->service, step->detail, step->arguments, stride, rows + s->next * stride, rows + s->input.count * stride};
    value_status status;
    while ((status = run_service_call(&w->engine->values, &call)) == VALUE_BUSY)
        sched_yield();
    s->next = (call.next - rows) / stride;
    w->needs_room = status == VALUE_NEEDS_ROOM;
    return w->needs_room ? (batch){0} : s->input;
}

static batch run_range(worker *w, const step_plan *step, stage *s) {
    u64 stride = s->input.stride, count = 0, room = w->engine->batch_rows;
    if (!has_memory(w, buffer_reserve(&s->output, &w->engine->account, room * stride)))
        return (batch){0};
    bool looks_up = (step->detail & RANGE_HAS_WANTED) && step->type != TYPE_FLOAT;
    while (s->next < s->input.count && count < room) {
        const range_row *row = (const range_row *)(s->input.words + s->next * stride);
        range r = range_of(step, row);
        if (!s->skipped) {
            s->value = looks_up ? row->wanted : row->from;
            s->skipped = is_before_end(&r, row->from) && (!looks_up || range_has(&r, row->from, row->wanted));
        }
        for (; s->skipped && count < room; s->skipped = !looks_up && range_advance(&r, &s->value)) {
            u64 *copy = s->output.words + count++ * stride;
            copy_row(copy, (const u64 *)row, stride);
            ((range_row *)copy)->value = s->value;
        }
        s->next += !s->skipped;
    }
    return (batch){s->output.words, count, stride};
}

static void feed(worker *w, u64 step, batch rows) {
    if (rows.count == 0)
        return;
    stage *s = &w->stages[w->step = step];
    s->input = rows;
    s->next = s->skipped = 0;
}

/* Does one batch's worth of the step that the worker is at, and moves on if that yields anything. */
static void run_step(worker *w, const step_plan *step, stage *s) {
    switch (step->kind) {
    case STEP_KERNEL:
        if (step->next == w->piece->segment->end_step)
            yield_candidates(w, step, s);
        else
            feed(w, step->next, run_kernel(w, step, s, &s->output, 0));
        return;
    case STEP_SERVICE:
        feed(w, step->next, run_service(w, step, s));
        return;
    case STEP_RANGE:
        feed(w, step->next, run_range(w, step, s));
        return;
    case STEP_FOLD:
        run_fold(w, step, s);
        s->next = s->input.count;
        return;
    case STEP_AGGREGATE:
        if (!s->skipped) {
            s->skipped = true;
            feed(w, w->step + 1, open_groups(w, step, s));
            return;
        }
        close_groups(w, step, s);
        __attribute__((fallthrough));
    default:
        s->next = s->input.count;
        feed(w, step->next, s->input);
    }
}

/* Leapfrogs over the keys that start among some entries of the first way. */
static batch leap(worker *w, const pipeline_plan *p, u64 begin, u64 end) {
    engine *e = w->engine;
    const relation_index *leading = &e->indexes[p->leapfrog.at[0]];
    end = least(end, leading->count);
    if (begin >= end || (begin > 0 && leading->entries[begin - 1].key == leading->entries[end - 1].key))
        return (batch){0};

    sorted_range ways[MAX_WAYS];
    for (u64 i = 0; i < p->leapfrog.count; i++) {
        const relation_index *index = &e->indexes[p->leapfrog.at[i]];
        ways[i] = (sorted_range){index->entries, index->entries + index->count};
    }
    u64 width = 1 + p->leapfrog.count * WORDS(span), first = begin > 0 ? leading->entries[begin - 1].key + 1 : 0;
    if (!has_memory(w, buffer_reserve(&w->tuples, &e->account, (end - begin) * width)))
        return (batch){0};
    return (batch){w->tuples.words, leapfrog(ways, p->leapfrog.count, first, leading->entries[end - 1].key, w->tuples.words), width};
}

static bool leaps(const segment *s) { return s->first_step == 0 && s->pipeline->leapfrog.count > 0; }

static const u64 *rows_in_place(const worker *w) {
    const relation *r = w->piece->segment->driver;
    return row_of(&r->tables[w->piece->part], r->form.width, w->first_row + 1);
}

static batch driving_rows(worker *w, u64 count) {
    const piece *p = w->piece;
    const relation *r = p->segment->driver;
    if (leaps(p->segment))
        return leap(w, p->segment->pipeline, w->first_row, w->first_row + count);
    if (!p->log)
        return (batch){rows_in_place(w), count, r->form.width};
    if (!has_memory(w, buffer_reserve(&w->tuples, &w->engine->account, count * r->form.width)))
        return (batch){0};
    gather(r->tables[p->part].rows, r->form.width, p->log->at + w->first_row, count, r->form.width, w->tuples.words);
    return (batch){w->tuples.words, count, r->form.width};
}

/* Takes the next chunk, and returns false if there is none. */
static bool claim(worker *w) {
    join_queue *queue = w->engine->orders.queue;
    u64 ticket, low = 0;
    w->piece = NULL;
    if (queue->is_closed || !ticket_take(&queue->tickets, &ticket))
        return false;
    for (u64 high = queue->count; high - low > 1;) {
        u64 middle = (low + high) / 2;
        *(queue->pieces[middle].first_ticket <= ticket ? &low : &high) = middle;
    }
    const piece *p = w->piece = &queue->pieces[low];
    u64 before = (ticket - p->first_ticket) * p->chunk;
    w->first_row = p->rows.first + before;
    w->step = p->segment->first_step;
    w->stages[w->step].input.count = w->stages[w->step].next = 0;
    feed(w, w->step, driving_rows(w, least(p->rows.count - before, p->chunk)));
    return true;
}

static bool may_go_on(const worker *w) {
    const engine *e = w->engine;
    bool has_room = w->candidates.rows < e->orders.slice;
    if (e->has_real_threads) {
        _Atomic bool *is_pausing = &e->orders.queue->is_pausing;
        if (!has_room)
            atomic_store_explicit(is_pausing, true, memory_order_relaxed);
        has_room = !atomic_load_explicit(is_pausing, memory_order_relaxed);
    }
    return has_room && !w->needs_room && !cancel_requested(e->cancellation);
}

/* Joins until the queue is empty or the worker must pause, and sends the candidates. */
static void join(worker *w) {
    engine *e = w->engine;
    w->candidates.rows = w->yielded = 0;
    /* A merge may have moved the driving rows. */
    if (w->piece && !w->piece->log && !leaps(w->piece->segment))
        w->stages[w->piece->segment->first_step].input.words = rows_in_place(w);
    values_begin(&e->values, w->id);
    for (bool has_work = w->piece || claim(w); has_work && may_go_on(w);) {
        const step_plan *step = &w->piece->segment->pipeline->steps.at[w->step];
        stage *s = &w->stages[w->step];
        if (s->next < s->input.count)
            run_step(w, step, s);
        else if (w->step > w->piece->segment->first_step)
            w->step = step->back;
        else
            has_work = claim(w);
    }
    values_end(&e->values, w->id);
    send_candidates(w);
}
