#include "ledger_entry.h"

#include <stdatomic.h>
#include <stdlib.h>

struct interval_tree ledger_reservations;
struct interval_tree ledger_physicals;
static struct extent recent_frees[64];
static size_t free_count;
static uint64_t reservations_entered;
static atomic_bool ran_out;

struct ledger_entry *ledger_prepare(enum call_id id)
{
    if (id != CALL_RESERVE && id != CALL_CREATE && id != CALL_MAP)
        return NULL;
    struct ledger_entry *entry = malloc(sizeof *entry);
    if (entry)
        entry->map = (__typeof__(entry->map)){0};
    else
        ran_out = true;
    return entry;
}

bool ledger_just_ran_out(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    return ran_out && !atomic_flag_test_and_set(&told);
}

static struct ledger_entry *find_physical(ze_physical_mem_handle_t handle)
{
    return interval_at(&ledger_physicals, (uintptr_t)handle);
}

ze_device_handle_t ledger_device_of(ze_physical_mem_handle_t physical)
{
    const struct ledger_entry *entry = find_physical(physical);
    return entry && !entry->physical.on_host ? entry->physical.device : NULL;
}

/* Two may hold an address: one whose Free has yet to return, or one in which Intel's driver has
 * left a hole by unmapping host memory. The newest wins. */
static struct ledger_entry *reservation_at(uintptr_t address)
{
    struct ledger_entry *newest = NULL;
    INTERVAL_FOR_EACH (struct ledger_entry, entry, &ledger_reservations, address, address + 1)
        if (!newest || entry->order > newest->order)
            newest = entry;
    return newest;
}

/* The map beyond `after` that meets [start, end), padding included, in whichever reservation. */
static struct ledger_entry *next_map(const struct ledger_entry *after, uint64_t start, uint64_t end)
{
    const struct ledger_entry *reservation =
        after ? after->map.reservation : interval_next(&ledger_reservations, NULL, start, end);
    for (; reservation;
         reservation = interval_next(&ledger_reservations, reservation, start, end)) {
        struct ledger_entry *map = interval_next(&reservation->maps, after, start, end);
        if (map)
            return map;
        after = NULL;
    }
    return NULL;
}

static void keep_first(struct extent *kept, const struct extent *candidate)
{
    if (!kept->seq)
        *kept = *candidate;
}

static void look_at_range(uint64_t start, uint64_t end, struct ledger_view *view)
{
    for (const struct ledger_entry *entry = NULL; (entry = next_map(entry, start, end));) {
        const struct extent *map = &entry->extent;
        if (extent_padding(map) && extent_end(map) < end)
            keep_first(&view->padded, map);
        if (extent_end(map) <= start)
            continue;
        keep_first(&view->overlapped, map);
        if (map->address < start || extent_end(map) > end) {
            keep_first(&view->cut, map);
        } else {
            view->maps_inside++;
            view->padding_inside += extent_padding(map);
        }
    }
}

static void look_at_physical(ze_physical_mem_handle_t handle, struct ledger_view *view)
{
    const struct ledger_entry *entry = find_physical(handle);
    if (!entry)
        return;
    view->physical = entry->extent;
    view->physical_on_host = entry->physical.on_host;
    if (!LIST_EMPTY(&entry->physical.maps))
        view->physical_map = LIST_FIRST(&entry->physical.maps)->extent;
}

static void look_at_free(const struct ledger_entry *reservation, uintptr_t address,
                         struct ledger_view *view)
{
    if (reservation) {
        const struct ledger_entry *first = interval_following(&reservation->maps, NULL);
        view->maps_inside = reservation->maps.count;
        if (first)
            view->overlapped = first->extent;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(recent_frees); i++)
        if (recent_frees[i].address == address && recent_frees[i].seq > view->freed.seq)
            view->freed = recent_frees[i];
}

void ledger_look(const struct call *call, struct ledger_view *view)
{
    *view = (struct ledger_view){.complete = !ran_out};
    if (call->id == CALL_RESERVE || call->id == CALL_CREATE)
        return;
    if (call_has_physical(call))
        look_at_physical(call->physical, view);
    if (!call_has_address(call))
        return;

    const struct ledger_entry *reservation =
        call->id == CALL_FREE ? interval_at(&ledger_reservations, call->address) : NULL;
    if (reservation || (reservation = reservation_at(call->address)))
        view->reservation = reservation->extent;
    if (call->id == CALL_FREE)
        look_at_free(reservation, call->address, view);
    else
        look_at_range(call->address, call_end(call), view);

    if (call->id == CALL_MAP) {
        const struct ledger_entry *obstacle =
            next_map(NULL, call_end(call), add_saturating(call->address, call->legal_size));
        if (obstacle)
            view->obstacle = obstacle->extent;
    }
}

struct extent ledger_map_inside(uintptr_t start, uint64_t end)
{
    for (const struct ledger_entry *entry = NULL; (entry = next_map(entry, start, end));)
        if (entry->extent.address >= start && extent_end(&entry->extent) <= end)
            return entry->extent;
    return (struct extent){0};
}

static void release_map(void *node)
{
    struct ledger_entry *map = node;
    if (map->map.siblings.le_prev)
        LIST_REMOVE(map, map.siblings);
    free(map);
}

static void remove_map(struct ledger_entry *map)
{
    interval_remove(&map->map.reservation->maps, &map->range);
    release_map(map);
}

static void remove_reservation(struct ledger_entry *reservation)
{
    interval_remove(&ledger_reservations, &reservation->range);
    interval_clear(&reservation->maps, release_map);
    free(reservation);
}

/* Its maps stay, as they do in the driver. */
static void remove_physical(struct ledger_entry *physical)
{
    for (struct ledger_entry *map = LIST_FIRST(&physical->physical.maps); map;
         map = LIST_NEXT(map, map.siblings))
        map->map.siblings.le_prev = NULL;
    interval_remove(&ledger_physicals, &physical->range);
    free(physical);
}

/* Of the maps that start at `address`, removes the one made by call `seq`, or all the others. */
static void remove_maps_at(uintptr_t address, uint64_t seq, bool others)
{
    const struct ledger_entry *reservation = reservation_at(address);
    if (!reservation)
        return;
    INTERVAL_FOR_EACH (struct ledger_entry, map, &reservation->maps, address, address + 1)
        if (map->extent.address == address && (map->extent.seq != seq) == others)
            remove_map(map);
}

void ledger_drop_map(const struct extent *map)
{
    const struct ledger_entry *reservation = interval_holding(&ledger_reservations, map->address);
    struct ledger_entry *entry = reservation ? interval_at(&reservation->maps, map->address) : NULL;
    if (entry && entry->extent.seq == map->seq)
        remove_map(entry);
    else
        remove_maps_at(map->address, map->seq, false);
}

static void remove_maps_inside(uint64_t start, uint64_t end)
{
    for (struct ledger_entry *map = next_map(NULL, start, end), *next; map; map = next) {
        next = next_map(map, start, end);
        if (map->range.start >= start && map->range.end <= end)
            remove_map(map);
    }
}

static struct ledger_entry *take(const struct call *call, struct ledger_entry **spare)
{
    struct ledger_entry *entry = *spare;
    *spare = NULL;
    entry->extent = (struct extent){call->seq, call->address, call->size, call->plan.sent_size};
    return entry;
}

void ledger_claim(const struct call *call, struct ledger_entry **entry)
{
    if (call->id != CALL_MAP || !*entry || call->plan.withheld || call->size == 0)
        return;
    struct ledger_entry *reservation = reservation_at(call->address);
    if (reservation)
        ledger_add_map(take(call, entry), reservation, find_physical(call->physical));
}

static void evict_reservations(uintptr_t start, uint64_t length)
{
    const uint64_t end = add_saturating(start, length);
    INTERVAL_FOR_EACH (struct ledger_entry, stale, &ledger_reservations, start, end)
        if (stale->range.start == start || (stale->range.start > start && stale->range.end <= end))
            remove_reservation(stale);
}

void ledger_add_reservation(struct ledger_entry *entry)
{
    const uint64_t length = max_u64(entry->extent.sent_size, 1);
    evict_reservations(entry->extent.address, length);
    entry->order = ++reservations_entered;
    interval_insert(&ledger_reservations, &entry->range, entry->extent.address, length);
}

static void evict_physical(ze_physical_mem_handle_t handle)
{
    struct ledger_entry *stale = find_physical(handle);
    if (stale)
        remove_physical(stale);
}

void ledger_add_physical(struct ledger_entry *entry, ze_physical_mem_handle_t handle)
{
    evict_physical(handle);
    interval_insert(&ledger_physicals, &entry->range, (uintptr_t)handle, 1);
}

static void settle_reserve(const struct call *call, struct ledger_entry **entry)
{
    if (*entry)
        ledger_add_reservation(take(call, entry));
    else
        evict_reservations(call->address, call->plan.sent_size);
}

static void settle_create(const struct call *call, struct ledger_entry **entry)
{
    if (!*entry) {
        evict_physical(call->physical);
        return;
    }
    (*entry)->physical.device = call->device;
    (*entry)->physical.on_host = call->host_memory;
    ledger_add_physical(take(call, entry), call->physical);
}

void ledger_note_free(const struct extent *freed)
{
    recent_frees[free_count++ % COUNT_OF(recent_frees)] = *freed;
}

static void settle_free(const struct call *call, const struct ledger_view *view)
{
    struct ledger_entry *reservation = interval_at(&ledger_reservations, call->address);
    if (reservation && reservation->extent.seq == view->reservation.seq)
        remove_reservation(reservation);
    ledger_note_free(&(struct extent){call->seq, call->address, call->size, call->plan.sent_size});
}

static void settle_destroy(const struct call *call, const struct ledger_view *view)
{
    struct ledger_entry *physical = find_physical(call->physical);
    if (physical && physical->extent.seq == view->physical.seq)
        remove_physical(physical);
}

void ledger_settle(const struct call *call, const struct ledger_view *view,
                   struct ledger_entry **entry)
{
    /* No driver accepts two maps with one start, so success shows that the older one is gone. */
    if (call->id == CALL_MAP)
        remove_maps_at(call->address, call->seq, call_succeeded(call));
    if (!call_succeeded(call))
        return;
    if (call->id == CALL_RESERVE)
        settle_reserve(call, entry);
    else if (call->id == CALL_CREATE)
        settle_create(call, entry);
    else if (call->id == CALL_UNMAP && !call->plan.by_pieces)
        remove_maps_inside(call->address, call_end(call));
    else if (call->id == CALL_FREE)
        settle_free(call, view);
    else if (call->id == CALL_DESTROY)
        settle_destroy(call, view);
}
