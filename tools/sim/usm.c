/* Ordinary allocations: host, device and shared memory are all the host's. */
#include "common/base/interval.h"
#include "common/contract/calls.h"
#include "sim/sim.h"

#include <stdlib.h>

struct allocation {
    struct interval range;
    ze_memory_type_t type;
    ze_device_handle_t device;
};

static struct interval_tree allocations;

static ze_result_t allocate(ze_memory_type_t type, ze_device_handle_t device, const void *desc,
                            size_t size, size_t alignment, void **address)
{
    const bool is_relaxed = chain_find(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    if (size == 0 || size > (is_relaxed ? profile->memory : device_largest_allocation(device)))
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    if (alignment & (alignment - 1))
        return ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation || posix_memalign(address, max_u64(alignment, SMALL_PAGE), size) != 0) {
        free(allocation);
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    }
    *allocation = (struct allocation){.type = type, .device = device};
    sim_lock();
    interval_insert(&allocations, &allocation->range, (uintptr_t)*address, size);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
                                 size_t size, size_t alignment, void **address)
{
    return allocate(ZE_MEMORY_TYPE_HOST, NULL, desc, size, alignment, address);
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_DEVICE, device, desc, size, alignment, address);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *device_desc,
                                   const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate(ZE_MEMORY_TYPE_SHARED, device, device_desc, size, alignment, address);
}

static ze_result_t release(ze_context_handle_t context, void *address)
{
    sim_lock();
    struct allocation *allocation = interval_at(&allocations, (uintptr_t)address);
    if (!allocation)
        return sim_unlock(virtual_lose_memory(address) ? ZE_RESULT_SUCCESS
                                                       : ZE_RESULT_ERROR_INVALID_ARGUMENT);
    interval_remove(&allocations, &allocation->range);
    free(allocation);
    free(address);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t release_by_policy(ze_context_handle_t context,
                                     const ze_memory_free_ext_desc_t *desc, void *address)
{
    return release(context, address);
}

struct description {
    ze_device_handle_t device;
    uintptr_t base;
    size_t size;
};

static struct description describe(const void *address,
                                   ze_memory_allocation_properties_t *properties)
{
    struct description found = {0};
    sim_lock();
    const struct allocation *allocation = interval_holding(&allocations, (uintptr_t)address);
    properties->type = allocation ? allocation->type : ZE_MEMORY_TYPE_UNKNOWN;
    if (allocation)
        found = (struct description){allocation->device, allocation->range.start,
                                     allocation->range.end - allocation->range.start};
    else
        virtual_describe(address, properties, &found.device, &found.base, &found.size);
    sim_unlock(ZE_RESULT_SUCCESS);
    properties->id = found.base;
    properties->pageSize = SMALL_PAGE;
    return found;
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *properties,
                                  ze_device_handle_t *device)
{
    const struct description found = describe(address, properties);
    if (device)
        *device = found.device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *address, void **base,
                             size_t *size)
{
    const struct description found = describe(address, &(ze_memory_allocation_properties_t){0});
    if (base)
        *base = (void *)found.base;
    if (size)
        *size = found.size;
    return found.base ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

void fill_mem(ze_mem_dditable_t *table)
{
    table->pfnAllocHost = allocate_host;
    table->pfnAllocDevice = allocate_device;
    table->pfnAllocShared = allocate_shared;
    table->pfnFree = release;
    table->pfnFreeExt = release_by_policy;
    table->pfnGetAllocProperties = get_properties;
    table->pfnGetAddressRange = get_range;
}
