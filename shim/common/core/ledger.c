#include "common/core/ledger.h"

#include <stdlib.h>

_Static_assert(sizeof(struct ledger_entry) + 2 * sizeof(size_t) <= 256, "the promised footprint");

struct ledger_entry *ledger_next_reservation(const struct ledger *ledger,
                                             const struct ledger_entry *after, struct span span)
{
    for (struct ledger_entry *entry;
         (entry = interval_next(&ledger->reservations, after, span.start, span.end));
         after = entry) {
        const uint32_t version = entry->reservation.driver_version;
        if (version == span.driver_version || !version || !span.driver_version)
            return entry;
    }
    return NULL;
}

struct ledger_entry *ledger_next_map(const struct ledger *ledger, const struct ledger_entry *after,
                                     struct span span)
{
    const struct ledger_entry *holder =
        after ? after->map.reservation : ledger_next_reservation(ledger, NULL, span);
    for (; holder; holder = ledger_next_reservation(ledger, holder, span), after = NULL) {
        struct ledger_entry *map =
            interval_next(&holder->reservation.maps, after, span.start, span.end);
        if (map)
            return map;
    }
    return NULL;
}

struct ledger_entry *ledger_physical(const struct ledger *ledger, ze_physical_mem_handle_t handle)
{
    return interval_at(&ledger->physicals, (uintptr_t)handle);
}

/* Two may hold an address: one whose Free has yet to return, or one with a hole. The newest wins.
 */
struct ledger_entry *ledger_reservation_at(const struct ledger *ledger, struct span span)
{
    struct ledger_entry *newest = NULL;
    span.end = add_saturating(span.start, 1);
    LEDGER_FOR_EACH (entry, ledger_next_reservation, ledger, span)
        if (!newest || entry->reservation.order > newest->reservation.order)
            newest = entry;
    return newest;
}

struct ledger_entry *ledger_reservation_for(const struct ledger *ledger, size_t size)
{
    struct ledger_entry *entry = LIST_FIRST(&ledger->odd_reservations);
    while (entry && (entry->extent.size != size || entry->reservation.maps.count))
        entry = LIST_NEXT(entry, siblings);
    return entry;
}

struct ledger_entry *ledger_map_inside(const struct ledger *ledger, struct span span)
{
    struct ledger_entry *map = ledger_next_map(ledger, NULL, span);
    while (map && !extent_is_inside(&map->extent, span))
        map = ledger_next_map(ledger, map, span);
    return map;
}

struct ledger_entry *ledger_allocate(struct ledger *ledger)
{
    struct ledger_entry *entry = malloc(sizeof *entry);
    ledger->ran_out |= !entry;
    return entry;
}

static void enter(struct interval_tree *tree, struct ledger_entry *entry, const struct call *call,
                  uint64_t start, uint64_t length)
{
    entry->extent = (struct extent){.seq = call->seq,
                                    .address = call->address,
                                    .size = call->size,
                                    .sent_size = call->plan.sent_size,
                                    .on_host = call->host_memory,
                                    .has_offset = call->offset != 0};
    entry->siblings.le_prev = NULL;
    interval_insert(tree, &entry->range, start, max_u64(length, 1));
}

void ledger_add_reservation(struct ledger *ledger, struct ledger_entry *entry,
                            const struct call *call)
{
    enter(&ledger->reservations, entry, call, call->address, call->plan.sent_size);
    entry->reservation = (__typeof__(entry->reservation)){.order = ++ledger->reservations_entered,
                                                          .driver_version = call->driver_version};
    entry->charge = accounts_charge(&ledger->accounts, call);
    ledger->held.reservations++;
    ledger->held.reserved_bytes += call->plan.sent_size;
    if (!is_multiple(call->size, call->page_size))
        LIST_INSERT_HEAD(&ledger->odd_reservations, entry, siblings);
}

void ledger_add_physical(struct ledger *ledger, struct ledger_entry *entry, const struct call *call)
{
    enter(&ledger->physicals, entry, call, (uintptr_t)call->physical, 1);
    entry->physical =
        (__typeof__(entry->physical)){.device = call->host_memory ? NULL : call->device};
    entry->charge = accounts_charge(&ledger->accounts, call);
    ledger->held.physicals++;
    ledger->held.physical_bytes += call->plan.sent_size;
}

void ledger_add_map(struct ledger *ledger, struct ledger_entry *entry, const struct call *call,
                    struct ledger_entry *reservation)
{
    struct ledger_entry *physical = ledger_physical(ledger, call->physical);
    const bool on_host = physical && physical->extent.on_host;
    const size_t whole = physical && !on_host && driver_has(call->driver, BINDS_WHOLE_OBJECT)
                             ? physical->extent.sent_size
                             : 0;
    enter(&reservation->reservation.maps, entry, call, call->address,
          max_u64(call->plan.sent_size, whole));
    entry->extent.on_host = on_host;
    entry->map.reservation = reservation;
    ledger->held.maps++;
    ledger->padded_maps += call_is_rewritten(call);
    if (physical)
        LIST_INSERT_HEAD(&physical->physical.maps, entry, siblings);
}

static void remove_entry(struct interval_tree *tree, struct ledger_entry *entry)
{
    if (entry->siblings.le_prev)
        LIST_REMOVE(entry, siblings);
    interval_remove(tree, &entry->range);
    free(entry);
}

void ledger_remove_map(struct ledger *ledger, struct ledger_entry *map)
{
    ledger->held.maps--;
    ledger->padded_maps -= extent_padding(&map->extent) != 0;
    remove_entry(&map->map.reservation->reservation.maps, map);
}

void ledger_remove_reservation(struct ledger *ledger, struct ledger_entry *reservation)
{
    for (struct ledger_entry *map;
         (map = interval_following(&reservation->reservation.maps, NULL));)
        ledger_remove_map(ledger, map);
    ledger->held.reservations--;
    ledger->held.reserved_bytes -= reservation->extent.sent_size;
    accounts_refund(&reservation->charge, reservation->extent.size, reservation->extent.sent_size);
    remove_entry(&ledger->reservations, reservation);
}

void ledger_remove_physical(struct ledger *ledger, struct ledger_entry *physical)
{
    for (struct ledger_entry *map = LIST_FIRST(&physical->physical.maps); map;
         map = LIST_NEXT(map, siblings)) {
        map->siblings.le_prev = NULL;
        map->extent.is_orphan = true;
    }
    ledger->held.physicals--;
    ledger->held.physical_bytes -= physical->extent.sent_size;
    accounts_refund(&physical->charge, physical->extent.size, physical->extent.sent_size);
    remove_entry(&ledger->physicals, physical);
}

void ledger_note_ending(struct ledger *ledger, struct ending ending)
{
    ledger->endings[ledger->ending_count++ % COUNT_OF(ledger->endings)] = ending;
}

struct extent ledger_ending_of(const struct ledger *ledger, uintptr_t name, bool is_handle)
{
    struct extent latest = {0};
    for (size_t i = 0; i < COUNT_OF(ledger->endings); i++) {
        const struct ending *ending = &ledger->endings[i];
        if (ending->name == name && (ending->size == 0) == is_handle && ending->seq > latest.seq)
            latest = (struct extent){
                .seq = ending->seq, .address = is_handle ? 0 : name, .size = ending->size};
    }
    return latest;
}

void ledger_clear(struct ledger *ledger)
{
    for (struct ledger_entry *entry; (entry = interval_following(&ledger->reservations, NULL));)
        ledger_remove_reservation(ledger, entry);
    interval_clear(&ledger->physicals, free);
    interval_clear(&ledger->accounts, free);
    *ledger = (struct ledger){0};
}
