/* What the test programs share: a way to the loader, and a device on it. */
#pragma once

#include "sim/inspect.h"
#include "sim/profile.h"

#include <level_zero/ze_ddi.h>

/* X(name, the getter of its table, the table's type, its member) */
#define TEST_FUNCTIONS(X)                                                                          \
    X(zeInit, Global, global, pfnInit)                                                             \
    X(zeDriverGet, Driver, driver, pfnGet)                                                         \
    X(zeDriverGetExtensionFunctionAddress, Driver, driver, pfnGetExtensionFunctionAddress)         \
    X(zeDriverGetProperties, Driver, driver, pfnGetProperties)                                     \
    X(zeDeviceGetCommandQueueGroupProperties, Device, device, pfnGetCommandQueueGroupProperties)   \
    X(zeCommandListCreateImmediate, CommandList, command_list, pfnCreateImmediate)                 \
    X(zeCommandListAppendMemoryCopy, CommandList, command_list, pfnAppendMemoryCopy)               \
    X(zeCommandListAppendMemoryFill, CommandList, command_list, pfnAppendMemoryFill)               \
    X(zeCommandListAppendLaunchKernel, CommandList, command_list, pfnAppendLaunchKernel)           \
    X(zeModuleCreate, Module, module, pfnCreate)                                                   \
    X(zeKernelCreate, Kernel, kernel, pfnCreate)                                                   \
    X(zeMemAllocDevice, Mem, mem, pfnAllocDevice)                                                  \
    X(zeMemAllocShared, Mem, mem, pfnAllocShared)                                                  \
    X(zeMemAllocHost, Mem, mem, pfnAllocHost)                                                      \
    X(zeMemFree, Mem, mem, pfnFree)                                                                \
    X(zeMemFreeExt, Mem, mem, pfnFreeExt)                                                          \
    X(zeMemGetAddressRange, Mem, mem, pfnGetAddressRange)                                          \
    X(zeMemGetAllocProperties, Mem, mem, pfnGetAllocProperties)                                    \
    X(zeMemGetIpcHandle, Mem, mem, pfnGetIpcHandle)                                                \
    X(zeMemOpenIpcHandle, Mem, mem, pfnOpenIpcHandle)                                              \
    X(zeContextMakeMemoryResident, Context, context, pfnMakeMemoryResident)                        \
    X(zeContextEvictMemory, Context, context, pfnEvictMemory)                                      \
    X(zeDeviceGet, Device, device, pfnGet)                                                         \
    X(zeDeviceGetSubDevices, Device, device, pfnGetSubDevices)                                     \
    X(zeContextCreate, Context, context, pfnCreate)                                                \
    X(zeContextDestroy, Context, context, pfnDestroy)                                              \
    X(zeVirtualMemQueryPageSize, VirtualMem, virtual_mem, pfnQueryPageSize)                        \
    X(zeVirtualMemReserve, VirtualMem, virtual_mem, pfnReserve)                                    \
    X(zeVirtualMemMap, VirtualMem, virtual_mem, pfnMap)                                            \
    X(zeVirtualMemUnmap, VirtualMem, virtual_mem, pfnUnmap)                                        \
    X(zeVirtualMemFree, VirtualMem, virtual_mem, pfnFree)                                          \
    X(zeVirtualMemSetAccessAttribute, VirtualMem, virtual_mem, pfnSetAccessAttribute)              \
    X(zeVirtualMemGetAccessAttribute, VirtualMem, virtual_mem, pfnGetAccessAttribute)              \
    X(zePhysicalMemCreate, PhysicalMem, physical_mem, pfnCreate)                                   \
    X(zePhysicalMemDestroy, PhysicalMem, physical_mem, pfnDestroy)

struct api {
#define X(name, getter, table, member) __typeof__(name) *(name);
    TEST_FUNCTIONS(X)
#undef X
};

/* Filled in by api_connect, from route_linked.c or route_opened.c, as $ROUTE says. */
extern struct api api;
void api_connect(void);
void api_disconnect(void);

struct gpu {
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    uint32_t build;
    sim_inspect_function *inspect; /* NULL on a real driver */
};

extern struct gpu gpu;

/* The builds from which Intel's driver acts otherwise. */
enum {
    BUILD_24_45 = 31740,
    BUILD_24_48 = 31907,
    BUILD_25_31 = 34666,
    BUILD_26_01 = 36711,
    BUILD_26_27 = 39122,
    BUILD_NEXT = 65000 /* the simulator's bmg-next */
};

/* Connects, and has the loader load its drivers, unless that has been done. */
void gpu_load_drivers(void);

/* The same, and makes a context on the first device of this driver. */
void gpu_open(uint32_t driver_index);
ze_context_handle_t gpu_new_context(void);
struct sim_state gpu_state(void);

size_t gpu_page_size(size_t size);
ze_result_t gpu_reserve(size_t size, char **address);
ze_result_t gpu_create(size_t size, bool on_host, ze_physical_mem_handle_t *physical);
ze_result_t gpu_map(const char *address, size_t size, ze_physical_mem_handle_t physical);

/* A list whose copies are done when the call returns. Intel's driver copies with a kernel, unless
 * the queue is the copy engine's. */
ze_command_list_handle_t gpu_copy_engine(ze_device_handle_t device);

/* Reserve, create, map, unmap, destroy and free; the first failure, if any. */
ze_result_t gpu_cycle(size_t size);

/* "SUCCESS", "UNSUPPORTED_SIZE" and so on; valid until the next call. */
const char *result_word(ze_result_t result);

/* A small seeded generator, so that a failure can be repeated anywhere. */
uint64_t random_below(uint64_t *state, uint64_t limit);

_Noreturn void fail_at(const char *file, int line, const char *condition);

#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
#define MUST(call) REQUIRE((call) == ZE_RESULT_SUCCESS)
