/* When a refused call is worth a second try. */
#include "patch/patch.h"

/* Before 24.45 a size passes if its page's bit is clear. The switch changes the page, and so the
 * bit. A driver without a build number may be one of those. */
static bool switch_may_have_caused_refusal(const struct step *step)
{
    const struct facts *facts = &step->facts;
    const size_t size = step->call.size;
    const bool may_have_bug = facts_driver_has(facts, PASSES_CLEAR_PAGE_BIT) ||
                              !driver_build(facts->of_device.driver_version);
    return facts_are_switched(facts) && may_have_bug && !facts->on_host &&
           facts->of_size.page == RELEASED_LARGE_PAGE && !(size & RELEASED_LARGE_PAGE) &&
           !is_multiple(size, facts->of_device.pages.small);
}

size_t patch_size_to_retry(const struct patch *patch, const struct step *step)
{
    if (!outcome_is_refusal(&step->outcome) || !patch_grows(patch) || step_is_resized(step))
        return 0;
    if (switch_may_have_caused_refusal(step))
        return round_up(step->call.size, step->facts.of_device.pages.small);
    return call_can_grow(&step->call, &step->facts) ? step->facts.of_size.legal_size : 0;
}
