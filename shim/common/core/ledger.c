/* Finds, adds and removes the entries of the ledger. */
#include "common/core/ledger.h"
#include "common/base/heap.h"

_Static_assert(sizeof(struct ledger_entry) + 2 * sizeof(size_t) <= 256, "the promised footprint");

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

struct ledger_entry *ledger_next_fixed_map(const struct ledger *ledger,
                                           const struct ledger_entry *after, struct span span)
{
    for (char *node;
         (node = interval_next(&ledger->fixed_maps, after ? &after->map.fixed_range : NULL,
                               span.start, span.end));) {
        struct ledger_entry *map = (void *)(node - offsetof(struct ledger_entry, map.fixed_range));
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

struct spare_count {
    struct interval size;
    int64_t count;
};

static void count_spare(struct ledger *ledger, size_t size, int change)
{
    struct spare_count *spare =
        interval_find_or_add(&ledger->spare_reservations, size, sizeof *spare);
    if (spare && (spare->count += change) == 0)
        interval_delete(&ledger->spare_reservations, spare);
}

static void count_if_spare(struct ledger *ledger, const struct ledger_entry *reservation,
                           int change)
{
    if (reservation->reservation.is_odd && reservation->reservation.maps.count == 0)
        count_spare(ledger, reservation->extent.size, change);
}

static void set_waiting(struct ledger *ledger, struct ledger_entry *physical, bool is_unmapped)
{
    const bool waits =
        is_unmapped && extent_padding(&physical->extent) && !physical_is_split(physical);
    if (waits != physical->physical.awaits_map)
        count_spare(ledger, physical->extent.size, waits ? -1 : 1);
    physical->physical.awaits_map = waits;
}

bool ledger_has_reservation_for(const struct ledger *ledger, size_t size)
{
    const struct spare_count *spare = interval_at(&ledger->spare_reservations, size);
    return spare && spare->count > 0;
}

static void enter(struct interval_tree *tree, struct ledger_entry *entry, const struct call *call,
                  uint64_t start, uint64_t length)
{
    entry->extent = (struct extent){.seq = call->seq,
                                    .address = call->address,
                                    .size = call->size,
                                    .sent_size = call->plan.sent_size,
                                    .on_host = call->host_memory,
                                    .has_offset = call->offset != 0,
                                    .is_import = call->is_import,
                                    .is_shared = call->has_extension || call->host_memory};
    interval_insert(tree, &entry->range, start, max_u64(length, 1));
}

static struct charge charge_for(struct ledger *ledger, const struct call *call)
{
    const uint64_t key = call->is_import ? ACCOUNT_IMPORTS : accounts_key(call, call->host_memory);
    return account_charge(accounts_open(&ledger->accounts, key), call->maker, call->plan.sent_size,
                          call->size, max_u64(round_up(call->size, call->pages.large), call->size));
}

void ledger_add_reservation(struct ledger *ledger, struct ledger_entry *entry,
                            const struct call *call)
{
    enter(&ledger->reservations, entry, call, call->address, call->plan.sent_size);
    entry->reservation =
        (__typeof__(entry->reservation)){.charge = charge_for(ledger, call),
                                         .order = ++ledger->reservations_entered,
                                         .driver_version = call->driver_version,
                                         .is_odd = !is_multiple(call->size, call->page_size)};
    ledger->held.reservations++;
    ledger->held.reserved_bytes += call->plan.sent_size;
    count_if_spare(ledger, entry, 1);
}

void ledger_add_physical(struct ledger *ledger, struct ledger_entry *entry, const struct call *call)
{
    enter(&ledger->physicals, entry, call, (uintptr_t)call->physical, 1);
    entry->physical = (__typeof__(entry->physical)){
        .charge = charge_for(ledger, call), .device = call->host_memory ? NULL : call->device};
    ledger->held.physicals++;
    ledger->held.physical_bytes += call->plan.sent_size;
    ledger->held.physical_padding += entry->physical.charge.padding;
    set_waiting(ledger, entry, true);
}

size_t ledger_extend_physical(struct ledger *ledger, struct ledger_entry *physical, size_t bytes)
{
    struct charge *charge = &physical->physical.charge;
    const uint64_t padding = charge->padding;
    account_recharge(charge, charge->bytes + bytes, physical->extent.size);
    ledger->held.physical_bytes += bytes;
    ledger->held.physical_padding += charge->padding - padding;
    return charge->padding - padding;
}

void ledger_add_map(struct ledger *ledger, struct ledger_entry *entry, const struct call *call,
                    const struct cut *cut, struct ledger_entry *reservation)
{
    struct ledger_entry *physical = ledger_physical(ledger, call->physical);
    const bool on_host = physical && physical->extent.on_host;
    const size_t whole =
        physical && !on_host && !cut && driver_has(call->driver, BINDS_WHOLE_OBJECT)
            ? physical->extent.sent_size
            : 0;
    count_if_spare(ledger, reservation, -1);
    enter(&reservation->reservation.maps, entry, call, call->address,
          max_u64(call->plan.sent_size, whole));
    entry->extent.on_host = on_host;
    entry->extent.is_shared =
        !physical || physical->extent.is_shared || physical->extent.size != call->size;
    entry->map.reservation = reservation;
    entry->map.physical = physical;
    entry->map.cut = cut ? *cut : (struct cut){.of[PIECE_BODY] = call->plan.sent_size};
    entry->map.is_fixed = cut || call_is_rewritten(call);
    ledger->held.maps++;
    if (entry->map.is_fixed)
        interval_insert(&ledger->fixed_maps, &entry->map.fixed_range, call->address,
                        call->plan.sent_size);
    if (physical) {
        LIST_INSERT_HEAD(&physical->physical.maps, entry, map.siblings);
        set_waiting(ledger, physical, false);
    }
}

void ledger_remove_map(struct ledger *ledger, struct ledger_entry *map)
{
    struct ledger_entry *reservation = map->map.reservation;
    ledger->held.maps--;
    if (map->map.physical) {
        LIST_REMOVE(map, map.siblings);
        set_waiting(ledger, map->map.physical, true);
    }
    if (map->map.is_fixed)
        interval_remove(&ledger->fixed_maps, &map->map.fixed_range);
    interval_delete(&reservation->reservation.maps, map);
    count_if_spare(ledger, reservation, 1);
}

void ledger_remove_reservation(struct ledger *ledger, struct ledger_entry *reservation)
{
    for (struct ledger_entry *map;
         (map = interval_following(&reservation->reservation.maps, NULL));)
        ledger_remove_map(ledger, map);
    count_if_spare(ledger, reservation, -1);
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
    set_waiting(ledger, physical, false);
    ledger->held.physicals--;
    ledger->held.physical_bytes -= physical->physical.charge.bytes;
    ledger->held.physical_padding -= physical->physical.charge.padding;
    account_refund(&physical->physical.charge);
    interval_delete(&ledger->physicals, physical);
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
    interval_clear(&ledger->physicals, heap_free);
    interval_clear(&ledger->allocations, heap_free);
    INTERVAL_FOR_ALL (struct account, account, &ledger->accounts)
        interval_clear(&account->sites, heap_free);
    interval_clear(&ledger->accounts, heap_free);
    interval_clear(&ledger->spare_reservations, heap_free);
    *ledger = (struct ledger){0};
}
