#include "routine.h"

#include "contexts.h"
#include "intercept.h"
#include "ledger_entry.h"
#include "session.h"
#include "util/pages.h"

#include <errno.h>
#include <stdlib.h>

static inline bool is_open(void)
{
    return session_is_quiet && !calls_in_flight;
}

/* Around the driver, or our own question to it. */
#define IN_FLIGHT(id, call)                                                                        \
    do {                                                                                           \
        calls_in_flight = 1U << (id);                                                              \
        (call);                                                                                    \
        calls_in_flight = 0;                                                                       \
    } while (0)

/* The entry for a new object that needs no growth, else NULL. `device` may be NULL. */
static inline struct ledger_entry *prepare(const struct loader *loader, ze_context_handle_t context,
                                           ze_device_handle_t device, size_t size)
{
    const int caller_errno = errno;
    size_t page = 1;
    if (session_fix & FIX_GROW) {
        const struct page_source pages = {REAL(loader, zeVirtualMemQueryPageSize), context,
                                          device ? device : contexts_device(loader, context)};
        IN_FLIGHT(CALL_QUERY, page = pages_size_for(&pages, size));
    }
    struct ledger_entry *entry = is_multiple(size, page) ? ledger_prepare(CALL_CREATE) : NULL;
    errno = caller_errno;
    return entry;
}

static inline struct extent made(const void *address, size_t size)
{
    return (struct extent){session_next_seq(), (uintptr_t)address, size, size};
}

static inline struct routine sent(ze_result_t result)
{
    return (struct routine){result, true, 0};
}

/* Before glibc 2.33, free may change errno. */
static inline void release(struct ledger_entry *entry)
{
    const int saved_errno = errno;
    free(entry);
    errno = saved_errno;
}

struct routine routine_reserve(const struct loader *loader, ze_context_handle_t context,
                               const void *hint, size_t size, void **address)
{
    struct ledger_entry *entry = is_open() && address ? prepare(loader, context, NULL, size) : NULL;
    if (!entry)
        return NOT_ROUTINE;
    ze_result_t result;
    IN_FLIGHT(CALL_RESERVE,
              result = REAL(loader, zeVirtualMemReserve)(context, hint, size, address));
    if (result != ZE_RESULT_SUCCESS) {
        release(entry);
        return sent(result);
    }
    entry->extent = made(*address, size);
    state_lock();
    ledger_add_reservation(entry);
    state_unlock();
    return sent(result);
}

struct routine routine_create(const struct loader *loader, ze_context_handle_t context,
                              ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                              ze_physical_mem_handle_t *physical)
{
    /* With the fix off, one-byte-risk has to see it. */
    const bool may_be = is_open() && session_fix != FIX_OFF && device && physical && desc &&
                        !(desc->flags & PHYSICAL_MEMORY_ON_HOST);
    struct ledger_entry *entry = may_be ? prepare(loader, context, device, desc->size) : NULL;
    if (!entry)
        return NOT_ROUTINE;
    ze_result_t result;
    IN_FLIGHT(CALL_CREATE,
              result = REAL(loader, zePhysicalMemCreate)(context, device, desc, physical));
    if (result != ZE_RESULT_SUCCESS) {
        release(entry);
        return sent(result);
    }
    entry->extent = made(NULL, desc->size);
    entry->physical.device = device;
    state_lock();
    ledger_add_physical(entry, *physical);
    state_unlock();
    return sent(result);
}

static inline bool is_ungrown(const struct ledger_entry *entry, size_t size)
{
    return entry && entry->extent.size == size && entry->extent.sent_size == size;
}

/* The only interval in the tree that meets this range. */
static inline struct ledger_entry *alone_at(const struct interval_tree *tree, const void *address,
                                            size_t size)
{
    const uint64_t end = add_saturating((uintptr_t)address, size);
    struct ledger_entry *entry = interval_next(tree, NULL, (uintptr_t)address, end);
    return entry && (tree->count == 1 || !interval_next(tree, entry, (uintptr_t)address, end))
               ? entry
               : NULL;
}

/* Routine: the whole of an unmapped device object, whose size the driver has thus approved, into
 * a free part of a reservation. */
struct routine routine_map(const struct loader *loader, ze_context_handle_t context,
                           const void *address, size_t size, ze_physical_mem_handle_t physical,
                           size_t offset, ze_memory_access_attribute_t access)
{
    const int caller_errno = errno;
    struct ledger_entry *entry = is_open() && offset == 0 ? ledger_prepare(CALL_MAP) : NULL;
    errno = caller_errno;
    if (!entry)
        return NOT_ROUTINE;

    const uintptr_t start = (uintptr_t)address;
    const uint64_t end = add_saturating(start, size);
    state_lock();
    struct ledger_entry *reservation = alone_at(&ledger_reservations, address, size);
    struct ledger_entry *object = interval_at(&ledger_physicals, (uintptr_t)physical);
    const bool is_routine = reservation && start >= reservation->extent.address &&
                            end <= extent_end(&reservation->extent) && is_ungrown(object, size) &&
                            !object->physical.on_host && LIST_EMPTY(&object->physical.maps) &&
                            !interval_next(&reservation->maps, NULL, start, end);
    const struct extent map = is_routine ? made(address, size) : (struct extent){0};
    entry->extent = map;
    if (is_routine)
        ledger_add_map(entry, reservation, object);
    state_unlock();
    if (!is_routine) {
        release(entry);
        return NOT_ROUTINE;
    }

    ze_result_t result;
    IN_FLIGHT(CALL_MAP,
              result = REAL(loader, zeVirtualMemMap)(context, address, size, physical, 0, access));
    if (result != ZE_RESULT_SUCCESS) {
        state_lock();
        ledger_drop_map(&map);
        state_unlock();
    }
    return (struct routine){result, true, map.seq};
}

struct routine routine_unmap(const struct loader *loader, ze_context_handle_t context,
                             const void *address, size_t size)
{
    if (!is_open())
        return NOT_ROUTINE;
    state_lock();
    const struct ledger_entry *reservation = alone_at(&ledger_reservations, address, size);
    const struct ledger_entry *entry =
        reservation ? alone_at(&reservation->maps, address, size) : NULL;
    const struct extent map = is_ungrown(entry, size) ? entry->extent : (struct extent){0};
    state_unlock();
    if (!map.seq || map.address != (uintptr_t)address)
        return NOT_ROUTINE;

    ze_result_t result;
    IN_FLIGHT(CALL_UNMAP, result = REAL(loader, zeVirtualMemUnmap)(context, address, size));
    if (result == ZE_RESULT_SUCCESS) {
        session_uncounted_calls++;
        state_lock();
        ledger_drop_map(&map);
        state_unlock();
    }
    return sent(result);
}

/* Free and Destroy take their object out first, since the driver may reuse its name at once. */
struct routine routine_free(const struct loader *loader, ze_context_handle_t context,
                            const void *address, size_t size)
{
    if (!is_open())
        return NOT_ROUTINE;
    state_lock();
    struct ledger_entry *entry = interval_at(&ledger_reservations, (uintptr_t)address);
    const bool is_routine = is_ungrown(entry, size) && entry->maps.count == 0;
    const struct extent freed = is_routine ? made(address, size) : (struct extent){0};
    if (is_routine) {
        interval_remove(&ledger_reservations, &entry->range);
        ledger_note_free(&freed);
    }
    state_unlock();
    if (!is_routine)
        return NOT_ROUTINE;

    ze_result_t result;
    IN_FLIGHT(CALL_FREE, result = REAL(loader, zeVirtualMemFree)(context, address, size));
    if (result == ZE_RESULT_SUCCESS) {
        release(entry);
    } else {
        state_lock();
        ledger_add_reservation(entry);
        state_unlock();
    }
    return (struct routine){result, true, freed.seq};
}

struct routine routine_destroy(const struct loader *loader, ze_context_handle_t context,
                               ze_physical_mem_handle_t physical)
{
    if (!is_open())
        return NOT_ROUTINE;
    state_lock();
    struct ledger_entry *entry = interval_at(&ledger_physicals, (uintptr_t)physical);
    const bool is_routine = entry && LIST_EMPTY(&entry->physical.maps);
    if (is_routine)
        interval_remove(&ledger_physicals, &entry->range);
    state_unlock();
    if (!is_routine)
        return NOT_ROUTINE;

    ze_result_t result;
    IN_FLIGHT(CALL_DESTROY, result = REAL(loader, zePhysicalMemDestroy)(context, physical));
    if (result == ZE_RESULT_SUCCESS) {
        session_uncounted_calls++;
        release(entry);
    } else {
        state_lock();
        ledger_add_physical(entry, physical);
        state_unlock();
    }
    return sent(result);
}
