/* Events of both kinds, their pools, and fences, whose handles are marks. */
#include "sim/events.h"

#include "common/contract/calls.h"
#include "sim/entry.h"
#include "sim/shared_marks.h"
#include "sim/streams.h"
#include "sim/threads.h"

#include <stdlib.h>

struct pool {
    ze_context_handle_t context;
    ze_event_pool_flags_t flags;
    uint32_t count;
    uint32_t counter_flags; /* 0 unless its events are counter-based */
    struct shared_marks *shared;
    bool is_opened; /* from another process */
};

struct event {
    struct mark *mark;
    struct pool *pool; /* NULL if it was made alone */
    uint32_t counter_flags;
    ze_event_scope_flags_t signal_scope, wait_scope;
};

/* A shared pool keeps its count and flags in place of the first state, for those who open it. */
struct shared_head {
    uint32_t count;
    ze_event_pool_flags_t flags;
};

static uint32_t counter_flags_from(uint32_t given)
{
    const uint32_t lists = given & (COUNTER_FOR_IMMEDIATE | COUNTER_FOR_RECORDED);
    return lists ? lists : COUNTER_FOR_IMMEDIATE;
}

static ze_result_t give_pool(struct pool value, ze_event_pool_handle_t *handle)
{
    struct pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = value;
    else if (value.shared)
        shared_marks_release(value.shared);
    return sim_made(*handle = (ze_event_pool_handle_t)pool);
}

ENTRY(ze_event_pool, Create, ze_context_handle_t context, const ze_event_pool_desc_t *desc,
      uint32_t count, ze_device_handle_t *devices, ze_event_pool_handle_t *handle)
{
    const struct flags_desc *counter = chain_find(desc->pNext, TYPE_COUNTER_POOL);
    struct pool pool = {context, desc->flags, desc->count,
                        .counter_flags = counter ? counter_flags_from(counter->flags) : 0};
    if (desc->count == 0)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    if (counter || !(desc->flags & ZE_EVENT_POOL_FLAG_IPC))
        return give_pool(pool, handle);
    pool.shared =
        shared_marks_create((1 + (size_t)desc->count) * sizeof(struct mark_state), streams_advance);
    if (!pool.shared)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    *(struct shared_head *)shared_marks_bytes(pool.shared) =
        (struct shared_head){desc->count, desc->flags};
    return give_pool(pool, handle);
}

ENTRY(ze_event_pool, Destroy, ze_event_pool_handle_t handle)
{
    struct pool *pool = (struct pool *)handle;
    if (pool->shared)
        shared_marks_release(pool->shared);
    return sim_free(pool);
}

ENTRY(ze_event_pool, GetIpcHandle, ze_event_pool_handle_t handle, ze_ipc_event_pool_handle_t *name)
{
    const struct pool *pool = (struct pool *)handle;
    if (pool->shared)
        shared_marks_name(pool->shared, name);
    return pool->shared ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ENTRY(ze_event_pool, OpenIpcHandle, ze_context_handle_t context, ze_ipc_event_pool_handle_t name,
      ze_event_pool_handle_t *handle)
{
    struct shared_marks *shared = shared_marks_open(&name, streams_advance);
    if (!shared)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const struct shared_head *head = shared_marks_bytes(shared);
    return give_pool((struct pool){context, head->flags, head->count, 0, shared, true}, handle);
}

static ze_result_t give_event(struct event value, ze_event_handle_t *handle)
{
    struct event *event = value.mark || value.counter_flags ? malloc(sizeof *event) : NULL;
    if (event)
        *event = value;
    else
        mark_release(value.mark);
    return sim_made(*handle = (ze_event_handle_t)event);
}

ENTRY(ze_event, Create, ze_event_pool_handle_t handle, const ze_event_desc_t *desc,
      ze_event_handle_t *event)
{
    struct pool *pool = (struct pool *)handle;
    if (desc->index >= pool->count)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    struct mark *mark = pool->shared ? mark_create_shared(false, pool->shared, 1 + desc->index)
                        : pool->counter_flags ? NULL
                                              : mark_create(false);
    if (mark && !pool->is_opened)
        mark_clear(mark);
    return give_event((struct event){mark, pool, pool->counter_flags, desc->signal, desc->wait},
                      event);
}

ze_result_t event_create_counter_based(ze_context_handle_t context, ze_device_handle_t device,
                                       const struct counter_event_desc *desc,
                                       ze_event_handle_t *event)
{
    /* All that can be chained to it gives the event memory of the program's own. */
    if (desc->base.pNext)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    return give_event(
        (struct event){NULL, NULL, counter_flags_from(desc->flags), desc->signal, desc->wait},
        event);
}

/* A counter-based event's handle for IPC is as large as a pool's. */
static ze_result_t share_counter_based(struct event *event, ze_ipc_event_pool_handle_t *name)
{
    if (!event->counter_flags)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    threads_keep_code(); /* before the lock is taken */
    sim_lock();
    struct mark *mark = event->mark ? mark_hold(event->mark) : mark_create(true);
    struct shared_marks *shared =
        mark && !mark->shared ? shared_marks_create(sizeof mark->own, streams_advance) : NULL;
    if (shared) {
        mark_share(mark, shared);
        shared_marks_release(shared);
    }
    const bool is_shared = mark && mark->shared;
    if (is_shared)
        shared_marks_name(mark->shared, name);
    if (is_shared && !event->mark)
        event->mark = mark_hold(mark);
    mark_release(mark);
    return sim_unlock(is_shared ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
}

static ze_result_t open_counter_based(ze_context_handle_t context, ze_ipc_event_pool_handle_t name,
                                      ze_event_handle_t *event)
{
    struct shared_marks *shared = shared_marks_open(&name, streams_advance);
    if (!shared)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    struct mark *mark = mark_create_shared(true, shared, 0);
    shared_marks_release(shared);
    const uint32_t lists = COUNTER_FOR_IMMEDIATE | COUNTER_FOR_RECORDED;
    return mark ? give_event((struct event){mark, .counter_flags = lists}, event) : sim_made(mark);
}

ENTRY(ze_event, Destroy, ze_event_handle_t event)
{
    mark_release(event_mark(event));
    return sim_free(event);
}

struct mark *event_mark(ze_event_handle_t event)
{
    return ((struct event *)event)->mark;
}

bool event_is_counter_based(ze_event_handle_t event)
{
    return ((struct event *)event)->counter_flags != 0;
}

bool event_suits_list(ze_event_handle_t event, bool is_immediate, bool is_in_order)
{
    const uint32_t lists = ((struct event *)event)->counter_flags;
    return !lists ||
           (is_in_order && (lists & (is_immediate ? COUNTER_FOR_IMMEDIATE : COUNTER_FOR_RECORDED)));
}

struct mark *event_mark_to_set(ze_event_handle_t handle)
{
    struct event *event = (struct event *)handle;
    if (!event->counter_flags || (event->mark && event->mark->shared))
        return event->mark;
    struct mark *mark = mark_create(true);
    if (mark) {
        mark_release(event->mark);
        event->mark = mark;
    }
    return mark;
}

ENTRY(ze_fence, Reset, ze_fence_handle_t fence)
{
    sim_lock();
    mark_clear((struct mark *)fence);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_event, HostReset, ze_event_handle_t event)
{
    return event_is_counter_based(event) ? ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
                                         : ze_fence_Reset((ze_fence_handle_t)event_mark(event));
}

ENTRY(ze_event, HostSignal, ze_event_handle_t event)
{
    if (event_is_counter_based(event))
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    sim_lock();
    mark_set(event_mark(event), sim_clock_ns());
    streams_advance();
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_event, HostSynchronize, ze_event_handle_t event, uint64_t timeout_ns)
{
    sim_lock();
    struct mark *mark = event_mark(event);
    return sim_unlock(mark ? streams_wait_for_mark(mark, timeout_ns) : sim_device_status());
}

ENTRY(ze_event, QueryStatus, ze_event_handle_t event)
{
    return ze_event_HostSynchronize(event, 0);
}

ENTRY(ze_event, QueryKernelTimestamp, ze_event_handle_t event, ze_kernel_timestamp_result_t *times)
{
    sim_lock();
    const ze_result_t result = ze_event_QueryStatus(event);
    const struct mark *mark = event_mark(event);
    if (result == ZE_RESULT_SUCCESS)
        *times = mark ? mark_times(mark) : (ze_kernel_timestamp_result_t){0};
    return sim_unlock(result);
}

ENTRY(ze_event_exp, QueryTimestampsExp, ze_event_handle_t event, ze_device_handle_t device,
      uint32_t *count, ze_kernel_timestamp_result_t *times)
{
    return sim_list(count, times, 1) ? ze_event_QueryKernelTimestamp(event, times)
                                     : ZE_RESULT_SUCCESS;
}

ENTRY(ze_fence, Create, ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
      ze_fence_handle_t *fence)
{
    struct mark *mark = mark_create(false);
    if (mark)
        mark->state->reached = (desc->flags & ZE_FENCE_FLAG_SIGNALED) != 0;
    return sim_made(*fence = (ze_fence_handle_t)mark);
}

ENTRY(ze_fence, Destroy, ze_fence_handle_t fence)
{
    mark_release((struct mark *)fence);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_fence, HostSynchronize, ze_fence_handle_t fence, uint64_t timeout_ns)
{
    sim_lock();
    return sim_unlock(streams_wait_for_mark((struct mark *)fence, timeout_ns));
}

ENTRY(ze_fence, QueryStatus, ze_fence_handle_t fence)
{
    return ze_fence_HostSynchronize(fence, 0);
}

ALSO(ze_event_pool, CloseIpcHandle, ze_event_pool_Destroy)
LATER(ze_event_pool, CloseIpcHandle, 1, 6, sim_accept) /* PutIpcHandle: a handle holds nothing */
MEMBER(ze_event_pool, CloseIpcHandle, 2, 9, pool, context)
MEMBER(ze_event_pool, CloseIpcHandle, 3, 9, pool, flags)
MEMBER(ze_event, QueryKernelTimestamp, 2, 9, event, pool)
MEMBER(ze_event, QueryKernelTimestamp, 3, 9, event, signal_scope)
MEMBER(ze_event, QueryKernelTimestamp, 4, 9, event, wait_scope)
LATER(ze_event, QueryKernelTimestamp, 5, 15, event_create_counter_based)
LATER(ze_event, QueryKernelTimestamp, 6, 15, share_counter_based)
LATER(ze_event, QueryKernelTimestamp, 7, 15, open_counter_based)
LATER(ze_event, QueryKernelTimestamp, 8, 15, ze_event_Destroy)
MEMBER(ze_event, QueryKernelTimestamp, 10, 17, event, counter_flags)
