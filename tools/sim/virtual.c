/* Reservations and maps. Arguments are checked in the order in which Intel's driver checks them,
 * since the first fault decides the result. */
#include "sim/virtual.h"

#include "common/base/interval.h"
#include "common/base/numbers.h"
#include "sim/backing.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/physical.h"
#include "sim/profile.h"
#include "sim/say.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HOST_ADDRESS_LIMIT ((uintptr_t)1 << 47)
#define HIGH_ADDRESS_START ((uintptr_t)0xff << 56)

struct reservation {
    struct interval range;
    void *host_range; /* NULL above the host's addresses, where only commands reach the bytes */
    size_t host_size;
    size_t asked_size;
    ze_memory_access_attribute_t access; /* one for the whole reservation, as Intel has it */
    struct interval_tree maps;
    size_t forbidding_maps; /* those that forbid writes */
};

struct map {
    struct interval range;
    struct physical *physical;
    char *bytes; /* NULL if the driver has recorded the map without binding it */
    size_t bound;
    ze_memory_access_attribute_t access;
    bool forbids_writes; /* as the program asked, whatever this release made of that */
};

static struct interval_tree reservations;

ENTRY(ze_virtual_mem, QueryPageSize, ze_context_handle_t context, ze_device_handle_t device,
      size_t size, size_t *page_size)
{
    if (!context || !device)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    if (!page_size)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    *page_size = profile_page_size(size);
    return ZE_RESULT_SUCCESS;
}

/* From 24.45 the driver asks the kernel for this much at the hint, and rounds the address up. */
static bool takes_hint(struct reservation *reservation, uintptr_t hint, size_t size)
{
    reservation->host_size = round_up(size, LARGE_PAGE) + LARGE_PAGE;
    reservation->host_range = backing_map_nothing_if_free((void *)hint, reservation->host_size);
    return reservation->host_range != NULL;
}

/* An address as aligned as the driver promises and no more, so that luck hides no bug. */
static uintptr_t place(struct reservation *reservation, uintptr_t hint, size_t size)
{
    const size_t alignment = release_has(RESERVES_CPU_PAGES) ? LARGE_PAGE : profile_page_size(size);
    if (hint >= HOST_ADDRESS_LIMIT && profile->card->has_high_addresses) {
        uint64_t start = HIGH_ADDRESS_START;
        INTERVAL_FOR_EACH (struct reservation, other, &reservations, start, UINT64_MAX)
            start = round_up(other->range.end, alignment);
        return size < UINT64_MAX - start ? start : 0;
    }
    if (size >= HOST_ADDRESS_LIMIT)
        return 0;
    if (hint && release_has(RESERVES_CPU_PAGES) && takes_hint(reservation, hint, size))
        return round_up((uintptr_t)reservation->host_range, LARGE_PAGE);
    reservation->host_size = size + 3 * alignment;
    reservation->host_range = backing_map_nothing(NULL, reservation->host_size);
    const uintptr_t start = (uintptr_t)reservation->host_range;
    return start ? round_up(start, alignment) | alignment : 0;
}

ENTRY(ze_virtual_mem, Reserve, ze_context_handle_t context, const void *hint, size_t size,
      void **address)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    if (!address)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    sim_receive(hint, size);
    const bool by_cpu_pages = release_has(RESERVES_CPU_PAGES);
    if (by_cpu_pages ? size % CPU_PAGE_SIZE != 0 : !size_fits_its_page(size))
        return sim_unlock(ZE_RESULT_ERROR_UNSUPPORTED_SIZE);

    struct reservation *reservation = calloc(1, sizeof *reservation);
    /* What the rounding bug lets through, the heap rounds. */
    const size_t taken = by_cpu_pages ? size : round_up(size, profile_page_size(size));
    const uintptr_t start = reservation ? place(reservation, (uintptr_t)hint, taken) : 0;
    if (!start) {
        free(reservation);
        return sim_unlock(by_cpu_pages ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                       : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    }
    interval_insert(&reservations, &reservation->range, start, taken);
    reservation->asked_size = size;
    sim_state.reservations++;
    *address = (void *)start;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static struct reservation *reservation_around(uintptr_t start, size_t size)
{
    struct reservation *reservation = interval_at(&reservations, start);
    if (!reservation)
        reservation = interval_holding(&reservations, size ? start : start - 1);
    return reservation && size <= reservation->range.end - start ? reservation : NULL;
}

static void give_access(struct map *map, ze_memory_access_attribute_t access)
{
    const uint64_t size = map->range.end - map->range.start;
    sim_state.read_only_bytes -= map->access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY ? size : 0;
    sim_state.read_only_bytes += access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY ? size : 0;
    map->access = access;
}

static void forbid_writes(struct reservation *reservation, struct map *map, bool forbids)
{
    if (map->forbids_writes == forbids)
        return;
    if (map->bytes)
        mprotect(map->bytes, map->bound, forbids ? PROT_READ : PROT_READ | PROT_WRITE);
    map->forbids_writes = forbids;
    if (forbids)
        reservation->forbidding_maps++;
    else
        reservation->forbidding_maps--;
}

/* A map that is read-only in part can be written anywhere. */
static void forbid_writes_in(struct reservation *reservation, uintptr_t start, uintptr_t end,
                             bool forbids)
{
    if (reservation->forbidding_maps == (forbids ? reservation->maps.count : 0))
        return;
    INTERVAL_FOR_EACH (struct map, map, &reservation->maps, start, end) {
        const bool is_covered = map->range.start >= start && map->range.end <= end;
        if (is_covered || !forbids)
            forbid_writes(reservation, map, forbids);
    }
}

static void remove_map(struct reservation *reservation, struct map *map)
{
    give_access(map, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE);
    forbid_writes(reservation, map, false);
    if ((uintptr_t)map->bytes == map->range.start)
        backing_map_nothing(map->bytes, map->bound);
    else if (map->bytes)
        munmap(map->bytes, map->bound);
    physical_drop_map(map->physical);
    sim_state.maps--;
    interval_delete(&reservation->maps, map);
}

ENTRY(ze_virtual_mem, Free, ze_context_handle_t context, const void *address, size_t size)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    sim_receive(address, size);
    struct reservation *reservation = interval_at(&reservations, (uintptr_t)address);
    if (!reservation || reservation->asked_size != size)
        return sim_unlock(ZE_RESULT_ERROR_INVALID_ARGUMENT);
    INTERVAL_FOR_EACH (struct map, map, &reservation->maps, 0, UINT64_MAX)
        remove_map(reservation, map);
    /* The rest of a kernel that lost the device may still run, and must not meet the host's heap.
     */
    if (reservation->host_range && !sim_device_is_lost())
        munmap(reservation->host_range, reservation->host_size);
    sim_state.reservations--;
    interval_delete(&reservations, reservation);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t check_range(uintptr_t start, size_t size)
{
    if (!size_fits_its_page(size))
        return release_has(CHECKS_RANGES) ? ZE_RESULT_ERROR_UNSUPPORTED_SIZE
                                          : ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    if (release_has(CHECKS_RANGES) && start % profile_page_size(size) != 0)
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t check_source(const struct physical *physical, size_t offset, size_t size)
{
    if (release_has(CHECKS_RANGES) && offset) {
        if (!size_fits_its_page(offset))
            return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
        if (add_saturating(offset, size) > physical->backing.size)
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    }
    if (physical->device && physical->map_count && release_has(CHECKS_RANGES) &&
        !release_has(MAPS_MANY_TIMES))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t bind(struct reservation *reservation, uintptr_t start, size_t size,
                        struct physical *physical, size_t offset)
{
    /* Older drivers drop the offset. Of device memory they bind the whole object, and only once. */
    const bool is_old = !release_has(CHECKS_RANGES);
    const size_t bound = is_old && physical->device
                             ? min_u64(physical->backing.size, reservation->range.end - start)
                             : size;
    const bool is_second = is_old && physical->device && physical->map_count;
    const bool in_place = reservation->host_range && start % CPU_PAGE_SIZE == 0;
    struct map *map = malloc(sizeof *map);
    char *bytes = map && !is_second && bound <= physical->backing.size
                      ? backing_map(&physical->backing, is_old ? 0 : offset, bound,
                                    in_place ? (void *)start : NULL)
                      : NULL;
    /* A map of device memory is recorded before it is bound, and stays if that fails. */
    if (!map || (!bytes && (!physical->device || release_has(UNDOES_FAILED_MAP)))) {
        free(map);
        return physical->device ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                                : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }

    sim_state.overlaps += interval_next(&reservation->maps, NULL, start, start + size) != NULL;
    *map = (struct map){.physical = physical, .bytes = bytes, .bound = bound};
    interval_insert(&reservation->maps, &map->range, start, size);
    give_access(map, reservation->access);
    forbid_writes(reservation, map, map->access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
    physical->map_count++;
    sim_state.maps++;
    return bytes || is_second ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

static ze_result_t map_locked(uintptr_t start, size_t size, struct physical *physical,
                              size_t offset, ze_memory_access_attribute_t access)
{
    if (!physical)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    ze_result_t result = check_range(start, size);
    if (result != ZE_RESULT_SUCCESS ||
        (result = check_source(physical, offset, size)) != ZE_RESULT_SUCCESS)
        return result;
    struct reservation *reservation = reservation_around(start, size);
    if (!reservation)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (access > ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
        return ZE_RESULT_ERROR_INVALID_ENUMERATION;
    reservation->access = access;
    if (interval_at(&reservation->maps, start))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return bind(reservation, start, size, physical, offset);
}

ENTRY(ze_virtual_mem, Map, ze_context_handle_t context, const void *address, size_t size,
      ze_physical_mem_handle_t handle, size_t offset, ze_memory_access_attribute_t access)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    const ze_result_t fault = sim_receive(address, size);
    if (fault && (fault != ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY || release_has(UNDOES_FAILED_MAP)))
        return sim_unlock(fault);
    const ze_result_t result =
        map_locked((uintptr_t)address, size, physical_find(handle), offset, access);
    return sim_unlock(result ? result : fault);
}

static void unbind(struct reservation *reservation, struct map *map)
{
    struct physical *physical = map->physical;
    if ((physical->destroyed && !release_has(SURVIVES_STALE_UNMAP)) || physical->lost_its_address) {
        sim_say("unmapping memory that has been freed, or was mapped twice; Intel's driver crashes "
                "here, too");
        abort();
    }
    physical->lost_its_address =
        physical->device && physical->map_count > 1 && !release_has(MAPS_MANY_TIMES);
    remove_map(reservation, map);
}

static ze_result_t unmap_locked(uintptr_t start, size_t size)
{
    if (!release_has(CHECKS_RANGES)) {
        if (release_has(CHECKS_UNMAP_SIZE) && !size_fits_its_page(size))
            return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
        struct reservation *reservation = reservation_around(start, size);
        struct map *first = reservation ? interval_at(&reservation->maps, start) : NULL;
        if (first)
            unbind(reservation, first);
        return ZE_RESULT_SUCCESS;
    }
    const ze_result_t result = check_range(start, size);
    const uint64_t end = result == ZE_RESULT_SUCCESS ? add_saturating(start, size) : start;
    INTERVAL_FOR_EACH (struct reservation, reservation, &reservations, start, end)
        INTERVAL_FOR_EACH (struct map, map, &reservation->maps, start, end)
            if (map->range.start >= start && map->range.end <= end)
                unbind(reservation, map);
    return result;
}

ENTRY(ze_virtual_mem, Unmap, ze_context_handle_t context, const void *address, size_t size)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    const ze_result_t fault = sim_receive(address, size);
    const ze_result_t result =
        fault && fault != ZE_RESULT_ERROR_UNKNOWN ? fault : unmap_locked((uintptr_t)address, size);
    return sim_unlock(result ? result : fault);
}

ENTRY(ze_virtual_mem, SetAccessAttribute, ze_context_handle_t context, const void *address,
      size_t size, ze_memory_access_attribute_t access)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    const ze_result_t fault = sim_receive(address, size);
    const uintptr_t start = (uintptr_t)address;
    struct reservation *reservation = reservation_around(start, size);
    if (fault || !reservation)
        return sim_unlock(fault ? fault : ZE_RESULT_ERROR_INVALID_ARGUMENT);
    if (access > ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
        return sim_unlock(ZE_RESULT_ERROR_INVALID_ENUMERATION);

    forbid_writes_in(reservation, start, start + size,
                     access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY);
    if (release_has(SETS_ACCESS_IN_PLACE))
        INTERVAL_FOR_EACH (struct map, each, &reservation->maps, start, start + size) {
            sim_state.rebinds += each->access != access;
            give_access(each, access);
        }
    const bool changes = reservation->access != access;
    reservation->access = access;
    const struct map *map = interval_at(&reservation->maps, start);
    if (changes && map && release_has(REBINDS_ON_ACCESS)) {
        /* Intel unmaps the range, maps the first object over it from offset 0, and ignores both
         * results. For host memory it passes itself a handle that it does not know. */
        struct physical *physical = map->physical->device ? map->physical : NULL;
        unmap_locked(start, size);
        sim_state.rebinds += map_locked(start, size, physical, 0, access) == ZE_RESULT_SUCCESS;
    }
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_virtual_mem, GetAccessAttribute, ze_context_handle_t context, const void *address,
      size_t size, ze_memory_access_attribute_t *access, size_t *extent)
{
    if (!context)
        return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    if (!access || !extent)
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    sim_receive(address, size);
    const struct reservation *reservation = reservation_around((uintptr_t)address, size);
    if (!reservation)
        return sim_unlock(ZE_RESULT_ERROR_INVALID_ARGUMENT);
    *access = reservation->access;
    *extent = reservation->range.end - reservation->range.start;
    const struct map *map = release_has(SETS_ACCESS_IN_PLACE)
                                ? interval_holding(&reservation->maps, (uintptr_t)address)
                                : NULL;
    for (*access = map ? map->access : *access; map && map->access == *access;
         map = interval_at(&reservation->maps, map->range.end))
        *extent = map->range.end - (uintptr_t)address;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static const struct map *map_holding(uintptr_t address)
{
    const struct reservation *reservation = interval_holding(&reservations, address);
    return reservation ? interval_holding(&reservation->maps, address) : NULL;
}

char *virtual_resolve(const void *address, size_t *length, bool to_write)
{
    const uintptr_t start = (uintptr_t)address;
    if (!interval_holding(&reservations, start))
        return (char *)start;
    const struct map *map = map_holding(start);
    const size_t into = map ? start - map->range.start : 0;
    if (!map || !map->bytes || into >= map->bound || (to_write && map->forbids_writes))
        return NULL;
    *length = min_u64(*length, map->bound - into);
    return map->bytes + into;
}

bool virtual_has_high_range(void)
{
    return interval_next(&reservations, NULL, HIGH_ADDRESS_START, UINT64_MAX) != NULL;
}

struct region virtual_describe(const void *address)
{
    const struct map *map = map_holding((uintptr_t)address);
    if (!map)
        return (struct region){0};
    struct physical *physical = map->physical;
    return (struct region){!physical->device               ? ZE_MEMORY_TYPE_HOST
                           : release_has(MAPS_HAVE_A_TYPE) ? ZE_MEMORY_TYPE_DEVICE
                                                           : ZE_MEMORY_TYPE_UNKNOWN,
                           physical->device, map->range.start, map->range.end - map->range.start,
                           &physical->backing};
}

bool virtual_lose_memory(const void *address)
{
    const struct map *map = map_holding((uintptr_t)address);
    if (map)
        map->physical->lost_its_address = true;
    return map != NULL;
}

void virtual_inspect(struct sim_state *state)
{
    sim_lock();
    *state = sim_state;
    sim_unlock(ZE_RESULT_SUCCESS);
}
