/* Operations on symbols, records and floats, over a buffer of rows. Each row holds the arguments, a
 * word that receives whether the operation succeeded, and room for the results. */
#pragma once

#include <weft.h>

#include "mathematics.h"
#include "numerals.h"
#include "ordinals.h"

typedef struct {
    u64 worker;
    u64 op, detail, arguments, width;
    u64 *next, *end; /* the rows that are left */
} service_call;

typedef value_status service(values *v, const service_call *call, const u64 *in, u64 *out);

/* Stops at a row that needs room or finds a lock taken, and can be called again. */
__attribute__((always_inline)) static inline value_status serve_rows(values *v, service_call *call, service *serve) {
    const service_call given = *call;
    value_status status = VALUE_OK;
    u64 *row = given.next;
    for (; row != given.end; row += given.width) {
        status = serve(v, &given, row, row + given.arguments + 1);
        if (status == VALUE_NEEDS_ROOM || status == VALUE_BUSY)
            break;
        row[given.arguments] = status == VALUE_OK;
    }
    call->next = row;
    return status;
}

static inline value_status serve_pack_row(values *v, const service_call *call, const u64 *in, u64 *out) {
    return values_pack(v, call->worker, call->detail, in, out);
}

static inline value_status serve_unpack_row(values *v, const service_call *call, const u64 *in, u64 *out) {
    return values_unpack(v, call->detail, in[0], out);
}

static inline value_status serve_symbol_row(values *v, const service_call *call, const u64 *in, u64 *out) {
    return values_splice(v, call->worker, call->op, in, out);
}

static inline value_status serve_host_row(values *v, const service_call *call, const u64 *in, u64 *out) {
    u64 length, whole_length;
    const char *text, *whole;
    switch (call->op) {
    case VALUE_ORDER:
        *out = (int64_t)values_compare(v, TYPE_SYMBOL, in[0], in[1]);
        return VALUE_OK;
    case VALUE_LENGTH:
        values_text(v, in[0], out);
        return VALUE_OK;
    case VALUE_PRINT:
        return values_print(v, call->worker, call->detail, in[0], out);
    case VALUE_PARSE:
        text = values_text(v, in[0], &length);
        return parse_numeral(text, length, call->detail, out) ? VALUE_OK : VALUE_NO;
    case VALUE_ORDINAL:
        *out = values_ordinal(v, call->detail, in[0]);
        return VALUE_OK;
    case VALUE_CONTAINS:
        text = values_text(v, in[0], &length);
        whole = values_text(v, in[1], &whole_length);
        *out = length == 0 || memmem(whole, whole_length, text, length) != NULL;
        return VALUE_OK;
    case VALUE_MATCHES:
        return values_match(v, call->worker, in, out);
    default:
        *out = apply_function(call->detail, in);
        return VALUE_OK;
    }
}

WEFT_KERNEL value_status pack_records(values *v, service_call *restrict call) { return serve_rows(v, call, serve_pack_row); }

WEFT_KERNEL value_status unpack_records(values *v, service_call *restrict call) { return serve_rows(v, call, serve_unpack_row); }

WEFT_KERNEL value_status splice_symbols(values *v, service_call *restrict call) { return serve_rows(v, call, serve_symbol_row); }

/* What builds or reads structure runs on the fabric. The rest is brief, or needs the C library. */
static value_status run_service_call(values *v, service_call *call) {
    switch (call->op) {
    case VALUE_PACK:
        return pack_records(v, call);
    case VALUE_UNPACK:
        return unpack_records(v, call);
    case VALUE_CONCAT:
    case VALUE_SUBSTRING:
        return splice_symbols(v, call);
    default:
        return serve_rows(v, call, serve_host_row);
    }
}
