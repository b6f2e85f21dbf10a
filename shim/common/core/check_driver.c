/* The rules about what only some releases of the driver do. */
#include "common/core/parts.h"

static void check_access(struct step *step)
{
    const enum remap remap = view_remap(&step->view, &step->call);
    if (remap != REMAP_HARMLESS)
        finding_add_conflict(step, RULE_ACCESS_REMAPS,
                             remap == REMAP_LOSES_HOST_MAP ? CAUSE_host_map_lost
                             : remap == REMAP_DROPS_OFFSET ? CAUSE_remapped_from_start
                                                           : CAUSE_remapped_too_long,
                             &step->view.overlapped);
}

void check_driver_before(struct step *step)
{
    const struct call *call = &step->call;
    if (call->id == CALL_SET_ACCESS && call->driver->is_known)
        check_access(step);
    else if (call->id == CALL_CREATE && call->wants_host_memory && !call->host_memory &&
             !call->device)
        finding_add(step, RULE_CALL_FAILED, CAUSE_no_host_memory);
}

static bool refuses_size(const struct driver *driver, const struct call *call)
{
    const size_t size = call->plan.sent_size;
    const size_t page = call_sent_page(call);
    if (call_counts_cpu_pages(call, driver))
        return size % CPU_PAGE != 0;
    if (call->id == CALL_UNMAP && !driver_has(driver, CHECKS_UNMAP_SIZE))
        return false;
    return size % page != 0 &&
           !(driver_has(driver, PASSES_CLEAR_PAGE_BIT) && size > page && !(size & page));
}

COLD static void check_later_releases(struct step *step)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    const size_t page = call_sent_page(call);
    /* An Unmap of whole maps, or a Map of a whole object, repeats what has been told of those. */
    if (!page || !driver_has(call->driver, TWO_PAGE_SIZES) || call->plan.by_pieces ||
        (call->id == CALL_UNMAP &&
         (!view->overlapped.seq || extent_is_named(&view->overlapped, call))))
        return;
    const bool size_is_new = call->id != CALL_MAP || call->size != view->physical.size;

    for (const struct driver *later = call->driver; (later = driver_next(later));) {
        const bool by_size = size_is_new && refuses_size(later, call);
        const bool by_address = driver_has(later, CHECKS_ADDRESSES) &&
                                call_is(call->id, ON(MAP) | ON(UNMAP)) && call->address % page != 0;
        if (!by_size && !by_address)
            continue;
        struct finding *finding =
            finding_add_misfit(step, RULE_BREAKS_ON_UPGRADE,
                               by_size ? CAUSE_size_refused_later : CAUSE_address_refused_later,
                               by_size ? call->size : call->address, page);
        finding->refusing_build = later->from_build;
        finding->legal_address = by_size ? 0 : round_up(call->address, page);
        finding->remedy.advice = ADVICE_nothing_failed;
        return;
    }
}

void check_driver_after(struct step *step)
{
    const struct call *call = &step->call;
    if (call->id == CALL_SET_ACCESS && call_succeeded(call) && !call->driver->is_known)
        check_access(step);
    if (!call_succeeded(call) || !call_is(call->id, SIZED_CALLS))
        return;
    if (call->offset && driver_has(call->driver, BINDS_WHOLE_OBJECT))
        finding_add(step, RULE_OFFSET_IGNORED, CAUSE_offset_ignored);
    if (step->view.left_behind.seq && !call->plan.by_pieces)
        finding_add_conflict(step, RULE_UNMAP_INCOMPLETE, CAUSE_maps_left, &step->view.left_behind);
    if (driver_next(call->driver))
        check_later_releases(step);
}
