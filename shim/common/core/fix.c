#include "common/core/fix.h"

/* A size that no page ever allowed is the caller's own mistake, and stays an error. */
static bool could_be_legal(const struct call *call)
{
    return call->size != 0 && is_multiple(call->size, call->pages.small);
}

bool fix_can_grow(const struct call *call)
{
    return call->legal_size > call->size && could_be_legal(call);
}

/* A 1-byte query asks about async_malloc's own size, or else about where pages first step up. */
static void plan_query(const struct call *call, struct plan *plan)
{
    const size_t size = call->in_async_malloc ? call->asked_size : call->pages.step;
    if (call->size == 1 && size != 0 && size <= LARGEST_SIZE_TO_ASK)
        plan->sent_size = size;
}

static enum cause object_to(struct view *view, enum cause cause, const struct extent *obstacle)
{
    view->obstacle = *obstacle;
    return cause;
}

/* Why a map cannot be sent as one of `size` bytes, or CAUSE_NONE. */
static enum cause judge_growth(const struct call *call, size_t size, struct view *view,
                               const struct ledger *ledger)
{
    if (!view->complete || !view->reservation.seq || !view->physical.seq)
        return CAUSE_growth_untracked;
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, call_span(call, size))
        if (extent_end(&map->extent) > call->address)
            return object_to(view, CAUSE_growth_meets_map, &map->extent);
    if (call_span(call, size).end > extent_sent_end(&view->reservation))
        return object_to(view, CAUSE_growth_past_reservation, &view->reservation);
    if (add_saturating(call->offset, size) > view->physical.sent_size)
        return object_to(view, CAUSE_growth_past_physical, &view->physical);
    return CAUSE_NONE;
}

static enum cause judge_padding(const struct call *call, struct view *view,
                                const struct ledger *ledger)
{
    LEDGER_FOR_EACH (entry, ledger_next_map, ledger,
                     call_span(call, ledger->padded_maps ? call->size : 0)) {
        const struct extent *map = &entry->extent;
        if (extent_padding(map) && extent_end(map) < call_end(call) &&
            extent_sent_end(map) > call->address)
            return object_to(view, CAUSE_touches_padding, map);
    }
    return CAUSE_NONE;
}

static void plan_map(struct call *call, struct view *view, const struct ledger *ledger)
{
    struct plan *plan = &call->plan;
    plan->objection = judge_padding(call, view, ledger);
    plan->withheld = plan->objection != CAUSE_NONE;
    if (plan->withheld || !plan->is_retry)
        return;
    plan->objection = judge_growth(call, call->legal_size, view, ledger);
    if (!plan->objection)
        plan->sent_size = call->legal_size;
}

/* A range is sent map by map. Its own size may be illegal, a longer one could swallow a
 * neighbour, and drivers before 26.27 would unmap its first map only. */
static void plan_range(const struct call *call, const struct view *view, struct plan *plan)
{
    const bool is_one_map = extent_is_named(&view->overlapped, call) && !view->padding_inside;
    if (call->id == CALL_UNMAP)
        plan->by_pieces = view->maps_inside && !is_one_map &&
                          (view->complete || view->padding_inside) && could_be_legal(call) &&
                          is_multiple(call->address, call->pages.small);
    else
        plan->by_pieces = view->padding_inside != 0;
    plan->repairs_range = plan->by_pieces && view->left_behind.seq;
    if (plan->by_pieces)
        plan->sent_size = add_saturating(call->size, view->padding_inside);
}

void fix_plan(enum fix_mode mode, struct call *call, struct view *view, const struct ledger *ledger)
{
    struct plan *plan = &call->plan;
    if (!(mode & (call->id == CALL_QUERY ? FIX_QUERY : FIX_GROW)))
        return;
    switch (call->id) {
    case CALL_QUERY:
        plan_query(call, plan);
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
            plan->sent_size = call->legal_size;
        break;
    case CALL_MAP:
        plan_map(call, view, ledger);
        break;
    case CALL_UNMAP:
    case CALL_SET_ACCESS:
        plan_range(call, view, plan);
        break;
    case CALL_FREE:
        if (extent_is_named(&view->reservation, call))
            plan->sent_size = view->reservation.sent_size;
        break;
    case CALL_GET_ACCESS:
        if (extent_is_named(&view->overlapped, call))
            plan->sent_size = view->overlapped.sent_size;
        break;
    default:
        break;
    }
}

size_t fix_added_bytes(const struct call *call)
{
    if (call_is(call->id, MAKING_CALLS))
        return call->plan.sent_size - call->size;
    if (call->id != CALL_QUERY || !call_is_rewritten(call))
        return 0;
    return subtract_to_zero(round_up(call->asked_size, call->page_size), call_judged_size(call));
}

size_t fix_access_extent(const struct call *call, const struct view *view, size_t answer)
{
    /* Intel answers with the whole reservation; the specification, with the run from `address`. */
    const uint64_t end = add_saturating(call->address, answer);
    if (view->reservation.seq && answer == view->reservation.sent_size)
        return view->reservation.size;
    if (view->overlapped.seq && end == extent_sent_end(&view->overlapped))
        return extent_end(&view->overlapped) - call->address;
    if (end == extent_sent_end(&view->reservation) &&
        call->address < extent_end(&view->reservation))
        return extent_end(&view->reservation) - call->address;
    return answer;
}
