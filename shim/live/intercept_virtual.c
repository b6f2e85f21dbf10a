/* The nine virtual memory calls. Each is described, sent by the patch, and recorded. */
#include "live/intercept.h"
#include "live/watch.h"
#include "patch/create.h"
#include "patch/hide.h"
#include "patch/map.h"
#include "patch/query.h"
#include "patch/ranges.h"
#include "patch/reserve.h"

static struct call call_on_range(enum call_id id, ze_context_handle_t context, const void *address,
                                 size_t size)
{
    return (struct call){id, .context = context, .address = (uintptr_t)address, .size = size};
}

INTERCEPT(zeVirtualMemQueryPageSize, ze_context_handle_t context, ze_device_handle_t device,
          size_t size, size_t *page_size)
{
    struct watch watch;
    watch.step.call = (struct call){CALL_QUERY, .context = context, .device = device, .size = size};
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemQueryPageSize)(context, device, size, page_size);
    patch_query(&watch.patch, &watch.step, page_size);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemReserve, ze_context_handle_t context, const void *hint, size_t size,
          void **address)
{
    struct watch watch;
    watch.step.call =
        (struct call){CALL_RESERVE, .context = context, .hint = (uintptr_t)hint, .size = size};
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemReserve)(context, hint, size, address);
    patch_reserve(&watch.patch, &watch.step, address);
    return watch_end(&watch);
}

INTERCEPT(zePhysicalMemCreate, ze_context_handle_t context, ze_device_handle_t device,
          ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *physical)
{
    struct watch watch;
    watch.step.call = (struct call){
        CALL_CREATE, .context = context, .device = device, .size = desc ? desc->size : 0,
        .asks_for_host_memory = desc && (desc->flags & PHYSICAL_MEMORY_ON_HOST)};
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zePhysicalMemCreate)(context, device, desc, physical);
    patch_create(&watch.patch, &watch.step, desc, physical);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemMap, ze_context_handle_t context, const void *address, size_t size,
          ze_physical_mem_handle_t physical, size_t offset, ze_memory_access_attribute_t access)
{
    struct watch watch;
    watch.step.call = call_on_range(CALL_MAP, context, address, size);
    watch.step.call.physical = physical;
    watch.step.call.offset = offset;
    watch.step.call.access = access;
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemMap)(context, address, size, physical, offset, access);
    patch_map(&watch.patch, &watch.step);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemUnmap, ze_context_handle_t context, const void *address, size_t size)
{
    struct watch watch;
    watch.step.call = call_on_range(CALL_UNMAP, context, address, size);
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemUnmap)(context, address, size);
    patch_unmap(&watch.patch, &watch.step);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemFree, ze_context_handle_t context, const void *address, size_t size)
{
    struct watch watch;
    watch.step.call = call_on_range(CALL_FREE, context, address, size);
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemFree)(context, address, size);
    patch_free(&watch.patch, &watch.step);
    return watch_end(&watch);
}

INTERCEPT(zePhysicalMemDestroy, ze_context_handle_t context, ze_physical_mem_handle_t physical)
{
    struct watch watch;
    watch.step.call = (struct call){CALL_DESTROY, .context = context, .physical = physical};
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zePhysicalMemDestroy)(context, physical);
    watch.step.outcome.result = REAL(loader, zePhysicalMemDestroy)(context, physical);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemSetAccessAttribute, ze_context_handle_t context, const void *address,
          size_t size, ze_memory_access_attribute_t access)
{
    struct watch watch;
    watch.step.call = call_on_range(CALL_SET_ACCESS, context, address, size);
    watch.step.call.access = access;
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemSetAccessAttribute)(context, address, size, access);
    patch_set_access(&watch.patch, &watch.step);
    return watch_end(&watch);
}

INTERCEPT(zeVirtualMemGetAccessAttribute, ze_context_handle_t context, const void *address,
          size_t size, ze_memory_access_attribute_t *access, size_t *extent)
{
    struct watch watch;
    watch.step.call = call_on_range(CALL_GET_ACCESS, context, address, size);
    if (!watch_begin(&watch, loader, caller))
        return REAL(loader, zeVirtualMemGetAccessAttribute)(context, address, size, access, extent);
    patch_get_access(&watch.patch, &watch.step, access, extent);
    return watch_end(&watch);
}
