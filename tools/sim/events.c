/* Events and fences, which are the same thing here. */
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/streams.h"

#include <stdlib.h>

/* A pool is an array of signals, and an event is an element of it. */
ENTRY(ze_event_pool, Create, ze_context_handle_t context, const ze_event_pool_desc_t *desc,
      uint32_t count, ze_device_handle_t *devices, ze_event_pool_handle_t *pool)
{
    if (desc->count == 0)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    struct signal *signals = calloc(desc->count, sizeof *signals);
    return sim_made(*pool = (ze_event_pool_handle_t)signals);
}

ENTRY(ze_event, HostReset, ze_event_handle_t event)
{
    sim_lock();
    ((struct signal *)event)->is_set = false;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_event, Create, ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
      ze_event_handle_t *event)
{
    *event = (ze_event_handle_t)((struct signal *)pool + desc->index);
    return ze_event_HostReset(*event);
}

ENTRY(ze_event, HostSignal, ze_event_handle_t event)
{
    sim_lock();
    streams_set((struct signal *)event);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_event, HostSynchronize, ze_event_handle_t event, uint64_t timeout_ns)
{
    sim_lock();
    return sim_unlock(sim_wait(&((struct signal *)event)->is_set, timeout_ns));
}

ENTRY(ze_event, QueryStatus, ze_event_handle_t event)
{
    return ze_event_HostSynchronize(event, 0);
}

ENTRY(ze_event, QueryKernelTimestamp, ze_event_handle_t event, ze_kernel_timestamp_result_t *times)
{
    sim_lock();
    const struct signal *signal = (struct signal *)event;
    times->global = times->context = (ze_kernel_timestamp_data_t){signal->time_ns, signal->time_ns};
    return sim_unlock(sim_wait(&signal->is_set, 0));
}

ENTRY(ze_fence, Create, ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
      ze_fence_handle_t *fence)
{
    struct signal *signal = calloc(1, sizeof *signal);
    if (signal)
        signal->is_set = desc->flags & ZE_FENCE_FLAG_SIGNALED;
    return sim_made(*fence = (ze_fence_handle_t)signal);
}

ACCEPTED(ze_event, Destroy)
ALSO(ze_fence, Destroy, sim_free)
ALSO(ze_fence, HostSynchronize, ze_event_HostSynchronize)
ALSO(ze_fence, QueryStatus, ze_event_QueryStatus)
ALSO(ze_fence, Reset, ze_event_HostReset)
ALSO(ze_event_pool, Destroy, sim_free)
