/* Level Zero's calls on a kernel, whose handle is a launch that is still being filled in. */
#include "common/base/numbers.h"
#include "common/contract/calls.h"
#include "sim/entry.h"
#include "sim/later_api.h"
#include "sim/launch.h"
#include "sim/profile.h"

/* Runtimes check a launch against the count of arguments, so native code takes as many as fit. */
#define MOST_ARGUMENTS 2048

ENTRY(ze_kernel, Create, ze_module_handle_t handle, const ze_kernel_desc_t *desc,
      ze_kernel_handle_t *kernel)
{
    struct module *module = (struct module *)handle;
    struct routine *routine;
    ze_result_t result = module_find_routine(module, desc->pKernelName, &routine);
    if (result == ZE_RESULT_SUCCESS && routine->group_size[0])
        result = routine_group_refusal(routine, routine->group_size);
    if (result != ZE_RESULT_SUCCESS)
        return result;
    return sim_made(*kernel = (ze_kernel_handle_t)launch_create(module, routine));
}

ENTRY(ze_kernel, Destroy, ze_kernel_handle_t kernel)
{
    launch_release((struct launch *)kernel);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_kernel, GetName, ze_kernel_handle_t kernel, size_t *size, char *name)
{
    return sim_put_string(((struct launch *)kernel)->routine->name, size, name);
}

ENTRY(ze_kernel, GetProperties, ze_kernel_handle_t kernel, ze_kernel_properties_t *properties)
{
    const struct launch *launch = (struct launch *)kernel;
    const struct routine *routine = launch->routine;
    const uint32_t sub_group = routine_sub_group(routine);
    SET(properties,
        .numKernelArgs = launch->module->is_native ? MOST_ARGUMENTS : routine->parameter_count,
        .requiredGroupSizeX = routine->group_size[0], .requiredGroupSizeY = routine->group_size[1],
        .requiredGroupSizeZ = routine->group_size[2],
        .requiredSubgroupSize = routine->sub_group_size, .maxSubgroupSize = sub_group,
        .maxNumSubgroups = LARGEST_GROUP / sub_group,
        .localMemSize = (uint32_t)min_u64(launch_local_memory(launch), UINT32_MAX));
    ze_kernel_preferred_group_size_properties_t *preferred =
        chain_find(properties->pNext, ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES);
    if (preferred)
        preferred->preferredMultiple = sub_group;
    struct largest_group *largest = chain_find(properties->pNext, TYPE_LARGEST_GROUP);
    if (largest)
        largest->items = LARGEST_GROUP;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_kernel, GetSourceAttributes, ze_kernel_handle_t kernel, uint32_t *size, char **copy)
{
    const struct routine *routine = ((struct launch *)kernel)->routine;
    const uint32_t *group = routine->group_size;
    char bytes[128];
    struct text attributes = text_over(bytes, sizeof bytes);
    if (routine->sub_group_size)
        text_printf(&attributes, "intel_reqd_sub_group_size(%u)", routine->sub_group_size);
    if (group[0])
        text_printf(&attributes, "%sreqd_work_group_size(%u,%u,%u)", attributes.length ? " " : "",
                    group[0], group[1], group[2]);
    size_t room = *size;
    const ze_result_t result = sim_put_string(attributes.data, &room, copy ? *copy : NULL);
    *size = (uint32_t)room;
    return result;
}

ENTRY(ze_kernel, SetArgumentValue, ze_kernel_handle_t kernel, uint32_t index, size_t size,
      const void *value)
{
    return launch_set_argument((struct launch *)kernel, index, size, value);
}

ENTRY(ze_kernel, SetGroupSize, ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z)
{
    return launch_set_group_size((struct launch *)kernel, (uint32_t[]){x, y, z});
}

ENTRY(ze_kernel_exp, SetGlobalOffsetExp, ze_kernel_handle_t kernel, uint32_t x, uint32_t y,
      uint32_t z)
{
    memcpy(((struct launch *)kernel)->offset, (uint32_t[]){x, y, z}, 3 * sizeof x);
    return ZE_RESULT_SUCCESS;
}

/* The largest divisor of `size` up to `limit`. It is whole sub-groups if it can be, since an engine
 * runs work-items side by side in vectors. */
static uint32_t divide(uint32_t size, uint32_t limit)
{
    const bool fits_sub_groups = size % USUAL_SUB_GROUP == 0 && limit >= USUAL_SUB_GROUP;
    const uint32_t step = fits_sub_groups ? USUAL_SUB_GROUP : 1;
    uint32_t divisor = limit / step * step;
    while (size % divisor)
        divisor -= step;
    return size ? divisor : 1;
}

/* Groups are large enough to fill vectors, and many enough to share among the CPU's cores. */
ENTRY(ze_kernel, SuggestGroupSize, ze_kernel_handle_t kernel, uint32_t all_x, uint32_t all_y,
      uint32_t all_z, uint32_t *x, uint32_t *y, uint32_t *z)
{
    const uint32_t *required = ((struct launch *)kernel)->routine->group_size;
    const uint64_t enough_groups = 64, share = (uint64_t)all_x * all_y * all_z / enough_groups;
    const uint64_t least = 256; /* each group costs the engine as much as hundreds of items */
    const uint32_t limit = (uint32_t)min_u64(max_u64(share, least), LARGEST_GROUP);
    *x = required[0] ? required[0] : divide(all_x, limit);
    *y = required[0] ? required[1] : divide(all_y, limit / *x);
    *z = required[0] ? required[2] : divide(all_z, limit / *x / *y);
    return ZE_RESULT_SUCCESS;
}

/* A CPU does not run several groups at once, so they could not meet. */
ENTRY(ze_kernel, SuggestMaxCooperativeGroupCount, ze_kernel_handle_t kernel, uint32_t *count)
{
    *count = 1;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_kernel, SetIndirectAccess, ze_kernel_handle_t kernel,
      ze_kernel_indirect_access_flags_t flags)
{
    ((struct launch *)kernel)->indirect_access = flags;
    return ZE_RESULT_SUCCESS;
}

MEMBER(ze_kernel, GetIndirectAccess, 0, 0, launch, indirect_access)
ACCEPTED(ze_kernel, SetCacheConfig)
