/* Ordinary allocations are many. They are charged to their accounts, and are recorded only where
 * they get a finding. */
#include "live/observe.h"

/* An allocation or a MakeMemoryResident, once the driver has answered. */
struct request {
    enum call_id id;
    ze_context_handle_t context;
    ze_device_handle_t device;
    const void *desc;
    size_t size;
    ze_result_t result;
};

/* Intel's driver has read the chain too, and so has shown that it can be read. */
#define IS_IMPORT(request) chain_find((request)->desc, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD)

static bool is_one(const char *variable)
{
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) != 0;
}

COLD static void record(INTERCEPTION, const struct request *request)
{
    const ze_base_desc_t *desc = request->desc;
    const void *relaxed = chain_find(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    OBSERVE(.id = request->id, .context = request->context, .device = request->device,
            .size = request->size, .is_import = IS_IMPORT(request), .is_relaxed = relaxed != NULL,
            .relaxes_too_late = desc && relaxed && relaxed != desc->pNext,
            .adapter_is_relaxed = is_one("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS"),
            .driver_is_relaxed = is_one("NEOReadDebugKeys") && is_one("AllowUnrestrictedSize"));
    while (observe_sends(&watch))
        call->result = request->result;
    observe_end(&watch);
}

HOT static ze_result_t charge(INTERCEPTION, const struct request *request, void *const *address)
{
    bool has_finding = request->result != ZE_RESULT_SUCCESS;
    if (!has_finding && address && !observe_is_nested(request->id, caller) && !state_is_held() &&
        session_is_active() && !IS_IMPORT(request)) {
        const struct frames *maker = stack_maker(caller, false);
        state_lock();
        struct account *account = cards_account(loader, request->device);
        if (account) {
            maker = cards_maker(account, request->size, maker);
            allocations_add(&state_core.ledger, account, maker, (uintptr_t)*address, request->size,
                            request->id == CALL_ALLOC_SHARED);
            has_finding = account_is_newly_overfull(account);
            cards_log(account, false);
        }
        state_unlock();
    }
    if (has_finding)
        record(loader, caller, request);
    return request->result;
}

/* Sends the call with the last arguments, and leaves its result in `request`. */
#define SEND_REQUEST(name, ...)                                                                    \
    const unsigned outer = calls_in_flight;                                                        \
    calls_in_flight = outer | CALL_BIT(request.id);                                                \
    request.result = REAL(loader, name)(__VA_ARGS__);                                              \
    calls_in_flight = outer

INTERCEPT(zeMemAllocDevice, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
          size_t size, size_t alignment, ze_device_handle_t device, void **address)
{
    struct request request = {CALL_ALLOC_DEVICE, context, device, desc, .size = size};
    SEND_REQUEST(zeMemAllocDevice, context, desc, size, alignment, device, address);
    return charge(loader, caller, &request, address);
}

INTERCEPT(zeMemAllocShared, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
          const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
          ze_device_handle_t device, void **address)
{
    struct request request = {CALL_ALLOC_SHARED, context, device, desc, .size = size};
    SEND_REQUEST(zeMemAllocShared, context, desc, host_desc, size, alignment, device, address);
    return charge(loader, caller, &request, address);
}

INTERCEPT(zeMemAllocHost, ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
          size_t size, size_t alignment, void **address)
{
    struct request request = {CALL_ALLOC_HOST, context, NULL, desc, .size = size};
    SEND_REQUEST(zeMemAllocHost, context, desc, size, alignment, address);
    return charge(loader, caller, &request, address);
}

/* Before the driver, which may hand the address to another thread at once. Returns whether the
 * address is a mapped one, which must not be freed so. */
HOT static bool refund(const void *address)
{
    if (state_is_held() || !session_is_active())
        return false;
    struct ledger *ledger = &state_core.ledger;
    const struct span span = {0, (uintptr_t)address, (uintptr_t)address + 1};
    state_lock();
    struct account *account = allocations_remove(ledger, span.start);
    const bool is_mapped = !account && ledger_next_map(ledger, NULL, span);
    cards_log(account, false);
    state_unlock();
    return is_mapped;
}

INTERCEPT(zeMemFree, ze_context_handle_t context, void *address)
{
    if (!refund(address))
        return REAL(loader, zeMemFree)(context, address);
    OBSERVE(.id = CALL_MEM_FREE, .context = context, .address = (uintptr_t)address);
    SEND(zeMemFree, context, address);
    return observe_end(&watch);
}

INTERCEPT(zeMemFreeExt, ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc,
          void *address)
{
    if (!refund(address))
        return REAL(loader, zeMemFreeExt)(context, desc, address);
    OBSERVE(.id = CALL_MEM_FREE_EXT, .context = context, .address = (uintptr_t)address);
    SEND(zeMemFreeExt, context, desc, address);
    return observe_end(&watch);
}

static void note_residency(const struct loader *loader, ze_device_handle_t device,
                           const void *address, bool is_resident)
{
    if (!device || state_is_held() || !session_is_active())
        return;
    state_lock();
    struct account *account = cards_account(loader, device);
    if (account)
        allocations_set_resident(&state_core.ledger, (uintptr_t)address, account, is_resident);
    state_unlock();
}

INTERCEPT(zeContextMakeMemoryResident, ze_context_handle_t context, ze_device_handle_t device,
          void *address, size_t size)
{
    struct request request = {CALL_MAKE_RESIDENT, context, device, .size = size};
    const unsigned outer = calls_in_flight;
    calls_in_flight = outer | ON(MAKE_RESIDENT);
    request.result = inquiry_send_to_each_piece(REAL(loader, zeContextMakeMemoryResident), context,
                                                device, address, size);
    calls_in_flight = outer;
    if (request.result == ZE_RESULT_SUCCESS)
        note_residency(loader, device, address, true);
    else
        record(loader, caller, &request);
    return request.result;
}

INTERCEPT(zeContextEvictMemory, ze_context_handle_t context, ze_device_handle_t device,
          void *address, size_t size)
{
    const ze_result_t result = inquiry_send_to_each_piece(REAL(loader, zeContextEvictMemory),
                                                          context, device, address, size);
    if (result == ZE_RESULT_SUCCESS)
        note_residency(loader, device, address, false);
    return result;
}
