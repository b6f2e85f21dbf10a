/* The rules about objects used out of turn. They judge the caller's sizes, not the sizes sent. */
#include "common/core/parts.h"

/* A conflict is the driver's doing, and not the program's, where the driver has given the addresses
 * out twice, or has kept a map that failed. */
static void add_conflict(struct step *step, enum rule_id rule, enum cause cause,
                         const struct extent *object)
{
    if (step->view.reissued_seq)
        finding_add_conflict(step, rule, CAUSE_addresses_reissued,
                             &(struct extent){.seq = step->view.reissued_seq});
    else
        finding_add_conflict(step, rule, object->failed ? CAUSE_failed_map_kept : cause, object);
}

static void check_handle(struct step *step, enum cause cause)
{
    if (step->view.physical.seq || !step->view.complete)
        return;
    const struct extent destroyed =
        ledger_ending_of(&step->core->ledger, (uintptr_t)step->call.physical, true);
    if (destroyed.seq)
        finding_add_conflict(step, RULE_STALE_HANDLE, cause, &destroyed);
}

static void check_map_arguments(struct step *step)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    if (view->physical_map.seq && !view->physical.on_host &&
        view->physical_map.address != call->address)
        finding_add_conflict(step, RULE_MAPPED_TWICE,
                             view->physical_map.failed ? CAUSE_failed_map_kept : CAUSE_mapped_twice,
                             &view->physical_map);
    if (view->reservation.seq && call_end(call) > extent_end(&view->reservation))
        add_conflict(step, RULE_OUT_OF_BOUNDS, CAUSE_past_reservation, &view->reservation);
    else if (view->physical.seq && add_saturating(call->offset, call->size) > view->physical.size)
        finding_add_conflict(step, RULE_OUT_OF_BOUNDS, CAUSE_past_physical, &view->physical);
    check_handle(step, CAUSE_maps_destroyed);
}

void check_lifetimes_before(struct step *step)
{
    const enum call_id id = step->call.id;
    const struct view *view = &step->view;
    if (id == CALL_MAP) {
        if (step->call.address_is_taken)
            finding_add_conflict(step, RULE_ADDRESS_TAKEN, CAUSE_address_taken, &view->reservation);
        if (step->call.driver->is_known) /* else the result is awaited, as evidence */
            check_map_arguments(step);
    } else if (id == CALL_DESTROY) {
        /* Destroying what a failed Map was given is right, and harmless until that range is
         * unmapped. */
        if (view->physical_map.seq && !view->physical_map.failed)
            finding_add_conflict(step, RULE_DESTROY_WHILE_MAPPED, CAUSE_destroyed_while_mapped,
                                 &view->physical_map);
        check_handle(step, CAUSE_destroy_repeats);
    } else if (id == CALL_UNMAP) {
        if (view->overlapped.failed && view->overlapped.is_orphan && view->maps_inside)
            finding_add_conflict(step, RULE_DESTROY_WHILE_MAPPED, CAUSE_failed_map_destroyed,
                                 &view->overlapped);
    } else if (call_is(id, MEM_FREE_CALLS) && view->overlapped.seq) {
        finding_add_conflict(step, RULE_MEM_FREE_ON_MAP, CAUSE_frees_a_map, &view->overlapped);
    }
}

/* A reservation may have been made out of our sight, so the driver has to agree. */
static bool driver_knows_no_reservation(const struct step *step)
{
    return !step->view.reservation.seq && step->view.complete &&
           step->call.result == ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static void check_map_result(struct step *step)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    const bool passed = call_succeeded(call);
    if (!call->driver->is_known)
        check_map_arguments(step);
    /* Accepted at the same start: the driver had dropped that map. A failed one was never bound. */
    if (view->overlapped.seq &&
        !(passed && (view->overlapped.address == call->address || view->overlapped.failed)))
        add_conflict(step, RULE_OVERLAP, CAUSE_overlap, &view->overlapped);
    else if (passed && view->bound_over.seq && !call->plan.by_pieces)
        finding_add_conflict(step, RULE_OVERLAP, CAUSE_whole_object_overlaps, &view->bound_over);

    if (driver_knows_no_reservation(step) && view->physical.seq)
        finding_add(step, RULE_OUT_OF_BOUNDS, CAUSE_unreserved);
    else if (passed && driver_has(call->driver, BINDS_WHOLE_OBJECT) && !call->offset &&
             !view->physical.on_host && view->reservation.seq &&
             call_end(call) <= extent_end(&view->reservation) &&
             call_span(call, view->physical.size).end > extent_sent_end(&view->reservation))
        finding_add_conflict(step, RULE_OUT_OF_BOUNDS, CAUSE_whole_object_past_reservation,
                             &view->reservation);
}

static void check_free(struct step *step)
{
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    if (view->reservation.seq && !extent_is_named(&view->reservation, call)) {
        add_conflict(step, RULE_FREE_MISMATCH, CAUSE_free_differs, &view->reservation);
    } else if (driver_knows_no_reservation(step)) {
        const struct extent freed = ledger_ending_of(&step->core->ledger, call->address, false);
        finding_add_conflict(step, RULE_FREE_MISMATCH,
                             freed.seq ? CAUSE_free_repeats : CAUSE_unreserved, &freed);
    }
    if (call_succeeded(call) && view->maps_inside > view->overlapped.failed)
        finding_add_conflict(step, RULE_FREE_WHILE_MAPPED, CAUSE_freed_while_mapped,
                             &view->overlapped);
}

static void add_partial_unmap(struct step *step)
{
    const struct call *call = &step->call;
    const struct extent *map = &step->view.partly_covered;
    const bool takes_all =
        map->address == call->address && view_unmap_takes_first(&step->view, call);
    finding_add_conflict(step, RULE_PARTIAL_UNMAP,
                         !call->driver->is_known ? CAUSE_part_unmapped
                         : takes_all             ? CAUSE_part_takes_all
                                                 : CAUSE_part_leaves_all,
                         map);
}

void check_lifetimes_after(struct step *step)
{
    const struct call *call = &step->call;
    if (call->id == CALL_MAP)
        check_map_result(step);
    else if (call->id == CALL_FREE)
        check_free(step);
    else if (call->id == CALL_UNMAP && call_succeeded(call) && step->view.partly_covered.seq)
        add_partial_unmap(step);
}
