/* Decides what to send to the driver.
 *
 * A call is changed only once the driver has refused it, or because it touches something that the
 * fix has made. So a program that meets no refusal runs as it would without the fix, also on a
 * driver that zealign knows nothing about. */
#include "common/core/parts.h"

bool fix_may_retry(enum fix_mode mode, const struct call *call)
{
    const struct plan *plan = &call->plan;
    if (!call_is_misaligned(call) || !(mode & FIX_GROW))
        return false;
    /* The driver names one fault at a time, so a Map may be refused for its size, and then again
     * for its address. */
    if (call->id == CALL_MAP && mode == FIX_FIT)
        return call_could_be_legal(call) && !plan->needs_head && !plan->objection &&
               (!plan->is_retry || fix_cut_address(call));
    if (plan->is_retry || plan->by_pieces || call_is_rewritten(call))
        return false;
    return call->id == CALL_UNMAP ? call_could_be_legal(call)
                                  : call_is(call->id, MAKING_CALLS) && fix_can_grow(call);
}

/* A 1-byte query asks about async_malloc's own size, or else about where pages first step up. */
static void plan_query(struct call *call)
{
    const size_t size = call->in_async_malloc ? call->asked_size : call->pages.large_from;
    if (call->size == 1 && size != 0 && size <= LARGEST_SIZE_TO_ASK)
        call->plan.sent_size = size;
}

/* A refused object is grown where it has room to itself, or must stay one object. Otherwise the
 * fit fix makes only its body now, and the first Map makes the rest. */
static size_t size_to_create(const struct step *step)
{
    const struct call *call = &step->call;
    const size_t body = step->pieces.cut.of[PIECE_BODY];
    const bool is_cut = step->core->fix == FIX_FIT && body && !call->has_extension &&
                        !call->host_memory &&
                        !ledger_has_reservation_for(&step->core->ledger, call->size);
    return is_cut ? body : call->legal_size;
}

/* Whether the call's range meets a map that is grown or in pieces. Adds up the padding inside. */
static bool meets_fixed_map(const struct step *step, size_t *padding)
{
    const struct span span = call_span(&step->call, max_u64(step->call.size, 1));
    bool meets = false;
    LEDGER_FOR_EACH (map, ledger_next_fixed_map, &step->core->ledger, span) {
        meets |= extent_end(&map->extent) > span.start;
        *padding += extent_is_inside(&map->extent, span) ? extent_padding(&map->extent) : 0;
    }
    return meets;
}

/* Such a range is sent map by map and piece by piece: its own size may be illegal, a longer one
 * could swallow a neighbour, and drivers before 26.27 would unmap its first map only. */
static void plan_unmap(struct step *step)
{
    struct call *call = &step->call;
    const struct view *view = &step->view;
    size_t padding = 0;
    const bool is_fixed = meets_fixed_map(step, &padding);
    const bool is_refused =
        call->plan.is_retry &&
        (view->maps_inside || (step->core->fix == FIX_FIT && view_is_reserved(view, call)));
    /* A range that no page allows goes as it is, to be refused, unless this driver takes it. */
    if (call_could_be_legal(call))
        call->plan.by_pieces =
            is_fixed || (view->complete && (is_refused || view->left_behind.seq));
    else
        call->plan.by_pieces = is_fixed && !driver_has(call->driver, CHECKS_UNMAP_SIZE) &&
                               view_unmap_takes_first(view, call);
    call->plan.repairs_range = call->plan.by_pieces && view->left_behind.seq;
    if (call->plan.by_pieces)
        call->plan.sent_size = add_saturating(call->size, padding);
}

static void plan_set_access(struct step *step)
{
    struct call *call = &step->call;
    size_t padding = 0;
    call->plan.by_pieces = meets_fixed_map(step, &padding) && view_is_reserved(&step->view, call);
    if (call->plan.by_pieces)
        call->plan.sent_size = add_saturating(call->size, padding);
}

static void plan_destroy(struct step *step)
{
    const struct ledger_entry *physical = ledger_physical(&step->core->ledger, step->call.physical);
    step->call.plan.by_pieces = physical && cut_size(&physical->physical.pieces.cut);
    if (step->call.plan.by_pieces)
        step->pieces = physical->physical.pieces;
}

void fix_plan(struct step *step)
{
    struct call *call = &step->call;
    const struct view *view = &step->view;
    struct plan *plan = &call->plan;
    if (!(step->core->fix & (call->id == CALL_QUERY ? FIX_QUERY : FIX_GROW)))
        return;
    switch (call->id) {
    case CALL_QUERY:
        plan_query(call);
        break;
    case CALL_RESERVE:
        /* These drivers take the size, and then its map would have no room. They set the rounded
         * range aside anyway, so growing it costs nothing. */
        if ((plan->is_retry || driver_has(call->driver, RESERVES_CPU_PAGES)) &&
            fix_can_grow(call) && view->complete)
            plan->sent_size = call->legal_size;
        break;
    case CALL_CREATE:
        if (plan->is_retry && view->complete)
            plan->sent_size = size_to_create(step);
        break;
    case CALL_MAP:
        fix_plan_map(step);
        break;
    case CALL_UNMAP:
        plan_unmap(step);
        break;
    case CALL_SET_ACCESS:
        plan_set_access(step);
        break;
    case CALL_FREE:
        if (extent_is_named(&view->reservation, call))
            plan->sent_size = view->reservation.sent_size;
        break;
    case CALL_DESTROY:
        plan_destroy(step);
        break;
    default:
        /* Of these calls, only those that would share a chunk in pieces are observed. */
        plan->withheld = call_is(call->id, EXPORT_CALLS | ON(PHYSICAL_PROPERTIES));
        plan->objection = plan->withheld ? CAUSE_pieces_not_shared : CAUSE_NONE;
        break;
    }
}

size_t fix_added_bytes(const struct call *call)
{
    if (call_is(call->id, MAKING_CALLS))
        return subtract_to_zero(call->plan.sent_size, call->size);
    if (call->id != CALL_QUERY || !call_is_rewritten(call))
        return 0;
    return subtract_to_zero(round_up(call->asked_size, call->page_size), call_judged_size(call));
}

/* Released drivers answer with the size of the whole reservation; the specification, and later
 * ones, with the run of equal maps from the address. Such a run ends where padding starts. */
size_t fix_access_extent(const struct step *step)
{
    const struct call *call = &step->call;
    const struct extent *reservation = &step->view.reservation;
    if (call->access_extent >= reservation->sent_size)
        return call->access_extent == reservation->sent_size ? reservation->size
                                                             : call->access_extent;
    struct span run = call_span(call, call->access_extent);
    if (extent_padding(reservation) && run.start < extent_end(reservation))
        run.end = min_u64(run.end, extent_end(reservation));
    LEDGER_FOR_EACH (map, ledger_next_fixed_map, &step->core->ledger, run)
        if (extent_padding(&map->extent) && extent_end(&map->extent) > run.start)
            return min_u64(run.end, extent_end(&map->extent)) - run.start;
    return run.end - run.start;
}
