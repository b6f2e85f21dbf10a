/* What happens before and after the patch sends a call. */
#include "live/watch.h"
#include "common/ledger/effects.h"
#include "common/ledger/settle.h"
#include "common/rules/judge.h"
#include "live/cards.h"
#include "live/clues.h"
#include "live/contexts.h"
#include "live/counts.h"
#include "live/findings.h"
#include "live/progress.h"
#include "live/session.h"
#include "live/state.h"
#include "live/statements.h"
#include "live/thread.h"
#include "os/addresses.h"
#include "os/own_pages.h"
#include "os/stack.h"
#include "output/console.h"
#include "output/publish.h"
#include "patch/effect.h"
#include "patch/ranges.h"

/* Opens the account that the call draws on, and finds who is making the object. */
NOINLINE static void open_account(const struct loader *loader, const void *caller,
                                  struct step *step)
{
    const struct facts *facts = &step->facts;
    ze_device_handle_t device = facts->page_device ? facts->page_device : facts->device;
    struct account *account = cards_open(loader, facts->on_host ? NULL : device, false);
    if (!account || step->call.id != CALL_CREATE)
        return;
    state_lock();
    const bool wants_stack = cards_want_stack(account, step->call.size);
    state_unlock();
    if (!wants_stack)
        return;
    const struct trace trace = cards_trace(caller);
    step->call_path = trace.call_path;
    state_lock();
    cards_note_time(account, trace.time_ns);
    state_unlock();
}

/* For a Map that may be of host memory. */
NOINLINE static bool address_is_taken(const struct step *step)
{
    for (struct span rest = step_span(step, step->call.size);;) {
        state_lock();
        const struct span hole = judge_doubts_address(&state.ledger, step)
                                     ? holes_first_in(&state.ledger.holes, rest)
                                     : (struct span){0};
        state_unlock();
        if (hole.start >= hole.end)
            return false;
        if (addresses_are_taken(hole.start, hole.end))
            return true;
        rest.start = hole.end;
    }
}

/* What a Set does to the maps in its range depends on the attribute that the driver has, which
 * other threads and even refused calls change. */
NOINLINE static void ask_for_access(const struct loader *loader, struct step *step)
{
    ze_pfnVirtualMemGetAccessAttribute_t get = REAL(loader, zeVirtualMemGetAccessAttribute);
    const struct call *call = &step->call;
    size_t extent;
    state_lock();
    const bool matters = set_depends_on_access(&state.ledger, step);
    state_unlock();
    if (get && matters)
        step->facts.has_access = get(call->context, (const void *)call->address, call->size,
                                     &step->facts.access, &extent) == ZE_RESULT_SUCCESS;
}

/* All that the call needs of the driver, the kernel and the stack. Hold no lock. */
static void ask_before(const struct loader *loader, const void *caller, struct step *step)
{
    const enum call_id id = step->call.id;
    contexts_gather(loader, &step->call, &step->facts);
    step->call_path = call_is(id, ON(RESERVE) | ON(CREATE)) ? stack_call_path(caller, false) : NULL;
    if (call_is(id, ON(CREATE) | ORDINARY_CALLS))
        open_account(loader, caller, step);
    else if (id == CALL_MAP && !step->facts.device)
        step->facts.address_is_taken = address_is_taken(step);
    else if (id == CALL_SET_ACCESS)
        ask_for_access(loader, step);
}

/* The calls that the library may add to this one. */
static unsigned own_calls_for(enum call_id id)
{
    return ON(QUERY) | ON(ADDRESS_RANGE) | (id == CALL_RESERVE ? ON(FREE) : 0) |
           (id == CALL_SET_ACCESS ? ON(GET_ACCESS) | ON(UNMAP) | ON(MAP) : 0);
}

void watch_owns_up_to_loss(void)
{
    KEEP_ERRNO;
    if (!console_takes_notice(NOTICE_LEDGER_IS_INCOMPLETE))
        return;
    console_say("warning: no memory for the ledger. New objects are no longer counted or grown; "
                "those already grown are still translated");
    session_reach(STAGE_LOGGING);
    publish_loss();
}

COLD static void warn_of_limits(const struct watch *watch)
{
    const struct device_facts *device = &watch->step.facts.of_device;
    if (!watch->step.view.complete)
        watch_owns_up_to_loss();
    /* A driver that has no large page has nothing to cure. */
    const bool is_missed = device->pages.large || device->switch_state == SWITCH_key_is_set;
    if (watch->patch.mode == FIX_FIT && switch_is_blocked(device->switch_state) && is_missed &&
        console_takes_notice(NOTICE_FIT_ACTS_AS_GROW))
        console_say("warning: fit acts as grow: %s", switch_reasons[device->switch_state]);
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
    watch->outer_calls = thread_passes_on(CALL_BIT(call->id) | own_calls_for(call->id));
    if (!session_has_reached(STAGE_CALLING))
        session_advance(STAGE_CALLING,
                        contexts_driver_version(loader, call->context, call->device));
    call->in_async_malloc = async_malloc_scope.active;
    call->asked_size = async_malloc_scope.active ? async_malloc_scope.size : 0;
    step->origin_seq = 0;
    step->outcome = (struct call_outcome){.sent_size = call->size};
    watch->patch = state_patch(loader);
    watch->review = (struct review){&state.history, &state.ledger, step, watch->patch.mode,
                                    .thread = &calls_in_flight};
    ask_before(loader, caller, step);
    effect_foresee(step);

    state_lock();
    step->seq = state_number_call();
    settle_begin(&state.ledger, step);
    step->range_is_patched = call->id == CALL_SET_ACCESS && patch_takes_set(step);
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
    const ze_result_t result = get_range(step->call.context, (const void *)address, &base, &size);
    step->outcome.has_looked = true;
    step->outcome.seen_size = result == ZE_RESULT_SUCCESS && (uintptr_t)base == address ? size : 0;
}

static bool may_be_blamed(const struct review *review)
{
    state_lock();
    const bool wants_stack = judge_wants_stack(review);
    state_unlock();
    return wants_stack;
}

/* As ask_before, once the outcome is known. */
static void ask_after(struct watch *watch)
{
    struct step *step = &watch->step;
    const struct loader *loader = watch->patch.loader;
    if (step->outcome.result == ZE_RESULT_ERROR_UNINITIALIZED)
        step->outcome.after_teardown = is_torn_down(loader, step);
    const uintptr_t doubtful = settle_wants_look(step);
    if (doubtful)
        look_for_map(loader, step, doubtful);
    if (step->call.id == CALL_QUERY && may_be_blamed(&watch->review))
        watch->review.stack = stack_here();
    const bool has_run_out = step->outcome.result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                             step->outcome.result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (has_run_out && step->facts.device && step->call.id != CALL_RESERVE)
        counts_take(loader, step->facts.device);
    /* The call has proven its device, which has no card yet if no driver lists it. */
    if (step->call.id == CALL_CREATE && step_passed(step) && !step->facts.on_host)
        cards_open(loader, step->call.device, true);
}

/* Hold the state lock. A second card that has used an address keeps the memory that it found there.
 */
static bool is_first_to_map_again(const struct step *step)
{
    if (step->call.id != CALL_MAP || !step_passed(step) || !config_now()->has_log ||
        this_process.clues.of_kind[CLUE_MAPPED_AGAIN].logged_call == CALL_MAP)
        return false;
    return state.ledger.unmaps.count &&
           endings_holding(&state.ledger.unmaps, step->call.address).seq;
}

HOT NOINLINE ze_result_t watch_end(struct watch *watch)
{
    KEEP_ERRNO;
    struct step *step = &watch->step;
    struct review *review = &watch->review;
    const size_t reported = review->count;
    effect_sum_up(step);
    ask_after(watch);

    state_lock();
    if (step->call.id == CALL_MAP && !step->facts.device && step_passed(step))
        own_pages_avoid(step->call.address); /* it is of host memory, or may be */
    settle_end(&state.ledger, step);
    judge_after(review);
    const bool maps_again = step->facts.of_device.may_have_peers && is_first_to_map_again(step);
    const bool changes_accounts = call_is(step->call.id, ON(CREATE) | ON(DESTROY) | ORDINARY_CALLS);
    struct statement *statements = changes_accounts ? statements_take_all() : NULL;
    struct progress progress;
    progress_take(&progress);
    state_unlock();

    if (step_is_resized(step))
        state.has_padding = true;
    publish_call(step);
    progress_write(&progress);
    statements_write(statements);
    if (step->call.hint && step_passed(step) && step->call.address != step->call.hint)
        clues_note((struct clue){CLUE_HINT_MISSED, CALL_RESERVE, ZE_RESULT_SUCCESS});
    if (maps_again)
        clues_note((struct clue){CLUE_MAPPED_AGAIN, CALL_MAP, ZE_RESULT_SUCCESS});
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
