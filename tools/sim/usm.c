/* Ordinary allocations: host, device and shared memory are all the host's. */
#include "common/base/interval.h"
#include "common/base/numbers.h"
#include "common/contract/calls.h"
#include "sim/backing.h"
#include "sim/cards.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/physical.h"
#include "sim/profile.h"
#include "sim/quarantine.h"
#include "sim/signals.h"
#include "sim/streams.h"
#include "sim/virtual.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct allocation {
    struct interval range;
    ze_memory_type_t type;
    ze_device_handle_t device;
    size_t taken;  /* of the card */
    void *mapping; /* which holds it, with room to align it */
    size_t mapping_size;
    struct backing backing; /* once it has been shared */
    struct freed freed;
};

static struct interval_tree allocations;
/* Those that are kept for the commands that were queued then, by the ticket that came next. */
static struct interval_tree freed;

/* Makes an allocation of another process's memory, and takes over `backing`. Hold the lock. */
static ze_result_t adopt(struct backing backing, ze_device_handle_t device, void **address)
{
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation || !(*address = backing_map(&backing, 0, backing.size, NULL))) {
        free(allocation);
        backing_release(&backing);
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    *allocation = (struct allocation){.type = device ? ZE_MEMORY_TYPE_DEVICE : ZE_MEMORY_TYPE_HOST,
                                      .device = device,
                                      .mapping = *address,
                                      .mapping_size = backing.size,
                                      .backing = backing};
    interval_insert(&allocations, &allocation->range, (uintptr_t)*address, backing.size);
    return ZE_RESULT_SUCCESS;
}

static size_t device_alignment(size_t size)
{
    return min_u64(profile_page_size(round_up(size, SMALL_PAGE)), LARGE_PAGE);
}

static ze_result_t allocate(ze_memory_type_t type, ze_device_handle_t device, const void *desc,
                            size_t size, size_t alignment, void **address)
{
    /* For host memory, Intel's driver looks only at the head of the chain. */
    const void *relaxed = chain_find(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    const bool is_relaxed = relaxed && (type != ZE_MEMORY_TYPE_HOST ||
                                        relaxed == ((const ze_base_desc_t *)desc)->pNext);
    if (size == 0 || size > (is_relaxed ? cards_memory(device) : cards_largest_allocation(device)))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (alignment & (alignment - 1))
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    const ze_external_memory_import_fd_t *import =
        chain_find(desc, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
    if (import) {
        struct backing backing;
        sim_lock();
        return sim_unlock(backing_import(&backing, size, import->fd)
                              ? adopt(backing, device, address)
                              : ZE_RESULT_ERROR_INVALID_ARGUMENT);
    }
    const bool on_device = type == ZE_MEMORY_TYPE_DEVICE;
    alignment = max_u64(alignment, on_device ? device_alignment(size) : SMALL_PAGE);
    const size_t mapping_size = size + 3 * alignment;
    struct allocation *allocation = malloc(sizeof *allocation);
    void *mapping = allocation ? mmap(NULL, mapping_size, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                               : MAP_FAILED;
    if (mapping == MAP_FAILED) {
        free(allocation);
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    *allocation = (struct allocation){
        .type = type, .device = device, .mapping = mapping, .mapping_size = mapping_size};
    sim_lock();
    /* Shared memory takes a whole buffer of the card too. Under WSL2 an alignment rounds the size.
     */
    if (type != ZE_MEMORY_TYPE_HOST)
        allocation->taken = profile->is_wsl && on_device ? round_up(size, alignment) : size;
    if (!cards_take(device, allocation->taken)) {
        munmap(mapping, allocation->mapping_size);
        free(allocation);
        return sim_unlock(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    }
    /* As aligned as the driver promises and no more, so that luck hides no bug. */
    *address = (void *)(round_up((uintptr_t)mapping, alignment) | alignment);
    interval_insert(&allocations, &allocation->range, (uintptr_t)*address, size);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_mem, AllocHost, ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
      size_t size, size_t alignment, void **address)
{
    return allocate(ZE_MEMORY_TYPE_HOST, NULL, desc, size, alignment, address);
}

ENTRY(ze_mem, AllocDevice, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
      size_t size, size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_DEVICE, device, desc, size, alignment, address);
}

ENTRY(ze_mem, AllocShared, ze_context_handle_t context,
      const ze_device_mem_alloc_desc_t *device_desc, const ze_host_mem_alloc_desc_t *host_desc,
      size_t size, size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_SHARED, device, device_desc, size, alignment, address);
}

static void release_freed(uint64_t oldest_ticket)
{
    INTERVAL_FOR_EACH (struct allocation, allocation, &freed, 0, oldest_ticket + 1) {
        quarantine_add(allocation->mapping, allocation->mapping_size, allocation->freed);
        if (allocation->backing.arena)
            backing_release(&allocation->backing);
        interval_delete(&freed, allocation);
    }
}

/* As Intel's driver does, this keeps the memory for as long as the device may be using it. */
ENTRY(ze_mem, Free, ze_context_handle_t context, void *address)
{
    const void *stack = notice_free();
    sim_lock();
    struct allocation *allocation = interval_holding(&allocations, (uintptr_t)address);
    if (!allocation)
        return sim_unlock(virtual_lose_memory(address) ? ZE_RESULT_SUCCESS
                                                       : ZE_RESULT_ERROR_INVALID_ARGUMENT);
    cards_give_back(allocation->device, allocation->taken);
    const struct interval *range = &allocation->range;
    allocation->freed = (struct freed){(void *)range->start, range->end - range->start, stack};
    interval_remove(&allocations, &allocation->range);
    interval_insert(&freed, &allocation->range, streams_next_ticket(), 1);
    streams_on_progress(release_freed);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_mem, FreeExt, ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc,
      void *address)
{
    return ze_mem_Free(context, address);
}

static struct region describe(const void *address)
{
    struct allocation *allocation = interval_holding(&allocations, (uintptr_t)address);
    if (!allocation)
        return virtual_describe(address);
    return (struct region){allocation->type, allocation->device, allocation->range.start,
                           allocation->range.end - allocation->range.start, &allocation->backing};
}

/* Pages of zeros stay holes. */
static bool move_to_backing(const struct region *region)
{
    static const char zeros[CPU_PAGE_SIZE];
    char *bytes = (char *)region->base;
    char *copy = backing_map(region->backing, 0, region->size, NULL);
    for (size_t at = 0; copy && at < region->size; at += sizeof zeros)
        if (memcmp(bytes + at, zeros, sizeof zeros) != 0)
            memcpy(copy + at, bytes + at, sizeof zeros);
    return copy &&
           mremap(copy, region->size, region->size, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) == bytes;
}

/* The move would lose a kernel's writes, and the kernel may be waiting for this very thread. So it
 * goes on, and is stalled only if it writes there. */
static bool move_beside_kernel(const struct region *region)
{
    void *bytes = (void *)region->base;
    signals_stall_writers();
    const bool has_moved = mprotect(bytes, region->size, PROT_READ) == 0 && move_to_backing(region);
    if (!has_moved)
        mprotect(bytes, region->size, PROT_READ | PROT_WRITE);
    signals_resume_writers();
    return has_moved;
}

/* An ordinary allocation moves into a file when it is first shared. */
static struct backing *backing_to_share(const void *address)
{
    const struct region region = describe(address);
    if (!region.base || region.backing->arena)
        return region.backing;
    if (backing_create(region.backing, region.size, true)) {
        if (streams_run_a_kernel() ? move_beside_kernel(&region) : move_to_backing(&region))
            return region.backing;
        backing_release(region.backing);
    }
    region.backing->arena = NULL;
    return NULL;
}

ENTRY(ze_mem, GetAllocProperties, ze_context_handle_t context, const void *address,
      ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
    sim_lock();
    const struct region region = describe(address);
    SET(properties, .type = region.type, .id = region.base, .pageSize = SMALL_PAGE);
    if (device)
        *device = region.device;
    const bool exports =
        region.base && chain_find(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
    return sim_unlock(exports ? backing_export(backing_to_share(address), properties->pNext)
                              : ZE_RESULT_SUCCESS);
}

ENTRY(ze_mem, GetAddressRange, ze_context_handle_t context, const void *address, void **base,
      size_t *size)
{
    sim_lock();
    const struct region region = describe(address);
    if (region.base && base)
        *base = (void *)region.base;
    if (region.base && size)
        *size = region.size;
    return sim_unlock(region.base ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

ENTRY(ze_mem, GetIpcHandle, ze_context_handle_t context, const void *address,
      ze_ipc_mem_handle_t *handle)
{
    sim_lock();
    const struct physical *physical = physical_find((ze_physical_mem_handle_t)(uintptr_t)address);
    const struct backing *backing = physical ? &physical->backing : backing_to_share(address);
    if (backing && backing->arena)
        backing_name(backing, handle);
    return sim_unlock(backing && backing->arena ? ZE_RESULT_SUCCESS
                                                : ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

static ze_result_t get_ipc_handle_with(ze_context_handle_t context, const void *address, void *next,
                                       ze_ipc_mem_handle_t *handle)
{
    return ze_mem_GetIpcHandle(context, address, handle);
}

ENTRY(ze_mem, OpenIpcHandle, ze_context_handle_t context, ze_device_handle_t device,
      ze_ipc_mem_handle_t handle, ze_ipc_memory_flags_t flags, void **address)
{
    struct backing backing;
    sim_lock();
    return sim_unlock(backing_open(&backing, &handle) ? adopt(backing, device, address)
                                                      : ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

/* A handle begins with a descriptor, and that is enough to open it. */
static ze_result_t handle_from_descriptor(ze_context_handle_t context, uint64_t descriptor,
                                          ze_ipc_mem_handle_t *handle)
{
    *handle = (ze_ipc_mem_handle_t){{0}};
    memcpy(handle->data, &descriptor, sizeof descriptor);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t descriptor_from_handle(ze_context_handle_t context, ze_ipc_mem_handle_t handle,
                                          uint64_t *descriptor)
{
    memcpy(descriptor, handle.data, sizeof *descriptor);
    return ZE_RESULT_SUCCESS;
}

AT(ze_mem_exp, 0, 6, handle_from_descriptor)
AT(ze_mem_exp, 1, 6, descriptor_from_handle)
ALSO(ze_mem, CloseIpcHandle, ze_mem_Free)
LATER(ze_mem, FreeExt, 1, 6, sim_accept) /* PutIpcHandle: a handle holds nothing open */
LATER(ze_mem, FreeExt, 3, 15, get_ipc_handle_with)
