/* Decides what to send to the driver.
 *
 * A call is changed only once the driver has refused it, or because it touches something that the
 * fix has made. So a program that meets no refusal runs as it would without the fix, also on a
 * driver that zealign knows nothing about. */
#pragma once

#include "common/core/core.h"

/* Changes the call's plan, which starts as the call is, and notes any obstacle in the view. */
void fix_plan(struct step *step);

/* The part of that for a Map, in fix_map.c. */
void fix_plan_map(struct step *step);

/* Whether the call's size is one that the fix can round up. */
static inline bool fix_can_grow(const struct call *call)
{
    return call->legal_size > call->size && is_multiple(call->size, call->pages.small) &&
           call->size;
}

/* Whether a call that has returned is worth planning again. */
bool fix_may_retry(enum fix_mode mode, const struct call *call);

/* The address from which to cut such a call: 0 unless its sizes were legal, so that it was the
 * address of a Map that the driver refused. */
static inline uintptr_t fix_cut_address(const struct call *call)
{
    return call->id == CALL_MAP &&
                   (call->plan.by_pieces || is_multiple(call->plan.sent_size, call_sent_page(call)))
               ? call->address
               : 0;
}

/* What the fix has added to the object of a call that passed or, for a query, to its async_malloc.
 */
size_t fix_added_bytes(const struct call *call);

/* Whether the fix has got a call through, or changed what the program is told. Growing a Reserve
 * that would have passed, and translating for what the fix has made, only serve those. */
static inline bool fix_mattered(const struct call *call)
{
    const struct plan *plan = &call->plan;
    if (!call_succeeded(call))
        return false;
    if (call->id == CALL_QUERY)
        return call_is_rewritten(call) && (!call->in_async_malloc || call->added_bytes);
    return plan->is_retry || plan->repairs_range || plan->uses_padding || call->created_bytes;
}

/* GetAccessAttribute's answer, in the caller's sizes. */
size_t fix_access_extent(const struct step *step);
