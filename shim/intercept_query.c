/* zeVirtualMemQueryPageSize: the one wrapped call cheap enough for our cost to show. */
#include "contexts.h"
#include "fix.h"
#include "intercept.h"
#include "queries.h"
#include "session.h"

#include <errno.h>

THREAD_LOCAL struct async_malloc_scope async_malloc_scope;

static void remember(const struct page_source *pages, struct call *call)
{
    /* Inside async_malloc, a size that is the allocation's own is no stand-in for it. */
    const struct async_malloc_scope scope = async_malloc_scope;
    const bool is_one_byte =
        call->size == 1 && !(scope.active && call->plan.sent_size >= scope.size);
    size_t doomed_size = 0;
    if (scope.active && call->size == 1) {
        const size_t unfixed = round_up(scope.size, pages_size_for(pages, 1));
        const size_t rounded = round_up(scope.size, call->page_size);
        call->added_bytes = rounded > unfixed ? rounded - unfixed : 0;
        if (is_one_byte && pages_legal_size(pages, rounded) != rounded)
            doomed_size = rounded;
    }
    if (!is_one_byte && queries_know(call->device, call->plan.sent_size, call->page_size))
        return;
    contexts_note_device(call->context, call->device);
    queries_remember(call, is_one_byte, doomed_size);
}

static struct call describe(const struct page_source *pages, size_t size)
{
    return (struct call){.id = CALL_QUERY,
                         .seq = session_next_seq(),
                         .context = pages->context,
                         .device = pages->device,
                         .size = size,
                         .asked_size = async_malloc_scope.active ? async_malloc_scope.size : 0,
                         .plan.sent_size = size};
}

/* `answer` is NULL when there is none. */
static void conclude(const struct page_source *pages, struct call *call, const size_t *answer)
{
    const int driver_errno = errno;
    if (answer && *answer) {
        call->page_size = *answer;
        remember(pages, call);
    }
    session_report_call(call);
    errno = driver_errno;
}

__attribute__((noinline)) static ze_result_t query_in_full(const struct loader *loader,
                                                           const struct page_source *pages,
                                                           size_t size, size_t *page_size)
{
    const int caller_errno = errno;
    session_begin(loader, pages->context);
    struct call call = describe(pages, size);
    if (size == 1 && (session_fix & FIX_QUERY)) {
        const bool in_scope = async_malloc_scope.active;
        call.plan.sent_size =
            fix_query_size(in_scope, call.asked_size, in_scope ? 0 : queries_first_step(pages));
    }
    errno = caller_errno;
    call.result = pages->query(pages->context, pages->device, call.plan.sent_size, page_size);
    conclude(pages, &call, call_succeeded(&call) ? page_size : NULL);
    return call.result;
}

__attribute__((noinline)) static void conclude_quiet_query(const struct page_source *pages,
                                                           size_t size, size_t answer)
{
    struct call call = describe(pages, size);
    conclude(pages, &call, &answer);
}

ze_result_t intercept_zeVirtualMemQueryPageSize(const struct loader *loader,
                                                ze_context_handle_t context,
                                                ze_device_handle_t device, size_t size,
                                                size_t *page_size)
{
    const ze_pfnVirtualMemQueryPageSize_t query = REAL(loader, zeVirtualMemQueryPageSize);
    const unsigned outer = calls_in_flight;
    const bool quiet = session_is_quiet;
    if ((outer & (1U << CALL_QUERY)) || (!quiet && !session_is_active()))
        return query(context, device, size, page_size);

    ze_result_t result;
    calls_in_flight = outer | 1U << CALL_QUERY;
    if (size == 1 || !quiet) {
        result =
            query_in_full(loader, &(struct page_source){query, context, device}, size, page_size);
    } else {
        result = query(context, device, size, page_size);
        if (result == ZE_RESULT_SUCCESS && page_size && !queries_know(device, size, *page_size))
            conclude_quiet_query(&(struct page_source){query, context, device}, size, *page_size);
        else
            session_uncounted_calls++;
    }
    calls_in_flight = outer;
    return result;
}
