#include "common/core/core.h"

#include "common/core/checks.h"
#include "common/core/fix.h"
#include "common/core/settle.h"

/* Memory for a new object is taken first, so that nothing is grown and then forgotten. */
static void plan(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    struct call *call = &step->call;
    if (!step->entry && call_is(call->id, MAKING_CALLS))
        step->entry = ledger_allocate(ledger);
    view_take(&step->view, ledger, call);
    if (step->core->fix != FIX_OFF)
        fix_plan(step);
    settle_claim(step);
}

void core_before(struct core *core, struct step *step)
{
    struct call *call = &step->call;
    step->core = core;
    step->entry = NULL;
    step->has_returned = false;
    step->finding_count = 0;
    call->driver = driver_for(call->driver_version);
    call->host_memory &= driver_has(call->driver, HOST_MEMORY);
    plan(step);
    step->wants_stack = call->id == CALL_QUERY && queries_want_stack(&core->queries, call);

    if (call->id == CALL_FREE && !call->origin_seq)
        call->origin_seq = step->view.reservation.seq;
    if (call->id == CALL_DESTROY && !call->origin_seq)
        call->origin_seq = step->view.physical.seq;
    check_lifetimes_before(step);
    check_driver_before(step);
    check_failures_before(step);
}

bool core_retry(struct step *step, struct cut cut)
{
    struct call *call = &step->call;
    if (call->id == CALL_MAP)
        settle_drop_map(&step->core->ledger, call, call->address, call->seq);
    call->plan = (struct plan){
        .sent_size = call->size, .is_retry = true, .needs_head = fix_cut_address(call) != 0};
    step->pieces = (struct pieces){.cut = cut};
    plan(step);
    return call_is_rewritten(call) || call->plan.by_pieces || call->plan.withheld;
}

void core_after(struct step *step)
{
    struct core *core = step->core;
    struct call *call = &step->call;
    step->has_returned = true;
    settle_call(step);
    if (call_succeeded(call)) {
        call->added_bytes += fix_added_bytes(call);
        if (call->id == CALL_GET_ACCESS)
            call->access_extent = fix_access_extent(step);
        if (call->id == CALL_QUERY && call->page_size) {
            queries_remember(&core->queries, call);
            core->raised_an_answer |= call_is_rewritten(call) && !call->in_async_malloc;
            core->added_to_async_mallocs += call->added_bytes;
        }
    } else if (call->after_teardown) {
        return;
    } else {
        call->origin_seq = 0;
        core->was_refused |= call_is(call->id, MAKING_CALLS);
    }
    check_sizes_after(step);
    check_lifetimes_after(step);
    check_driver_after(step);
    check_failures_after(step);
}

bool core_find_leak(const struct core *core, struct finding *finding)
{
    const struct holdings *held = &core->ledger.held;
    *finding = (struct finding){.rule = RULE_LEAK,
                                .cause = CAUSE_still_held,
                                .held_reserved = held->reserved_bytes,
                                .held_physical = held->physical_bytes,
                                .held_maps = held->maps};
    return held->reservations || held->physicals;
}

void core_clear(struct core *core)
{
    ledger_clear(&core->ledger);
    queries_clear(&core->queries);
}
