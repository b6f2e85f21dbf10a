/* The query fix raises the answer to a 1-byte query. Under the switch, every answer is put back to
 * what the driver as released gives, so that healthy code keeps its large pages. */
#include "patch/query.h"

/* async_malloc's own size, or else the one at which pages first step up. */
static size_t size_in_place_of_one_byte(const struct step *step)
{
    const struct call *call = &step->call;
    const size_t size =
        call->in_async_malloc ? call->asked_size : step->facts.of_device.pages.large_from;
    return size != 0 && size <= LARGEST_SIZE_TO_ASK ? size : 1;
}

void patch_query(const struct patch *patch, struct step *step, size_t *page_size)
{
    const struct call *call = &step->call;
    struct call_outcome *outcome = &step->outcome;
    if ((patch->mode & FIX_QUERY) && call->size == 1)
        outcome->sent_size = size_in_place_of_one_byte(step);
    outcome->result = REAL(patch->loader, zeVirtualMemQueryPageSize)(call->context, call->device,
                                                                     outcome->sent_size, page_size);
    if (!outcome_passed(outcome) || !page_size)
        return;

    if (facts_are_switched(&step->facts))
        *page_size =
            pages_as_released(step->facts.of_device.restored, outcome->sent_size, *page_size);
    outcome->answer = *page_size;
    if (step_is_resized(step))
        outcome->added_bytes = subtract_to_zero(round_up(call->asked_size, outcome->answer),
                                                call_judged_size(call, &step->facts));
}
