/* Tells a call's second passage from a new call. */
#include "live/thread.h"
#include "live/session.h"
#include "os/modules.h"
#include "os/stack.h"
#include "os/state_lock.h"

THREAD_LOCAL struct async_malloc_scope async_malloc_scope;
THREAD_LOCAL unsigned calls_in_flight;

/* A test runner may catch a crash inside the driver and jump out of it, which leaves the bits set.
 * So the stack has to show the outer call, once for each place that calls come back from.
 *
 * Not COLD: gcc would then take all that follows it for cold too. */
NOINLINE static bool is_second_passage(const void *caller)
{
    static THREAD_LOCAL const void *confirmed;
    KEEP_ERRNO;
    const bool is_nested = caller == confirmed || module_is_ours(caller) || stack_has_outer_call();
    if (is_nested)
        confirmed = caller;
    else
        calls_in_flight = 0;
    return is_nested;
}

bool thread_may_handle(enum call_id id, const void *caller)
{
    if (call_is(id, calls_in_flight) && is_second_passage(caller))
        return false;
    return !state_is_held() && session_is_active();
}

bool thread_may_count(enum call_id id, const void *caller)
{
    if (!thread_may_handle(id, caller))
        return false;
    session_reach(STAGE_ALLOCATING);
    return !ordinary_calls_are_ignored();
}
