/* Finds, adds and removes the entries of the ledger. */
#include "common/ledger/ledger.h"
#include "common/base/heap.h"

_Static_assert(sizeof(struct ledger_entry) <= 256, "the promised footprint");

static bool is_of_driver(const struct ledger_entry *reservation, struct span span)
{
    const uint32_t version = reservation->reservation.driver_version;
    return version == span.driver_version || !version || !span.driver_version;
}

struct ledger_entry *ledger_next_reservation(const struct ledger *ledger,
                                             const struct ledger_entry *after, struct span span)
{
    for (struct ledger_entry *entry;
         (entry = interval_next(&ledger->reservations, after, span.start, span.end)); after = entry)
        if (is_of_driver(entry, span))
            return entry;
    return NULL;
}

struct ledger_entry *ledger_next_map(const struct ledger *ledger, const struct ledger_entry *after,
                                     struct span span)
{
    const struct ledger_entry *reserved =
        after ? after->map.reservation : ledger_next_reservation(ledger, NULL, span);
    for (; reserved; reserved = ledger_next_reservation(ledger, reserved, span), after = NULL) {
        struct ledger_entry *map =
            interval_next(&reserved->reservation.maps, after, span.start, span.end);
        if (map)
            return map;
    }
    return NULL;
}

struct ledger_entry *ledger_next_claim(const struct ledger *ledger,
                                       const struct ledger_entry *after, struct span span)
{
    for (char *node; (node = interval_next(&ledger->claims, after ? &after->map.claim : NULL,
                                           span.start, span.end));) {
        struct ledger_entry *map = (void *)(node - offsetof(struct ledger_entry, map.claim));
        if (is_of_driver(map->map.reservation, span))
            return map;
        after = map;
    }
    return NULL;
}

struct ledger_entry *ledger_physical(const struct ledger *ledger, ze_physical_mem_handle_t handle)
{
    return interval_at(&ledger->physicals, (uintptr_t)handle);
}

/* The newest wins: an older one there has a hole, or a Free that has yet to return. */
struct ledger_entry *ledger_reservation_at(const struct ledger *ledger, struct span span)
{
    struct ledger_entry *newest = NULL;
    span.end = add_saturating(span.start, 1);
    LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, span)
        if (!newest || entry->reservation.order > newest->reservation.order)
            newest = entry;
    return newest;
}

struct ledger_entry *ledger_map_made_by(const struct ledger *ledger, struct span span, uint64_t seq)
{
    span.end = add_saturating(span.start, 1);
    LEDGER_FOR_EACH (map, ledger_next_map, ledger, span)
        if (map->extent.seq == seq)
            return map;
    return NULL;
}

void ledger_add_reservation(struct ledger *ledger, struct ledger_entry *entry,
                            uint32_t driver_version, struct charge charge)
{
    const struct extent *extent = &entry->extent;
    interval_insert(&ledger->reservations, &entry->range, extent->address,
                    max_u64(extent->sent_size, 1));
    entry->reservation.charge = charge;
    entry->reservation.order = ++ledger->reservations_entered;
    entry->reservation.driver_version = driver_version;
    ledger->held.reservations++;
    ledger->held.reserved_bytes += extent->sent_size;
    ledger->totals.peak_reserved =
        max_u64(ledger->totals.peak_reserved, ledger->held.reserved_bytes);
}

static void hold_physical(struct ledger *ledger, uint64_t bytes, uint64_t padding)
{
    struct holdings *held = &ledger->held;
    held->physical_bytes += bytes;
    held->physical_padding += padding;
    ledger->totals.peak_physical = max_u64(ledger->totals.peak_physical, held->physical_bytes);
    ledger->totals.peak_added = max_u64(ledger->totals.peak_added, held->physical_padding);
}

void ledger_add_physical(struct ledger *ledger, struct ledger_entry *entry,
                         ze_physical_mem_handle_t handle, struct charge charge)
{
    interval_insert(&ledger->physicals, &entry->range, (uintptr_t)handle, 1);
    entry->physical.charge = charge;
    ledger->held.physicals++;
    hold_physical(ledger, charge.bytes, charge.padding);
}

void ledger_refund_physical(struct ledger *ledger, struct ledger_entry *physical)
{
    if (physical->physical.is_refunded)
        return;
    physical->physical.is_refunded = true;
    ledger->held.physical_bytes -= physical->physical.charge.bytes;
    ledger->held.physical_padding -= physical->physical.charge.padding;
    account_refund(&physical->physical.charge);
}

size_t ledger_recharge_physical(struct ledger *ledger, struct ledger_entry *physical, size_t more)
{
    ledger_refund_physical(ledger, physical);
    struct charge *charge = &physical->physical.charge;
    const struct charge before = *charge;
    *charge = account_charge(before.account, before.branch ? before.branch->frames : NULL,
                             before.bytes + more, physical->extent.size, before.rounded);
    physical->physical.is_refunded = false;
    hold_physical(ledger, charge->bytes, charge->padding);
    return charge->padding - before.padding;
}

void ledger_add_map(struct ledger *ledger, struct ledger_entry *entry,
                    struct ledger_entry *reservation, struct ledger_entry *physical,
                    size_t bound_size)
{
    interval_insert(&reservation->reservation.maps, &entry->range, entry->extent.address,
                    bound_size);
    entry->map.reservation = reservation;
    entry->map.physical = physical;
    if (physical)
        LIST_INSERT_HEAD(&physical->physical.maps, entry, map.siblings);
    ledger->held.maps++;
}

void ledger_claim(struct ledger *ledger, struct ledger_entry *map, struct span span)
{
    if (map->map.has_claim) {
        span.start = min_u64(span.start, map->map.claim.start);
        span.end = max_u64(span.end, map->map.claim.end);
        interval_remove(&ledger->claims, &map->map.claim);
    }
    interval_insert(&ledger->claims, &map->map.claim, span.start, span.end - span.start);
    map->map.has_claim = true;
}

void ledger_grow_map(struct ledger *ledger, struct ledger_entry *map, size_t sent_size)
{
    struct interval_tree *maps = &map->map.reservation->reservation.maps;
    const uint64_t bound_size = max_u64(sent_size, map->range.end - map->range.start);
    map->extent.sent_size = sent_size;
    interval_remove(maps, &map->range);
    interval_insert(maps, &map->range, map->extent.address, bound_size);
    ledger_claim(ledger, map, span_of(0, map->extent.address, sent_size));
}

void ledger_remove_map(struct ledger *ledger, struct ledger_entry *map)
{
    ledger->held.maps--;
    if (map->map.physical)
        LIST_REMOVE(map, map.siblings);
    if (map->map.has_claim)
        interval_remove(&ledger->claims, &map->map.claim);
    interval_delete(&map->map.reservation->reservation.maps, map);
}

void ledger_remove_reservation(struct ledger *ledger, struct ledger_entry *reservation)
{
    for (struct ledger_entry *map;
         (map = interval_following(&reservation->reservation.maps, NULL));)
        ledger_remove_map(ledger, map);
    if (reservation->reservation.has_hole)
        holes_fill(&ledger->holes,
                   span_of(0, reservation->extent.address, reservation->extent.sent_size));
    ledger->held.reservations--;
    ledger->held.reserved_bytes -= reservation->extent.sent_size;
    account_refund(&reservation->reservation.charge);
    interval_delete(&ledger->reservations, reservation);
}

void ledger_remove_physical(struct ledger *ledger, struct ledger_entry *physical)
{
    for (struct ledger_entry *map = LIST_FIRST(&physical->physical.maps); map;
         map = LIST_NEXT(map, map.siblings)) {
        map->map.physical = NULL;
        map->extent.is_orphan = true;
    }
    ledger->held.physicals--;
    ledger_refund_physical(ledger, physical);
    interval_delete(&ledger->physicals, physical);
}

void ledger_clear(struct ledger *ledger)
{
    for (struct ledger_entry *entry; (entry = interval_following(&ledger->reservations, NULL));)
        ledger_remove_reservation(ledger, entry);
    interval_clear(&ledger->physicals, heap_free);
    holes_fill(&ledger->holes, span_of(0, 0, UINT64_MAX));
    allocations_clear(&ledger->allocations);
    accounts_clear(&ledger->accounts);
    memset(ledger, 0, sizeof *ledger);
}
