#include "fix.h"

#include "util/pages.h"

size_t fix_query_size(bool in_async_malloc, size_t asked_size, size_t first_step)
{
    const size_t size = in_async_malloc ? asked_size : first_step;
    return size == 0 || size > LARGEST_SIZE_TO_ASK ? 1 : size;
}

/* A size that no page ever allowed is the caller's own mistake, and stays an error. */
static bool could_be_legal(const struct call *call)
{
    return call->size != 0 && is_multiple(call->size, call->small_page);
}

static bool needs_growth(const struct call *call)
{
    return call->legal_size > call->size && could_be_legal(call);
}

static enum refusal judge_map_growth(const struct call *call, const struct ledger_view *view)
{
    if (!view->complete || !view->reservation.seq || !view->physical.seq)
        return REFUSAL_UNTRACKED;
    if (view->obstacle.seq || view->overlapped.seq)
        return REFUSAL_PADDING_IS_MAPPED;
    if (add_saturating(call->address, call->legal_size) > extent_sent_end(&view->reservation))
        return REFUSAL_PAST_RESERVATION;
    if (add_saturating(call->offset, call->legal_size) > view->physical.sent_size)
        return REFUSAL_PAST_PHYSICAL;
    return REFUSAL_NONE;
}

static void plan_map(const struct call *call, const struct ledger_view *view, struct plan *plan)
{
    if (view->padded.seq) {
        plan->refusal = REFUSAL_TOUCHES_PADDING;
        plan->withheld = true;
    } else if (needs_growth(call)) {
        plan->refusal = judge_map_growth(call, view);
        if (plan->refusal == REFUSAL_NONE)
            plan->sent_size = call->legal_size;
    }
}

/* A range is sent map by map. Its own size may be illegal, a longer one could swallow a
 * neighbour, and drivers before 26.27 would unmap its first map only, unknown to the ledger. */
static void plan_range(const struct call *call, const struct ledger_view *view, struct plan *plan)
{
    const bool is_one_map = view->overlapped.address == call->address &&
                            view->overlapped.size == call->size && !view->padding_inside;
    if (call->id == CALL_UNMAP)
        plan->by_pieces = view->maps_inside && !is_one_map && could_be_legal(call) &&
                          is_multiple(call->address, call->small_page);
    else
        plan->by_pieces = view->padding_inside != 0;
    if (plan->by_pieces)
        plan->sent_size = add_saturating(call->size, view->padding_inside);
}

static bool names(const struct call *call, const struct extent *object)
{
    return object->seq && object->address == call->address && object->size == call->size;
}

struct plan fix_plan(enum fix_mode mode, const struct call *call, const struct ledger_view *view)
{
    struct plan plan = {.sent_size = call->size};
    if (!(mode & FIX_GROW))
        return plan;

    switch (call->id) {
    case CALL_RESERVE:
    case CALL_CREATE:
        /* The driver takes host memory at any multiple of the CPU's page. */
        if (needs_growth(call) && view->complete && !call->host_memory)
            plan.sent_size = call->legal_size;
        break;
    case CALL_MAP:
        plan_map(call, view, &plan);
        break;
    case CALL_UNMAP:
    case CALL_SET_ACCESS:
        plan_range(call, view, &plan);
        break;
    case CALL_FREE:
        if (names(call, &view->reservation))
            plan.sent_size = view->reservation.sent_size;
        break;
    case CALL_GET_ACCESS:
        if (names(call, &view->overlapped))
            plan.sent_size = view->overlapped.sent_size;
        break;
    default:
        break;
    }
    return plan;
}

size_t fix_access_extent(const struct call *call, const struct ledger_view *view, size_t answer)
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
