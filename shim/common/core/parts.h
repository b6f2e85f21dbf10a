/* The parts of the core that core.c takes each call through: the fix, the settling of the ledger,
 * the rules and the advice. */
#pragma once

#include "common/core/core.h"

/* fix.c */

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

/* What the fix has added to the object of a call that passed, or to a query's async_malloc. */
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

/* settle.c */

/* Before the driver sees a Map. Takes the step's entry if it uses it. */
void settle_claim(struct step *step);

/* Removes the map that call `seq` made at `address`, as `call` has undone it. */
void settle_drop_map(struct ledger *ledger, const struct call *call, uintptr_t address,
                     uint64_t seq);

/* After any call. Uses or frees the step's entry. */
void settle_call(struct step *step);

/* The rules. Each check looks at one call, and adds what it finds to the call's step.
 *
 * A `before` check runs before the driver sees the call, since it foretells a crash. An `after`
 * check runs once the ledger has been settled; the view still shows it as it was. */

void check_sizes_after(struct step *step);
void check_lifetimes_before(struct step *step);
void check_lifetimes_after(struct step *step);
void check_driver_before(struct step *step);
void check_driver_after(struct step *step);
void check_failures_before(struct step *step);

/* This one comes last: it explains the failures that no other check has. */
void check_failures_after(struct step *step);

/* Adds a finding with the call's own facts. */
COLD struct finding *finding_add(struct step *step, enum rule_id rule, enum cause cause);

/* The same, with the earlier call that this one conflicts with. */
COLD struct finding *finding_add_conflict(struct step *step, enum rule_id rule, enum cause cause,
                                          const struct extent *object);

/* The same, for a size, address or offset that misses `page_size`, with the query to blame. */
COLD struct finding *finding_add_misfit(struct step *step, enum rule_id rule, enum cause cause,
                                        uint64_t value, size_t page_size);

void finding_blame(struct finding *finding, const struct past_query *query);

/* advice.c */

/* The remedy for a finding about a refused size, address or offset, once its query is blamed. */
struct remedy advise(const struct step *step, struct finding *finding);

/* The remedy for memory that has run out because of the fix. */
struct remedy advise_on_memory(const struct step *step);

/* Whether a process's later remedy should be shown in place of an earlier one, so that all of its
 * findings name one mode. */
bool advice_supersedes(const struct remedy *later, const struct remedy *earlier);
