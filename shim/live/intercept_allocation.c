/* Ordinary allocations are many. They are charged to their accounts, and are recorded only where
 * they get a finding. */
#include "live/cards.h"
#include "live/clues.h"
#include "live/contexts.h"
#include "live/intercept.h"
#include "live/session.h"
#include "live/state.h"
#include "live/thread.h"
#include "live/transit.h"
#include "live/watch.h"
#include "os/stack.h"
#include "patch/switch.h"

/* An allocation or a MakeMemoryResident, once the driver has answered. */
struct request {
    enum call_id id;
    ze_context_handle_t context;
    ze_device_handle_t device;
    const ze_base_desc_t *desc;
    size_t size;
    const void *address; /* that is to be made resident */
    ze_result_t result;
};

/* Intel's driver reads the chain, and so shows that it can be read. But the validation layer keeps
 * these requests from it. */
static const ze_base_desc_t *readable_chain(const struct request *request)
{
    const bool was_kept = !request->size ||
                          request->result == ZE_RESULT_ERROR_INVALID_NULL_HANDLE ||
                          request->result == ZE_RESULT_ERROR_INVALID_NULL_POINTER ||
                          request->result == ZE_RESULT_ERROR_INVALID_ENUMERATION ||
                          request->result == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
    return was_kept ? NULL : request->desc;
}

static bool is_import(const ze_base_desc_t *desc)
{
    return chain_find(desc, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD) != NULL;
}

static bool env_is_nonzero(const char *variable)
{
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) != 0;
}

static struct waivers waivers_of(const ze_base_desc_t *desc)
{
    const void *relaxed = chain_find(desc, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    return (struct waivers){.by_descriptor = relaxed != NULL,
                            .descriptor_is_late = desc && relaxed && relaxed != desc->pNext,
                            .by_adapter_variable =
                                env_is_nonzero("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS"),
                            .by_driver_variable = env_is_nonzero(DEBUG_KEYS_VARIABLE) &&
                                                  env_is_nonzero("AllowUnrestrictedSize")};
}

COLD static void record(const struct loader *loader, const void *caller,
                        const struct request *request)
{
    const ze_base_desc_t *desc = readable_chain(request);
    struct watch watch;
    watch.step.call = (struct call){request->id,
                                    .context = request->context,
                                    .device = request->device,
                                    .address = (uintptr_t)request->address,
                                    .size = request->size,
                                    .is_import = is_import(desc),
                                    .waivers = waivers_of(desc)};
    if (!watch_begin(&watch, loader, caller))
        return;
    watch.step.outcome.result = request->result;
    watch_end(&watch);
}

/* Returns whether the allocation has overfilled its card. */
static bool charge(const struct loader *loader, const void *caller, const struct request *request,
                   uintptr_t address)
{
    const struct frames *maker = stack_maker(caller, false);
    bool overfills = false;
    state_lock();
    struct account *account = cards_account(loader, request->device, true);
    if (account) {
        maker = cards_maker(account, request->size, maker);
        allocations_add(&state_ledger.allocations, &state_ledger.accounts, account, maker, address,
                        request->size, request->id == CALL_ALLOC_SHARED);
        overfills = account_newly_overfull(account) != NULL;
        if (accounts_end_refusals(&state_ledger.accounts))
            cards_log_changed();
        cards_log(account);
    }
    state_unlock();
    return overfills;
}

static ze_result_t account_for(const struct loader *loader, const void *caller,
                               const struct request *request, void *const *address)
{
    const bool has_failed = request->result != ZE_RESULT_SUCCESS;
    const bool is_charged = !has_failed && address && thread_may_handle(request->id, caller) &&
                            !is_import(request->desc);
    const bool overfills = is_charged && charge(loader, caller, request, (uintptr_t)*address);
    transit_arrive(request->size);
    if (has_failed || overfills)
        record(loader, caller, request);
    return request->result;
}

SHARED static size_t alignment_under_switch(const struct loader *loader,
                                            const struct request *request, size_t alignment)
{
    KEEP_ERRNO;
    const struct call call = {request->id, .context = request->context, .device = request->device};
    const unsigned outer = thread_passes_on(ON(QUERY));
    struct facts facts;
    state_lock();
    contexts_gather(loader, &call, &facts);
    state_unlock();
    calls_in_flight = outer;
    return switch_alignment(&facts.of_device, request->size, alignment);
}

HOT INTERCEPT(zeMemAllocDevice, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
              size_t size, size_t alignment, ze_device_handle_t device, void **address)
{
    struct request request = {CALL_ALLOC_DEVICE, context, device, (const void *)desc, .size = size};
    const bool may_lose_alignment = size > RELEASED_LARGE_PAGE / 2 && switch_was_given();
    if (may_lose_alignment && thread_may_handle(request.id, caller))
        alignment = alignment_under_switch(loader, &request, alignment);
    transit_depart(size);
    const unsigned outer = thread_passes_on(ON(ALLOC_DEVICE));
    request.result =
        REAL(loader, zeMemAllocDevice)(context, desc, size, alignment, device, address);
    calls_in_flight = outer;
    return account_for(loader, caller, &request, address);
}

HOT INTERCEPT(zeMemAllocShared, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
              const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
              ze_device_handle_t device, void **address)
{
    struct request request = {CALL_ALLOC_SHARED, context, device, (const void *)desc, .size = size};
    transit_depart(size);
    const unsigned outer = thread_passes_on(ON(ALLOC_SHARED));
    request.result =
        REAL(loader, zeMemAllocShared)(context, desc, host_desc, size, alignment, device, address);
    calls_in_flight = outer;
    return account_for(loader, caller, &request, address);
}

HOT INTERCEPT(zeMemAllocHost, ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
              size_t size, size_t alignment, void **address)
{
    struct request request = {CALL_ALLOC_HOST, context, NULL, (const void *)desc, .size = size};
    transit_depart(size);
    const unsigned outer = thread_passes_on(ON(ALLOC_HOST));
    request.result = REAL(loader, zeMemAllocHost)(context, desc, size, alignment, address);
    calls_in_flight = outer;
    return account_for(loader, caller, &request, address);
}

/* Before the driver, which may hand the address to another thread at once. Returns whether the
 * address is a mapped one, which must not be freed so. */
static bool refund(const void *address, struct freed *freed)
{
    freed->account = NULL;
    freed->size = 0;
    if (state_is_held() || !session_is_active())
        return false;
    state_lock();
    *freed =
        allocations_free(&state_ledger.allocations, &state_ledger.accounts, (uintptr_t)address);
    transit_depart(freed->size);
    const bool is_mapped =
        !freed->account && ledger_next_map(&state_ledger, NULL, span_of(0, (uintptr_t)address, 1));
    cards_log(freed->account);
    state_unlock();
    return is_mapped;
}

/* The memory is still held. After the loader's teardown, that is not the program's doing. */
COLD static ze_result_t undo_refund(enum call_id id, const struct freed *freed, ze_result_t result)
{
    if (freed->account && result != ZE_RESULT_ERROR_UNINITIALIZED) {
        state_lock();
        allocations_restore(&state_ledger.allocations, &state_ledger.accounts, freed);
        cards_log(freed->account);
        state_unlock();
    }
    return clues_note_result(id, result);
}

COLD static bool watch_free(struct watch *watch, const struct loader *loader, const void *caller,
                            enum call_id id, ze_context_handle_t context, const void *address)
{
    watch->step.call = (struct call){id, .context = context, .address = (uintptr_t)address};
    return watch_begin(watch, loader, caller);
}

/* `watch` is NULL unless the free is recorded. */
static inline ze_result_t end_free(enum call_id id, const struct freed *freed, struct watch *watch,
                                   ze_result_t result)
{
    transit_arrive(freed->size);
    if (!watch)
        return result == ZE_RESULT_SUCCESS ? result : undo_refund(id, freed, result);
    watch->step.outcome.result = result;
    return watch_end(watch);
}

HOT INTERCEPT(zeMemFree, ze_context_handle_t context, void *address)
{
    struct watch watch;
    struct freed freed;
    const bool is_watched = refund(address, &freed) &&
                            watch_free(&watch, loader, caller, CALL_MEM_FREE, context, address);
    const ze_result_t result = REAL(loader, zeMemFree)(context, address);
    return end_free(CALL_MEM_FREE, &freed, is_watched ? &watch : NULL, result);
}

HOT INTERCEPT(zeMemFreeExt, ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc,
              void *address)
{
    struct watch watch;
    struct freed freed;
    const bool is_watched = refund(address, &freed) &&
                            watch_free(&watch, loader, caller, CALL_MEM_FREE_EXT, context, address);
    const ze_result_t result = REAL(loader, zeMemFreeExt)(context, desc, address);
    return end_free(CALL_MEM_FREE_EXT, &freed, is_watched ? &watch : NULL, result);
}

static void note_residency(const struct loader *loader, ze_device_handle_t device,
                           const void *address, bool is_resident)
{
    if (!device || state_is_held() || !session_is_active())
        return;
    state_lock();
    struct account *account = cards_account(loader, device, true);
    if (account)
        allocations_set_resident(&state_ledger.allocations, &state_ledger.accounts,
                                 (uintptr_t)address, account, is_resident);
    if (is_resident && accounts_end_refusals(&state_ledger.accounts))
        cards_log_changed();
    state_unlock();
}

INTERCEPT(zeContextMakeMemoryResident, ze_context_handle_t context, ze_device_handle_t device,
          void *address, size_t size)
{
    struct request request = {CALL_MAKE_RESIDENT, context, device, .size = size,
                              .address = address};
    const unsigned outer = thread_passes_on(ON(MAKE_RESIDENT));
    request.result = REAL(loader, zeContextMakeMemoryResident)(context, device, address, size);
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
    const ze_result_t result = REAL(loader, zeContextEvictMemory)(context, device, address, size);
    if (result == ZE_RESULT_SUCCESS)
        note_residency(loader, device, address, false);
    return clues_note_result(CALL_EVICT, result);
}
