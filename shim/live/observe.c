/* Drives the core around the real call, and publishes what it finds. */
#include "live/observe.h"
#include "common/core/parts.h"

THREAD_LOCAL struct async_malloc_scope async_malloc_scope;
THREAD_LOCAL unsigned calls_in_flight;

/* For a debugger's breakpoint. */
EXPORT void zealign_on_finding(const char *rule, const char *call, size_t size);

__attribute__((noinline)) void zealign_on_finding(const char *rule, const char *call, size_t size)
{
    __asm__ volatile("" : : "r"(rule), "r"(call), "r"(size) : "memory");
}

COLD static void publish_findings(struct step *step, size_t first)
{
    /* Through a pointer, or the compiler might call a clone, on which no breakpoint lies. */
    void (*volatile on_finding)(const char *, const char *, size_t) = zealign_on_finding;
    if (!step->call.stack)
        step->call.stack = stack_here();
    for (size_t i = first; i < step->finding_count; i++) {
        publish_finding(&step->findings[i], step->call.stack);
        on_finding(rules[step->findings[i].rule].name, call_names[step->call.id], step->call.size);
    }
}

/* Fills in what the device has, and who is making the object. Only a call that takes memory shows
 * that its device is a real one: a query ignores the handle. */
static void look_at_account(const struct loader *loader, struct call *call)
{
    ze_device_handle_t device = call->page_device ? call->page_device : call->device;
    const bool takes_memory = call_is(call->id, ON(CREATE) | ORDINARY_CALLS) && !call->host_memory;
    const struct account *account =
        takes_memory ? cards_account(loader, device)
                     : interval_at(&state_core.ledger.accounts, (uintptr_t)device);
    call->device_memory = account ? account->card.size : 0;
    call->max_allocation = account ? account->card.max_allocation : 0;
    if (call->id == CALL_CREATE)
        call->maker = cards_maker(call->host_memory ? cards_account(loader, NULL) : account,
                                  call->size, call->maker);
}

COLD static void check_address(struct call *call)
{
    state_unlock();
    call->address_is_taken = process_uses_range(call->address, call_end(call));
    state_lock();
}

static void prepare(const struct loader *loader, const void *caller, struct step *step)
{
    struct call *call = &step->call;
    session_begin_call(loader, call);
    call->in_async_malloc = async_malloc_scope.active;
    call->asked_size = async_malloc_scope.active ? async_malloc_scope.size : 0;
    if (call_is(call->id, ON(RESERVE) | ON(CREATE)))
        call->maker = stack_maker(caller, false);

    state_lock();
    call->seq = session_number_call();
    contexts_describe(loader, call);
    if (call_is(call->id, SIZED_CALLS | ORDINARY_CALLS))
        look_at_account(loader, call);
    if (core_wants_address_check(&state_core, call))
        check_address(call);
    core_before(&state_core, step);
    state_unlock();

    if (!step->view.complete)
        CONSOLE_SAY_ONCE("warning: no memory for the ledger. New objects are no longer grown; "
                         "those already grown are still translated");
    if (step->wants_stack)
        call->stack = stack_here();
    if (step->finding_count)
        publish_findings(step, 0);
}

COLD static bool plans_again(const struct loader *loader, struct step *step)
{
    const struct call *call = &step->call;
    const struct page_source source = {REAL(loader, zeVirtualMemQueryPageSize), call->context,
                                       call->page_device};
    const struct cut cut = pages_cut(&source, state_core.fix == FIX_FIT ? call->pages.large : 0,
                                     fix_cut_address(call), call->size);
    state_lock();
    const bool has_plan = core_retry(step, cut);
    state_has_fixes = true;
    state_unlock();
    return has_plan;
}

/* The driver has its own uses for this result, but only the loader gives it for a query. */
COLD static bool is_torn_down(const struct loader *loader, const struct call *call)
{
    size_t page;
    return call->context && REAL(loader, zeVirtualMemQueryPageSize) &&
           REAL(loader, zeVirtualMemQueryPageSize)(call->context, call->page_device, 1, &page) ==
               ZE_RESULT_ERROR_UNINITIALIZED;
}

/* A test runner may catch a crash inside the driver and jump out of it, which leaves the bits set.
 * So the stack has to show the outer call, once for each place that calls come back from. */
bool observe_confirm_nested(const void *caller)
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

HOT void observe_begin(struct watch *watch, const struct loader *loader, const void *caller)
{
    struct call *call = &watch->step.call;
    call->plan.sent_size = call->size;
    watch->loader = loader;
    watch->was_sent = false;
    watch->is_watched =
        !observe_is_nested(call->id, caller) && !state_is_held() && session_is_active();
    if (!watch->is_watched)
        return;
    watch->outer_calls = calls_in_flight;
    calls_in_flight |= CALL_BIT(call->id) | ON(QUERY);
    watch->kept_errno = errno;
    prepare(loader, caller, &watch->step);
}

bool observe_sends(struct watch *watch)
{
    struct call *call = &watch->step.call;
    const bool is_first = !watch->was_sent;
    watch->was_sent = true;
    if (!watch->is_watched)
        return is_first;
    for (bool sends = is_first;; sends = false) {
        const int driver_errno = errno;
        if (!sends &&
            !(fix_may_retry(state_core.fix, call) && plans_again(watch->loader, &watch->step))) {
            watch->kept_errno = driver_errno;
            return false;
        }
        errno = watch->kept_errno;
        if (!call->plan.withheld && !call->plan.by_pieces)
            return true;
        const unsigned outer = calls_in_flight;
        calls_in_flight = ALL_CALLS;
        /* A withheld call gets what the driver itself says of an address that is taken. */
        call->result = call->plan.withheld ? ZE_RESULT_ERROR_INVALID_ARGUMENT
                                           : pieces_send(watch->loader, &watch->step);
        calls_in_flight = outer;
    }
}

COLD static void look(const struct loader *loader, struct call *call, uintptr_t address)
{
    void *base = NULL;
    if (!REAL(loader, zeMemGetAddressRange))
        return;
    calls_in_flight = ALL_CALLS;
    call->has_looked = true;
    if (REAL(loader, zeMemGetAddressRange)(call->context, (const void *)address, &base,
                                           &call->seen_size) != ZE_RESULT_SUCCESS ||
        (uintptr_t)base != address)
        call->seen_size = 0;
}

static void log_account(const struct step *step)
{
    if (!setup.log[0])
        return;
    const uint64_t most_for_findings = 500;
    state_lock();
    struct account *account =
        interval_at(&state_core.ledger.accounts, (uintptr_t)step->call.page_device);
    const bool has_run_out =
        step->finding_count && step->findings[step->finding_count - 1].card_name;
    cards_log(account, has_run_out && account && account->logged.count < most_for_findings);
    state_unlock();
}

HOT ze_result_t observe_end(struct watch *watch)
{
    struct step *step = &watch->step;
    struct call *call = &step->call;
    if (!watch->is_watched)
        return call->result;
    const size_t reported = step->finding_count;
    call->after_teardown =
        call->result == ZE_RESULT_ERROR_UNINITIALIZED && is_torn_down(watch->loader, call);
    const uintptr_t doubtful = core_wants_look(step);
    if (doubtful)
        look(watch->loader, call, doubtful);
    state_lock();
    core_after(step);
    state_unlock();

    publish_call(call);
    if (call_is(call->id, ON(CREATE) | ON(DESTROY) | ORDINARY_CALLS) || call->created_bytes)
        log_account(step);
    if (fix_mattered(call))
        publish_fix(call);
    if (step->finding_count > reported)
        publish_findings(step, reported);
    errno = watch->kept_errno;
    calls_in_flight = watch->outer_calls;
    return call->result;
}
