/* Compares a call with what this release of the driver does, and with what later ones would. */
#include "common/rules/check_driver.h"
#include "common/driver/misfit.h"
#include "common/ledger/effects.h"

static void check_access(struct review *review)
{
    static const enum cause causes[] = {[REMAP_LOSES_HOST_MAP] = CAUSE_host_map_lost,
                                        [REMAP_DROPS_OFFSET] = CAUSE_remapped_from_start,
                                        [REMAP_STRETCHES] = CAUSE_remapped_too_long};
    const enum remap remap = set_remap(review->step);
    if (remap != REMAP_HARMLESS)
        review_add_conflict(review, RULE_ACCESS_REMAPS, causes[remap],
                            &review->step->view.overlapped);
}

/* What an unknown driver, or the patch, makes of a Set shows only afterwards. */
static bool access_is_foreseen(const struct step *step)
{
    return step_driver(step)->is_known && !step->range_is_patched;
}

void check_driver_before(struct review *review)
{
    const struct step *step = review->step;
    if (step->call.id == CALL_SET_ACCESS && access_is_foreseen(step))
        check_access(review);
    if (step->call.asks_for_host_memory && !step->facts.on_host && !step->call.device)
        review_add(review, RULE_CALL_FAILED, CAUSE_no_host_memory);
}

COLD static void check_later_releases(struct review *review)
{
    const struct step *step = review->step;
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    const size_t size = step->outcome.sent_size;
    const size_t page = misfit_page(call, &step->facts, size);
    /* An Unmap of one whole map, or a Map of a whole object, repeats what was told of those. */
    const bool repeats_map =
        call->id == CALL_UNMAP && (!view->overlapped.seq || step_names(step, &view->overlapped));
    const bool repeats_size = call->id == CALL_MAP && call->size == view->physical.size;
    const bool is_patched = step->outcome.by_maps || step->outcome.averted;
    if (!page || !driver_has(step_driver(step), TWO_PAGE_SIZES) || repeats_map || is_patched)
        return;

    for (const struct driver *later = step_driver(step); (later = driver_next(later));) {
        const bool by_size = !repeats_size && misfit_of_size(later, call, &step->facts, size);
        if (!by_size && !misfit_of_address(later, call, &step->facts, size))
            continue;
        struct finding *finding =
            review_add_misfit(review, RULE_BREAKS_ON_UPGRADE,
                              by_size ? CAUSE_size_refused_later : CAUSE_address_refused_later,
                              by_size ? call->size : call->address, page);
        finding->refusing_build = later->from_build;
        finding->legal_address = by_size ? 0 : round_up(call->address, page);
        finding->remedy.advice = ADVICE_nothing_failed;
        return;
    }
}

void check_driver_after(struct review *review)
{
    const struct step *step = review->step;
    if (!step_passed(step))
        return;
    if (step->call.id == CALL_SET_ACCESS && !access_is_foreseen(step))
        check_access(review);
    if (!call_is(step->call.id, SIZED_CALLS))
        return;
    if (step->call.offset && driver_has(step_driver(step), BINDS_WHOLE_OBJECT))
        review_add(review, RULE_OFFSET_IGNORED, CAUSE_offset_ignored);
    if (step->view.left_behind.seq && !step->outcome.by_maps)
        review_add_conflict(review, RULE_UNMAP_INCOMPLETE, CAUSE_maps_left,
                            &step->view.left_behind);
    if (driver_next(step_driver(step)))
        check_later_releases(review);
}
