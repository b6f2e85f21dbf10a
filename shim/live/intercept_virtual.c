/* The nine virtual memory calls, each described and handed to observe. */
#include "live/intercept.h"
#include "live/observe.h"

static struct call range_call(enum call_id id, ze_context_handle_t context, const void *address,
                              size_t size)
{
    return (struct call){.id = id, .context = context, .address = (uintptr_t)address, .size = size};
}

ze_result_t intercept_zeVirtualMemQueryPageSize(INTERCEPTION, ze_context_handle_t context,
                                                ze_device_handle_t device, size_t size,
                                                size_t *page_size)
{
    const struct call call = {.id = CALL_QUERY, .context = context, .device = device, .size = size};
    return observe(loader, caller, &call, &(struct pointers){.size = page_size});
}

ze_result_t intercept_zeVirtualMemReserve(INTERCEPTION, ze_context_handle_t context,
                                          const void *hint, size_t size, void **address)
{
    struct call call = range_call(CALL_RESERVE, context, NULL, size);
    call.hint = (uintptr_t)hint;
    return observe(loader, caller, &call, &(struct pointers){.address = address});
}

ze_result_t intercept_zePhysicalMemCreate(INTERCEPTION, ze_context_handle_t context,
                                          ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                                          ze_physical_mem_handle_t *physical)
{
    struct call call = {.id = CALL_CREATE,
                        .context = context,
                        .device = device,
                        .size = desc ? desc->size : 0,
                        .host_memory = desc && (desc->flags & PHYSICAL_MEMORY_ON_HOST)};
    const ze_base_desc_t *extension = desc ? desc->pNext : NULL;
    call.is_import = extension && extension->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD;
    return observe(loader, caller, &call, &(struct pointers){.desc = desc, .physical = physical});
}

ze_result_t intercept_zeVirtualMemMap(INTERCEPTION, ze_context_handle_t context,
                                      const void *address, size_t size,
                                      ze_physical_mem_handle_t physical, size_t offset,
                                      ze_memory_access_attribute_t access)
{
    struct call call = range_call(CALL_MAP, context, address, size);
    call.physical = physical;
    call.offset = offset;
    call.access = access;
    return observe(loader, caller, &call, &(struct pointers){0});
}

ze_result_t intercept_zeVirtualMemUnmap(INTERCEPTION, ze_context_handle_t context,
                                        const void *address, size_t size)
{
    struct call call = range_call(CALL_UNMAP, context, address, size);
    return observe(loader, caller, &call, &(struct pointers){0});
}

ze_result_t intercept_zeVirtualMemFree(INTERCEPTION, ze_context_handle_t context,
                                       const void *address, size_t size)
{
    struct call call = range_call(CALL_FREE, context, address, size);
    return observe(loader, caller, &call, &(struct pointers){0});
}

ze_result_t intercept_zePhysicalMemDestroy(INTERCEPTION, ze_context_handle_t context,
                                           ze_physical_mem_handle_t physical)
{
    struct call call = {.id = CALL_DESTROY, .context = context, .physical = physical};
    return observe(loader, caller, &call, &(struct pointers){0});
}

ze_result_t intercept_zeVirtualMemSetAccessAttribute(INTERCEPTION, ze_context_handle_t context,
                                                     const void *address, size_t size,
                                                     ze_memory_access_attribute_t access)
{
    struct call call = range_call(CALL_SET_ACCESS, context, address, size);
    call.access = access;
    return observe(loader, caller, &call, &(struct pointers){0});
}

ze_result_t intercept_zeVirtualMemGetAccessAttribute(INTERCEPTION, ze_context_handle_t context,
                                                     const void *address, size_t size,
                                                     ze_memory_access_attribute_t *access,
                                                     size_t *extent)
{
    struct call call = range_call(CALL_GET_ACCESS, context, address, size);
    return observe(loader, caller, &call, &(struct pointers){.access = access, .size = extent});
}
