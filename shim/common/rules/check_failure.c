/* What each result means, for each call. */
#include "common/rules/check_failure.h"
#include "common/ledger/effects.h"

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
    const ze_result_t result = step->outcome.result;
    const bool is_refusal = outcome_is_refusal(&step->outcome);
    const bool is_out_of_memory = result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    if (call->is_import && (is_out_of_memory || result == ZE_RESULT_ERROR_INVALID_ARGUMENT))
        return CAUSE_import_failed;
    if (step->view.physical.is_import && is_out_of_memory)
        return CAUSE_import_too_large;
    if (call_has_size(call->id) && call->size == 0 && (is_refusal || is_out_of_memory))
        return CAUSE_size_zero;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (call_is(call->id, meanings[i].calls) && result == meanings[i].result)
            return meanings[i].cause;
    return is_refusal ? CAUSE_fits_but_refused : CAUSE_unforeseen_result;
}

void check_failure(struct review *review)
{
    const struct step *step = review->step;
    /* SYCL's graph pool tidies up after a refusal by unmapping what it never mapped. */
    const bool tidies_up = review->history->was_refused && outcome_is_refusal(&step->outcome) &&
                           unmap_finds_nothing(step);
    if (tidies_up)
        return;
    enum cause cause = meaning_of(step);
    const bool lies_in_one = allocations_charge_of(&review->ledger->allocations, step->call.address,
                                                   step->call.size) != NULL;
    if (cause == CAUSE_not_one_allocation && lies_in_one)
        cause = CAUSE_unforeseen_result;
    review_add(review, RULE_CALL_FAILED, cause);
}
