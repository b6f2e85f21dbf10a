/* Nothing is refused under the switch, so the need for it is worked out: a call needed it if the
 * driver, as released, would have refused its size, address or offset. */
#include "patch/effect.h"
#include "common/driver/misfit.h"

void effect_foresee(struct step *step)
{
    step->needs_switch = facts_are_switched(&step->facts) && call_is(step->call.id, SIZED_CALLS) &&
                         misfit_as_released(&step->call, &step->facts) != MISFIT_NONE;
}

void effect_sum_up(struct step *step)
{
    struct call_outcome *outcome = &step->outcome;
    if (!outcome_passed(outcome))
        return;
    const bool needs_aligned_base = step->call.id == CALL_MAP &&
                                    step->view.reservation.is_averted &&
                                    step->facts.of_size.page > RELEASED_LARGE_PAGE;
    outcome->averted = (step->needs_switch || needs_aligned_base) && !outcome->was_retried;
    if (call_is(step->call.id, MAKING_CALLS))
        outcome->added_bytes = outcome->sent_size - step->call.size;
}

bool effect_mattered(const struct step *step)
{
    const struct call_outcome *outcome = &step->outcome;
    if (!outcome_passed(outcome))
        return false;
    if (step->call.id == CALL_QUERY)
        return step_is_resized(step) && (!step->call.in_async_malloc || outcome->added_bytes);
    /* Under the switch, a retry may only undo a side effect of it. */
    const bool has_grown =
        outcome->was_retried && (step->needs_switch || !facts_are_switched(&step->facts));
    const bool undoes_one_map =
        step->call.id == CALL_UNMAP && step_names(step, &step->view.overlapped);
    return (outcome->averted && !undoes_one_map) || has_grown || outcome->repairs_range ||
           outcome->uses_padding;
}
