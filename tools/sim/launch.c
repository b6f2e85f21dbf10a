#include "sim/launch.h"

#include "common/base/numbers.h"
#include "sim/engine.h"
#include "sim/profile.h"

#define TRY_INTELS ", which only Intel's engine runs right (`pip install intel-opencl-rt`)"

struct launch *launch_create(struct module *module, struct routine *routine)
{
    struct launch *launch = calloc(1, sizeof *launch + routine->arguments_size);
    if (!launch)
        return NULL;
    module_hold(module);
    launch->holders = 1;
    launch->module = module;
    launch->routine = routine;
    for (int axis = 0; axis < 3; axis++)
        launch->group_size[axis] = routine->group_size[axis] ? routine->group_size[axis] : 1;
    return launch;
}

struct launch *launch_copy(const struct launch *original)
{
    struct launch *launch = launch_create(original->module, original->routine);
    if (!launch)
        return NULL;
    memcpy(launch->offset, original->offset, sizeof launch->offset);
    memcpy(launch->group_size, original->group_size, sizeof launch->group_size);
    memcpy(launch->group_count, original->group_count, sizeof launch->group_count);
    memcpy(launch->arguments, original->arguments, original->routine->arguments_size);
    launch->is_cooperative = original->is_cooperative;
    return launch;
}

struct launch *launch_capture(ze_kernel_handle_t kernel, const ze_group_count_t *groups,
                              bool is_cooperative)
{
    struct launch *launch = launch_copy((struct launch *)kernel);
    if (launch) {
        launch_set_group_count(launch, groups);
        launch->is_cooperative = is_cooperative;
    }
    return launch;
}

void launch_hold(struct launch *launch)
{
    launch->holders++;
}

void launch_release(struct launch *launch)
{
    if (--launch->holders)
        return;
    module_release(launch->module);
    free(launch);
}

/* Callers pass sizes that are not the type's, both larger and smaller. */
ze_result_t launch_set_argument(struct launch *launch, uint32_t index, size_t size,
                                const void *value)
{
    if (launch->module->is_native)
        return ZE_RESULT_SUCCESS;
    if (index >= launch->routine->parameter_count)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    const struct parameter *parameter = &launch->routine->parameters[index];
    char *argument = launch->arguments + parameter->offset;
    memset(argument, 0, parameter->size);
    if (parameter->kind == PARAMETER_LOCAL)
        memcpy(argument, &size, sizeof size);
    else if (value)
        memcpy(argument, value,
               parameter->kind == PARAMETER_POINTER ? parameter->size
                                                    : min_u64(size, parameter->size));
    return ZE_RESULT_SUCCESS;
}

ze_result_t launch_set_group_size(struct launch *launch, const uint32_t size[3])
{
    const ze_result_t refusal = routine_group_refusal(launch->routine, size);
    if (refusal == ZE_RESULT_SUCCESS)
        memcpy(launch->group_size, size, sizeof launch->group_size);
    return refusal;
}

void launch_set_group_count(struct launch *launch, const ze_group_count_t *groups)
{
    launch->group_count[0] = groups->groupCountX;
    launch->group_count[1] = groups->groupCountY;
    launch->group_count[2] = groups->groupCountZ;
}

void launch_override(struct launch *launch, const uint32_t group_size[3], void *const *arguments)
{
    memcpy(launch->group_size, group_size, sizeof launch->group_size);
    for (uint32_t i = 0; i < launch->routine->parameter_count; i++) {
        const struct parameter *parameter = &launch->routine->parameters[i];
        const bool gives_size = parameter->kind == PARAMETER_LOCAL && arguments[i];
        launch_set_argument(launch, i, gives_size ? *(const size_t *)arguments[i] : parameter->size,
                            arguments[i]);
    }
}

uint64_t launch_local_memory(const struct launch *launch)
{
    const struct routine *routine = launch->routine;
    uint64_t total = 0;
    for (uint32_t i = 0; i < routine->parameter_count; i++) {
        size_t size = 0;
        if (routine->parameters[i].kind == PARAMETER_LOCAL)
            memcpy(&size, launch->arguments + routine->parameters[i].offset, sizeof size);
        total = add_saturating(total, size);
    }
    /* Intel's driver gives the arguments whole KiB, after the kernel's own variables. */
    return add_saturating(routine->local_memory, max_u64(total, round_up(total, KIB)));
}

ze_result_t launch_refusal(const struct launch *launch)
{
    return launch_local_memory(launch) > profile->card->local_memory
               ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
               : ZE_RESULT_SUCCESS;
}

static uint32_t items_in_group(const struct launch *launch)
{
    return launch->group_size[0] * launch->group_size[1] * launch->group_size[2];
}

/* PoCL would run these launches, and compute garbage. */
static const char *sub_group_obstacle(const struct launch *launch)
{
    const struct routine *routine = launch->routine;
    if (!(routine->uses & USES_SUB_GROUPS) || engine_is_intels())
        return NULL;
    if (items_in_group(launch) % routine_sub_group(routine))
        return "its group does not divide into whole sub-groups" TRY_INTELS;
    const bool has_several = items_in_group(launch) > routine_sub_group(routine);
    if (has_several && (routine->uses & USES_THOSE_AMONG_BRANCHES))
        return "its sub-groups may go different ways" TRY_INTELS;
    return NULL;
}

bool launch_has_cut_sub_groups(const struct launch *launch)
{
    const uint32_t row = launch->group_size[0];
    return (launch->routine->uses & USES_SUB_GROUPS) && engine_is_intels() &&
           items_in_group(launch) > row && row % routine_sub_group(launch->routine);
}

const char *launch_obstacle(const struct launch *launch)
{
    const unsigned uses = launch->routine->uses;
    const uint32_t *groups = launch->group_count;
    const bool has_several_groups = groups[0] > 1 || groups[1] > 1 || groups[2] > 1;
    const bool groups_meet = launch->is_cooperative || (uses & USES_DEVICE_BARRIER);
    if (engine_absence())
        return engine_absence();
    if (module_obstacle(launch->module))
        return module_obstacle(launch->module);
    if (has_several_groups && groups_meet)
        return "it has a barrier across groups, and a CPU does not run all groups at once";
    if (uses & USES_UNKNOWN_TYPE)
        return "it takes an argument of a kind that the simulator lacks, such as an image";
    return sub_group_obstacle(launch);
}

bool launch_run(const struct launch *launch, struct text *failure)
{
    struct grid grid;
    for (int axis = 0; axis < 3; axis++) {
        grid.offset[axis] = launch->offset[axis];
        grid.group_size[axis] = launch->group_size[axis];
        grid.size[axis] = grid.group_size[axis] * launch->group_count[axis];
        if (grid.size[axis] == 0)
            return true;
    }
    const struct module *module = launch->module;
    if (!engine_run(module->program, launch->routine, launch->arguments, &grid, failure))
        return false;
    variables_check_assertions(module->variables);
    return true;
}
