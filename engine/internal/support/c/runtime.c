/* The Datalog runtime: a coordinator, which is the main thread, and its workers. Linked
 * with a generated plan, it serves requests until its input ends or one fails. */
#define _GNU_SOURCE

/* Users have never seen this C, so nothing that they read should point into it. */
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))

#include "lifetime.h"
#include "protocol.h"

int main(void) {
    static engine e;
    configuration start;
    if (!read_bytes(&e, &start, sizeof start) || start.request != REQUEST_START) {
        fputs("this program is driven by weft datalog, through its standard input\n", stderr);
        return 2;
    }
    bool started = start_engine(&e, &start);
    end_reply(&e);
    for (u64 request; is_sound(&e) && fread(&request, sizeof request, 1, stdin) == 1;)
        serve(&e, request);
    if (started)
        destroy_engine(&e);
    return 0;
}

#pragma clang attribute pop
