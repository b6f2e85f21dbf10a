/* Stands in for the checks that the switch has taken away. */
#include "patch/refusal.h"
#include "common/driver/misfit.h"

static bool is_negative_misfit(uint64_t value)
{
    return value > LARGEST_SIZE_TO_ASK && !is_multiple(value, RELEASED_LARGE_PAGE);
}

bool refusal_is_kept(struct step *step)
{
    if (!facts_are_switched(&step->facts))
        return false;
    const struct call *call = &step->call;
    const struct driver *driver = step_driver(step);
    const bool checks_size = !misfit_counts_cpu_pages(driver, call, &step->facts) &&
                             (call->id != CALL_UNMAP || driver_has(driver, CHECKS_UNMAP_SIZE));
    const bool may_slip_through = step->needs_switch && driver_has(driver, PASSES_CLEAR_PAGE_BIT) &&
                                  !is_multiple(call->size, step->facts.of_device.pages.small);
    const bool by_size = checks_size && (may_slip_through || is_negative_misfit(call->size));
    const bool by_offset = driver_has(driver, CHECKS_ADDRESSES) && is_negative_misfit(call->offset);
    if (!by_size && !by_offset)
        return false;
    const bool names_size =
        call_is(call->id, ON(RESERVE) | ON(CREATE)) || driver_has(driver, CHECKS_ADDRESSES);
    step->outcome.withheld = true;
    step->outcome.result = by_size && names_size ? ZE_RESULT_ERROR_UNSUPPORTED_SIZE
                                                 : ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    return true;
}
