/* The driver object, and contexts. */
#include "common/base/numbers.h"
#include "common/contract/settings.h"
#include "sim/cards.h"
#include "sim/engine.h"
#include "sim/entry.h"
#include "sim/events.h"
#include "sim/later_api.h"
#include "sim/lock.h"
#include "sim/notices.h"
#include "sim/physical.h"
#include "sim/profile.h"
#include "sim/runner.h"
#include "sim/streams.h"
#include "sim/virtual.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char the_driver, default_context;
static bool has_devices;

static void start(void)
{
    runner_guard_fork();
    sim_guard_fork(); /* early, so that the handlers below find the lock free in a child */
    profile_select();
    has_devices = cards_start();
    notices_start();
    engine_start();
    pthread_atfork(NULL, NULL, streams_forget_work);
    pthread_atfork(NULL, NULL, backing_leave_common);
}

ENTRY(ze_global, Init, ze_init_flags_t flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flags && !(flags & ZE_INIT_FLAG_GPU_ONLY))
        return ZE_RESULT_ERROR_UNINITIALIZED;
    pthread_once(&once, start);
    return has_devices ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ENTRY(ze_driver, Get, uint32_t *count, ze_driver_handle_t *drivers)
{
    if (sim_list(count, drivers, has_devices))
        drivers[0] = (ze_driver_handle_t)&the_driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t init_drivers(uint32_t *count, ze_driver_handle_t *drivers,
                                const struct flags_desc *desc)
{
    const ze_result_t result =
        desc->flags & DRIVER_TYPE_GPU ? ze_global_Init(0) : ZE_RESULT_ERROR_UNINITIALIZED;
    return result == ZE_RESULT_SUCCESS ? ze_driver_Get(count, drivers) : result;
}

ENTRY(ze_driver, GetApiVersion, ze_driver_handle_t driver, ze_api_version_t *version)
{
    *version = (ze_api_version_t)ZE_MAKE_VERSION(1, profile->driver->api_minor);
    return ZE_RESULT_SUCCESS;
}

PROPERTIES(ze_driver, GetProperties, ze_driver_properties_t, .uuid = {"zealign sim"},
           .driverVersion = 0x01030000 + profile->driver->build)

ENTRY(ze_driver, GetExtensionProperties, ze_driver_handle_t driver, uint32_t *count,
      ze_driver_extension_properties_t *extensions)
{
    static const ze_driver_extension_properties_t known[] = {
        {"ZE_experimental_event_pool_counter_based", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_event_query_timestamps", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_fabric", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_global_offset", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_immediate_command_list_append", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_module_program", ZE_MAKE_VERSION(1, 0)},
        {"ZE_experimental_mutable_command_list", ZE_MAKE_VERSION(1, 1)},
        {"ZE_experimental_relaxed_allocation_limits", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_device_ip_version", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_device_memory_properties", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_eu_count", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_float_atomics", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_kernel_max_group_size_properties", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_memory_free_policies", ZE_MAKE_VERSION(1, 0)},
        {"ZE_extension_pci_properties", ZE_MAKE_VERSION(1, 0)},
        {"ZE_intel_get_driver_version_string", ZE_MAKE_VERSION(1, 0)}};
    for (uint32_t i = sim_list(count, extensions, COUNT_OF(known)); i--;)
        extensions[i] = known[i];
    return ZE_RESULT_SUCCESS;
}

/* SYCL goes by this to choose among the driver's calls. It counts no final zero. */
static ze_result_t get_version_string(ze_driver_handle_t driver, char *copy, size_t *size)
{
    const struct label version =
        label_of("1.%u.%u", profile->driver->api_minor, profile->driver->build);
    if (*size == 0 || !copy)
        *size = strlen(version.chars);
    else
        memcpy(copy, version.chars, min_u64(*size, strlen(version.chars) + 1));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t find_imported(void)
{
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

/* A loader with several drivers wraps their handles, and would take one that has not passed through
 * it for a wrapper of its own. */
static bool loader_wraps_handles(void)
{
    const char *drivers = getenv(ALT_DRIVERS_VARIABLE);
    const char *always = getenv("ZE_ENABLE_LOADER_INTERCEPT");
    return (drivers && strchr(drivers, ',')) || (always && strcmp(always, "1") == 0);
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
                 {"zeIntelGetDriverVersionString", AS_POINTER(get_version_string)},
                 {"zexCounterBasedEventCreate2",
                  loader_wraps_handles() ? NULL : AS_POINTER(event_create_counter_based)},
                 {"zexDriverImportExternalPointer", AS_POINTER(sim_accept)},
                 {"zexDriverReleaseImportedPointer", AS_POINTER(sim_accept)},
                 {"zexDriverGetHostPointerBaseAddress", AS_POINTER(find_imported)}};
    *function = NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        *function = strcmp(name, known[i].name) == 0 ? known[i].function : *function;
    return *function ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

PROPERTIES(ze_driver, GetIpcProperties, ze_driver_ipc_properties_t,
           .flags = ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL)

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

ENTRY(ze_context, Destroy, ze_context_handle_t context)
{
    return (char *)context == &default_context ? ZE_RESULT_ERROR_INVALID_ARGUMENT
                                               : sim_free(context);
}

static ze_context_handle_t get_default_context(ze_driver_handle_t driver)
{
    /* The loader passes this handle on as it is. */
    return loader_wraps_handles() ? NULL : (ze_context_handle_t)&default_context;
}

ALSO(ze_context, EvictMemory, ze_context_MakeMemoryResident)
ACCEPTED(ze_context, SystemBarrier)
LATER(ze_global, Init, 1, 10, init_drivers)
LATER(ze_driver, GetExtensionFunctionAddress, 1, 6, driver_last_error)
LATER(ze_driver, GetExtensionFunctionAddress, 3, 14, get_default_context)
LATER(zes_driver, EventListenEx, 1, 5, ze_driver_Get)
AT(zes_global, 0, 0, ze_global_Init)
