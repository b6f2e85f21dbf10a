/* Copies from the ledger what bears on one call, and says what the driver will do with it. */
#include "common/core/view.h"

static void keep_first(struct extent *kept, const struct extent *candidate)
{
    if (!kept->seq)
        *kept = *candidate;
}

bool view_is_reserved(const struct view *view, const struct call *call)
{
    return view->reservation.seq &&
           call_span(call, call->plan.sent_size).end <= extent_sent_end(&view->reservation);
}

bool view_unmap_takes_first(const struct view *view, const struct call *call)
{
    return driver_has(call->driver, UNMAPS_FIRST_ONLY) && view->overlapped.seq &&
           view->overlapped.address == call->address && view_is_reserved(view, call);
}

struct span view_unmapped_span(const struct view *view, const struct call *call)
{
    return call_span(
        call, max_u64(call->size, view_unmap_takes_first(view, call) ? view->overlapped.size : 1));
}

static void look_at_range(struct view *view, const struct ledger *ledger, const struct call *call)
{
    const struct span span = call_span(call, call_has_size(call->id) ? call->size : 1);
    /* An access call may span a whole pool, and takes the driver no longer for that. */
    const bool needs_all = !call_is(call->id, ON(SET_ACCESS) | ON(GET_ACCESS));
    const bool unmaps_first_only =
        call->id == CALL_UNMAP && driver_has(call->driver, UNMAPS_FIRST_ONLY);
    for (const struct ledger_entry *entry = NULL; (entry = ledger_next_map(ledger, entry, span));) {
        const struct extent *map = &entry->extent;
        if (entry->map.reservation->reservation.is_reissued)
            view->reissued_seq = entry->map.reservation->extent.seq;
        if (extent_end(map) <= span.start)
            continue;
        keep_first(&view->overlapped, map);
        if (!extent_is_inside(map, span)) {
            keep_first(&view->partly_covered, map);
        } else {
            view->maps_inside++;
            if (unmaps_first_only && (map->address != span.start || !view_is_reserved(view, call)))
                keep_first(&view->left_behind, map);
        }
        if (!needs_all)
            return;
    }
}

/* Where whole objects are bound, a map can meet another beyond what either caller asked for. */
static void look_around_map(struct view *view, const struct ledger *ledger, const struct call *call)
{
    const size_t bound = max_u64(call->size, view->physical.on_host ? 0 : view->physical.sent_size);
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, call_span(call, bound))
        if (map->extent.address >= call_end(call) || extent_end(&map->extent) <= call->address)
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
                                                 const struct call *call)
{
    if (call->id == CALL_FREE)
        LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, call_span(call, 1))
            if (entry->extent.address == call->address)
                return entry;
    return ledger_reservation_at(ledger, call_span(call, 1));
}

void view_take(struct view *view, const struct ledger *ledger, const struct call *call)
{
    *view = (struct view){.complete = !ledger->ran_out};
    if (call_is(call->id, ON(MAP) | ON(DESTROY) | ON(PHYSICAL_PROPERTIES)))
        look_at_physical(view, ledger_physical(ledger, call->physical));
    if (!call_is(call->id, ADDRESSED_CALLS))
        return;

    const struct ledger_entry *reserved = reservation_of(ledger, call);
    if (reserved) {
        view->reservation = reserved->extent;
        view->access = reserved->reservation.access;
        view->reissued_seq = reserved->reservation.is_reissued ? reserved->extent.seq : 0;
    }
    if (call->id != CALL_FREE) {
        look_at_range(view, ledger, call);
    } else if (reserved && (view->maps_inside = reserved->reservation.maps.count)) {
        const struct ledger_entry *first = interval_following(&reserved->reservation.maps, NULL);
        view->overlapped = first->extent;
    }
    if (call->id == CALL_MAP && driver_has(call->driver, BINDS_WHOLE_OBJECT))
        look_around_map(view, ledger, call);
}

/* The driver unmaps the range, maps the first object over it from offset 0, and ignores both
 * results. It does so only if the attribute changes, and a map starts at the address. */
enum remap view_remap(const struct view *view, const struct call *call)
{
    const struct extent *map = &view->overlapped;
    const struct driver *driver = call->driver;
    const size_t size = call->plan.by_pieces ? map->size : call->size;
    const bool unmaps =
        call->plan.by_pieces
            ? map->address >= call->address
            : map->address == call->address && is_multiple(size, call->page_size) &&
                  (driver_has(driver, UNMAPS_FIRST_ONLY) ||
                   (size >= map->size && is_multiple(map->address, call->page_size)));
    if (!driver_has(driver, ACCESS_REMAPS) || !map->seq || !unmaps ||
        !view_is_reserved(view, call) || call->access == view->access ||
        !access_is_valid(call->access))
        return REMAP_HARMLESS;
    /* A look shows whether the map is still there, and how long it is, but not its offset. */
    if (call->has_looked &&
        (call->plan.by_pieces ? call->seen_size != 0 : call->seen_size == map->sent_size))
        return map->has_offset ? REMAP_DROPS_OFFSET : REMAP_HARMLESS;
    if (map->on_host)
        return REMAP_LOSES_HOST_MAP;
    if (driver_has(driver, BINDS_WHOLE_OBJECT))
        return REMAP_HARMLESS; /* the whole object is bound, as it was */
    return size > map->size  ? REMAP_STRETCHES
           : map->has_offset ? REMAP_DROPS_OFFSET
                             : REMAP_HARMLESS;
}
