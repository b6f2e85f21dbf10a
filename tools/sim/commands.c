/* Command lists and queues. */
#include "common/base/numbers.h"
#include "common/contract/calls.h"
#include "sim/entry.h"
#include "sim/launch.h"
#include "sim/lock.h"
#include "sim/streams.h"

#include <stdlib.h>
#include <string.h>

/* Serves as a queue too, which is a list that only ever runs at once. */
struct list {
    bool is_immediate;
    bool is_synchronous;
    struct commands recorded;
    struct stream stream;
};

/* The arguments that end every append. */
#define EVENT_PARAMETERS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define EVENT_ARGUMENTS signal, wait_count, waits

static void *new_list(const ze_command_queue_desc_t *queue)
{
    struct list *list = malloc(sizeof *list);
    if (list)
        *list = (struct list){.is_immediate = queue != NULL,
                              .is_synchronous =
                                  queue && queue->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
                              .stream = STREAM_EMPTY};
    return list;
}

ENTRY(ze_command_list, Create, ze_context_handle_t context, ze_device_handle_t device,
      const ze_command_list_desc_t *desc, ze_command_list_handle_t *list)
{
    return sim_made(*list = new_list(NULL));
}

ENTRY(ze_command_list, CreateImmediate, ze_context_handle_t context, ze_device_handle_t device,
      const ze_command_queue_desc_t *desc, ze_command_list_handle_t *list)
{
    return sim_made(*list = new_list(desc));
}

ENTRY(ze_command_list, Destroy, ze_command_list_handle_t handle)
{
    struct list *list = (struct list *)handle;
    sim_lock();
    streams_retire(&list->stream);
    commands_clear(&list->recorded);
    free(list->recorded.items);
    free(list);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

ENTRY(ze_command_list, Reset, ze_command_list_handle_t list)
{
    commands_clear(&((struct list *)list)->recorded);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t run(struct list *runner, const struct commands *commands)
{
    sim_lock();
    const ze_result_t result = streams_submit(&runner->stream, commands->items, commands->count);
    if (result != ZE_RESULT_SUCCESS || !runner->is_synchronous)
        return sim_unlock(result);
    return sim_unlock(sim_wait(&runner->stream.is_idle, UINT64_MAX));
}

static bool add_signal(struct list *list, enum command_kind kind, void *signal)
{
    return !signal ||
           commands_add(&list->recorded, &(struct command){.kind = kind, .signal = signal});
}

static ze_result_t append(void *handle, const struct command *command, void *signal,
                          uint32_t wait_count, ze_event_handle_t *waits)
{
    struct list *list = handle;
    bool added = true;
    for (uint32_t i = 0; i < wait_count; i++)
        added &= add_signal(list, COMMAND_WAIT, waits[i]);
    added &= !command || commands_add(&list->recorded, command);
    added &= add_signal(list, COMMAND_SIGNAL, signal);
    if (!added)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (!list->is_immediate)
        return ZE_RESULT_SUCCESS;
    const ze_result_t result = run(list, &list->recorded);
    commands_clear(&list->recorded);
    return result;
}

ENTRY(ze_command_list, AppendMemoryCopy, ze_command_list_handle_t list, void *target,
      const void *source, size_t size, EVENT_PARAMETERS)
{
    const struct command copy = {
        .kind = COMMAND_COPY, .target = target, .source = source, .size = size};
    return append(list, &copy, EVENT_ARGUMENTS);
}

static size_t region_start(const ze_copy_region_t *region, size_t pitch, size_t slice_pitch)
{
    return region->originX + region->originY * pitch + region->originZ * slice_pitch;
}

ENTRY(ze_command_list, AppendMemoryCopyRegion, ze_command_list_handle_t list, void *target,
      const ze_copy_region_t *to, uint32_t to_pitch, uint32_t to_slice, const void *source,
      const ze_copy_region_t *from, uint32_t from_pitch, uint32_t from_slice, EVENT_PARAMETERS)
{
    char *first_target = (char *)target + region_start(to, to_pitch, to_slice);
    const char *first_source = (const char *)source + region_start(from, from_pitch, from_slice);
    ze_result_t result = append(list, NULL, NULL, wait_count, waits);
    for (size_t z = 0; z < max_u64(from->depth, 1); z++)
        for (size_t y = 0; y < from->height && result == ZE_RESULT_SUCCESS; y++)
            result = ze_command_list_AppendMemoryCopy(
                list, first_target + z * to_slice + y * to_pitch,
                first_source + z * from_slice + y * from_pitch, from->width, NULL, 0, NULL);
    return result == ZE_RESULT_SUCCESS ? append(list, NULL, signal, 0, NULL) : result;
}

ENTRY(ze_command_list, AppendMemoryFill, ze_command_list_handle_t list, void *target,
      const void *pattern, size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    struct command fill = {
        .kind = COMMAND_FILL, .target = target, .size = size, .pattern_size = pattern_size};
    if (pattern_size == 0 || pattern_size > sizeof fill.pattern)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    memcpy(fill.pattern, pattern, pattern_size);
    return append(list, &fill, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendWriteGlobalTimestamp, ze_command_list_handle_t list, uint64_t *target,
      EVENT_PARAMETERS)
{
    return append(list, &(struct command){.kind = COMMAND_TIMESTAMP, .target = (char *)target},
                  EVENT_ARGUMENTS);
}

/* Takes over `launch`, which is NULL if there was no memory for it. */
static ze_result_t append_launch(void *list, struct launch *launch, EVENT_PARAMETERS)
{
    if (!launch)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    const ze_result_t result =
        append(list, &(struct command){.kind = COMMAND_KERNEL, .launch = launch}, EVENT_ARGUMENTS);
    launch_release(launch);
    return result;
}

ENTRY(ze_command_list, AppendLaunchKernel, ze_command_list_handle_t list, ze_kernel_handle_t kernel,
      const ze_group_count_t *groups, EVENT_PARAMETERS)
{
    return append_launch(list, launch_capture(kernel, groups, false), EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendLaunchCooperativeKernel, ze_command_list_handle_t list,
      ze_kernel_handle_t kernel, const ze_group_count_t *groups, EVENT_PARAMETERS)
{
    return append_launch(list, launch_capture(kernel, groups, true), EVENT_ARGUMENTS);
}

/* ze_group_size_t and ze_command_list_append_launch_kernel_param_cooperative_desc_t, which the
 * oldest headers lack. */
struct group_size {
    uint32_t of[3];
};
struct cooperative_desc {
    ze_base_desc_t base;
    ze_bool_t is_cooperative;
};
#define COOPERATIVE_DESC_TYPE ((ze_structure_type_t)0x20036)

static bool asks_to_cooperate(const void *chain)
{
    const struct cooperative_desc *desc = chain_find(chain, COOPERATIVE_DESC_TYPE);
    return desc && desc->is_cooperative;
}

static ze_result_t launch_with_parameters(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                          const ze_group_count_t *groups, const void *chain,
                                          EVENT_PARAMETERS)
{
    return append_launch(list, launch_capture(kernel, groups, asks_to_cooperate(chain)),
                         EVENT_ARGUMENTS);
}

static ze_result_t launch_with_arguments(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                         ze_group_count_t groups, struct group_size size,
                                         void **arguments, const void *chain, EVENT_PARAMETERS)
{
    struct launch *launch = launch_capture(kernel, &groups, asks_to_cooperate(chain));
    if (launch)
        launch_override(launch, size.of, arguments);
    return append_launch(list, launch, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendBarrier, ze_command_list_handle_t list, EVENT_PARAMETERS)
{
    return append(list, NULL, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendSignalEvent, ze_command_list_handle_t list, ze_event_handle_t event)
{
    return append(list, NULL, event, 0, NULL);
}

ENTRY(ze_command_list, AppendWaitOnEvents, ze_command_list_handle_t list, uint32_t count,
      ze_event_handle_t *events)
{
    return append(list, NULL, NULL, count, events);
}

ENTRY(ze_command_list, AppendEventReset, ze_command_list_handle_t list, ze_event_handle_t event)
{
    return append(list, &(struct command){.kind = COMMAND_RESET, .signal = (struct signal *)event},
                  NULL, 0, NULL);
}

ENTRY(ze_command_queue, ExecuteCommandLists, ze_command_queue_handle_t queue, uint32_t count,
      ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++)
        result = run((struct list *)queue, &((struct list *)lists[i])->recorded);
    if (result != ZE_RESULT_SUCCESS || !fence)
        return result;
    struct command done = {.kind = COMMAND_SIGNAL, .signal = (struct signal *)fence};
    return run((struct list *)queue, &(struct commands){.items = &done, .count = 1});
}

static ze_result_t append_lists(ze_command_list_handle_t list, uint32_t count,
                                ze_command_list_handle_t *lists, EVENT_PARAMETERS)
{
    ze_result_t result = append(list, NULL, NULL, wait_count, waits);
    if (result == ZE_RESULT_SUCCESS)
        result = ze_command_queue_ExecuteCommandLists((ze_command_queue_handle_t)list, count, lists,
                                                      NULL);
    return result == ZE_RESULT_SUCCESS ? append(list, NULL, signal, 0, NULL) : result;
}

ENTRY(ze_command_queue, Synchronize, ze_command_queue_handle_t queue, uint64_t timeout_ns)
{
    sim_lock();
    return sim_unlock(sim_wait(&((struct list *)queue)->stream.is_idle, timeout_ns));
}

ACCEPTED(ze_command_list, Close)
ACCEPTED(ze_command_list, AppendMemoryPrefetch)
ACCEPTED(ze_command_list, AppendMemAdvise)
ALSO(ze_command_queue, Create, ze_command_list_CreateImmediate)
ALSO(ze_command_queue, Destroy, ze_command_list_Destroy)
/* SYCL waits on immediate lists with HostSynchronize, and its second adapter runs graphs with
 * ImmediateAppendCommandListsExp. */
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 1, 6, ze_command_queue_Synchronize)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 9, 14, launch_with_parameters)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 10, 14, launch_with_arguments)
AT(ze_command_list_exp, 1, append_lists)
