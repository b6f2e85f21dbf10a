/* The rules about calls that fail for another reason than their page size, and about memory running
 * out. Together with the others they leave no failed call without a finding. */
#include "common/core/parts.h"

static bool is_on_host(const struct step *step)
{
    const struct call *call = &step->call;
    return call->host_memory || step->view.physical.on_host ||
           (call_is(call->id, ORDINARY_CALLS) &&
            (!call->device || call->result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY));
}

static struct account *account_of(const struct step *step)
{
    return interval_at(&step->core->ledger.accounts, accounts_key(&step->call, is_on_host(step)));
}

static bool ran_out(const struct step *step)
{
    /* Intel's driver gives these results for an import that fails, and for an offset that it cannot
     * bind, too. */
    const struct call *call = &step->call;
    return (call->result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
            call->result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY) &&
           call_is(call->id, MAKING_CALLS | ORDINARY_CALLS) && call->size && !call->is_import &&
           !step->view.physical.is_import && !call->offset;
}

/* Adds who holds what of the memory that the call draws on. */
static struct finding *add_with_account(struct step *step, enum rule_id rule, enum cause cause)
{
    const struct call *call = &step->call;
    const struct account *account = account_of(step);
    struct finding *finding = finding_add(step, rule, cause);
    finding->device_memory = call->id == CALL_RESERVE ? 0 : call->device_memory;
    if (!account)
        return finding;
    *(call->id == CALL_RESERVE ? &finding->held_reserved : &finding->held_physical) =
        account->bytes;
    finding->added_bytes = account->padding;
    finding->card_name = account->has_card ? account->card.name : NULL;
    finding->card_position = account->card.position;
    const struct site *unknown = interval_at(&account->sites, 0);
    finding->without_holder = unknown ? unknown->bytes : 0;
    account_largest_holders(account, false, finding->holders, COUNT_OF(finding->holders));
    account_largest_sites(account, finding->sites, COUNT_OF(finding->sites));
    INTERVAL_FOR_ALL (const struct account, other, &step->core->ledger.accounts)
        finding->borrowed +=
            other == account || account->key.start == ACCOUNT_HOST ? other->borrowed : 0;
    return finding;
}

/* What the account would hold, had the call passed. */
static uint64_t bytes_wanted(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    const bool is_new =
        call_is(call->id, ON(CREATE) | ALLOC_CALLS) && finding->cause != CAUSE_device_overfilled;
    return add_saturating(finding->held_physical, is_new ? call->plan.sent_size : 0);
}

/* Whether the call might have passed had the fix added nothing, and raised no answer. */
static bool fix_may_be_why(const struct step *step, const struct finding *finding)
{
    const struct call *call = &step->call;
    const bool raised = step->core->raised_an_answer;
    if (finding->cause == CAUSE_address_space_full)
        return (raised || finding->added_bytes) && finding->held_reserved > call->size;
    if (finding->cause == CAUSE_host_memory_full || finding->cause == CAUSE_device_full_elsewhere ||
        !(raised || finding->added_bytes))
        return false;
    /* Rounding to a raised answer adds less than a large page to each physical object. */
    const uint64_t objects = step->core->ledger.held.physicals + (call->id == CALL_CREATE);
    const uint64_t rounding = raised ? objects * (call->pages.large - call->pages.small) : 0;
    return !call->device_memory ||
           subtract_to_zero(bytes_wanted(step, finding), finding->added_bytes + rounding) <=
               call->device_memory;
}

COLD static void add_shortage(struct step *step, enum cause cause)
{
    const struct call *call = &step->call;
    struct finding *finding = add_with_account(step, RULE_OUT_OF_MEMORY, cause);
    finding->added_bytes +=
        step->core->added_to_async_mallocs +
        (call_succeeded(call) ? 0 : subtract_to_zero(call->plan.sent_size, call->size));
    /* The driver keeps a few hundredths of a card for itself. */
    if (cause == CAUSE_device_memory_full &&
        add_saturating(bytes_wanted(step, finding), finding->borrowed) <
            call->device_memory / 10 * 9)
        finding->cause = CAUSE_device_full_elsewhere;
    if (fix_may_be_why(step, finding)) {
        finding->rule = RULE_FIX_OUT_OF_MEMORY;
        finding->remedy = advise_on_memory(step);
    } else if (step->core->raised_an_answer) {
        finding->granularity = call->pages.large;
    }
}

static void check_excess(struct step *step)
{
    struct account *account = account_of(step);
    if (!account || !account_is_newly_overfull(account))
        return;
    account->told_of_excess = true;
    if (!step->finding_count || step->findings[0].cause != CAUSE_larger_than_device)
        add_shortage(step, CAUSE_device_overfilled);
}

/* Each way to lift the limit is advised only where it works, and is not in use already. */
static enum cause limit_cause(const struct call *call)
{
    const bool on_host = call->id == CALL_ALLOC_HOST;
    if (on_host && call->relaxes_too_late && !call->driver_is_relaxed)
        return CAUSE_relaxed_too_late;
    if (call->is_relaxed || call->driver_is_relaxed ||
        (!on_host && call->device_memory && call->size > call->device_memory))
        return CAUSE_above_device_memory;
    return on_host                    ? CAUSE_above_host_limit
           : call->adapter_is_relaxed ? CAUSE_above_limit_not_sycl
           : call->max_allocation     ? CAUSE_above_allocation_limit
                                      : CAUSE_above_unknown_limit;
}

#define ACCESS_CALLS (ON(SET_ACCESS) | ON(GET_ACCESS))
#define MEANS(calls, result, cause) calls, ZE_RESULT_ERROR_##result, CAUSE_##cause

/* From the return paths of intel/compute-runtime's context.cpp, and of the loader and its
 * validation layer. The first row that fits is taken. */
static const struct {
    unsigned calls;
    ze_result_t result;
    enum cause cause;
} meanings[] = {
    {MEANS(ON(CREATE) | ALLOC_CALLS, UNSUPPORTED_ENUMERATION, bad_extension)},
    {MEANS(ON(CREATE) | ALLOC_CALLS, INVALID_ARGUMENT, bad_extension)},
    {MEANS(ALLOC_CALLS, UNSUPPORTED_ALIGNMENT, bad_alignment)},
    {MEANS(ON(MAKE_RESIDENT), INVALID_ARGUMENT, not_one_allocation)},
    {MEANS(ON(MAP), INVALID_ARGUMENT, map_not_known)},
    {MEANS(ON(MAP), OUT_OF_DEVICE_MEMORY, offset_not_bound)},
    {MEANS(ON(MAP), OUT_OF_HOST_MEMORY, offset_not_bound)},
    {MEANS(ON(MAP), DEVICE_LOST, not_resident)},
    {MEANS(ON(MAP), UNKNOWN, not_resident)},
    {MEANS(ON(MAP) | ON(SET_ACCESS), INVALID_ENUMERATION, bad_access)},
    {MEANS(ON(UNMAP), UNSUPPORTED_SIZE, nothing_to_unmap)},
    {MEANS(ON(UNMAP), UNSUPPORTED_ALIGNMENT, nothing_to_unmap)},
    {MEANS(ON(UNMAP), UNKNOWN, not_unbound)},
    {MEANS(ON(FREE) | ACCESS_CALLS, INVALID_ARGUMENT, not_one_reservation)},
    {MEANS(ALL_CALLS, UNSUPPORTED_FEATURE, not_supported)},
    {MEANS(ALL_CALLS, UNINITIALIZED, not_initialised)},
    {MEANS(ALL_CALLS, INVALID_NULL_HANDLE, null_argument)},
    {MEANS(ALL_CALLS, INVALID_NULL_POINTER, null_argument)},
    {MEANS(ALL_CALLS, DEVICE_LOST, device_lost)},
};

static enum cause meaning_of(const struct step *step)
{
    const struct call *call = &step->call;
    if (call->is_import && (call->result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                            call->result == ZE_RESULT_ERROR_INVALID_ARGUMENT))
        return CAUSE_import_failed;
    if (step->view.physical.is_import && call->result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
        return CAUSE_import_too_large;
    if (call_has_size(call->id) && call->size == 0 &&
        (call_is_misaligned(call) || call->result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY))
        return CAUSE_size_zero;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (call_is(call->id, meanings[i].calls) && call->result == meanings[i].result)
            return meanings[i].cause;
    return call_is_misaligned(call) ? CAUSE_fits_but_refused : CAUSE_unforeseen_result;
}

COLD static void explain_failure(struct step *step)
{
    const struct call *call = &step->call;
    /* SYCL's graph pool tidies up after a refusal by unmapping what it never mapped. */
    const bool tidies_up = step->core->was_refused && call_is_misaligned(call) &&
                           view_unmaps_nothing(&step->view, call);
    if (call_is(call->id, ALLOC_CALLS) && call->size &&
        call->result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
        add_with_account(step, RULE_ALLOCATION_LIMIT, limit_cause(call))->max_allocation =
            call->max_allocation;
    else if (ran_out(step))
        add_shortage(step, call->id == CALL_RESERVE ? CAUSE_address_space_full
                           : is_on_host(step)       ? CAUSE_host_memory_full
                                                    : CAUSE_device_memory_full);
    else if (!tidies_up)
        (call_is(call->id, ORDINARY_CALLS) ? add_with_account : finding_add)(step, RULE_CALL_FAILED,
                                                                             meaning_of(step));
}

void check_failures_before(struct step *step)
{
    const struct call *call = &step->call;
    /* A size that does not fit its page is refused before it can do harm, unless it is fixed. */
    if (call->id == CALL_CREATE && !call->host_memory && call->device_memory &&
        call->size > call->device_memory &&
        (is_multiple(call->size, call->page_size ? call->page_size : call->pages.large) ||
         ((step->core->fix & FIX_GROW) && is_multiple(call->size, call->pages.small))))
        add_shortage(step, CAUSE_larger_than_device);
}

void check_failures_after(struct step *step)
{
    if ((call_is(step->call.id, ON(CREATE) | ALLOC_CALLS) || step->call.created_bytes) &&
        call_succeeded(&step->call))
        check_excess(step);
    else if (!call_succeeded(&step->call) && step->finding_count == 0)
        explain_failure(step);
}
