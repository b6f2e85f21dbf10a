#include "ledger.h"

#include "util/interval.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

struct ledger_entry {
    struct interval range; /* as sent; a physical object's is its handle */
    struct extent extent;
    union {
        struct interval_tree maps; /* of a reservation */
        struct {
            LIST_HEAD(, ledger_entry) maps;
            ze_device_handle_t device;
            bool on_host;
        } physical;
        struct {
            struct ledger_entry *reservation;
            LIST_ENTRY(ledger_entry) siblings; /* unlinked, with a NULL le_prev, once orphaned */
        } map;
    };
};

_Static_assert(sizeof(struct ledger_entry) + 2 * sizeof(size_t) <= 256, "the promised footprint");

static struct interval_tree reservations;
static struct interval_tree physicals;
static struct extent recent_frees[64];
static size_t free_count;
static atomic_bool ran_out;

struct ledger_entry *ledger_prepare(enum call_id id)
{
    if (id != CALL_RESERVE && id != CALL_CREATE && id != CALL_MAP)
        return NULL;
    struct ledger_entry *entry = malloc(sizeof *entry);
    if (entry)
        *entry = (struct ledger_entry){0};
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
    return interval_at(&physicals, (uintptr_t)handle);
}

ze_device_handle_t ledger_device_of(ze_physical_mem_handle_t physical)
{
    const struct ledger_entry *entry = find_physical(physical);
    return entry && !entry->physical.on_host ? entry->physical.device : NULL;
}

/* The map beyond `after` that meets [start, end), padding included, in whichever reservation. */
static struct ledger_entry *next_map(const struct ledger_entry *after, uint64_t start, uint64_t end)
{
    const struct ledger_entry *reservation =
        after ? after->map.reservation : interval_next(&reservations, NULL, start, end);
    for (; reservation; reservation = interval_next(&reservations, reservation, start, end)) {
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

    const struct ledger_entry *reservation = interval_holding(&reservations, call->address);
    if (reservation)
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
    interval_remove(&reservations, &reservation->range);
    interval_clear(&reservation->maps, release_map);
    free(reservation);
}

/* Its maps stay, as they do in the driver. */
static void remove_physical(struct ledger_entry *physical)
{
    for (struct ledger_entry *map = LIST_FIRST(&physical->physical.maps); map;
         map = LIST_NEXT(map, map.siblings))
        map->map.siblings.le_prev = NULL;
    interval_remove(&physicals, &physical->range);
    free(physical);
}

/* Of the maps that start at `address`, removes the one made by call `seq`, or all the others. */
static void remove_maps_at(uintptr_t address, uint64_t seq, bool others)
{
    const struct ledger_entry *reservation = interval_holding(&reservations, address);
    if (!reservation)
        return;
    INTERVAL_FOR_EACH (struct ledger_entry, map, &reservation->maps, address, address + 1)
        if (map->extent.address == address && (map->extent.seq != seq) == others)
            remove_map(map);
}

void ledger_drop_map(const struct extent *map)
{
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

static struct ledger_entry *enter(struct interval_tree *tree, uint64_t start, uint64_t length,
                                  const struct call *call, struct ledger_entry **spare)
{
    struct ledger_entry *entry = *spare;
    *spare = NULL;
    entry->extent = (struct extent){call->seq, call->address, call->size, call->plan.sent_size};
    interval_insert(tree, &entry->range, start, length);
    return entry;
}

void ledger_claim(const struct call *call, struct ledger_entry **entry)
{
    if (call->id != CALL_MAP || !*entry || call->plan.withheld || call->size == 0)
        return;
    struct ledger_entry *reservation = interval_holding(&reservations, call->address);
    if (!reservation)
        return;
    struct ledger_entry *map =
        enter(&reservation->maps, call->address, call->plan.sent_size, call, entry);
    map->map.reservation = reservation;
    struct ledger_entry *physical = find_physical(call->physical);
    if (physical)
        LIST_INSERT_HEAD(&physical->physical.maps, map, map.siblings);
}

static void settle_reserve(const struct call *call, struct ledger_entry **entry)
{
    const uint64_t length = max_u64(call->plan.sent_size, 1);
    const uint64_t end = add_saturating(call->address, length);
    INTERVAL_FOR_EACH (struct ledger_entry, stale, &reservations, call->address, end)
        remove_reservation(stale);
    if (*entry)
        enter(&reservations, call->address, length, call, entry);
}

static void settle_create(const struct call *call, struct ledger_entry **entry)
{
    struct ledger_entry *stale = find_physical(call->physical);
    if (stale)
        remove_physical(stale);
    if (!*entry)
        return;
    struct ledger_entry *physical = enter(&physicals, (uintptr_t)call->physical, 1, call, entry);
    physical->physical.device = call->device;
    physical->physical.on_host = call->host_memory;
}

static void settle_free(const struct call *call, const struct ledger_view *view)
{
    struct ledger_entry *reservation = interval_at(&reservations, call->address);
    if (reservation && reservation->extent.seq == view->reservation.seq)
        remove_reservation(reservation);
    recent_frees[free_count++ % COUNT_OF(recent_frees)] =
        (struct extent){call->seq, call->address, call->size, call->plan.sent_size};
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
