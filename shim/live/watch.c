/* What happens before and after the patch sends a call. */
#include "live/watch.h"
#include "common/ledger/settle.h"
#include "common/rules/judge.h"
#include "live/cards.h"
#include "live/clues.h"
#include "live/contexts.h"
#include "live/findings.h"
#include "live/session.h"
#include "live/state.h"
#include "live/thread.h"
#include "live/transit.h"
#include "os/process.h"
#include "os/stack.h"
#include "output/console.h"
#include "output/publish.h"
#include "output/setup.h"
#include "patch/effect.h"
#include "patch/ranges.h"

/* Opens the account that the call draws on, and finds who is making the object. */
static void open_account(const struct loader *loader, struct step *step)
{
    const struct facts *facts = &step->facts;
    ze_device_handle_t device = facts->page_device ? facts->page_device : facts->device;
    struct account *account = cards_account(loader, facts->on_host ? NULL : device, false);
    if (step->call.id == CALL_CREATE)
        step->maker = cards_maker(account, step->call.size, step->maker);
}

static size_t size_in_transit(const struct step *step)
{
    if (step->call.id == CALL_DESTROY)
        return step->view.physical.sent_size;
    return step->call.id == CALL_CREATE ? step->call.size : 0;
}

COLD static void look_at_address(struct step *step)
{
    state_unlock();
    step->facts.address_is_taken = process_uses_range(step->call.address, call_end(&step->call));
    state_lock();
}

COLD static void warn_of_limits(const struct watch *watch)
{
    const struct device_facts *device = &watch->step.facts.of_device;
    if (!watch->step.view.complete)
        CONSOLE_SAY_ONCE("warning: no memory for the ledger. New objects are no longer grown; "
                         "those already grown are still translated");
    /* A driver that has no large page has nothing to cure. */
    const bool is_missed = device->pages.large || device->switch_state == SWITCH_key_is_set;
    if (watch->patch.mode == FIX_FIT && switch_is_blocked(device->switch_state) && is_missed)
        CONSOLE_SAY_ONCE("warning: fit acts as grow: %s", switch_reasons[device->switch_state]);
}

COLD static void report_findings(struct watch *watch, size_t first)
{
    struct review *review = &watch->review;
    if (!review->stack)
        review->stack = stack_here();
    for (size_t i = first; i < review->count; i++)
        findings_report(&review->findings[i], review->stack);
}

HOT bool watch_begin(struct watch *watch, const struct loader *loader, const void *caller)
{
    struct step *step = &watch->step;
    struct call *call = &step->call;
    if (!thread_may_handle(call->id, caller))
        return false;
    KEEP_ERRNO;
    /* The patch may add these to the call itself. */
    const unsigned own_calls = call->id == CALL_RESERVE      ? ON(FREE)
                               : call->id == CALL_SET_ACCESS ? ON(UNMAP) | ON(MAP)
                                                             : 0;
    watch->outer_calls = thread_passes_on(CALL_BIT(call->id) | ON(QUERY) | own_calls);
    if (!session_has_called())
        session_begin_calls(contexts_driver_version(loader, call->context, call->device));
    call->in_async_malloc = async_malloc_scope.active;
    call->asked_size = async_malloc_scope.active ? async_malloc_scope.size : 0;
    step->maker = call_is(call->id, ON(RESERVE) | ON(CREATE)) ? stack_maker(caller, false) : NULL;
    step->origin_seq = 0;
    step->outcome = (struct call_outcome){.sent_size = call->size};
    watch->patch = state_patch(loader);
    watch->review =
        (struct review){&state_history, &state_ledger, step, .thread = &calls_in_flight};

    state_lock();
    step->seq = session_number_call();
    contexts_gather(loader, call, &step->facts);
    if (call_is(call->id, ON(CREATE) | ORDINARY_CALLS))
        open_account(loader, step);
    if (judge_doubts_address(&state_ledger, step))
        look_at_address(step);
    effect_foresee(step);
    settle_begin(&state_ledger, step);
    transit_depart(size_in_transit(step));
    step->range_is_patched = call->id == CALL_SET_ACCESS && patch_takes_set(&watch->patch, step);
    judge_before(&watch->review);
    state_unlock();

    const bool lacks_switch = watch->patch.mode == FIX_FIT && !facts_are_switched(&step->facts);
    if (lacks_switch || !step->view.complete)
        warn_of_limits(watch);
    if (watch->review.count)
        report_findings(watch, 0);
    return true;
}

/* The driver has its own uses for ZE_RESULT_ERROR_UNINITIALIZED, but only the loader gives it for a
 * query. */
COLD static bool is_torn_down(const struct loader *loader, const struct step *step)
{
    ze_pfnVirtualMemQueryPageSize_t query = REAL(loader, zeVirtualMemQueryPageSize);
    size_t page;
    return step->call.context && query &&
           query(step->call.context, step->facts.page_device, 1, &page) ==
               ZE_RESULT_ERROR_UNINITIALIZED;
}

COLD static void look_for_map(const struct loader *loader, struct step *step, uintptr_t address)
{
    ze_pfnMemGetAddressRange_t get_range = REAL(loader, zeMemGetAddressRange);
    if (!get_range)
        return;
    void *base = NULL;
    size_t size = 0;
    thread_passes_on(ON(ADDRESS_RANGE));
    const ze_result_t result = get_range(step->call.context, (const void *)address, &base, &size);
    step->outcome.has_looked = true;
    step->outcome.seen_size = result == ZE_RESULT_SUCCESS && (uintptr_t)base == address ? size : 0;
}

static void log_accounts(void)
{
    state_lock();
    cards_log_changed();
    state_unlock();
}

HOT SHARED ze_result_t watch_end(struct watch *watch)
{
    KEEP_ERRNO;
    struct step *step = &watch->step;
    struct review *review = &watch->review;
    const size_t reported = review->count;
    effect_sum_up(step);
    if (step->outcome.result == ZE_RESULT_ERROR_UNINITIALIZED)
        step->outcome.after_teardown = is_torn_down(watch->patch.loader, step);
    const uintptr_t doubtful = settle_wants_look(step);
    if (doubtful)
        look_for_map(watch->patch.loader, step, doubtful);

    state_lock();
    if (judge_wants_stack(review)) {
        state_unlock();
        review->stack = stack_here();
        state_lock();
    }
    transit_arrive(size_in_transit(step));
    if (step->outcome.result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
        cards_ask_use(watch->patch.loader, step->facts.device);
    settle_end(&state_ledger, step);
    const bool proves_device =
        step->call.id == CALL_CREATE && step_passed(step) && !step->facts.on_host;
    if (proves_device) /* its account has no card yet if no driver lists it */
        cards_account(watch->patch.loader, step->call.device, true);
    judge_after(review);
    state_unlock();

    if (step_is_resized(step))
        state_has_padding = true;
    publish_call(step);
    if (setup.has_log && call_is(step->call.id, ON(CREATE) | ON(DESTROY) | ORDINARY_CALLS))
        log_accounts();
    if (step->call.hint && step_passed(step) && step->call.address != step->call.hint)
        clues_note((struct clue){CLUE_HINT_MISSED, CALL_RESERVE, ZE_RESULT_SUCCESS});
    if (effect_mattered(step))
        publish_fix(step, review->stack);
    if (review->count) {
        report_findings(watch, reported);
        state_lock();
        review_end(review);
        state_unlock();
    }
    calls_in_flight = watch->outer_calls;
    return step->outcome.result;
}
