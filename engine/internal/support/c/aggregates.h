/* A worker computes each group of an aggregate once, and remembers it until the stratum is done. */
#pragma once

#include <stdlib.h>

#include "ordinals.h"
#include "workers.h"

/* So many groups are seldom asked for again. */
enum { MOST_REMEMBERED_GROUPS = 1 << 20 };

/* Finds the groups of a stage's rows, and returns those that are new. */
static batch open_groups(worker *w, const step_plan *step, stage *s) {
    account *a = &w->engine->account;
    memo *m = &w->memos[step->detail];
    if (!m->is_listed || m->groups.count > MOST_REMEMBERED_GROUPS)
        table_clear(&m->groups, a);
    if (!m->is_listed) {
        m->next = w->used_memos;
        m->is_listed = true;
        w->used_memos = m;
    }
    table_form form = {step->arguments, step->arguments + WORDS(total), PART_CACHE, step->place};
    u64 known = m->groups.count;
    if (!place_items(w, &m->groups, &form, s->input, true, &s->ids))
        return (batch){0};
    return (batch){row_of(&m->groups, form.width, known + 1), m->groups.count - known, form.width};
}

static void forget_groups(engine *e) {
    for (u64 i = 0; i < e->hired; i++)
        for (worker *w = e->workers[i]; w->used_memos; w->used_memos = w->used_memos->next) {
            table_clear(&w->used_memos->groups, &e->account);
            w->used_memos->is_listed = false;
        }
}

static int compare_contributions(const void *a, const void *b) {
    return order_of(rank_of(TYPE_FLOAT, ((const contribution *)a)->value), rank_of(TYPE_FLOAT, ((const contribution *)b)->value));
}

static void fold_on_host(worker *w, const step_plan *step, const contribution *all, u64 count) {
    for (const contribution *c = all; c < all + count; c++) {
        total *t = (total *)(c->group + step->arguments);
        if (step->fold == FOLD_SUM)
            t->value = canonical(real_of(t->value) + real_of(c->value));
        else if (!t->found || (values_compare(&w->engine->values, step->type, c->value, t->value) < 0) == (step->fold == FOLD_MIN))
            t->value = c->value;
        t->found = true;
        if (c->fault)
            t->fault = c->fault;
    }
}

/* Floats are summed in ascending order, so that no plan can change a sum. They wait until all are there. */
static bool run_fold(worker *w, const step_plan *step, stage *s) {
    const contribution *all = (const contribution *)s->input.words;
    if (step->type == TYPE_FLOAT && step->fold == FOLD_SUM) {
        buffer *waiting = &s->output;
        if (!has_memory(w, buffer_reserve(waiting, &w->engine->account, (waiting->rows + s->input.count) * WORDS(contribution))))
            return false;
        memcpy((contribution *)waiting->words + waiting->rows, all, s->input.count * sizeof *all);
        waiting->rows += s->input.count;
    } else if (step->type == TYPE_FLOAT || step->type == TYPE_SYMBOL) {
        fold_on_host(w, step, all, s->input.count);
    } else {
        u64 flip = step->type == TYPE_NUMBER ? SIGN_BIT : 0;
        fold(all, s->input.count, step->arguments, step->fold == FOLD_SUM, step->fold == FOLD_MAX ? ~flip : flip);
    }
    return true;
}

/* Gives a stage's rows their results, once the fold has had all contributions. */
static void close_groups(worker *w, const step_plan *step, stage *s) {
    buffer *waiting = &w->stages[step->next - 1].output;
    if (waiting->rows > 0) {
        qsort(waiting->words, waiting->rows, sizeof(contribution), compare_contributions);
        fold_on_host(w, step, (const contribution *)waiting->words, waiting->rows);
        waiting->rows = 0;
    }
    recall((u64 *)s->input.words, s->ids.at, s->input.count, s->input.stride, w->memos[step->detail].groups.rows, step->arguments);
}
