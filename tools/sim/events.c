/* Events and fences, which are the same thing here. */
#include "sim/sim.h"

static ze_result_t allocated(const void *object)
{
    return object ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

/* A pool is an array of signals, and an event is an element of it. */
static ze_result_t pool_create(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *pool)
{
    if (desc->count == 0)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    struct signal *signals = calloc(desc->count, sizeof *signals);
    *pool = (ze_event_pool_handle_t)signals;
    return allocated(signals);
}

static ze_result_t pool_destroy(ze_event_pool_handle_t pool)
{
    free(pool);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t event_reset(ze_event_handle_t event)
{
    sim_lock();
    ((struct signal *)event)->is_set = false;
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t event_create(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                                ze_event_handle_t *event)
{
    *event = (ze_event_handle_t)((struct signal *)pool + desc->index);
    return event_reset(*event);
}

static ze_result_t event_destroy(ze_event_handle_t event)
{
    return ZE_RESULT_SUCCESS;
}

static ze_result_t event_signal(ze_event_handle_t event)
{
    sim_lock();
    engine_set((struct signal *)event);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t event_wait(ze_event_handle_t event, uint64_t timeout_ns)
{
    sim_lock();
    return sim_unlock(sim_wait(&((struct signal *)event)->is_set, timeout_ns));
}

static ze_result_t event_status(ze_event_handle_t event)
{
    return event_wait(event, 0);
}

static ze_result_t event_timestamps(ze_event_handle_t event, ze_kernel_timestamp_result_t *times)
{
    sim_lock();
    const struct signal *signal = (struct signal *)event;
    times->global = times->context = (ze_kernel_timestamp_data_t){signal->time_ns, signal->time_ns};
    return sim_unlock(sim_wait(&signal->is_set, 0));
}

static ze_result_t fence_create(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
                                ze_fence_handle_t *fence)
{
    struct signal *signal = calloc(1, sizeof *signal);
    if (signal)
        signal->is_set = desc->flags & ZE_FENCE_FLAG_SIGNALED;
    *fence = (ze_fence_handle_t)signal;
    return allocated(signal);
}

static ze_result_t fence_destroy(ze_fence_handle_t fence)
{
    free(fence);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fence_wait(ze_fence_handle_t fence, uint64_t timeout_ns)
{
    return event_wait((ze_event_handle_t)fence, timeout_ns);
}

static ze_result_t fence_status(ze_fence_handle_t fence)
{
    return fence_wait(fence, 0);
}

static ze_result_t fence_reset(ze_fence_handle_t fence)
{
    return event_reset((ze_event_handle_t)fence);
}

void fill_event_pool(ze_event_pool_dditable_t *table)
{
    table->pfnCreate = pool_create;
    table->pfnDestroy = pool_destroy;
}

void fill_event(ze_event_dditable_t *table)
{
    table->pfnCreate = event_create;
    table->pfnDestroy = event_destroy;
    table->pfnHostSignal = event_signal;
    table->pfnHostSynchronize = event_wait;
    table->pfnQueryStatus = event_status;
    table->pfnHostReset = event_reset;
    table->pfnQueryKernelTimestamp = event_timestamps;
}

void fill_fence(ze_fence_dditable_t *table)
{
    table->pfnCreate = fence_create;
    table->pfnDestroy = fence_destroy;
    table->pfnHostSynchronize = fence_wait;
    table->pfnQueryStatus = fence_status;
    table->pfnReset = fence_reset;
}
