/* Decides what to send to the driver.
 *
 * A size grows only once the driver has refused it. So a call that it accepts goes unchanged on
 * every driver, also on one that zealign knows nothing about. */
#pragma once

#include "common/contract/settings.h"
#include "common/core/view.h"

/* Changes `call->plan`, which starts as the call is, and notes any obstacle in the view. */
void fix_plan(enum fix_mode mode, struct call *call, struct view *view,
              const struct ledger *ledger);

/* Whether the call's size is one that the grow fix would round up. */
bool fix_can_grow(const struct call *call);

/* Whether a call that has returned is worth planning again, with `plan.is_retry` set. */
static inline bool fix_may_retry(enum fix_mode mode, const struct call *call)
{
    return call_is_misaligned(call) && (mode & FIX_GROW) && !call_is_rewritten(call) &&
           !call->plan.is_retry && call_is(call->id, MAKING_CALLS) && fix_can_grow(call);
}

/* What the fix has added to the object of a call that passed or, for a query, to its async_malloc.
 */
size_t fix_added_bytes(const struct call *call);

/* Whether the fix has got a call through, or changed what the program is told. Growing a Reserve
 * that would have passed, and translating for what was grown, only serve those. */
static inline bool fix_mattered(const struct call *call)
{
    const struct plan *plan = &call->plan;
    if (call->id == CALL_QUERY)
        return call_is_rewritten(call) && call_succeeded(call) &&
               (!call->in_async_malloc || call->added_bytes);
    if (call->id == CALL_UNMAP && plan->by_pieces && !call_is_rewritten(call))
        return plan->repairs_range ||
               (driver_has(call->driver, CHECKS_UNMAP_SIZE) &&
                !is_multiple(call->size, call->page_size)) ||
               (driver_has(call->driver, CHECKS_ADDRESSES) &&
                !is_multiple(call->address, call->page_size));
    return (plan->repairs_range || (plan->is_retry && call_is_rewritten(call))) &&
           call_succeeded(call);
}

/* GetAccessAttribute's answer, in the caller's sizes. */
size_t fix_access_extent(const struct call *call, const struct view *view, size_t answer);
