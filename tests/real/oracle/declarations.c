/* Compiles only if the simulator's own declarations agree with the real headers: OpenCL's, and the
 * newest of Level Zero. The linter has neither, hence the macro. */
#include "sim/later_api.h"
#include "sim/opencl.h"

#ifdef WITH_REAL_HEADERS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours);
#define SLOT(name, index, ...) SAME(offsetof(cl_icd_dispatch, cl##name), (index) * sizeof(void *))
#define OPENCL(name) SAME(OPENCL_##name, CL_##name)
#define TYPE(ours, theirs) SAME(TYPE_##ours, ZE_STRUCTURE_TYPE_##theirs)
#define LAST(ours, member, theirs, their_member)                                                   \
    SAME(offsetof(struct ours, member), offsetof(ze_##theirs##_t, their_member))                   \
    SAME(sizeof(struct ours), sizeof(ze_##theirs##_t))

/* clang-format off */
OPENCL_FUNCTIONS(SLOT)
OPENCL(SUCCESS) OPENCL(DEVICE_TYPE_CPU) OPENCL(PLATFORM_VENDOR) OPENCL(DEVICE_IL_VERSION)
OPENCL(PROGRAM_BUILD_LOG)

TYPE(IP_VERSION, DEVICE_IP_VERSION_EXT)
TYPE(LARGEST_GROUP, KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES)
TYPE(COUNTER_POOL, COUNTER_BASED_EVENT_POOL_EXP_DESC)
TYPE(MUTABLE_PROPERTIES, MUTABLE_COMMAND_LIST_EXP_PROPERTIES)
TYPE(MUTABLE_LIST, MUTABLE_COMMAND_LIST_EXP_DESC)
TYPE(MUTABLE_ARGUMENT, MUTABLE_KERNEL_ARGUMENT_EXP_DESC)
TYPE(MUTABLE_GROUP_COUNT, MUTABLE_GROUP_COUNT_EXP_DESC)
TYPE(MUTABLE_GROUP_SIZE, MUTABLE_GROUP_SIZE_EXP_DESC)
TYPE(MUTABLE_OFFSET, MUTABLE_GLOBAL_OFFSET_EXP_DESC)
TYPE(INIT_DRIVERS, INIT_DRIVER_TYPE_DESC)
TYPE(COOPERATIVE, COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC)

SAME(DRIVER_TYPE_GPU, ZE_INIT_DRIVER_TYPE_FLAG_GPU)
SAME(QUEUE_IN_ORDER, ZE_COMMAND_QUEUE_FLAG_IN_ORDER)
SAME(LIST_IN_ORDER, ZE_COMMAND_LIST_FLAG_IN_ORDER)
SAME(COUNTER_FOR_IMMEDIATE, ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE)
SAME(COUNTER_FOR_RECORDED, ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE)
SAME(MUTABLE_ARGUMENTS, ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS)
SAME(MUTABLE_KERNEL, ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION)

LAST(flags_desc, flags, init_driver_type_desc, flags)
LAST(flags_desc, flags, event_pool_counter_based_exp_desc, flags)
LAST(flags_desc, flags, mutable_command_id_exp_desc, flags)
LAST(ip_version, version, device_ip_version_ext, ipVersion)
LAST(largest_group, items, kernel_max_group_size_properties_ext, maxGroupSize)
LAST(counter_event_desc, wait, event_counter_based_desc, wait)
LAST(mutable_properties, command_flags, mutable_command_list_exp_properties, mutableCommandFlags)
LAST(mutable_argument, value, mutable_kernel_argument_exp_desc, pArgValue)
LAST(mutable_group_count, groups, mutable_group_count_exp_desc, pGroupCount)
LAST(mutable_axes, of, mutable_group_size_exp_desc, groupSizeX)
LAST(mutable_axes, of, mutable_global_offset_exp_desc, offsetX)
LAST(group_size, of, group_size, groupSizeX)
LAST(cooperative_desc, is_cooperative, command_list_append_launch_kernel_param_cooperative_desc, isCooperative)
/* clang-format on */
#endif
