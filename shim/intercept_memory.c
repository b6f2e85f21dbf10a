/* The way of every recorded call but the query: fix, real loader, ledger, rules, record. */
#include "contexts.h"
#include "fix.h"
#include "forward.h"
#include "intercept.h"
#include "judge.h"
#include "output/console.h"
#include "routine.h"
#include "session.h"

#include <errno.h>
#include <stdlib.h>

THREAD_LOCAL unsigned calls_in_flight;

static struct page_source page_source_for(const struct loader *loader, struct call *call)
{
    if (call->id == CALL_MAP) {
        state_lock();
        call->device = ledger_device_of(call->physical);
        state_unlock();
    }
    /* The driver ignores the device of host memory, so it may be anything. */
    ze_device_handle_t device =
        call->device && !call->host_memory ? call->device : contexts_device(loader, call->context);
    return (struct page_source){REAL(loader, zeVirtualMemQueryPageSize), call->context, device};
}

static struct page_source learn_pages(const struct loader *loader, struct call *call)
{
    /* No rule or fix needs a page size for Free or the access calls; only their record shows one.
     */
    if (call->id == CALL_DESTROY || (call->id > CALL_UNMAP && session_is_quiet))
        return (struct page_source){0};
    const struct page_source pages = page_source_for(loader, call);
    call->page_size = pages_size_for(&pages, call->size);
    const bool is_legal = call->size && is_multiple(call->size, call->page_size);
    call->legal_size = is_legal ? call->size : pages_legal_size(&pages, call->size);
    if (!is_legal || call->id == CALL_UNMAP)
        call->small_page = pages_size_for(&pages, 1);
    return pages;
}

static void take_outputs(struct call *call, const struct pointers *pointers,
                         const struct ledger_view *view)
{
    if (pointers->address)
        call->address = (uintptr_t)*pointers->address;
    if (pointers->physical)
        call->physical = *pointers->physical;
    if (pointers->access)
        call->access = *pointers->access;
    if (pointers->extent && (session_fix & FIX_GROW))
        *pointers->extent = fix_access_extent(call, view, *pointers->extent);

    if (call->id == CALL_FREE)
        call->origin_seq = view->reservation.seq;
    else if (call->id == CALL_DESTROY)
        call->origin_seq = view->physical.seq;
    else if (call->id == CALL_RESERVE || call->id == CALL_CREATE || call->id == CALL_MAP)
        call->added_bytes = call->plan.sent_size - call->size;
}

static void observe(const struct loader *loader, struct call *call, const struct pointers *pointers,
                    struct routine tried)
{
    const int caller_errno = errno;
    session_begin(loader, call->context);
    call->seq = tried.seq ? tried.seq : session_next_seq();
    call->asked_size = async_malloc_scope.active ? async_malloc_scope.size : 0;
    const struct page_source pages = learn_pages(loader, call);

    struct ledger_entry *entry = ledger_prepare(call->id);
    if (ledger_just_ran_out())
        console_say("warning: no memory for the ledger. New objects are no longer grown; those "
                    "already grown are still translated");
    struct ledger_view view;
    const struct evidence evidence = {call, &view, &pages, session_fix};
    state_lock();
    ledger_look(call, &view);
    call->plan = fix_plan(tried.was_sent ? FIX_OFF : evidence.fix, call, &view);
    ledger_claim(call, &entry);
    state_unlock();
    judge_call(BEFORE_DRIVER, &evidence, session_report_finding);

    errno = caller_errno;
    call->result = tried.was_sent ? tried.result : forward_as_planned(loader, call, pointers);
    const int driver_errno = errno;

    if (call_succeeded(call))
        take_outputs(call, pointers, &view);
    state_lock();
    ledger_settle(call, &view, &entry);
    state_unlock();
    free(entry);
    session_report_call(call);
    judge_call(AFTER_DRIVER, &evidence, session_report_finding);
    errno = driver_errno;
}

__attribute__((noinline)) static ze_result_t intercept(const struct loader *loader,
                                                       struct call *call,
                                                       const struct pointers *pointers,
                                                       struct routine tried)
{
    const unsigned outer = calls_in_flight;
    if ((outer & (1U << call->id)) || !session_is_active())
        return forward_unchanged(loader, call, pointers);
    calls_in_flight = outer | 1U << call->id | 1U << CALL_QUERY;
    observe(loader, call, pointers, tried);
    calls_in_flight = outer;
    return call->result;
}

static struct call range_call(enum call_id id, ze_context_handle_t context, const void *address,
                              size_t size)
{
    return (struct call){.id = id, .context = context, .address = (uintptr_t)address, .size = size};
}

ze_result_t intercept_zeVirtualMemReserve(const struct loader *loader, ze_context_handle_t context,
                                          const void *hint, size_t size, void **address)
{
    const struct routine tried = routine_reserve(loader, context, hint, size, address);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = range_call(CALL_RESERVE, context, NULL, size);
    call.hint = (uintptr_t)hint;
    return intercept(loader, &call, &(struct pointers){.address = address}, tried);
}

ze_result_t intercept_zePhysicalMemCreate(const struct loader *loader, ze_context_handle_t context,
                                          ze_device_handle_t device, ze_physical_mem_desc_t *desc,
                                          ze_physical_mem_handle_t *physical)
{
    const struct routine tried = routine_create(loader, context, device, desc, physical);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = {.id = CALL_CREATE,
                        .context = context,
                        .device = device,
                        .size = desc ? desc->size : 0,
                        .host_memory = desc && (desc->flags & PHYSICAL_MEMORY_ON_HOST)};
    return intercept(loader, &call, &(struct pointers){.desc = desc, .physical = physical}, tried);
}

ze_result_t intercept_zeVirtualMemMap(const struct loader *loader, ze_context_handle_t context,
                                      const void *address, size_t size,
                                      ze_physical_mem_handle_t physical, size_t offset,
                                      ze_memory_access_attribute_t access)
{
    const struct routine tried =
        routine_map(loader, context, address, size, physical, offset, access);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = range_call(CALL_MAP, context, address, size);
    call.physical = physical;
    call.offset = offset;
    call.access = access;
    return intercept(loader, &call, &(struct pointers){0}, tried);
}

ze_result_t intercept_zeVirtualMemUnmap(const struct loader *loader, ze_context_handle_t context,
                                        const void *address, size_t size)
{
    const struct routine tried = routine_unmap(loader, context, address, size);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = range_call(CALL_UNMAP, context, address, size);
    return intercept(loader, &call, &(struct pointers){0}, tried);
}

ze_result_t intercept_zeVirtualMemFree(const struct loader *loader, ze_context_handle_t context,
                                       const void *address, size_t size)
{
    const struct routine tried = routine_free(loader, context, address, size);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = range_call(CALL_FREE, context, address, size);
    return intercept(loader, &call, &(struct pointers){0}, tried);
}

ze_result_t intercept_zePhysicalMemDestroy(const struct loader *loader, ze_context_handle_t context,
                                           ze_physical_mem_handle_t physical)
{
    const struct routine tried = routine_destroy(loader, context, physical);
    if (tried.result == ZE_RESULT_SUCCESS)
        return tried.result;
    struct call call = {.id = CALL_DESTROY, .context = context, .physical = physical};
    return intercept(loader, &call, &(struct pointers){0}, tried);
}

ze_result_t intercept_zeVirtualMemSetAccessAttribute(const struct loader *loader,
                                                     ze_context_handle_t context,
                                                     const void *address, size_t size,
                                                     ze_memory_access_attribute_t access)
{
    struct call call = range_call(CALL_SET_ACCESS, context, address, size);
    call.access = access;
    return intercept(loader, &call, &(struct pointers){0}, NOT_ROUTINE);
}

ze_result_t intercept_zeVirtualMemGetAccessAttribute(const struct loader *loader,
                                                     ze_context_handle_t context,
                                                     const void *address, size_t size,
                                                     ze_memory_access_attribute_t *access,
                                                     size_t *extent)
{
    struct call call = range_call(CALL_GET_ACCESS, context, address, size);
    return intercept(loader, &call, &(struct pointers){.access = access, .extent = extent},
                     NOT_ROUTINE);
}
