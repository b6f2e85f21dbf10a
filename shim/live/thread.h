/* What each thread is in the middle of. */
#pragma once

#include "common/contract/calls.h"
#include "os/guest.h"
#include "output/config.h"

/* Set while this thread is inside one of SYCL's async_malloc functions. */
struct async_malloc_scope {
    bool active;
    size_t size;
};
extern THREAD_LOCAL struct async_malloc_scope async_malloc_scope;

/* A bit for each call that this thread is passing on. A static loader in the program, or another
 * preload, can send that same call through us again; it is handled only once. */
extern THREAD_LOCAL unsigned calls_in_flight;

/* Adds to those, and returns what to put back. */
static inline unsigned thread_passes_on(unsigned calls)
{
    const unsigned outer = calls_in_flight;
    calls_in_flight = outer | calls;
    return outer;
}

/* Whether the library is to handle this call, and not just pass it on. It does not for a second
 * passage, inside its own bookkeeping, or in a second copy of itself. `caller` is the wrapper's
 * return address. */
bool thread_may_handle(enum call_id id, const void *caller);

/* The same for a call about ordinary memory, which ZEALIGN_WATCH can exclude. */
bool thread_may_count(enum call_id id, const void *caller);

/* A quick look first, for the calls that must then cost nothing. */
static inline bool ordinary_calls_are_ignored(void)
{
    return config_now()->watched == WATCHED_VIRTUAL;
}
