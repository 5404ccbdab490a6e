/* The conversation with the Go package machine, in little-endian words on standard input
 * and output. A request starts with its kind. Its reply is frames of data and then one that
 * says done or failed; each frame starts with its kind and its length in bytes. */
#pragma once

#include <stdio.h>

#include "evaluate.h"

enum request {
    REQUEST_START,  /* the rest of a configuration */
    REQUEST_STEP,   /* count, sections of changes; replies with a frame for each section, then its tuples */
    REQUEST_INTERN, /* count, then lengths and bytes; replies with each symbol */
    REQUEST_PACK,   /* count, then shapes and fields; replies with each handle */
    REQUEST_TEXTS,  /* count, symbols; replies with the bytes of each */
    REQUEST_UNPACK, /* count, handles; replies with the shape and the fields of each */
    REQUEST_STATS,
};

/* FRAME_PATTERN is a question: Go answers with the bytes of the compiled pattern, and then those. */
enum frame_kind { FRAME_DATA, FRAME_DONE, FRAME_FAILED, FRAME_PATTERN };

/* Tuples follow it, unless it is a reply and only the size is asked for. */
typedef struct {
    u64 relation, effect, rows;
} section;

static bool read_bytes(engine *e, void *into, u64 bytes) {
    return fread(into, 1, bytes, stdin) == bytes || fail(e, FAILED_INTERNAL, __LINE__);
}

static u64 read_word(engine *e) {
    u64 word = 0;
    read_bytes(e, &word, sizeof word);
    return word;
}

static void begin_frame(u64 kind, u64 bytes) { fwrite((u64[]){kind, bytes}, sizeof(u64), 2, stdout); }

static void write_frame(u64 kind, const void *data, u64 bytes) {
    begin_frame(kind, bytes);
    fwrite(data, 1, bytes, stdout);
}

static void end_reply(const engine *e) {
    write_frame(is_sound(e) ? FRAME_DONE : FRAME_FAILED, &e->failure, sizeof e->failure);
    fflush(stdout);
}

/* The workers are idle between sub-passes, so the coordinator may use their buffers. */
static u64 *borrow(engine *e, worker *w, u64 words) {
    if (buffer_reserve(&w->tuples, &e->account, words))
        return w->tuples.words;
    fail(e, FAILED_MEMORY, 0);
    return NULL;
}

static bool fetch_pattern(engine *e, u64 symbol) {
    values *v = &e->values;
    u64 known = v->pattern_capacity, length;
    if (!is_granted(e, RESERVE(&e->account, PART_CACHE, v->patterns, v->pattern_capacity, symbol)))
        return false;
    memset(v->patterns + known, 0, (v->pattern_capacity - known) * sizeof *v->patterns);
    if (v->patterns[symbol])
        return true;
    const char *text = values_text(v, symbol, &length);
    write_frame(FRAME_PATTERN, text, length);
    fflush(stdout);
    u64 bytes = read_word(e);
    v->patterns[symbol] = account_allocate(&e->account, PART_CACHE, bytes);
    return is_granted(e, v->patterns[symbol] != NULL) && read_bytes(e, v->patterns[symbol], bytes);
}

static bool fetch_patterns(engine *e) {
    for (value_worker *w = e->values.workers; w < e->values.workers + e->hired; w++) {
        if (w->wanted_pattern != 0 && !fetch_pattern(e, w->wanted_pattern - 1))
            return false;
        w->wanted_pattern = 0;
    }
    return true;
}

/* Deals a section's tuples out to the workers, a slice at a time. */
static void load_section(engine *e) {
    section s;
    if (!read_bytes(e, &s, sizeof s))
        return;
    relation *r = &e->relations[s.relation];
    u64 crew = crew_for(e, s.rows), arity = r->form.keys;
    spread(e, r, crew, s.rows);
    while (s.rows > 0 && is_sound(e)) {
        choose_slice(e, crew);
        u64 share = least((s.rows + crew - 1) / crew, e->orders.slice);
        for (u64 i = 0; i < crew; i++) {
            worker *w = e->workers[i];
            u64 rows = w->tuples.rows = least(share, s.rows);
            if (rows > 0 && borrow(e, w, rows * arity))
                read_bytes(e, w->tuples.words, rows * arity * sizeof(u64));
            s.rows -= rows;
        }
        merge_tuples(e, r, crew, s.effect, NO_RULE);
    }
}

enum { FRAME_WORDS = 16384 };

/* Reports whether the halves say all. */
static bool narrow(const u64 *restrict words, u64 count, int32_t *restrict halves) {
    u64 lost = 0;
    for (u64 i = 0; i < count; i++) {
        halves[i] = (int32_t)words[i];
        lost |= words[i] ^ (u64)(int64_t)halves[i];
    }
    return lost == 0;
}

/* Tuples travel as halves of words if they can. Only a real pipe makes that worth the trouble. */
static void write_tuples(const engine *e, const u64 *words, u64 count) {
    int32_t halves[e->has_real_threads ? count : 1];
    u64 is_narrow = e->has_real_threads && narrow(words, count, halves), bytes = count * (is_narrow ? sizeof *halves : sizeof *words);
    begin_frame(FRAME_DATA, sizeof is_narrow + bytes);
    fwrite(&is_narrow, sizeof is_narrow, 1, stdout);
    fwrite(is_narrow ? (const void *)halves : words, 1, bytes, stdout);
}

static void write_piece(engine *e, const relation *r, const piece *p) {
    u64 arity = r->form.keys, most = least(p->log ? e->batch_rows : FRAME_WORDS, FRAME_WORDS / arity);
    for (u64 done = 0; done < p->rows.count; done += most) {
        u64 count = least(p->rows.count - done, most);
        u64 *tuples = p->log ? borrow(e, e->workers[0], count * arity) : row_of(&r->tables[p->part], arity, done + 1);
        if (!tuples)
            return;
        if (p->log)
            gather(r->tables[p->part].rows, r->form.width, p->log->at + done, count, arity, tuples);
        write_tuples(e, tuples, count * arity);
    }
}

static void write_section(engine *e, const relation *r, u64 effect) {
    u64 rows = effect == EFFECT_REMOVE ? ROWS_REMOVED : ROWS_ADDED;
    section s = {id_of(e, r), effect, count_rows(r, rows)};
    write_frame(FRAME_DATA, &s, sizeof s);
    for (u64 part = 0; part < r->parts && r->form.keys > 0 && r->plan->reports == REPORTS_TUPLES; part++) {
        piece p = rows_of(r, part, rows);
        write_piece(e, r, &p);
    }
}

static void serve_step(engine *e) {
    release_results(e);
    e->round += STAMP_STEP;
    e->step_round = e->round;
    for (u64 sections = read_word(e); sections > 0 && is_sound(e); sections--)
        load_section(e);
    if (e->steps == 0)
        e->values.given_symbols = atomic_load_explicit(&e->values.symbols.table.count, memory_order_relaxed);
    evaluate(e);
    values_hold(&e->values);
    e->holds_values = true;
    for (u64 id = 0; id < datalog_plan.relations.count && is_sound(e); id++) {
        if (e->relations[id].plan->reports != REPORTS_NOTHING && e->relations[id].has_changed) {
            write_section(e, &e->relations[id], EFFECT_REMOVE);
            write_section(e, &e->relations[id], EFFECT_INSERT);
        }
    }
    if (datalog_plan.incremental && is_sound(e))
        prepare_next_step(e);
}

/* Reports whether a symbol or record that found no room should be tried again. */
static bool must_retry(engine *e, value_status status) {
    return status == VALUE_NEEDS_ROOM && is_granted(e, values_grant(&e->values));
}

static value_status pack_alone(engine *e, u64 shape_id, const u64 *fields, u64 *handle) {
    values_begin(&e->values, COORDINATOR);
    value_status status = values_pack(&e->values, COORDINATOR, shape_id, fields, handle);
    values_end(&e->values, COORDINATOR);
    return status;
}

static value_status intern_alone(engine *e, const char *text, u64 length, u64 *symbol) {
    values_begin(&e->values, COORDINATOR);
    value_status status = values_intern(&e->values, COORDINATOR, text, length, symbol);
    values_end(&e->values, COORDINATOR);
    return status;
}

static void serve_intern(engine *e) {
    u64 length = read_word(e), symbol = 0;
    char *text = (char *)borrow(e, e->workers[0], length / sizeof(u64) + 1);
    if (!text || !read_bytes(e, text, length))
        return;
    while (must_retry(e, intern_alone(e, text, length, &symbol)))
        continue;
    write_frame(FRAME_DATA, &symbol, sizeof symbol);
}

static void serve_pack(engine *e) {
    release_results(e);
    u64 shape_id = read_word(e), arity = datalog_plan.shapes.at[shape_id].arity, handle = 0;
    u64 *fields = borrow(e, e->workers[0], arity);
    if (!fields || !read_bytes(e, fields, arity * sizeof(u64)))
        return;
    while (must_retry(e, pack_alone(e, shape_id, fields, &handle)))
        continue;
    write_frame(FRAME_DATA, &handle, sizeof handle);
}

static void serve_text(engine *e) {
    u64 length;
    const char *text = values_text(&e->values, read_word(e), &length);
    write_frame(FRAME_DATA, text, length);
}

static void serve_unpack(engine *e) {
    u64 handle = read_word(e), shape_id = values_shape(&e->values, handle);
    u64 words = 1 + datalog_plan.shapes.at[shape_id].arity;
    u64 *reply = borrow(e, e->workers[0], words);
    if (!reply)
        return;
    reply[0] = shape_id;
    values_begin(&e->values, COORDINATOR);
    values_unpack(&e->values, shape_id, handle, reply + 1);
    values_end(&e->values, COORDINATOR);
    write_frame(FRAME_DATA, reply, words * sizeof(u64));
}

static void serve_stats(engine *e) {
    const delta_ring *rings = e->announcements.rings;
    u64 ring_peak = 0;
    for (u64 i = 0; i < e->hired; i++)
        ring_peak = greatest(ring_peak, rings[i].peak);
    u64 totals[] = {ring_peak, rings->capacity, account_peak(&e->account)};
    write_frame(FRAME_DATA, totals, sizeof totals);
    write_frame(FRAME_DATA, e->rules, datalog_plan.rules * sizeof *e->rules);
}

static void serve_each(engine *e, void serve_item(engine *)) {
    for (u64 items = read_word(e); items > 0 && is_sound(e); items--)
        serve_item(e);
}

static void serve(engine *e, u64 request) {
    switch (request) {
    case REQUEST_STEP:
        serve_step(e);
        break;
    case REQUEST_INTERN:
        serve_each(e, serve_intern);
        break;
    case REQUEST_PACK:
        serve_each(e, serve_pack);
        break;
    case REQUEST_TEXTS:
        serve_each(e, serve_text);
        break;
    case REQUEST_UNPACK:
        serve_each(e, serve_unpack);
        break;
    case REQUEST_STATS:
        serve_stats(e);
        break;
    default:
        fail(e, FAILED_INTERNAL, __LINE__);
    }
    end_reply(e);
}
