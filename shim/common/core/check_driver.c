/* The rules about what only some releases of the driver do. An unknown build gets none of them. */
#include "common/core/checks.h"

bool check_offset_ignored(const struct step *step, struct finding *finding)
{
    return step->call.offset && !step->call.driver->honours_ranges &&
           finding_begin(finding, CAUSE_offset_ignored, step);
}

bool check_unmap_incomplete(const struct step *step, struct finding *finding)
{
    return step->view.other_is == OTHER_LEFT_BEHIND && !step->call.plan.by_pieces &&
           finding_conflict(finding, CAUSE_maps_left, step, &step->view.other);
}

bool check_access_remaps(const struct step *step, struct finding *finding)
{
    const enum remap remap = view_remap(&step->view, &step->call);
    return remap != REMAP_HARMLESS && step->call.driver->from_build &&
           finding_conflict(finding,
                            remap == REMAP_LOSES_HOST_MAP ? CAUSE_host_map_lost
                            : remap == REMAP_DROPS_OFFSET ? CAUSE_remapped_from_start
                                                          : CAUSE_remapped_too_long,
                            step, &step->view.overlapped);
}

static bool refuses_size(const struct driver *driver, const struct call *call)
{
    const size_t size = call->plan.sent_size;
    const size_t page = call_sent_page(call);
    if (call_counts_cpu_pages(call, driver))
        return size % CPU_PAGE != 0;
    if (call->id == CALL_UNMAP && !driver->checks_unmap_size)
        return false;
    return size % page != 0 && !(driver->passes_clear_page_bit && size > page && !(size & page));
}

bool check_breaks_on_upgrade(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    const struct driver *later = driver_next(call->driver);
    const size_t page = call_sent_page(call);
    /* An Unmap of whole maps, or a Map of a whole object, repeats what has been told of those. */
    if (!later || !page || !call->driver->has_two_page_sizes ||
        (call->id == CALL_UNMAP && (!view->overlapped.seq || call->plan.by_pieces ||
                                    extent_is_named(&view->overlapped, call))))
        return false;
    const bool size_is_new = call->id != CALL_MAP || call->size != view->physical.size;

    for (; later; later = driver_next(later)) {
        if (size_is_new && refuses_size(later, call))
            finding_misfit(finding, CAUSE_size_refused_later, step, call->size, page);
        else if (later->honours_ranges && call_is(call->id, ON(MAP) | ON(UNMAP)) &&
                 call->address % page != 0)
            finding_misfit(finding, CAUSE_address_refused_later, step, call->address, page);
        else
            continue;
        finding->refusing_build = later->from_build;
        if (finding->cause == CAUSE_address_refused_later)
            finding->legal_address = round_up(call->address, page);
        finding->remedy.advice = ADVICE_nothing_failed;
        return true;
    }
    return false;
}
