/* The tool's own way to Level Zero. It is opened only for `probe`, so the tool runs without it. */
#pragma once

#include "common/contract/calls.h"

/* X(name, its table, that table's type, its place there) */
/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(zeInit, Global, global, Init)                                                                \
    X(zeDriverGet, Driver, driver, Get)                                                            \
    X(zeDriverGetProperties, Driver, driver, GetProperties)                                        \
    X(zeDeviceGet, Device, device, Get)                                                            \
    X(zeDeviceGetSubDevices, Device, device, GetSubDevices)                                        \
    X(zeDeviceGetProperties, Device, device, GetProperties)                                        \
    X(zeDeviceGetCommandQueueGroupProperties, Device, device, GetCommandQueueGroupProperties)      \
    X(zeDeviceCanAccessPeer, Device, device, CanAccessPeer)                                        \
    X(zeContextCreateEx, Context, context, CreateEx)                                               \
    X(zeContextDestroy, Context, context, Destroy)                                                 \
    X(zeCommandListCreateImmediate, CommandList, command_list, CreateImmediate)                    \
    X(zeCommandListAppendMemoryCopy, CommandList, command_list, AppendMemoryCopy)                  \
    X(zeMemAllocHost, Mem, mem, AllocHost)                                                         \
    X(zePhysicalMemCreate, PhysicalMem, physical_mem, Create)                                      \
    X(zePhysicalMemDestroy, PhysicalMem, physical_mem, Destroy)                                    \
    X(zeVirtualMemQueryPageSize, VirtualMem, virtual_mem, QueryPageSize)                           \
    X(zeVirtualMemReserve, VirtualMem, virtual_mem, Reserve)                                       \
    X(zeVirtualMemMap, VirtualMem, virtual_mem, Map)                                               \
    X(zeVirtualMemUnmap, VirtualMem, virtual_mem, Unmap)                                           \
    X(zeVirtualMemSetAccessAttribute, VirtualMem, virtual_mem, SetAccessAttribute)                 \
    X(zeVirtualMemGetAccessAttribute, VirtualMem, virtual_mem, GetAccessAttribute)                 \
    X(zeVirtualMemFree, VirtualMem, virtual_mem, Free)
/* clang-format on */

extern struct level_zero {
#define X(name, table_name, type, entry) __typeof__(name) *(name);
    FUNCTIONS(X)
#undef X
} level_zero;

#define ZE(name) level_zero.name

/* Each fills in the functions, or gives up. The simulator is opened as a loader would open it, so
 * that none has to be installed. */
void level_zero_open_loader(void);
void level_zero_open_simulator(void);

struct gpu {
    ze_driver_handle_t driver;
    uint32_t driver_version;
    ze_device_handle_t handle;
    bool is_sub_device;
    struct label position; /* driver.device, then .sub-device */
    ze_device_properties_t properties;
};

/* Every device, each followed by its sub-devices. Gives up, saying what to install, without any. */
size_t level_zero_list(struct gpu **gpus);
ze_result_t level_zero_context(struct gpu *gpu, ze_context_handle_t *context);

/* Why a program that has no loader of its own cannot use Level Zero, and what to do; NULL if it
 * can. Free it.
 * An old loader serves some programs, so it is blamed only if the program `has_failed`. */
char *level_zero_loader_fault(bool has_failed);
