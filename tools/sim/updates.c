/* Mutable command lists, with which SYCL updates a graph. A launch that is queued stays as it was
 * submitted, since a change gives the list a copy. */
#include "sim/entry.h"
#include "sim/events.h"
#include "sim/later_api.h"
#include "sim/lists.h"
#include "sim/profile.h"

#include <stdlib.h>

static ze_result_t next_id(struct list *list, const struct flags_desc *desc, uint64_t *id)
{
    if (!list->is_mutable || (desc->flags & MUTABLE_KERNEL & ~profile->card->updates))
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (!list->next_is_mutable) {
        size_t *mutables = reallocarray(list->mutables, list->mutable_count + 1, sizeof *mutables);
        if (!mutables)
            return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
        list->mutables = mutables;
        list->mutable_count++;
        list->next_is_mutable = true;
    }
    *id = list->mutable_count;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t next_id_with_kernels(struct list *list, const struct flags_desc *desc,
                                        uint32_t count, ze_kernel_handle_t *kernels, uint64_t *id)
{
    return next_id(list, desc, id);
}

/* NULL if no launch has this id. */
static struct command *command_of(const struct list *list, uint64_t id)
{
    const size_t appended = list->mutable_count - list->next_is_mutable;
    return id >= 1 && id <= appended ? &list->recorded.items[list->mutables[id - 1]] : NULL;
}

/* Takes over `launch`, which is NULL if there was no memory for it. */
static ze_result_t replace_launch(struct command *command, struct launch *launch)
{
    if (launch) {
        launch_release(command->launch);
        command->launch = launch;
    }
    return sim_made(launch);
}

static ze_result_t change_launch(struct launch *launch, const struct mutation *mutation)
{
    const ze_structure_type_t type = mutation->base.stype;
    if (type == TYPE_MUTABLE_ARGUMENT) {
        const struct mutable_argument *argument = (const struct mutable_argument *)mutation;
        return launch_set_argument(launch, argument->index, argument->size, argument->value);
    }
    if (type == TYPE_MUTABLE_GROUP_COUNT) {
        launch_set_group_count(launch, ((const struct mutable_group_count *)mutation)->groups);
        return ZE_RESULT_SUCCESS;
    }
    const uint32_t *axes = ((const struct mutable_axes *)mutation)->of;
    if (type == TYPE_MUTABLE_GROUP_SIZE)
        return launch_set_group_size(launch, axes);
    memcpy(launch->offset, axes, sizeof launch->offset);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t apply(const struct list *list, const struct mutation *mutation)
{
    struct command *command = command_of(list, mutation->command);
    if (!command)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const ze_result_t result = command->launch->holders > 1
                                   ? replace_launch(command, launch_copy(command->launch))
                                   : ZE_RESULT_SUCCESS;
    return result == ZE_RESULT_SUCCESS ? change_launch(command->launch, mutation) : result;
}

static bool is_mutation(const ze_base_desc_t *link)
{
    return link->stype >= TYPE_MUTABLE_ARGUMENT && link->stype <= TYPE_MUTABLE_OFFSET;
}

static ze_result_t update_launches(const struct list *list, const struct flags_desc *desc)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (const ze_base_desc_t *link = desc->base.pNext; link && !result; link = link->pNext)
        if (is_mutation(link))
            result = apply(list, (const struct mutation *)link);
    /* Only now, since one argument's local memory may have grown before another's shrank. */
    for (const ze_base_desc_t *link = desc->base.pNext; link && !result; link = link->pNext)
        if (is_mutation(link))
            result =
                launch_refusal(command_of(list, ((const struct mutation *)link)->command)->launch);
    return result;
}

/* The new kernel keeps the grid. Its arguments have to be set anew. */
static ze_result_t update_kernels(const struct list *list, uint32_t count, const uint64_t *ids,
                                  ze_kernel_handle_t *kernels)
{
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        struct command *command = command_of(list, ids[i]);
        if (!command)
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
        struct launch *launch = launch_copy((struct launch *)kernels[i]);
        if (launch) {
            memcpy(launch->group_count, command->launch->group_count, sizeof launch->group_count);
            memcpy(launch->group_size, command->launch->group_size, sizeof launch->group_size);
            memcpy(launch->offset, command->launch->offset, sizeof launch->offset);
            launch->is_cooperative = command->launch->is_cooperative;
        }
        result = replace_launch(command, launch);
    }
    return result;
}

static void replace_mark(struct mark **place, struct mark *mark)
{
    mark_hold(mark);
    mark_release(*place);
    *place = mark;
}

static ze_result_t update_signal(const struct list *list, uint64_t id, ze_event_handle_t signal)
{
    struct command *command = command_of(list, id);
    struct mark *done;
    if (!command || !command->done)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    sim_lock();
    const ze_result_t result = list_take_signal(list, signal, &done);
    if (result == ZE_RESULT_SUCCESS)
        replace_mark(&command->done, done);
    return sim_unlock(result);
}

/* A null event takes a wait away. */
static ze_result_t update_waits(const struct list *list, uint64_t id, uint32_t count,
                                ze_event_handle_t *events)
{
    struct command *command = command_of(list, id);
    if (!command || count > command->wait_count)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    struct command *waits = command - command->wait_count;
    sim_lock();
    for (uint32_t i = 0; i < count; i++)
        replace_mark(&waits[i].subject, events && events[i] ? event_mark(events[i]) : NULL);
    return sim_unlock(ZE_RESULT_SUCCESS);
}

static ze_result_t is_mutable(const struct list *list, ze_bool_t *answer)
{
    *answer = list->is_mutable;
    return ZE_RESULT_SUCCESS;
}

AT(ze_command_list_exp, 2, 9, next_id)
AT(ze_command_list_exp, 3, 9, update_launches)
AT(ze_command_list_exp, 4, 9, update_signal)
AT(ze_command_list_exp, 5, 9, update_waits)
AT(ze_command_list_exp, 6, 10, next_id_with_kernels)
AT(ze_command_list_exp, 7, 10, update_kernels)
AT(ze_command_list_exp, 8, 17, is_mutable)
