/* The calls that look at memory without changing it. They are not recorded. */
#include "live/intercept.h"
#include "live/state.h"
#include "live/thread.h"
#include "patch/hide.h"

static bool may_meet_padding(enum call_id id, const void *caller)
{
    return state_has_padding && thread_may_handle(id, caller);
}

INTERCEPT(zeMemGetAddressRange, ze_context_handle_t context, const void *address, void **base,
          size_t *size)
{
    if (!may_meet_padding(CALL_ADDRESS_RANGE, caller))
        return REAL(loader, zeMemGetAddressRange)(context, address, base, size);
    const struct patch patch = state_patch(loader);
    return patch_address_range(&patch, context, address, base, size);
}

INTERCEPT(zeMemGetAllocProperties, ze_context_handle_t context, const void *address,
          ze_memory_allocation_properties_t *properties, ze_device_handle_t *device)
{
    if (!may_meet_padding(CALL_ALLOC_PROPERTIES, caller))
        return REAL(loader, zeMemGetAllocProperties)(context, address, properties, device);
    const struct patch patch = state_patch(loader);
    return patch_allocation_properties(&patch, context, address, properties, device);
}

INTERCEPT(zePhysicalMemGetProperties, ze_context_handle_t context,
          ze_physical_mem_handle_t physical, struct _ze_physical_mem_properties_t *properties)
{
    if (!may_meet_padding(CALL_PHYSICAL_PROPERTIES, caller))
        return REAL(loader, zePhysicalMemGetProperties)(context, physical, properties);
    const struct patch patch = state_patch(loader);
    return patch_physical_properties(&patch, context, physical, properties);
}

INTERCEPT(zeMemGetIpcHandle, ze_context_handle_t context, const void *address,
          ze_ipc_mem_handle_t *handle)
{
    return REAL(loader, zeMemGetIpcHandle)(context, address, handle);
}

INTERCEPT(zeMemGetIpcHandleWithProperties, ze_context_handle_t context, const void *address,
          void *next, ze_ipc_mem_handle_t *handle)
{
    return REAL(loader, zeMemGetIpcHandleWithProperties)(context, address, next, handle);
}
