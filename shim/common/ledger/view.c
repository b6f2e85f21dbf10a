/* Copies from the ledger what bears on one call. */
#include "common/ledger/view.h"

static void keep_first(struct extent *kept, const struct extent *candidate)
{
    if (!kept->seq)
        *kept = *candidate;
}

static void look_at_range(struct view *view, const struct ledger *ledger, const struct call *call,
                          const struct facts *facts, struct span span)
{
    /* An access call may span a whole pool, and takes the driver no longer for that. */
    const bool needs_all = !call_is(call->id, ON(SET_ACCESS) | ON(GET_ACCESS));
    const bool unmaps_first_only =
        call->id == CALL_UNMAP && facts_driver_has(facts, UNMAPS_FIRST_ONLY);
    for (const struct ledger_entry *entry = NULL; (entry = ledger_next_map(ledger, entry, span));) {
        const struct extent *map = &entry->extent;
        if (entry->map.reservation->reservation.is_reissued)
            view->reissued_seq = entry->map.reservation->extent.seq;
        /* Another thread's Map may yet be refused, and a Set must not take it for the one there. */
        if (!extent_meets(map, span) || (entry->map.is_under_way && call->id == CALL_SET_ACCESS))
            continue;
        keep_first(&view->overlapped, map);
        if (extent_is_inside(map, span)) {
            const bool is_first =
                map->address == span.start && view_reserves(view, call, call->size);
            view->maps_inside++;
            if (unmaps_first_only && !is_first)
                keep_first(&view->left_behind, map);
        } else {
            keep_first(&view->partly_covered, map);
        }
        if (!needs_all)
            return;
    }
}

static void look_at_claims(struct view *view, const struct ledger *ledger, struct span span)
{
    LEDGER_FOR_EACH (entry, ledger_next_claim, ledger, span) {
        const struct extent *map = &entry->extent;
        view->meets_claim = true;
        view->meets_grown_map |= extent_padding(map) && extent_meets(map, span);
        view->padding_inside += extent_is_inside(map, span) ? extent_padding(map) : 0;
    }
}

/* Where whole objects are bound, a map can meet another beyond what either caller asked for. */
static void look_around_map(struct view *view, const struct ledger *ledger, struct span asked)
{
    const size_t object_size = view->physical.on_host ? 0 : view->physical.sent_size;
    struct span bound = asked;
    bound.end = max_u64(asked.end, add_saturating(asked.start, object_size));
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, bound)
        if (!extent_meets(&map->extent, asked))
            keep_first(&view->bound_over, &map->extent);
}

static void look_at_physical(struct view *view, const struct ledger_entry *entry)
{
    if (!entry)
        return;
    view->physical = entry->extent;
    if (!LIST_EMPTY(&entry->physical.maps))
        view->physical_map = LIST_FIRST(&entry->physical.maps)->extent;
}

/* Free names a reservation by its start, even where a newer one holds that address too. */
static const struct ledger_entry *reservation_of(const struct ledger *ledger,
                                                 const struct call *call, struct span start)
{
    if (call->id == CALL_FREE)
        LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, start)
            if (entry->extent.address == call->address)
                return entry;
    return ledger_reservation_at(ledger, start);
}

void view_take(struct view *view, const struct ledger *ledger, const struct call *call,
               const struct facts *facts)
{
    *view = (struct view){.complete = !ledger->ran_out};
    if (call_is(call->id, ON(MAP) | ON(DESTROY)))
        look_at_physical(view, ledger_physical(ledger, call->physical));
    if (!call_is(call->id, ADDRESSED_CALLS))
        return;

    const uint32_t version = facts->of_device.driver_version;
    const struct ledger_entry *reserved =
        reservation_of(ledger, call, span_of(version, call->address, 1));
    if (reserved) {
        view->reservation = reserved->extent;
        view->access = facts->has_access ? facts->access : reserved->reservation.access;
        view->block = reserved->reservation.block;
        view->reissued_seq = reserved->reservation.is_reissued ? reserved->extent.seq : 0;
    }
    if (call->id == CALL_FREE) {
        const struct ledger_entry *first =
            reserved ? interval_following(&reserved->reservation.maps, NULL) : NULL;
        if (first) {
            view->maps_inside = reserved->reservation.maps.count;
            view->overlapped = first->extent;
        }
        return;
    }
    const struct span span =
        span_of(version, call->address, call_has_size(call->id) ? call->size : 1);
    look_at_range(view, ledger, call, facts, span);
    if (ledger->claims.count && call->id != CALL_GET_ACCESS)
        look_at_claims(view, ledger, span_of(version, call->address, max_u64(call->size, 1)));
    if (call->id == CALL_MAP && facts_driver_has(facts, BINDS_WHOLE_OBJECT))
        look_around_map(view, ledger, span);
}
