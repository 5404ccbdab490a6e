/* The state of a run. During a sub-pass the coordinator only reads its rings, and a worker
 * writes only what is its own: its struct, and its part of each relation and index. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "../mechanisms/budget.h"
#include "../mechanisms/cancel.h"
#include "../mechanisms/dispatch.h"
#include "../mechanisms/fan_in.h"
#include "../mechanisms/fusion.h"
#include "../mechanisms/pin.h"
#include "../mechanisms/probe.h"
#include "plan.h"
#include "routing.h"
#include "storage.h"

enum failure_kind {
    FAILED_NOT,
    FAILED_MEMORY,
    FAILED_BUDGET,  /* with the rule */
    FAILED_CALL,    /* with the fault word */
    FAILED_THREAD,
    FAILED_INTERNAL /* with the line */
};

typedef struct {
    u64 kind, detail;
} failure;

/* A part's new tuples, as places in its table or, if it has states, in one of its logs. */
typedef struct {
    u64 first, count;
} stretch;

/* The changes of one kind that the rings have handed over. */
typedef struct {
    stretch arriving, delta; /* in this round, and in the last */
} handover;

/* What a relation keeps for the rows whose hashes one worker owns, beyond its table. */
typedef struct {
    /* The coordinator's. */
    handover added_rows, removed_rows;

    /* The rest is for rows with states. These logs hold what this step has changed. */
    id_list added, removed;
    u64 revived; /* rows that follow the removed ones in their log, once the part has settled */
    id_list doubted;
    u64 live;
} shard;

/* A relation starts in one part, and is spread over more once it is worth many workers. */
typedef struct relation {
    const relation_plan *plan;
    table_form form;
    u64 parts;
    table *tables;
    table *marks; /* by part, while the relation is dense; its tables then have no slots */
    u64 sized_up; /* its size when that was last decided */
    shard *shards;
    span *spans; /* the parts that have rows, while a join scans them */
    u64 span_count;

    source_owner owner;
    source source;
    struct relation_index *indexes;

    u64 size;  /* rows, the dead ones too */
    double crowded_work; /* that more workers have shared than it has parts */
    u64 epoch; /* counts its deltas from one */
    bool has_changed, has_arrivals; /* in this step, and in this round */
    bool is_repetitive; /* most of the tuples that were last derived for it were known */
    bool had_tuples;                /* before this step */
} relation;

/* One owner's progress in building an arrangement. */
typedef struct {
    u64 sent;         /* rows of the relation's part */
    id_list unsorted; /* groups */
} index_shard;

/* An arrangement. It is a cache: built when a join needs it, and evicted under pressure. */
typedef struct relation_index {
    const arrangement_plan *plan;
    struct relation_index *next; /* of the same relation */
    u64 last_round;              /* in which a join held it */
    u64 size;                    /* rows that have entries */

    arrangement pin;
    u64 parts; /* or zero while it is not built */
    table *tables;
    index_shard *shards;

    sorted_copy copy;
    bool needs_sorting;
    sorted_entry *entries;
    u64 count;
} relation_index;

typedef struct {
    u64 sampled; /* the relation's size then */
    double fan_out;
} statistic;

/* Some steps of a pipeline, and the rows that drive them. */
typedef struct {
    const pipeline_plan *pipeline;
    u64 first_step, end_step;
    relation *driver;
    u64 rows;
    double work, later_work; /* as estimated, of these steps and of the rest of the pipeline */
    u64 next_estimate;
} segment;

/* One part's driving rows for a segment. Each ticket is for a chunk of them. */
typedef struct {
    const segment *segment;
    u64 part;
    const id_list *log; /* or NULL if the rows lie together */
    stretch rows;
    u64 chunk, first_ticket;
} piece;

typedef struct {
    piece *pieces;
    u64 count;
    ticket_queue tickets;
    bool is_closed; /* the workers only finish their chunks */
    /* A real thread has a full slice. The others pause too, or it would wait for theirs. */
    _Atomic bool is_pausing;
} join_queue;

/* The input of one step, and how far the step has come with it. */
typedef struct {
    batch input;
    u64 next;    /* row */
    u64 skipped; /* entries of that row; or whether a range or an aggregate has begun */
    u64 value;   /* of a range */
    buffer output;
    id_list ids;
} stage;

/* The groups of an aggregate that a worker has computed. */
typedef struct memo {
    table groups;
    struct memo *next; /* of those that hold any */
    bool is_listed;
} memo;

typedef struct engine engine;
typedef struct worker worker;
typedef void job(worker *w);

struct worker {
    engine *engine;
    u64 id;
    pthread_t thread;
    sem_t wakes;
    failure failure;

    /* Where its part of a join resumes. It has no piece between chunks. */
    const piece *piece;
    u64 first_row, step;
    stage *stages;
    memo *memos, *used_memos;
    bool needs_room; /* for symbols, records or patterns */
    u64 yielded;     /* in this sub-pass, before sifting */

    buffer tuples; /* that drive a join, or are on their way in or out */
    id_list ids;
    buffer candidates;
    buffer outbox, outbox_ends; /* the candidates by their owners */
};

/* For changes that no rule gets the credit for. */
#define NO_RULE UINT32_MAX

/* The parameters of the jobs. */
typedef struct {
    relation *relation;
    const relation *undivided; /* what it was */
    relation_index *index;
    join_queue *queue;
    u64 effect, rule;
    u64 parts;   /* among which the candidates are divided */
    u64 senders; /* the first so many workers have candidates */
    u64 slice;   /* the most candidates that a worker should send at once */
    bool sifts;
    bool sends_earlier; /* only the rows from before the last round get entries */
    u64 epoch;
} orders;

typedef struct {
    u64 cycles, tuples;
} rule_counters;

/* The values of the counter before and after a stratum. */
typedef struct {
    u64 first, end;
} counted;

struct engine {
    account account;
    bool holds_values;
    failure failure;

    relation *relations;
    relation_index *indexes;
    statistic *statistics;
    arrangement_registry registry;
    /* What the join that is running holds. */
    arrangement **pinned;
    relation_index **probed;
    u64 pinned_count, probed_count;
    u64 open_queues; /* of joins that wait for this one, and whose driving rows must stay where they are */

    /* As stamps, which count on through all strata and steps. */
    u64 round, step_round, stratum_round;
    u64 steps;
    u64 counter;
    counted *counted; /* by stratum */

    u64 batch_rows; /* that a step handles at once */
    u64 grain;      /* the least work that is worth another worker */
    bool has_real_threads, has_large_work;
    /* Workers are hired, and their threads started, only when there is work for them. */
    u64 worker_limit, hired, started;
    orders orders;
    job *assigned; /* NULL ends a thread */
    _Atomic u32 running;
    sem_t all_done;

    fan_in announcements;
    u64 unread; /* the most announcements that may be waiting in a ring */
    cancellation *cancellation;
    tuple_budget budget;
    u64 budget_limit;
    dispatch_table dispatch;
    rule_counters *rules;
    pool permanent; /* all that lives as long as the engine */

    values values;
    worker *workers[MAX_WORKERS];
    delta_ring rings[MAX_WORKERS];
};

static bool is_sound(const engine *e) { return e->failure.kind == FAILED_NOT; }

/* Notes the coordinator's first failure. From then on sub-passes do nothing, so callers
 * unwind by their ordinary paths. Returns false. */
static bool fail(engine *e, u64 kind, u64 detail) {
    if (is_sound(e))
        e->failure = (failure){kind, detail};
    return false;
}

/* Notes a worker's failure, and makes the others drain. Returns false. */
static bool give_up(worker *w, u64 kind, u64 detail) {
    w->failure = (failure){kind, detail};
    cancel_request(w->engine->cancellation);
    return false;
}

static bool has_memory(worker *w, bool granted) { return granted || give_up(w, FAILED_MEMORY, 0); }

static bool is_granted(engine *e, bool granted) { return granted || fail(e, FAILED_MEMORY, 0); }

/* Returns zeroed memory that lasts until the engine is destroyed, or NULL after a failure. */
__attribute__((noinline)) static void *permanent(engine *e, u64 count, u64 size) {
    void *taken = is_sound(e) ? pool_take(&e->permanent, &e->account, count * size / sizeof(u64) + 1) : NULL;
    is_granted(e, taken != NULL);
    return taken;
}

#define NEW_ARRAY(e, pointer, count) ((pointer) = permanent(e, count, sizeof *(pointer)))

/* Sub-passes keep readers and writers apart, so a busy gate is a fault of the runtime. */
#define NOT_BUSY(e, entered) ((entered) || fail(e, FAILED_INTERNAL, __LINE__))

static u64 id_of(const engine *e, const relation *r) { return r - e->relations; }

static bool has_states(const relation *r) { return r->form.width > r->form.keys; }

static bool may_be_marked(const engine *e, const relation *r) { return e->has_real_threads && r->plan->mark; }

static u64 *state_of(const relation *r, u64 part, u64 id) { return row_of(&r->tables[part], r->form.width, id) + r->form.keys; }

static view view_named(const engine *e, u64 name) {
    switch (name) {
    case VIEW_CURRENT:
        return states_between(ROW_LIVE, e->round);
    case VIEW_EARLIER:
        return states_between(ROW_LIVE, e->round - STAMP_STEP);
    case VIEW_JUST_ADDED:
        return states_between(e->round - STAMP_STEP, e->round);
    case VIEW_KEPT:
        return states_between(ROW_LIVE, e->step_round);
    case VIEW_OLD:
        return states_between(ROW_REMOVED, e->step_round);
    default:
        return states_from(ROW_REMOVED);
    }
}

/* Returns a piece that has only its part and its rows. */
__attribute__((noinline)) static piece rows_of(const relation *r, u64 part, u64 rows) {
    const table *t = &r->tables[part];
    const shard *s = &r->shards[part];
    const id_list *added = has_states(r) ? &s->added : NULL;
    switch (rows) {
    case ROWS_ALL:
        return (piece){.part = part, .rows.count = t->count};
    case ROWS_CURRENT:
        return (piece){.part = part, .rows.count = t->current};
    case ROWS_EARLIER:
        return (piece){.part = part, .rows.count = t->earlier};
    case ROWS_ADDED:
        return (piece){.part = part, .log = added, .rows.count = added ? added->count : t->count};
    case ROWS_REMOVED:
        return (piece){.part = part, .log = &s->removed, .rows.count = s->removed.count};
    case ROWS_JUST_ADDED:
        return (piece){.part = part, .log = added, .rows = s->added_rows.delta};
    case ROWS_JUST_REMOVED:
        return (piece){.part = part, .log = &s->removed, .rows = s->removed_rows.delta};
    default:
        return (piece){.part = part, .log = &s->doubted, .rows.count = s->doubted.count};
    }
}

/* The number of a piece's row in its table. */
static u64 id_in(const piece *p, u64 index) { return p->log ? p->log->at[p->rows.first + index] : p->rows.first + index + 1; }

static u64 count_rows(const relation *r, u64 rows) {
    if (rows == ROWS_ALL)
        return r->size;
    u64 count = 0;
    for (u64 part = 0; part < r->parts; part++)
        count += rows_of(r, part, rows).rows.count;
    return count;
}
