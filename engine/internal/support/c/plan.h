/* The compiled program, as the Go package codegen lays it out. Package plan explains the
 * fields. Every enum is stored as a word. */
#pragma once

#include "layout.h"
#include "values.h"

#define LIST(type) struct { u64 count; const type *at; }
#define EACH(type, item, list) for (const type *item = (list).at; item != (list).at + (list).count; item++)

typedef LIST(u64) word_list;

enum effect { EFFECT_INSERT, EFFECT_REMOVE, EFFECT_REPLACE, EFFECT_DOUBT, EFFECT_ACQUIT, EFFECT_PRUNE, EFFECT_APPEND, EFFECT_SELECT };
enum rows { ROWS_ALL, ROWS_ADDED, ROWS_REMOVED, ROWS_JUST_ADDED, ROWS_JUST_REMOVED, ROWS_DOUBTED, ROWS_CURRENT, ROWS_EARLIER };
enum view_name { VIEW_CURRENT, VIEW_EARLIER, VIEW_OLD, VIEW_EVER, VIEW_KEPT, VIEW_JUST_ADDED };
enum step_kind { STEP_KERNEL, STEP_SERVICE, STEP_RANGE, STEP_AGGREGATE, STEP_FOLD, STEP_DISTINCT };
enum access_kind { ACCESS_ROWS, ACCESS_ENTRIES, ACCESS_SHARDS };
enum estimate_kind { ESTIMATE_SELECT, ESTIMATE_JOIN, ESTIMATE_CHECK, ESTIMATE_FOLD, ESTIMATE_RANGE, ESTIMATE_CUT };
enum form { FORM_HASHED, FORM_ORDERED, FORM_SORTED };
enum fold { FOLD_SUM, FOLD_MIN, FOLD_MAX };
enum reports { REPORTS_NOTHING, REPORTS_SIZE, REPORTS_TUPLES };
enum { RANGE_HAS_STEP = 1, RANGE_HAS_WANTED = 2 };

/* In place of an ID. */
#define NONE UINT64_MAX

typedef struct {
    word_list types; /* by column */
    u64 reports, has_states, is_scratch, limit;
    place_kernel *place;
    /* These may be NULL. */
    sift_kernel *sift;
    mark_kernel *mark;
    sift_kernel *sift_marks;
} relation_plan;

typedef struct {
    u64 relation, form, keys;
    word_list columns; /* the key's and then the stored ones */
    u64 entry_words;
    place_kernel *place;
} arrangement_plan;

/* A statistic, or a choice domain and the relation of what is taken in it. */
typedef struct {
    u64 relation;
    word_list columns;
} key_plan;

typedef struct {
    u64 kind, source /* a relation or an arrangement */, view;
} access_plan;

typedef struct {
    u64 kind, next, back;

    union {
        rule_kernel *kernel;
        place_kernel *place; /* of an aggregate */
    };
    u64 expands, width; /* of its output rows */
    word_list parameters;
    word_list accesses; /* the words of an access_plan for each */

    u64 service;
    u64 detail; /* of a service or a range; an aggregate's memo; the relation that keeps rows distinct */
    u64 arguments, fold, type;
} step_plan;

typedef struct {
    u64 kind, statistic, domain, arrangement, bounds, is_delta, step;
} estimate_plan;

typedef struct {
    u64 driver, rows;
    word_list leapfrog, arrangements;
    word_list scanned; /* relations */
    LIST(step_plan) steps;
    LIST(estimate_plan) estimates;
    u64 can_fail;
} pipeline_plan;

typedef struct {
    u64 trigger, rows;
    LIST(pipeline_plan) orders;
} branch_plan;

typedef struct {
    u64 rule, head, effect;
    LIST(branch_plan) branches;
    LIST(key_plan) domains;
} task_plan;

typedef LIST(task_plan) task_list;

typedef struct {
    word_list relations, reads, scratch;
    u64 counts;
    task_list initial, pruning, rounds, removal, support, removal_rounds, insertion;
} stratum_plan;

typedef struct {
    LIST(relation_plan) relations;
    LIST(arrangement_plan) arrangements;
    LIST(key_plan) statistics;
    LIST(shape) shapes;
    LIST(stratum_plan) strata;
    u64 rules, longest_pipeline, memos, incremental;
} program_plan;

extern const program_plan datalog_plan;
