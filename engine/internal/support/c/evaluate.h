/* The coordinator's side of evaluation: tasks, rounds, strata and steps. */
#pragma once

#include <time.h>

#include "joins.h"
#include "selection.h"

/* The simulated clock ticks once a cycle. */
static u64 cycles_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* K-fusion puts the chunks of all branches in one queue, which the whole crew shares. */
static void run_branches(engine *e, const task_plan *task, const segment *live, u64 count, bool is_fused) {
    for (u64 i = 0; i < count; i += is_fused ? count : 1)
        run_segments(e, task, &live[i], is_fused ? count : 1);
}

static void dispatch_branches(engine *e, const task_plan *task, const segment *live, u64 count, u64 crew, u64 rows) {
    fusion_mode mode = fusion_choose(count, crew);
    if (mode != FUSION_ADAPTIVE) {
        run_branches(e, task, live, count, mode == FUSION_PARALLEL);
        return;
    }
    dispatch_record *record = dispatch_find(&e->dispatch, (uintptr_t)task, count, crew, rows);
    u64 start = cycles_now();
    run_branches(e, task, live, count, dispatch_in_parallel(record));
    dispatch_observe(record, cycles_now() - start, !is_sound(e));
}

static void run_joins(engine *e, const task_plan *task) {
    /* The branches that run in one piece fill this from the front, and those that drop duplicates on the way from the back. */
    segment live[task->branches.count];
    u64 whole = 0, first_cut = task->branches.count, rows = 0;
    double work = 0, all_work = 0;
    EACH(branch_plan, branch, task->branches) {
        u64 triggers = count_rows(&e->relations[branch->trigger], branch->rows);
        segment s;
        if (triggers == 0 || !choose_order(e, branch, &s))
            continue;
        all_work += s.work + s.later_work;
        if (s.end_step < s.pipeline->steps.count) {
            live[--first_cut] = s;
            continue;
        }
        live[whole++] = s;
        rows += triggers;
        work += s.work;
    }
    expect_work(e, all_work);
    dispatch_branches(e, task, live, whole, crew_for(e, work), rows);
    run_branches(e, task, live + first_cut, task->branches.count - first_cut, false);
}

static bool is_triggered(const engine *e, const task_plan *task) {
    EACH(branch_plan, branch, task->branches)
        if (count_rows(&e->relations[branch->trigger], branch->rows) > 0)
            return true;
    return false;
}

__attribute__((noinline)) static void run_tasks(engine *e, task_list tasks) {
    EACH(task_plan, task, tasks) {
        if (task->effect == EFFECT_REPLACE)
            reuse(e, &e->relations[task->head]);
        if (!is_sound(e) || !is_triggered(e, task))
            continue;
        u64 start = cycles_now();
        budget_reset(&e->budget, e->budget_limit);
        (task->effect == EFFECT_SELECT ? run_selection : run_joins)(e, task);
        e->rules[task->rule].cycles += cycles_now() - start;
    }
}

/* Starts a round, and reports whether the last one has changed anything. */
static bool next_round(engine *e, const stratum_plan *s) {
    read_announcements(e);
    bool changed = false;
    EACH(u64, id, s->relations)
        changed |= take_delta(&e->relations[*id]);
    e->round += STAMP_STEP;
    return changed && is_sound(e);
}

static bool has_changed_input(const engine *e, const stratum_plan *s) {
    EACH(u64, id, s->reads) {
        const relation *r = &e->relations[*id];
        if (r->has_changed && count_rows(r, ROWS_ADDED) + count_rows(r, ROWS_REMOVED) > 0)
            return true;
    }
    return false;
}

static bool is_full(const engine *e, const stratum_plan *s) {
    EACH(u64, id, s->relations) {
        const relation *r = &e->relations[*id];
        if (r->plan->limit != 0 && count_live(r) >= r->plan->limit)
            return true;
    }
    return false;
}

static void remove_unsupported(engine *e, const stratum_plan *s) {
    task_list tasks = s->removal;
    do {
        run_tasks(e, tasks);
        run_tasks(e, s->support);
        EACH(u64, id, s->relations)
            condemn(e, &e->relations[*id]);
        tasks = s->removal_rounds;
    } while (next_round(e, s));
}

static void run_rounds(engine *e, const stratum_plan *s) {
    while (next_round(e, s)) {
        if (s->pruning.count > 0) {
            run_tasks(e, s->pruning);
            forget_groups(e); /* pruning aggregates over what is still changing */
        }
        if (!is_full(e, s))
            run_tasks(e, s->rounds);
    }
}

static void evaluate_stratum(engine *e, const stratum_plan *s, counted *numbers) {
    bool updates = e->steps > 0;
    if (updates && !has_changed_input(e, s) && (!s->counts || numbers->first == e->counter)) {
        e->counter += numbers->end - numbers->first;
        return;
    }
    e->stratum_round = e->round;
    numbers->first = e->counter;
    if (updates)
        remove_unsupported(e, s);
    run_tasks(e, updates ? s->insertion : s->initial);
    run_rounds(e, s);
    numbers->end = e->counter;
    forget_groups(e);
    EACH(u64, id, s->relations)
        settle(e, &e->relations[*id], s->pruning.count > 0);
    EACH(u64, id, s->scratch)
        empty_parts(e, &e->relations[*id]);
}

/* Derives the consequences of what has been loaded in this step. */
static void evaluate(engine *e) {
    read_announcements(e);
    for (relation *r = e->relations; r < e->relations + datalog_plan.relations.count; r++)
        if (r->has_arrivals)
            take_delta(r);
    e->round += STAMP_STEP;
    e->counter = 0;
    for (u64 i = 0; i < datalog_plan.strata.count && is_sound(e); i++)
        evaluate_stratum(e, &datalog_plan.strata.at[i], &e->counted[i]);
    e->steps++;
}

/* Completes the hash arrangements of the planner's first choices too, so that no step pays for an earlier one's rows. */
static void prepare_tasks(engine *e, task_list tasks) {
    EACH(task_plan, task, tasks)
        EACH(branch_plan, branch, task->branches)
            for (u64 i = 0; branch->orders.count > 0 && i < branch->orders.at->arrangements.count && !account_pressed(&e->account); i++)
                catch_up(e, &e->indexes[branch->orders.at->arrangements.at[i]]);
}

static void prepare_next_step(engine *e) {
    for (relation *r = e->relations; r < e->relations + datalog_plan.relations.count; r++) {
        if (r->has_changed && has_states(r)) {
            forget_changes(r);
            tidy(e, r);
        }
        r->has_changed = false;
    }
    if (e->steps > 1)
        return;
    EACH(stratum_plan, s, datalog_plan.strata) {
        const task_list phases[] = {s->rounds, s->removal, s->support, s->removal_rounds, s->insertion};
        for (u64 i = 0; i < sizeof phases / sizeof *phases; i++)
            prepare_tasks(e, phases[i]);
    }
}

static void mark_records(engine *e, const relation *r, u64 column) {
    for (u64 part = 0; part < r->parts; part++)
        for (u64 id = 1; id <= r->tables[part].count; id++)
            if (!has_states(r) || *state_of(r, part, id) != ROW_DEAD)
                values_mark(&e->values, row_of(&r->tables[part], r->form.width, id)[column]);
}

/* Lets go of the last step's results, and reclaims the records that no tuple refers to. */
static void release_results(engine *e) {
    if (!e->holds_values)
        return;
    e->holds_values = false;
    values_unhold(&e->values);
    if (!values_begin_collection(&e->values))
        return;
    for (const relation *r = e->relations; r < e->relations + datalog_plan.relations.count; r++)
        for (u64 column = 0; column < r->form.keys; column++)
            if (r->plan->types.at[column] == TYPE_RECORD)
                mark_records(e, r, column);
    values_sweep(&e->values);
}
