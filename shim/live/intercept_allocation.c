/* Ordinary allocations are many, and are recorded only where they go wrong in one of two ways. */
#include "live/intercept.h"
#include "live/observe.h"
#include "live/state.h"

COLD static ze_result_t record_refusal(const struct loader *loader, enum call_id id,
                                       ze_context_handle_t context, ze_device_handle_t device,
                                       const void *desc, size_t size)
{
    /* Intel's driver has read the chain too, and so has shown that it can be read. */
    const bool is_relaxed = chain_find(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    const void *caller = NULL;
    OBSERVE(.id = id, .context = context, .device = device, .size = size, .is_relaxed = is_relaxed);
    while (observe_sends(&watch))
        call->result = ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    return observe_end(&watch);
}

/* Sends the call, with the last arguments, and returns. */
#define ALLOCATE(id, name, device, desc, ...)                                                      \
    const unsigned outer = calls_in_flight;                                                        \
    calls_in_flight = outer | CALL_BIT(id);                                                        \
    const ze_result_t result = REAL(loader, name)(__VA_ARGS__);                                    \
    calls_in_flight = outer;                                                                       \
    return result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE                                              \
               ? record_refusal(loader, id, context, device, desc, size)                           \
               : result

ze_result_t intercept_zeMemAllocDevice(INTERCEPTION, ze_context_handle_t context,
                                       const ze_device_mem_alloc_desc_t *desc, size_t size,
                                       size_t alignment, ze_device_handle_t device, void **address)
{
    ALLOCATE(CALL_ALLOC_DEVICE, zeMemAllocDevice, device, desc, context, desc, size, alignment,
             device, address);
}

ze_result_t intercept_zeMemAllocShared(INTERCEPTION, ze_context_handle_t context,
                                       const ze_device_mem_alloc_desc_t *desc,
                                       const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                                       size_t alignment, ze_device_handle_t device, void **address)
{
    ALLOCATE(CALL_ALLOC_SHARED, zeMemAllocShared, device, desc, context, desc, host_desc, size,
             alignment, device, address);
}

ze_result_t intercept_zeMemAllocHost(INTERCEPTION, ze_context_handle_t context,
                                     const ze_host_mem_alloc_desc_t *desc, size_t size,
                                     size_t alignment, void **address)
{
    ALLOCATE(CALL_ALLOC_HOST, zeMemAllocHost, NULL, desc, context, desc, size, alignment, address);
}

static bool is_mapped(const void *address)
{
    if (!state_may_be_mapped((uintptr_t)address) || state_is_held())
        return false;
    state_lock();
    const struct span span = {0, (uintptr_t)address, (uintptr_t)address + 1};
    const bool found = ledger_next_map(&state_core.ledger, NULL, span) != NULL;
    state_unlock();
    return found;
}

ze_result_t intercept_zeMemFree(INTERCEPTION, ze_context_handle_t context, void *address)
{
    if (!is_mapped(address))
        return REAL(loader, zeMemFree)(context, address);
    OBSERVE(.id = CALL_MEM_FREE, .context = context, .address = (uintptr_t)address);
    SEND(zeMemFree, context, address);
    return observe_end(&watch);
}

ze_result_t intercept_zeMemFreeExt(INTERCEPTION, ze_context_handle_t context,
                                   const ze_memory_free_ext_desc_t *desc, void *address)
{
    if (!is_mapped(address))
        return REAL(loader, zeMemFreeExt)(context, desc, address);
    OBSERVE(.id = CALL_MEM_FREE_EXT, .context = context, .address = (uintptr_t)address);
    SEND(zeMemFreeExt, context, desc, address);
    return observe_end(&watch);
}
