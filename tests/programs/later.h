/* Calls of Level Zero that the oldest headers lack, found by name in the loader. */
#pragma once

#include "gpu.h"
#include "sim/later_api.h"

#include <dlfcn.h>

#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

/* clang-format off */
struct later_api {
    ze_result_t (*zeInitDrivers)(uint32_t *, ze_driver_handle_t *, struct flags_desc *);
    ze_context_handle_t (*zeDriverGetDefaultContext)(ze_driver_handle_t);
    ze_result_t (*zeDeviceGetRootDevice)(ze_device_handle_t, ze_device_handle_t *);
    ze_result_t (*zeDeviceSynchronize)(ze_device_handle_t);
    ze_result_t (*zeCommandListHostSynchronize)(ze_command_list_handle_t, uint64_t);
    ze_result_t (*zeCommandListIsImmediate)(ze_command_list_handle_t, ze_bool_t *);
    ze_result_t (*zeCommandListGetDeviceHandle)(ze_command_list_handle_t, ze_device_handle_t *);
    ze_result_t (*zeCommandListGetContextHandle)(ze_command_list_handle_t, ze_context_handle_t *);
    ze_result_t (*zeCommandListGetOrdinal)(ze_command_list_handle_t, uint32_t *);
    ze_result_t (*zeEventGetEventPool)(ze_event_handle_t, ze_event_pool_handle_t *);
    ze_result_t (*zeEventPoolGetFlags)(ze_event_pool_handle_t, ze_event_pool_flags_t *);
    ze_result_t (*zeEventCounterBasedCreate)(ze_context_handle_t, ze_device_handle_t, const struct counter_event_desc *, ze_event_handle_t *);
    ze_result_t (*zeCommandListAppendLaunchKernelWithArguments)(ze_command_list_handle_t, ze_kernel_handle_t, ze_group_count_t, struct group_size, void **, const void *, EVENTS);
    ze_result_t (*zeCommandListGetNextCommandIdExp)(ze_command_list_handle_t, const struct flags_desc *, uint64_t *);
    ze_result_t (*zeCommandListUpdateMutableCommandsExp)(ze_command_list_handle_t, const struct flags_desc *);
    ze_result_t (*zeCommandListUpdateMutableCommandSignalEventExp)(ze_command_list_handle_t, uint64_t, ze_event_handle_t);
    ze_result_t (*zeCommandListUpdateMutableCommandWaitEventsExp)(ze_command_list_handle_t, uint64_t, uint32_t, ze_event_handle_t *);
};
/* clang-format on */

static inline void *later_find(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    REQUIRE(function);
    return function;
}

#define LATER_CALL(name, ...)                                                                      \
    AS_FUNCTION(__typeof__(((struct later_api *)NULL)->name), later_find(#name))(__VA_ARGS__)
