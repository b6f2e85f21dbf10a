/* Holds each Map, Unmap, Destroy and Free against what the ledger had. */
#include "common/rules/check_lifetime.h"
#include "common/ledger/effects.h"

/* A conflict is the driver's doing, and not the program's, where the driver has given the addresses
 * out twice, or has kept a map that failed. */
static void add_conflict(struct review *review, enum rule_id rule, enum cause cause,
                         const struct extent *object)
{
    const uint64_t reissued_seq = review->step->view.reissued_seq;
    if (reissued_seq)
        review_add_conflict(review, rule, CAUSE_addresses_reissued,
                            &(struct extent){.seq = reissued_seq});
    else
        review_add_conflict(review, rule, object->failed ? CAUSE_failed_map_kept : cause, object);
}

static void check_handle(struct review *review, enum cause cause)
{
    const struct step *step = review->step;
    if (step->view.physical.seq || !step->view.complete)
        return;
    const uint64_t seq =
        endings_named(&review->ledger->destroys, (uintptr_t)step->call.physical).seq;
    if (seq)
        review_add_conflict(review, RULE_STALE_HANDLE, cause, &(struct extent){.seq = seq});
}

static void check_map_arguments(struct review *review)
{
    const struct call *call = &review->step->call;
    const struct view *view = &review->step->view;
    const struct extent *other_map = &view->physical_map;
    if (other_map->seq && !view->physical.on_host && other_map->address != call->address)
        review_add_conflict(review, RULE_MAPPED_TWICE,
                            other_map->failed ? CAUSE_failed_map_kept : CAUSE_mapped_twice,
                            other_map);
    if (view->reservation.seq && call_end(call) > extent_end(&view->reservation))
        add_conflict(review, RULE_OUT_OF_BOUNDS, CAUSE_past_reservation, &view->reservation);
    else if (view->physical.seq && add_saturating(call->offset, call->size) > view->physical.size)
        review_add_conflict(review, RULE_OUT_OF_BOUNDS, CAUSE_past_physical, &view->physical);
    check_handle(review, CAUSE_maps_destroyed);
}

void check_lifetimes_before(struct review *review)
{
    const struct step *step = review->step;
    const struct view *view = &step->view;
    if (step->call.id == CALL_MAP) {
        if (step->facts.address_is_taken)
            review_add_conflict(review, RULE_ADDRESS_TAKEN, CAUSE_address_taken,
                                &view->reservation);
        if (step_driver(step)->is_known) /* else the result is awaited, as evidence */
            check_map_arguments(review);
    } else if (step->call.id == CALL_DESTROY) {
        /* Destroying what a failed Map was given is right, and harmless until that range is
         * unmapped. */
        if (view->physical_map.seq && !view->physical_map.failed)
            review_add_conflict(review, RULE_DESTROY_WHILE_MAPPED, CAUSE_destroyed_while_mapped,
                                &view->physical_map);
        check_handle(review, CAUSE_destroy_repeats);
    } else if (step->call.id == CALL_UNMAP) {
        if (view->overlapped.failed && view->overlapped.is_orphan && view->maps_inside)
            review_add_conflict(review, RULE_DESTROY_WHILE_MAPPED, CAUSE_failed_map_destroyed,
                                &view->overlapped);
    } else if (call_is(step->call.id, MEM_FREE_CALLS) && view->overlapped.seq) {
        review_add_conflict(review, RULE_MEM_FREE_ON_MAP, CAUSE_frees_a_map, &view->overlapped);
    }
}

/* A reservation may have been made out of our sight, so the driver has to agree. */
static bool driver_knows_no_reservation(const struct step *step)
{
    return !step->view.reservation.seq && step->view.complete && !step->outcome.withheld &&
           step->outcome.result == ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

/* Whether only the part of the object that the driver binds unasked passes the reservation. */
static bool whole_object_passes_reservation(const struct step *step)
{
    const struct view *view = &step->view;
    const bool is_bound_whole = driver_has(step_driver(step), BINDS_WHOLE_OBJECT) &&
                                !step->call.offset && !view->physical.on_host;
    return is_bound_whole && view->reservation.seq &&
           call_end(&step->call) <= extent_end(&view->reservation) &&
           !view_reserves(view, &step->call, view->physical.size);
}

static void check_map_result(struct review *review)
{
    const struct step *step = review->step;
    const struct view *view = &step->view;
    const bool passed = step_passed(step);
    if (!step_driver(step)->is_known)
        check_map_arguments(review);
    /* Accepted at the same start: the driver had dropped that map. A failed one was never bound. */
    const bool other_was_gone =
        passed && (view->overlapped.address == step->call.address || view->overlapped.failed);
    if (view->overlapped.seq && !other_was_gone)
        add_conflict(review, RULE_OVERLAP, CAUSE_overlap, &view->overlapped);
    else if (passed && view->bound_over.seq)
        review_add_conflict(review, RULE_OVERLAP, CAUSE_whole_object_overlaps, &view->bound_over);

    if (driver_knows_no_reservation(step) && view->physical.seq)
        review_add(review, RULE_OUT_OF_BOUNDS, CAUSE_unreserved);
    else if (passed && !step->outcome.averted && whole_object_passes_reservation(step))
        review_add_conflict(review, RULE_OUT_OF_BOUNDS, CAUSE_whole_object_past_reservation,
                            &view->reservation);
}

static void check_free(struct review *review)
{
    const struct step *step = review->step;
    const struct view *view = &step->view;
    if (view->reservation.seq && !step_names(step, &view->reservation)) {
        add_conflict(review, RULE_FREE_MISMATCH, CAUSE_free_differs, &view->reservation);
    } else if (driver_knows_no_reservation(step)) {
        const struct extent freed = endings_named(&review->ledger->frees, step->call.address);
        review_add_conflict(review, RULE_FREE_MISMATCH,
                            freed.seq ? CAUSE_free_repeats : CAUSE_unreserved, &freed);
    }
    const size_t failed_maps = view->overlapped.failed ? 1 : 0;
    if (step_passed(step) && view->maps_inside > failed_maps)
        review_add_conflict(review, RULE_FREE_WHILE_MAPPED, CAUSE_freed_while_mapped,
                            &view->overlapped);
}

static void add_partial_unmap(struct review *review)
{
    const struct step *step = review->step;
    const struct extent *map = &step->view.partly_covered;
    const bool takes_all = map->address == step->call.address && unmap_takes_first(step);
    const enum cause known_cause = takes_all ? CAUSE_part_takes_all : CAUSE_part_leaves_all;
    review_add_conflict(review, RULE_PARTIAL_UNMAP,
                        step_driver(step)->is_known ? known_cause : CAUSE_part_unmapped, map);
}

void check_lifetimes_after(struct review *review)
{
    const struct step *step = review->step;
    if (step->call.id == CALL_MAP)
        check_map_result(review);
    else if (step->call.id == CALL_FREE)
        check_free(review);
    else if (step->call.id == CALL_UNMAP && step_passed(step) && step->view.partly_covered.seq)
        add_partial_unmap(review);
}
