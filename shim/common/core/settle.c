/* Keeps the ledger in step with what the driver does.
 *
 * Other calls come and go while the driver runs. Three habits keep the ledger right meanwhile: a
 * map claims its range before the driver sees it; a new object evicts whatever held its address or
 * handle; and an object is removed by the number of the call that made it, so a late removal cannot
 * take its successor. The same habits let a log be replayed whose records are out of order. */
#include "common/base/heap.h"
#include "common/core/parts.h"

void settle_claim(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    const struct call *call = &step->call;
    if (call->id != CALL_MAP || !step->entry || call->plan.withheld || call->size == 0)
        return;
    struct ledger_entry *reservation = ledger_reservation_at(ledger, call_span(call, 1));
    if (reservation) {
        ledger_add_map(ledger, step->entry, call, call->plan.by_pieces ? &step->pieces.cut : NULL,
                       reservation);
        step->entry = NULL;
    }
}

static void unmap(struct ledger *ledger, struct ledger_entry *map)
{
    map->map.reservation->reservation.has_hole |= map->extent.on_host;
    ledger_remove_map(ledger, map);
}

void settle_drop_map(struct ledger *ledger, const struct call *call, uintptr_t address,
                     uint64_t seq)
{
    const struct span span = {call->driver_version, address, add_saturating(address, 1)};
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span)
        if (map->extent.seq == seq)
            (call->id == CALL_UNMAP ? unmap : ledger_remove_map)(ledger, map);
}

static void settle_reserve(struct ledger *ledger, const struct call *call,
                           struct ledger_entry *entry)
{
    const struct span span = call_span(call, max_u64(call->plan.sent_size, 1));
    bool is_reissued = false;
    LEDGER_FOR_EACH (older, ledger_next_reservation, ledger, span) {
        is_reissued |= older->reservation.has_hole;
        if (older->range.start == span.start ||
            (older->range.start > span.start && older->range.end <= span.end))
            ledger_remove_reservation(ledger, older);
    }
    if (entry) {
        ledger_add_reservation(ledger, entry, call);
        entry->reservation.is_reissued = is_reissued;
    }
}

static void settle_create(struct ledger *ledger, const struct call *call,
                          struct ledger_entry *entry)
{
    struct ledger_entry *stale = ledger_physical(ledger, call->physical);
    if (stale)
        ledger_remove_physical(ledger, stale);
    if (entry)
        ledger_add_physical(ledger, entry, call);
}

/* Whether the driver has kept a Map that failed. The fix leaves none of its own pieces behind. */
static bool failed_at_residency(const struct call *call, const struct view *view)
{
    return view->physical.seq && !view->physical.on_host && !call->after_teardown &&
           !call->plan.by_pieces && result_is_of_residency(call->result) &&
           (!call->has_looked || call->seen_size);
}

static void settle_map(struct ledger *ledger, const struct call *call, const struct view *view)
{
    const bool is_kept = call_succeeded(call) || failed_at_residency(call, view);
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, call_span(call, 1)) {
        /* No driver takes two maps with one start, so if it keeps this one the other is gone. */
        if (map->extent.address != call->address)
            continue;
        if ((map->extent.seq == call->seq) != is_kept) {
            ledger_remove_map(ledger, map);
        } else if (is_kept) {
            map->extent.failed = !call_succeeded(call);
            map->map.reservation->reservation.access = call->access;
        }
    }
}

/* From its first map on, an object's pieces hold the bytes. */
static void settle_mapped_object(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    struct call *call = &step->call;
    struct ledger_entry *physical = ledger_physical(ledger, call->physical);
    if (!physical)
        return;
    physical->extent.was_mapped = true;
    if (call->plan.by_pieces) {
        physical->physical.pieces = step->pieces;
        call->added_bytes = ledger_extend_physical(ledger, physical, call->created_bytes);
    }
}

static void settle_unmap(struct ledger *ledger, const struct call *call, const struct view *view)
{
    const struct span span = view_unmapped_span(view, call);
    const bool takes_range = !driver_has(call->driver, UNMAPS_FIRST_ONLY) || call->plan.by_pieces;
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span)
        if (takes_range ? extent_is_inside(&map->extent, span)
                        : map->extent.address == span.start && view_is_reserved(view, call))
            unmap(ledger, map);
}

static void settle_access(struct ledger *ledger, const struct call *call, const struct view *view)
{
    const enum remap remap = view_remap(view, call);
    struct ledger_entry *reserved = ledger_reservation_at(ledger, call_span(call, 1));
    if (reserved)
        reserved->reservation.access = call->access;
    if (remap == REMAP_HARMLESS)
        return;

    const struct span span = call_span(call, call->size);
    const bool loses_others = !driver_has(call->driver, UNMAPS_FIRST_ONLY) && !call->plan.by_pieces;
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span) {
        const bool is_first = map->extent.seq == view->overlapped.seq;
        if (is_first && remap != REMAP_LOSES_HOST_MAP) {
            map->extent.has_offset = false;
        } else if (is_first || (loses_others && extent_is_inside(&map->extent, span))) {
            unmap(ledger, map);
        }
    }
}

static void settle_free(struct ledger *ledger, const struct call *call)
{
    LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, call_span(call, 1))
        if (entry->extent.seq == call->origin_seq && entry->extent.address == call->address)
            ledger_remove_reservation(ledger, entry);
    ledger_note_ending(ledger, (struct ending){call->seq, call->address, max_u64(call->size, 1)});
}

static void settle_destroy(struct ledger *ledger, const struct call *call)
{
    struct ledger_entry *physical = ledger_physical(ledger, call->physical);
    if (physical && physical->extent.seq == call->origin_seq)
        ledger_remove_physical(ledger, physical);
    if (call->origin_seq)
        ledger_note_ending(ledger, (struct ending){call->seq, (uintptr_t)call->physical, 0});
}

void settle_call(struct step *step)
{
    struct ledger *ledger = &step->core->ledger;
    const struct call *call = &step->call;
    const struct view *view = &step->view;
    struct ledger_entry *entry = step->entry;
    const bool passed = call_succeeded(call);
    if (passed && call_is(call->id, ON(RESERVE) | ON(CREATE))) {
        (call->id == CALL_RESERVE ? settle_reserve : settle_create)(ledger, call, entry);
        return;
    }
    if (entry)
        heap_free(entry);
    if (passed && call->id == CALL_MAP)
        settle_mapped_object(step);

    /* What is given back after the loader's teardown is no longer held, whatever the result. An
     * Unmap that returns UNKNOWN has failed to unbind, but has erased its maps. */
    const bool is_done = passed || call->after_teardown;
    if (call->id == CALL_MAP)
        settle_map(ledger, call, view);
    else if (call->id == CALL_UNMAP && (is_done || call->result == ZE_RESULT_ERROR_UNKNOWN))
        settle_unmap(ledger, call, view);
    else if (call->id == CALL_FREE && is_done)
        settle_free(ledger, call);
    else if (call->id == CALL_DESTROY && is_done)
        settle_destroy(ledger, call);
    else if (call->id == CALL_SET_ACCESS && passed)
        settle_access(ledger, call, view);
}
