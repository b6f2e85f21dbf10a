/* The driver object, and contexts. */
#include "sim/engine.h"
#include "sim/entry.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/physical.h"
#include "sim/profile.h"
#include "sim/streams.h"
#include "sim/virtual.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char the_driver;

static void start(void)
{
    sim_guard_fork(); /* first, so that the handlers below find the lock free in a child */
    profile_select();
    notices_start();
    engine_start();
    pthread_atfork(NULL, NULL, streams_forget_kernel);
    pthread_atfork(NULL, NULL, backing_leave_common);
}

ENTRY(ze_global, Init, ze_init_flags_t flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flags && !(flags & ZE_INIT_FLAG_GPU_ONLY))
        return ZE_RESULT_ERROR_UNINITIALIZED;
    pthread_once(&once, start);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_driver, Get, uint32_t *count, ze_driver_handle_t *drivers)
{
    if (sim_list(count, drivers, 1))
        drivers[0] = (ze_driver_handle_t)&the_driver;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_driver, GetApiVersion, ze_driver_handle_t driver, ze_api_version_t *version)
{
    *version = ZE_API_VERSION_1_3;
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_driver, GetProperties, ze_driver_properties_t, .uuid = {"zealign sim"},
           .driverVersion = 0x01030000 + profile->driver->build)

ENTRY(ze_driver, GetExtensionProperties, ze_driver_handle_t driver, uint32_t *count,
      ze_driver_extension_properties_t *extensions)
{
    /* SYCL needs these for graphs and kernels in them, to pick its adapter, for its device
     * libraries, and for large allocations. */
    static const ze_driver_extension_properties_t known[] = {
        {ZE_GLOBAL_OFFSET_EXP_NAME, ZE_GLOBAL_OFFSET_EXP_VERSION_1_0},
        {"ZE_experimental_immediate_command_list_append", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_device_ip_version", ZE_MAKE_VERSION(1, 0)},
        {ZE_MODULE_PROGRAM_EXP_NAME, ZE_MODULE_PROGRAM_EXP_VERSION_1_0},
        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0}};
    for (uint32_t i = sim_list(count, extensions, COUNT_OF(known)); i--;)
        extensions[i] = known[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t find_imported(void)
{
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ENTRY(ze_driver, GetExtensionFunctionAddress, ze_driver_handle_t driver, const char *name,
      void **function)
{
    /* All of the host's memory is within the simulator's reach without an import. */
    const struct {
        const char *name;
        void *function;
    } known[] = {{SIM_INSPECT_NAME, AS_POINTER(virtual_inspect)},
                 {SIM_FAIL_NAME, AS_POINTER(sim_fail)},
                 {"zexDriverImportExternalPointer", AS_POINTER(sim_accept)},
                 {"zexDriverReleaseImportedPointer", AS_POINTER(sim_accept)},
                 {"zexDriverGetHostPointerBaseAddress", AS_POINTER(find_imported)}};
    *function = NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        *function = strcmp(name, known[i].name) == 0 ? known[i].function : *function;
    return *function ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

PROPERTIES(ze_driver, GetIpcProperties, ze_driver_ipc_properties_t,
           .flags = ZE_IPC_PROPERTY_FLAG_MEMORY)

static ze_result_t driver_last_error(ze_driver_handle_t driver, const char **description)
{
    *description = "";
    return ZE_RESULT_SUCCESS;
}

/* As in Intel's driver, memory belongs to the process and outlives its context. */
ENTRY(ze_context, Create, ze_driver_handle_t driver, const ze_context_desc_t *desc,
      ze_context_handle_t *context)
{
    return sim_made(*context = malloc(1));
}

ENTRY(ze_context, CreateEx, ze_driver_handle_t driver, const ze_context_desc_t *desc,
      uint32_t count, ze_device_handle_t *devices, ze_context_handle_t *context)
{
    return ze_context_Create(driver, desc, context);
}

ENTRY(ze_context, MakeMemoryResident, ze_context_handle_t context, ze_device_handle_t device,
      void *address, size_t size)
{
    return sim_unlock(sim_receive(address, size));
}

ALSO(ze_context, EvictMemory, ze_context_MakeMemoryResident)
LATER(ze_driver, GetExtensionFunctionAddress, 1, 6, driver_last_error)
LATER(zes_driver, EventListenEx, 1, 5, ze_driver_Get)
AT(zes_global, 0, ze_global_Init)
ALSO(ze_context, Destroy, sim_free)
