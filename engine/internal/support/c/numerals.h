/* Reading a number from a symbol, as the Go package program's ParseNumeral does. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "layout.h"

static u64 digit_value(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : UINT64_MAX;
}

static bool parse_integer(const char *next, const char *end, bool is_signed, u64 *number) {
    bool negative = is_signed && next < end && *next == '-';
    if (negative || (next < end && *next == '+'))
        next++;
    u64 base = 10, magnitude = 0, most = is_signed ? (u64)INT64_MAX + negative : UINT64_MAX;
    if (end - next > 2 && next[0] == '0' && (next[1] == 'x' || next[1] == 'b')) {
        base = next[1] == 'x' ? 16 : 2;
        next += 2;
    }
    if (next == end)
        return false;
    for (; next < end; next++) {
        u64 digit = digit_value(*next);
        if (digit >= base || magnitude > (most - digit) / base)
            return false;
        magnitude = magnitude * base + digit;
    }
    *number = negative ? -magnitude : magnitude;
    return true;
}

enum { LONGEST_FLOAT = 1024 };

static bool parse_float(const char *text, u64 length, u64 *bits) {
    if (length == 0 || length > LONGEST_FLOAT)
        return false;
    char terminated[length + 1], *end;
    memcpy(terminated, text, length);
    terminated[length] = 0;
    bool is_word = strcmp(terminated + (*text == '+' || *text == '-'), "inf") == 0 || strcmp(terminated, "nan") == 0;
    double real = strtod(terminated, &end);
    *bits = canonical(real);
    return is_word || (strspn(terminated, "0123456789+-.eE") == length && end == terminated + length && !isinf(real));
}

static bool parse_numeral(const char *text, u64 length, u64 type, u64 *value) {
    return type == TYPE_FLOAT ? parse_float(text, length, value) : parse_integer(text, text + length, type == TYPE_NUMBER, value);
}
