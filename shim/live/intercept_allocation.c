/* Ordinary allocations are many. They are charged to their accounts, and are recorded only where
 * they get a finding. */
#include "live/cards.h"
#include "live/clues.h"
#include "live/contexts.h"
#include "live/intercept.h"
#include "live/state.h"
#include "live/statements.h"
#include "live/thread.h"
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
 * some requests from it, and it stops at a link that it does not know. */
static bool chain_was_read(const struct request *request)
{
    const ze_result_t result = request->result;
    return request->desc && request->size && result != ZE_RESULT_ERROR_INVALID_NULL_HANDLE &&
           result != ZE_RESULT_ERROR_INVALID_NULL_POINTER &&
           result != ZE_RESULT_ERROR_INVALID_ENUMERATION &&
           result != ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION &&
           result != ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT;
}

/* Of the chain of host or shared memory, 22.43 reads only the first link, whose own pNext may
 * therefore hold anything. */
static const void *find_link(const struct request *request, ze_structure_type_t type,
                             bool driver_reads_all)
{
    const ze_base_desc_t *first = chain_was_read(request) ? request->desc->pNext : NULL;
    if (driver_reads_all || request->id == CALL_ALLOC_DEVICE)
        return chain_find(first, type);
    return first && first->stype == type ? first : NULL;
}

static bool is_import(const struct request *request)
{
    return find_link(request, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, false) != NULL;
}

static bool env_is_nonzero(const char *variable)
{
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) != 0;
}

static struct waivers waivers_of(const struct request *request, const struct facts *facts)
{
    const void *relaxed = find_link(request, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
                                    facts_driver_has(facts, TWO_PAGE_SIZES));
    return (struct waivers){
        .by_descriptor = relaxed != NULL,
        .descriptor_is_late = relaxed && request->desc && relaxed != request->desc->pNext,
        .by_adapter_variable = env_is_nonzero("UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS"),
        .by_driver_variable =
            env_is_nonzero(DEBUG_KEYS_VARIABLE) && env_is_nonzero("AllowUnrestrictedSize")};
}

COLD static void record(const struct loader *loader, const void *caller,
                        const struct request *request)
{
    struct watch watch;
    watch.step.call = (struct call){request->id,
                                    .context = request->context,
                                    .device = request->device,
                                    .address = (uintptr_t)request->address,
                                    .size = request->size,
                                    .is_import = is_import(request)};
    if (!watch_begin(&watch, loader, caller))
        return;
    watch.step.call.waivers = waivers_of(request, &watch.step.facts);
    watch.step.outcome.result = request->result;
    watch_end(&watch);
}

/* What is left to do for a new allocation, once the lock has been let go. */
struct charged {
    bool is_done;
    bool is_noted;  /* false without memory */
    bool overfills; /* its card */
    struct statement *statements;
};

/* Hold the state lock. */
static struct charged enter(struct account *account, struct origin origin,
                            const struct request *request, uintptr_t address)
{
    const bool is_noted = allocations_add(&state.ledger.allocations, &state.ledger.accounts,
                                          account, origin, address, request->size);
    return (struct charged){true, is_noted, account_newly_overfull(account) != NULL,
                            accounts_end_failures(&state.ledger.accounts)
                                ? statements_take_all()
                                : statements_take(account)};
}

static enum source source_in_runtime(size_t size)
{
    /* The pool takes whole pages. Anything less, the runtime takes for itself. */
    const bool fits_pool = size >= 64 << 10 && size <= 4 << 20;
    if (async_malloc_scope.active)
        return SOURCE_ASYNC_MALLOC;
    return fits_pool && config_now()->sycl_has_pool ? SOURCE_POOL : SOURCE_DRIVER;
}

/* `account` is NULL for the first allocation on a device. */
HOT NOINLINE static struct charged charge_with_stack(const struct loader *loader,
                                                     const void *caller,
                                                     const struct request *request,
                                                     uintptr_t address, struct account *account)
{
    if (!account && !(account = cards_open(loader, request->device, true)))
        return (struct charged){0};
    const struct trace trace = cards_trace(caller);
    const bool is_by_runtime = !stack_call_path(caller, false);
    state_lock();
    cards_note_time(account, trace.time_ns);
    const struct charged charged = enter(
        account,
        (struct origin){trace.call_path,
                        .source = is_by_runtime ? source_in_runtime(request->size) : SOURCE_DRIVER},
        request, address);
    state_unlock();
    return charged;
}

/* Returns whether the allocation has overfilled its card. */
static bool charge(const struct loader *loader, const void *caller, const struct request *request,
                   uintptr_t address)
{
    struct charged charged = {0};
    state_lock();
    struct account *account = cards_find(request->device);
    if (account && !cards_want_stack(account, request->size))
        charged = enter(account, (struct origin){.is_spared = true}, request, address);
    state_unlock();
    if (!charged.is_done)
        charged = charge_with_stack(loader, caller, request, address, account);
    statements_write(charged.statements);
    if (!charged.is_noted)
        watch_owns_up_to_loss();
    return charged.overfills;
}

static ze_result_t account_for(const struct loader *loader, const void *caller,
                               const struct request *request, void *const *address)
{
    const bool has_failed = request->result != ZE_RESULT_SUCCESS;
    const bool is_counted = thread_may_count(request->id, caller);
    const bool is_charged = is_counted && !has_failed && address && !is_import(request);
    const bool overfills = is_charged && charge(loader, caller, request, (uintptr_t)*address);
    if (is_counted && (has_failed || overfills))
        record(loader, caller, request);
    return request->result;
}

NOINLINE static size_t alignment_under_switch(const struct loader *loader,
                                              const struct request *request, size_t alignment)
{
    KEEP_ERRNO;
    const struct call call = {request->id, .context = request->context, .device = request->device};
    const unsigned outer = thread_passes_on(ON(QUERY));
    struct facts facts;
    contexts_gather(loader, &call, &facts);
    calls_in_flight = outer;
    return switch_alignment(&facts.of_device, request->size, alignment);
}

static bool may_need_alignment(size_t size)
{
    return size > RELEASED_LARGE_PAGE / 2 && switch_restores_alignment();
}

HOT NOINLINE static ze_result_t allocate_on_device(const struct loader *loader, const void *caller,
                                                   ze_context_handle_t context,
                                                   const ze_device_mem_alloc_desc_t *desc,
                                                   size_t size, size_t alignment,
                                                   ze_device_handle_t device, void **address)
{
    struct request request = {CALL_ALLOC_DEVICE, context, device, (const void *)desc, .size = size};
    const size_t sent_alignment = may_need_alignment(size) && thread_may_handle(request.id, caller)
                                      ? alignment_under_switch(loader, &request, alignment)
                                      : alignment;
    const unsigned outer = thread_passes_on(ON(ALLOC_DEVICE));
    request.result =
        REAL(loader, zeMemAllocDevice)(context, desc, size, sent_alignment, device, address);
    calls_in_flight = outer;
    if (sent_alignment != alignment && request.result == ZE_RESULT_SUCCESS)
        switch_count_restored(size);
    return account_for(loader, caller, &request, address);
}

THIN_INTERCEPT(zeMemAllocDevice, ze_context_handle_t context,
               const ze_device_mem_alloc_desc_t *desc, size_t size, size_t alignment,
               ze_device_handle_t device, void **address)
{
    return ordinary_calls_are_ignored() && !may_need_alignment(size)
               ? REAL(loader, zeMemAllocDevice)(context, desc, size, alignment, device, address)
               : allocate_on_device(loader, caller, context, desc, size, alignment, device,
                                    address);
}

HOT INTERCEPT(zeMemAllocShared, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
              const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
              ze_device_handle_t device, void **address)
{
    if (ordinary_calls_are_ignored())
        return REAL(loader, zeMemAllocShared)(context, desc, host_desc, size, alignment, device,
                                              address);
    struct request request = {CALL_ALLOC_SHARED, context, device, (const void *)desc, .size = size};
    const unsigned outer = thread_passes_on(ON(ALLOC_SHARED));
    request.result =
        REAL(loader, zeMemAllocShared)(context, desc, host_desc, size, alignment, device, address);
    calls_in_flight = outer;
    return account_for(loader, caller, &request, address);
}

HOT INTERCEPT(zeMemAllocHost, ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc,
              size_t size, size_t alignment, void **address)
{
    if (ordinary_calls_are_ignored())
        return REAL(loader, zeMemAllocHost)(context, desc, size, alignment, address);
    struct request request = {CALL_ALLOC_HOST, context, NULL, (const void *)desc, .size = size};
    const unsigned outer = thread_passes_on(ON(ALLOC_HOST));
    request.result = REAL(loader, zeMemAllocHost)(context, desc, size, alignment, address);
    calls_in_flight = outer;
    return account_for(loader, caller, &request, address);
}

NOINLINE static void note_residency(const struct loader *loader, ze_device_handle_t device,
                                    const void *address, bool is_resident)
{
    struct account *account = device ? cards_open(loader, device, true) : NULL;
    if (!account)
        return;
    state_lock();
    allocations_set_resident(&state.ledger.allocations, &state.ledger.accounts, (uintptr_t)address,
                             account, is_resident);
    struct statement *statements = is_resident && accounts_end_failures(&state.ledger.accounts)
                                       ? statements_take_all()
                                       : statements_take(account);
    state_unlock();
    statements_write(statements);
}

INTERCEPT(zeContextMakeMemoryResident, ze_context_handle_t context, ze_device_handle_t device,
          void *address, size_t size)
{
    if (ordinary_calls_are_ignored() || !thread_may_count(CALL_MAKE_RESIDENT, caller))
        return REAL(loader, zeContextMakeMemoryResident)(context, device, address, size);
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
    if (result == ZE_RESULT_SUCCESS && thread_may_count(CALL_EVICT, caller))
        note_residency(loader, device, address, false);
    return clues_note_result(CALL_EVICT, result);
}
