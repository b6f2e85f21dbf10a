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

static enum refusal judge_map_growth(const struct call *call, const struct view *view)
{
    if (!view->complete || !view->reservation.seq || !view->physical.seq)
        return REFUSAL_UNTRACKED;
    if (view->other_is == OTHER_IN_THE_WAY || view->overlapped.seq)
        return REFUSAL_PADDING_IS_MAPPED;
    if (add_saturating(call->address, call->legal_size) > extent_sent_end(&view->reservation))
        return REFUSAL_PAST_RESERVATION;
    if (add_saturating(call->offset, call->legal_size) > view->physical.sent_size)
        return REFUSAL_PAST_PHYSICAL;
    return REFUSAL_NONE;
}

static void plan_map(const struct call *call, const struct view *view, struct plan *plan)
{
    if (view->other_is == OTHER_PADDED) {
        plan->refusal = REFUSAL_TOUCHES_PADDING;
        plan->withheld = true;
    } else if (plan->is_retry) {
        plan->refusal = judge_map_growth(call, view);
        if (plan->refusal == REFUSAL_NONE)
            plan->sent_size = call->legal_size;
    }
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
    plan->repairs_range = plan->by_pieces && view->other_is == OTHER_LEFT_BEHIND;
    if (plan->by_pieces)
        plan->sent_size = add_saturating(call->size, view->padding_inside);
}

void fix_plan(enum fix_mode mode, struct call *call, const struct view *view)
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
        if ((plan->is_retry || call->driver->reserves_cpu_pages) && fix_can_grow(call) &&
            view->complete)
            plan->sent_size = call->legal_size;
        break;
    case CALL_CREATE:
        if (plan->is_retry && view->complete)
            plan->sent_size = call->legal_size;
        break;
    case CALL_MAP:
        plan_map(call, view, plan);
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
