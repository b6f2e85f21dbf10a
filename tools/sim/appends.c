/* The calls that append a command to a list. */
#include "common/base/numbers.h"
#include "common/contract/calls.h"
#include "sim/entry.h"
#include "sim/events.h"
#include "sim/later_api.h"
#include "sim/lists.h"

#include <stdlib.h>

static ze_result_t append_transfer(ze_command_list_handle_t list, struct transfer transfer,
                                   EVENT_PARAMETERS)
{
    return list_append(list, (struct command){.kind = COMMAND_TRANSFER, .transfer = transfer},
                       EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendMemoryCopy, ze_command_list_handle_t list, void *target,
      const void *source, size_t size, EVENT_PARAMETERS)
{
    return append_transfer(list, (struct transfer){target, source, size, 1, .depth = 1},
                           EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendMemoryCopyFromContext, ze_command_list_handle_t list, void *target,
      ze_context_handle_t context, const void *source, size_t size, EVENT_PARAMETERS)
{
    return ze_command_list_AppendMemoryCopy(list, target, source, size, EVENT_ARGUMENTS);
}

static ze_result_t copy_with(ze_command_list_handle_t list, void *target, const void *source,
                             size_t size, const void *chain, EVENT_PARAMETERS)
{
    return ze_command_list_AppendMemoryCopy(list, target, source, size, EVENT_ARGUMENTS);
}

static size_t region_start(const ze_copy_region_t *region, size_t pitch, size_t slice_pitch)
{
    return region->originX + region->originY * pitch + region->originZ * slice_pitch;
}

ENTRY(ze_command_list, AppendMemoryCopyRegion, ze_command_list_handle_t list, void *target,
      const ze_copy_region_t *to, uint32_t to_pitch, uint32_t to_slice, const void *source,
      const ze_copy_region_t *from, uint32_t from_pitch, uint32_t from_slice, EVENT_PARAMETERS)
{
    const struct transfer box = {.target = (char *)target + region_start(to, to_pitch, to_slice),
                                 .source = (const char *)source +
                                           region_start(from, from_pitch, from_slice),
                                 .width = from->width,
                                 .height = from->height,
                                 .depth = max_u64(from->depth, 1),
                                 .target_pitches = {to_pitch, to_slice},
                                 .source_pitches = {from_pitch, from_slice}};
    return append_transfer(list, box, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendMemoryFill, ze_command_list_handle_t list, void *target,
      const void *bytes, size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    if (pattern_size == 0)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    struct pattern *pattern = malloc(add_saturating(sizeof *pattern, pattern_size));
    if (!pattern)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    atomic_init(&pattern->holders, 1);
    memcpy(pattern->bytes, bytes, pattern_size);
    const struct command fill = {
        .kind = COMMAND_TRANSFER,
        .pattern = pattern,
        .transfer = {target, pattern->bytes, size, 1, 1, .pattern_size = pattern_size}};
    const ze_result_t result = list_append(list, fill, EVENT_ARGUMENTS);
    command_release(&fill);
    return result;
}

static ze_result_t fill_with(ze_command_list_handle_t list, void *target, const void *bytes,
                             size_t pattern_size, size_t size, const void *chain, EVENT_PARAMETERS)
{
    return ze_command_list_AppendMemoryFill(list, target, bytes, pattern_size, size,
                                            EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendWriteGlobalTimestamp, ze_command_list_handle_t list, uint64_t *target,
      EVENT_PARAMETERS)
{
    return list_append(
        list, (struct command){.kind = COMMAND_WRITE_TIME, .transfer.target = (char *)target},
        EVENT_ARGUMENTS);
}

/* Takes over `launch`, which is NULL if there was no memory for it. */
static ze_result_t append_launch(ze_command_list_handle_t list, struct launch *launch,
                                 EVENT_PARAMETERS)
{
    if (!launch)
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    const struct command command = {.kind = COMMAND_KERNEL, .launch = launch};
    ze_result_t result = launch_refusal(launch);
    if (result == ZE_RESULT_SUCCESS)
        result = list_append(list, command, EVENT_ARGUMENTS);
    command_release(&command);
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

static bool asks_to_cooperate(const void *chain)
{
    const struct cooperative_desc *desc = chain_find(chain, TYPE_COOPERATIVE);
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
    const ze_result_t refusal = routine_group_refusal(((struct launch *)kernel)->routine, size.of);
    if (refusal != ZE_RESULT_SUCCESS)
        return refusal;
    struct launch *launch = launch_capture(kernel, &groups, asks_to_cooperate(chain));
    if (launch)
        launch_override(launch, size.of, arguments);
    return append_launch(list, launch, EVENT_ARGUMENTS);
}

/* Each list runs in order, and all memory is the host's, so a barrier has only its events. */
ENTRY(ze_command_list, AppendBarrier, ze_command_list_handle_t list, EVENT_PARAMETERS)
{
    return list_append(list, (struct command){.kind = COMMAND_SIGNAL}, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendMemoryRangesBarrier, ze_command_list_handle_t list, uint32_t count,
      const size_t *sizes, const void **ranges, EVENT_PARAMETERS)
{
    return ze_command_list_AppendBarrier(list, EVENT_ARGUMENTS);
}

ENTRY(ze_command_list, AppendSignalEvent, ze_command_list_handle_t list, ze_event_handle_t event)
{
    return ze_command_list_AppendBarrier(list, event, 0, NULL);
}

ENTRY(ze_command_list, AppendWaitOnEvents, ze_command_list_handle_t list, uint32_t count,
      ze_event_handle_t *events)
{
    return ze_command_list_AppendBarrier(list, NULL, count, events);
}

ENTRY(ze_command_list, AppendEventReset, ze_command_list_handle_t list, ze_event_handle_t event)
{
    if (event_is_counter_based(event))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    return list_append(list, (struct command){.kind = COMMAND_RESET, .subject = event_mark(event)},
                       NULL, 0, NULL);
}

ENTRY(ze_command_list, AppendQueryKernelTimestamps, ze_command_list_handle_t list, uint32_t count,
      ze_event_handle_t *events, void *target, const size_t *offsets, EVENT_PARAMETERS)
{
    ze_result_t result = ze_command_list_AppendBarrier(list, NULL, wait_count, waits);
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        const size_t offset = offsets ? offsets[i] : i * sizeof(ze_kernel_timestamp_result_t);
        const struct command write = {.kind = COMMAND_WRITE_TIMES_OF_MARK,
                                      .subject = event_mark(events[i]),
                                      .transfer.target = (char *)target + offset};
        result = list_append(list, write, NULL, 0, NULL);
    }
    return result == ZE_RESULT_SUCCESS ? ze_command_list_AppendSignalEvent(list, signal) : result;
}

ACCEPTED(ze_command_list, AppendMemoryPrefetch)
ACCEPTED(ze_command_list, AppendMemAdvise)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 9, 14, launch_with_parameters)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 10, 14, launch_with_arguments)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 11, 16, copy_with)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 12, 16, fill_with)
