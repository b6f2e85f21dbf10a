/* The rules about objects used out of turn. They judge the caller's sizes, not the sizes sent. */
#include "common/core/checks.h"

/* Two things make a conflict the driver's doing, and not the program's. */
static bool conflict(struct finding *finding, enum cause cause, const struct step *step,
                     const struct extent *object)
{
    if (step->view.reissued_seq)
        return finding_conflict(finding, CAUSE_addresses_reissued, step,
                                &(struct extent){.seq = step->view.reissued_seq});
    return finding_conflict(finding, object->failed ? CAUSE_failed_map_kept : cause, step, object);
}

bool check_mapped_twice(const struct step *step, struct finding *finding)
{
    const struct view *view = &step->view;
    return view->physical_map.seq && !view->physical.on_host &&
           view->physical_map.address != step->call.address &&
           finding_conflict(finding,
                            view->physical_map.failed ? CAUSE_failed_map_kept : CAUSE_mapped_twice,
                            step, &view->physical_map);
}

bool check_overlap(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    /* Accepted at the same start: the driver had dropped that map. A failed one was never bound. */
    if (view->overlapped.seq &&
        !(call_succeeded(call) &&
          (view->overlapped.address == call->address || view->overlapped.failed)))
        return conflict(finding, CAUSE_overlap, step, &view->overlapped);
    return call_succeeded(call) && view->other_is == OTHER_BOUND_OVER &&
           finding_conflict(finding, CAUSE_whole_object_overlaps, step, &view->other);
}

/* A reservation may have been made out of our sight, so the driver has to agree. */
static bool driver_knows_no_reservation(const struct step *step)
{
    return !step->view.reservation.seq && step->view.complete &&
           step->call.result == ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

bool check_out_of_bounds(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    if (step->has_returned && call_succeeded(call))
        return !call->driver->honours_ranges && !call->offset && !view->physical.on_host &&
               view->reservation.seq && call_end(call) <= extent_end(&view->reservation) &&
               call_span(call, view->physical.size).end > extent_sent_end(&view->reservation) &&
               finding_conflict(finding, CAUSE_whole_object_past_reservation, step,
                                &view->reservation);
    if (step->has_returned)
        return driver_knows_no_reservation(step) && view->physical.seq &&
               finding_begin(finding, CAUSE_unreserved, step);
    if (view->reservation.seq && call_end(call) > extent_end(&view->reservation))
        return conflict(finding, CAUSE_past_reservation, step, &view->reservation);
    return view->physical.seq && add_saturating(call->offset, call->size) > view->physical.size &&
           finding_conflict(finding, CAUSE_past_physical, step, &view->physical);
}

bool check_destroy_while_mapped(const struct step *step, struct finding *finding)
{
    /* Destroying what a failed Map was given is right, and harmless until that range is unmapped.
     */
    const struct view *view = &step->view;
    if (step->call.id == CALL_UNMAP)
        return view->overlapped.failed && view->overlapped.is_orphan && view->maps_inside &&
               finding_conflict(finding, CAUSE_failed_map_destroyed, step, &view->overlapped);
    return view->physical_map.seq && !view->physical_map.failed &&
           finding_conflict(finding, CAUSE_destroyed_while_mapped, step, &view->physical_map);
}

bool check_stale_handle(const struct step *step, struct finding *finding)
{
    if (step->view.physical.seq || !step->view.complete)
        return false;
    const struct extent destroyed =
        ledger_ending_of(&step->core->ledger, (uintptr_t)step->call.physical, true);
    return destroyed.seq && finding_conflict(finding,
                                             step->call.id == CALL_MAP ? CAUSE_maps_destroyed
                                                                       : CAUSE_destroy_repeats,
                                             step, &destroyed);
}

bool check_mem_free_on_map(const struct step *step, struct finding *finding)
{
    return step->view.overlapped.seq &&
           finding_conflict(finding, CAUSE_frees_a_map, step, &step->view.overlapped);
}

bool check_free_mismatch(const struct step *step, struct finding *finding)
{
    const struct view *view = &step->view;
    if (view->reservation.seq)
        return !extent_is_named(&view->reservation, &step->call) &&
               conflict(finding, CAUSE_free_differs, step, &view->reservation);
    if (!driver_knows_no_reservation(step))
        return false;
    const struct extent freed = ledger_ending_of(&step->core->ledger, step->call.address, false);
    return freed.seq ? finding_conflict(finding, CAUSE_free_repeats, step, &freed)
                     : finding_begin(finding, CAUSE_unreserved, step);
}

bool check_free_while_mapped(const struct step *step, struct finding *finding)
{
    return step->view.maps_inside > step->view.overlapped.failed &&
           finding_conflict(finding, CAUSE_freed_while_mapped, step, &step->view.overlapped);
}

bool check_partial_unmap(const struct step *step, struct finding *finding)
{
    const struct call *call = &step->call;
    const struct extent *cut = &step->view.cut;
    const bool takes_all = !call->driver->honours_ranges && !call->plan.by_pieces &&
                           cut->address == call->address && view_is_reserved(&step->view, call);
    return cut->seq && finding_conflict(finding,
                                        !call->driver->from_build ? CAUSE_part_unmapped
                                        : takes_all               ? CAUSE_part_takes_all
                                                                  : CAUSE_part_leaves_all,
                                        step, cut);
}

bool check_leak(const struct step *step, struct finding *finding)
{
    const struct holdings *held = &step->core->ledger.held;
    *finding = (struct finding){.rule = RULE_LEAK,
                                .cause = CAUSE_still_held,
                                .held_reserved = held->reserved_bytes,
                                .held_physical = held->physical_bytes,
                                .held_maps = held->maps};
    return held->reservations || held->physicals;
}
