/* The functions of floats, in the order of the Go package program's Functions. */
#pragma once

#include <math.h>

#include "layout.h"

static u64 apply_function(u64 function, const u64 *arguments) {
    static double (*const unary[])(double) = {
        sqrt, cbrt, exp,   exp2,  log,   log2, log10, sin,   cos,  tan,   asin,  acos, atan,
        sinh, cosh, tanh, asinh, acosh, atanh, erf,   erfc, floor, ceil, round, trunc,
    };
    static double (*const binary[])(double, double) = {atan2, hypot};
    u64 unary_count = sizeof unary / sizeof *unary;
    if (function < unary_count)
        return canonical(unary[function](real_of(arguments[0])));
    return canonical(binary[function - unary_count](real_of(arguments[0]), real_of(arguments[1])));
}
