/* What may not depend on the order in which workers have built symbols and records: their order, and
 * their ordinals. The Go package program defines both. */
#pragma once

#include "values.h"

static const arena_cell *record_of(values *v, u64 handle) {
    return handle == 0 ? NULL : arena_resolve(&v->records.arena, handle);
}

/* nil has the shape -1. */
static u64 shape_rank(const arena_cell *record) { return record ? record->shape : UINT64_MAX; }

static int values_compare(values *v, u64 type, u64 a, u64 b) {
    while (type == TYPE_RECORD && a != b) {
        const arena_cell *left = record_of(v, a), *right = record_of(v, b);
        if (shape_rank(left) != shape_rank(right))
            return order_of(shape_rank(left) + 1, shape_rank(right) + 1);
        /* Equal values have equal words, so the first field that differs decides. */
        const u64 *left_fields = arena_fields((arena_cell *)left), *right_fields = arena_fields((arena_cell *)right);
        u64 field = 0;
        while (left_fields[field] == right_fields[field])
            field++;
        type = v->records.shapes[left->shape].types[field];
        a = left_fields[field];
        b = right_fields[field];
    }
    if (type == TYPE_SYMBOL)
        return text_order(symbol_entry(&v->symbols, a), symbol_entry(&v->symbols, b));
    return order_of(rank_of(type, a), rank_of(type, b));
}

static u64 mix(u64 state, u64 word) { return hash_word(0, (state ^ word) + 1); }

static u64 mix_value(values *v, u64 state, u64 type, u64 word) {
    /* The last field is followed in a loop, as lists are long. */
    while (type == TYPE_RECORD) {
        const arena_cell *record = record_of(v, word);
        state = mix(state, shape_rank(record));
        const shape *s = record ? &v->records.shapes[record->shape] : NULL;
        if (!s || s->arity == 0)
            return state;
        const u64 *fields = arena_fields((arena_cell *)record);
        for (u64 i = 0; i + 1 < s->arity; i++)
            state = mix_value(v, state, s->types[i], fields[i]);
        type = s->types[s->arity - 1];
        word = fields[s->arity - 1];
    }
    if (type != TYPE_SYMBOL)
        return mix(state, word);
    const intern_entry *symbol = symbol_entry(&v->symbols, word);
    for (u64 i = 0; i < symbol->length; i++)
        state = mix(state, (unsigned char)symbol->text[i]);
    return mix(state, ~symbol->length);
}

/* Symbol zero is the empty one, which every program has whether it says so or not. */
static u64 values_ordinal(values *v, u64 type, u64 word) {
    if (type == TYPE_SYMBOL && word != 0 && word < v->given_symbols)
        return word - 1;
    return type == TYPE_RECORD && word == 0 ? 0 : mix_value(v, 0, type, word) >> 2 | UINT64_C(1) << 62;
}
