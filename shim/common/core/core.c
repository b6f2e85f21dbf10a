/* Takes one call through the fix, the ledger and the rules. */
#include "common/base/heap.h"
#include "common/core/parts.h"

/* Memory for a new object is taken first, so that nothing is grown and then forgotten. */
static void make_plan(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    struct call *call = &step->call;
    if (!step->entry && call_is(call->id, MAKING_CALLS))
        ledger->ran_out |= !(step->entry = heap_allocate(sizeof *step->entry));
    view_take(&step->view, ledger, call);
    if (step->core->fix != FIX_OFF)
        fix_plan(step);
    settle_claim(step);
}

/* An error needs evidence. The lifetime and driver rules tell of what known releases do with a call
 * that they accept, which an unknown one may have mended. */
static void weigh(struct step *step, size_t first)
{
    const struct call *call = &step->call;
    for (struct finding *finding = step->findings + first;
         finding < step->findings + step->finding_count; finding++) {
        const bool is_accepted =
            !call->driver->is_known && (!step->has_returned || call_succeeded(call));
        const enum severity usual = rules[finding->rule].severity;
        finding->severity = is_accepted && usual == SEVERITY_ERROR ? SEVERITY_WARNING : usual;
        finding->is_unproven = is_accepted && finding->rule != RULE_OUT_OF_MEMORY &&
                               finding->rule != RULE_FIX_OUT_OF_MEMORY && usual != SEVERITY_NOTE;
    }
}

bool core_wants_address_check(const struct core *core, const struct call *call)
{
    const struct ledger *ledger = &core->ledger;
    if (call->id != CALL_MAP || call->device)
        return false;
    const struct ledger_entry *physical = ledger_physical(ledger, call->physical);
    const struct ledger_entry *reservation = ledger_reservation_at(ledger, call_span(call, 1));
    return physical && physical->extent.on_host && reservation &&
           reservation->reservation.has_hole && !reservation->reservation.is_reissued &&
           !ledger_next_map(ledger, NULL, call_span(call, call->size));
}

static void begin(struct core *core, struct step *step)
{
    struct call *call = &step->call;
    step->core = core;
    step->entry = NULL;
    step->has_returned = false;
    step->finding_count = 0;
    call->driver = driver_for(call->driver_version);
    call->wants_host_memory = call->host_memory;
    call->host_memory &= driver_has(call->driver, HOST_MEMORY);
    make_plan(step);
    if (call->id == CALL_FREE && !call->origin_seq)
        call->origin_seq = step->view.reservation.seq;
    if (call->id == CALL_DESTROY && !call->origin_seq)
        call->origin_seq = step->view.physical.seq;
}

void core_before(struct core *core, struct step *step)
{
    begin(core, step);
    step->wants_stack =
        step->call.id == CALL_QUERY && queries_want_stack(&core->queries, &step->call);
    check_lifetimes_before(step);
    check_driver_before(step);
    check_failures_before(step);
    weigh(step, 0);
}

bool core_retry(struct step *step, struct cut cut)
{
    struct call *call = &step->call;
    if (call->id == CALL_MAP)
        settle_drop_map(&step->core->ledger, call, call->address, call->seq);
    call->plan = (struct plan){
        .sent_size = call->size, .is_retry = true, .needs_head = fix_cut_address(call) != 0};
    step->pieces = (struct pieces){.cut = cut};
    make_plan(step);
    return call_is_rewritten(call) || call->plan.by_pieces || call->plan.withheld;
}

uintptr_t core_wants_look(const struct step *step)
{
    const struct call *call = &step->call;
    if (call->driver->is_known)
        return 0;
    if (call->id == CALL_MAP)
        return result_is_of_residency(call->result) && !step->view.overlapped.seq ? call->address
                                                                                  : 0;
    return call->id == CALL_SET_ACCESS && call_succeeded(call) &&
                   view_remap(&step->view, call) != REMAP_HARMLESS
               ? step->view.overlapped.address
               : 0;
}

static void settle(struct step *step)
{
    const struct holdings *held = &step->core->ledger.held;
    struct totals *totals = &step->core->ledger.totals;
    settle_call(step);
    totals->peak_reserved = max_u64(totals->peak_reserved, held->reserved_bytes);
    totals->peak_physical = max_u64(totals->peak_physical, held->physical_bytes);
    totals->peak_added = max_u64(totals->peak_added, held->physical_padding);
    totals->rewritten_calls += call_is_rewritten(&step->call) || step->call.created_bytes;
}

void core_after(struct step *step)
{
    const size_t earlier = step->finding_count;
    struct core *core = step->core;
    struct call *call = &step->call;
    step->has_returned = true;
    settle(step);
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
    weigh(step, earlier);
}

void core_replay(struct core *core, struct step *step)
{
    begin(core, step);
    settle(step);
}

bool core_find_leak(const struct core *core, struct finding *finding)
{
    const struct holdings *held = &core->ledger.held;
    *finding = (struct finding){.rule = RULE_LEAK,
                                .severity = SEVERITY_NOTE,
                                .cause = CAUSE_still_held,
                                .held_reserved = held->reserved_bytes,
                                .held_physical = held->physical_bytes,
                                .held_maps = held->maps};
    INTERVAL_FOR_ALL (const struct account, account, &core->ledger.accounts)
        if (account->key.start != ACCOUNT_ADDRESSES)
            account_largest_sites(account, finding->sites, COUNT_OF(finding->sites));
    return held->reservations || held->physicals;
}

void core_clear(struct core *core)
{
    ledger_clear(&core->ledger);
    interval_clear(&core->queries.devices, heap_free);
    interval_clear(&core->queries.illegal_sizes, heap_free);
}
