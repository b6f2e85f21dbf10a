#include "sim/lists.h"

#include "common/contract/calls.h"
#include "sim/cards.h"
#include "sim/entry.h"
#include "sim/events.h"
#include "sim/later_api.h"
#include "sim/threads.h"

#include <stdlib.h>

static ze_result_t give_list(struct list value, ze_command_list_handle_t *handle)
{
    if (value.queue.ordinal >= QUEUE_GROUP_COUNT)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const bool is_synchronous = value.queue.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    struct list *list = malloc(sizeof *list);
    if (list && value.is_immediate &&
        !(value.stream = stream_create(value.device, is_synchronous))) {
        free(list);
        list = NULL;
    }
    if (list)
        *list = value;
    if (value.is_immediate && !is_synchronous)
        threads_keep_code();
    return sim_made(*handle = (ze_command_list_handle_t)list);
}

ENTRY(ze_command_list, Create, ze_context_handle_t context, ze_device_handle_t device,
      const ze_command_list_desc_t *desc, ze_command_list_handle_t *list)
{
    return give_list((struct list){context, device, .queue.ordinal = desc->commandQueueGroupOrdinal,
                                   .flags = desc->flags,
                                   .is_mutable = chain_find(desc->pNext, TYPE_MUTABLE_LIST) != NULL,
                                   .is_in_order = desc->flags & LIST_IN_ORDER},
                     list);
}

ENTRY(ze_command_list, CreateImmediate, ze_context_handle_t context, ze_device_handle_t device,
      const ze_command_queue_desc_t *desc, ze_command_list_handle_t *list)
{
    return give_list((struct list){context, device, *desc, .is_immediate = true,
                                   .is_in_order = desc->flags & QUEUE_IN_ORDER},
                     list);
}

ENTRY(ze_command_list, Reset, ze_command_list_handle_t handle)
{
    struct list *list = (struct list *)handle;
    commands_clear(&list->recorded);
    list->mutable_count = 0;
    list->next_is_mutable = false;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_command_list, Destroy, ze_command_list_handle_t handle)
{
    struct list *list = (struct list *)handle;
    sim_lock();
    if (list->stream)
        stream_destroy(list->stream);
    sim_unlock(ZE_RESULT_SUCCESS);
    commands_clear(&list->recorded);
    free(list->recorded.items);
    free(list->mutables);
    return sim_free(list);
}

ze_result_t list_take_signal(const struct list *list, ze_event_handle_t signal, struct mark **done)
{
    if (signal && !event_suits_list(signal, list->is_immediate, list->is_in_order))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *done = signal ? event_mark_to_set(signal) : NULL;
    return signal ? sim_made(*done) : ZE_RESULT_SUCCESS;
}

/* The waits come first, since a command may wait for the event that it then signals anew. */
static ze_result_t record(struct list *list, struct command command, EVENT_PARAMETERS)
{
    struct commands *recorded = &list->recorded;
    if (!commands_reserve(recorded, (size_t)wait_count + 1))
        return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < wait_count; i++)
        if (!waits[i] || !event_mark(waits[i]))
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const size_t before = recorded->count;
    for (uint32_t i = 0; i < wait_count; i++)
        commands_add(recorded,
                     &(struct command){.kind = COMMAND_WAIT, .subject = event_mark(waits[i])});
    const ze_result_t result = list_take_signal(list, signal, &command.done);
    if (result != ZE_RESULT_SUCCESS) {
        while (recorded->count > before)
            command_release(&recorded->items[--recorded->count]);
        return result;
    }
    if (command.launch && list->next_is_mutable) {
        list->mutables[list->mutable_count - 1] = recorded->count;
        list->next_is_mutable = false;
    }
    command.wait_count = wait_count;
    commands_add(recorded, &command);
    return ZE_RESULT_SUCCESS;
}

ze_result_t list_append(ze_command_list_handle_t handle, struct command command, EVENT_PARAMETERS)
{
    struct list *list = (struct list *)handle;
    if (wait_count && !waits)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    sim_lock();
    ze_result_t result = record(list, command, EVENT_ARGUMENTS);
    if (result != ZE_RESULT_SUCCESS || !list->is_immediate)
        return sim_unlock(result);
    result = stream_submit(list->stream, list->recorded.items, list->recorded.count);
    commands_clear(&list->recorded);
    return sim_unlock(result == ZE_RESULT_SUCCESS ? stream_keep_pace(list->stream) : result);
}

static ze_result_t submit_lists(struct list *queue, uint32_t count, ze_command_list_handle_t *lists)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        const struct commands *recorded = &((struct list *)lists[i])->recorded;
        result = stream_submit(queue->stream, recorded->items, recorded->count);
    }
    return result;
}

ENTRY(ze_command_queue, ExecuteCommandLists, ze_command_queue_handle_t handle, uint32_t count,
      ze_command_list_handle_t *lists, ze_fence_handle_t fence)
{
    struct list *queue = (struct list *)handle;
    const struct command done = {.kind = COMMAND_SIGNAL, .done = (struct mark *)fence};
    sim_lock();
    ze_result_t result = submit_lists(queue, count, lists);
    if (result == ZE_RESULT_SUCCESS && fence) {
        mark_clear(done.done);
        result = stream_submit(queue->stream, &done, 1);
    }
    return sim_unlock(result == ZE_RESULT_SUCCESS ? stream_keep_pace(queue->stream) : result);
}

/* The event's times span all the lists. */
static ze_result_t append_lists(ze_command_list_handle_t handle, uint32_t count,
                                ze_command_list_handle_t *lists, EVENT_PARAMETERS)
{
    struct list *list = (struct list *)handle;
    if (!list->is_immediate)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    ze_result_t result =
        list_append(handle, (struct command){.kind = COMMAND_BEGIN_SPAN}, NULL, wait_count, waits);
    sim_lock();
    result = sim_unlock(result == ZE_RESULT_SUCCESS ? submit_lists(list, count, lists) : result);
    return result == ZE_RESULT_SUCCESS
               ? list_append(handle, (struct command){.kind = COMMAND_END_SPAN}, signal, 0, NULL)
               : result;
}

static ze_result_t append_lists_with(ze_command_list_handle_t handle, uint32_t count,
                                     ze_command_list_handle_t *lists, const void *chain,
                                     EVENT_PARAMETERS)
{
    return append_lists(handle, count, lists, EVENT_ARGUMENTS);
}

ENTRY(ze_command_queue, Synchronize, ze_command_queue_handle_t handle, uint64_t timeout_ns)
{
    const struct list *queue = (struct list *)handle;
    if (!queue->stream)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    sim_lock();
    return sim_unlock(stream_wait(queue->stream, timeout_ns));
}

ACCEPTED(ze_command_list, Close)
ALSO(ze_command_queue, Create, ze_command_list_CreateImmediate)
ALSO(ze_command_queue, Destroy, ze_command_list_Destroy)
MEMBER(ze_command_queue, Synchronize, 1, 9, list, queue.ordinal)
MEMBER(ze_command_queue, Synchronize, 2, 9, list, queue.index)
MEMBER(ze_command_queue, Synchronize, 3, 17, list, queue.flags)
MEMBER(ze_command_queue, Synchronize, 4, 17, list, queue.mode)
MEMBER(ze_command_queue, Synchronize, 5, 17, list, queue.priority)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 1, 6, ze_command_queue_Synchronize)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 2, 9, list, device)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 3, 9, list, context)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 4, 9, list, queue.ordinal)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 5, 9, list, queue.index)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 6, 9, list, is_immediate)
LATER(ze_command_list, AppendImageCopyFromMemoryExt, 13, 16, append_lists_with)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 14, 17, list, flags)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 15, 17, list, queue.flags)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 16, 17, list, queue.mode)
MEMBER(ze_command_list, AppendImageCopyFromMemoryExt, 17, 17, list, queue.priority)
AT(ze_command_list_exp, 1, 9, append_lists)
