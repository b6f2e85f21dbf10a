/* Walks the calling thread's stack. It stops at whatever it does not know: code in no module, a
 * frame with no rule, a signal's frame, or memory that is not shown to be readable. It takes no
 * lock, calls no malloc, is no cancellation point and keeps errno. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct walk {
    size_t depth;
    uint64_t hash;    /* the same for the same calls, wherever their modules are loaded */
    unsigned entries; /* how often other code has called this library, in those frames */
};

/* Fills `callers` with the return addresses that lie outside this library, innermost first.
 * `most` is not 0. */
struct walk stack_walk(const void **callers, size_t most);
