/* The nine virtual memory calls. Each is recorded, and sent as the fix has planned it. The caller's
 * pointers are passed on as they are, and read only after a success. */
#include "live/observe.h"

#define RANGE .context = context, .address = (uintptr_t)address, .size = size

INTERCEPT(zeVirtualMemQueryPageSize, ze_context_handle_t context, ze_device_handle_t device,
          size_t size, size_t *page_size)
{
    OBSERVE(.id = CALL_QUERY, .context = context, .device = device, .size = size);
    SEND(zeVirtualMemQueryPageSize, context, device, call->plan.sent_size, page_size);
    call->page_size = call_succeeded(call) && page_size ? *page_size : 0;
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemReserve, ze_context_handle_t context, const void *hint, size_t size,
          void **address)
{
    OBSERVE(.id = CALL_RESERVE, .context = context, .hint = (uintptr_t)hint, .size = size);
    SEND(zeVirtualMemReserve, context, hint, call->plan.sent_size, address);
    if (call_succeeded(call) && address)
        call->address = (uintptr_t)*address;
    return observe_end(&watch);
}

/* The caller's descriptor is never written to: a new size goes in `copy`. */
static ze_physical_mem_desc_t *resized(ze_physical_mem_desc_t *desc, size_t size,
                                       ze_physical_mem_desc_t *copy)
{
    if (!desc || desc->size == size)
        return desc;
    *copy = *desc;
    copy->size = size;
    return copy;
}

INTERCEPT(zePhysicalMemCreate, ze_context_handle_t context, ze_device_handle_t device,
          ze_physical_mem_desc_t *desc, ze_physical_mem_handle_t *physical)
{
    const ze_base_desc_t *extension = desc ? desc->pNext : NULL;
    OBSERVE(.id = CALL_CREATE, .context = context, .device = device, .size = desc ? desc->size : 0,
            .host_memory = desc && (desc->flags & PHYSICAL_MEMORY_ON_HOST),
            .has_extension = extension != NULL,
            .is_import =
                extension && extension->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
    ze_physical_mem_desc_t copy;
    SEND(zePhysicalMemCreate, context, device, resized(desc, call->plan.sent_size, &copy),
         physical);
    if (call_succeeded(call) && physical)
        call->physical = *physical;
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemMap, ze_context_handle_t context, const void *address, size_t size,
          ze_physical_mem_handle_t physical, size_t offset, ze_memory_access_attribute_t access)
{
    OBSERVE(.id = CALL_MAP, RANGE, .physical = physical, .offset = offset, .access = access);
    SEND(zeVirtualMemMap, context, address, call->plan.sent_size, physical, offset, access);
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemUnmap, ze_context_handle_t context, const void *address, size_t size)
{
    OBSERVE(.id = CALL_UNMAP, RANGE);
    SEND(zeVirtualMemUnmap, context, address, size);
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemFree, ze_context_handle_t context, const void *address, size_t size)
{
    OBSERVE(.id = CALL_FREE, RANGE);
    SEND(zeVirtualMemFree, context, address, call->plan.sent_size);
    return observe_end(&watch);
}

INTERCEPT(zePhysicalMemDestroy, ze_context_handle_t context, ze_physical_mem_handle_t physical)
{
    OBSERVE(.id = CALL_DESTROY, .context = context, .physical = physical);
    SEND(zePhysicalMemDestroy, context, physical);
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemSetAccessAttribute, ze_context_handle_t context, const void *address,
          size_t size, ze_memory_access_attribute_t access)
{
    OBSERVE(.id = CALL_SET_ACCESS, RANGE, .access = access);
    SEND(zeVirtualMemSetAccessAttribute, context, address, size, access);
    return observe_end(&watch);
}

INTERCEPT(zeVirtualMemGetAccessAttribute, ze_context_handle_t context, const void *address,
          size_t size, ze_memory_access_attribute_t *access, size_t *extent)
{
    OBSERVE(.id = CALL_GET_ACCESS, RANGE);
    SEND(zeVirtualMemGetAccessAttribute, context, address, size, access, extent);
    if (!call_succeeded(call) || !access || !extent)
        return observe_end(&watch);
    call->access = *access;
    call->access_extent = *extent;
    observe_end(&watch);
    *extent = call->access_extent;
    return call->result;
}
