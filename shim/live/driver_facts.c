#include "live/driver_facts.h"

#include "output/report.h"

enum {
    MOST_LISTED = 32
};

typedef ze_context_handle_t default_context_function(ze_driver_handle_t driver);

/* Returns how many there are in `devices`, which has room for MOST_LISTED. */
static uint32_t list_devices(const struct loader *loader, ze_driver_handle_t driver,
                             ze_device_handle_t *devices)
{
    uint32_t count = MOST_LISTED;
    return driver && REAL(loader, zeDeviceGet) &&
                   REAL(loader, zeDeviceGet)(driver, &count, devices) == ZE_RESULT_SUCCESS
               ? count
               : 0;
}

static bool is_behind(const struct loader *loader, ze_driver_handle_t driver,
                      ze_context_handle_t context, ze_device_handle_t device)
{
    default_context_function *default_context = AS_FUNCTION(
        default_context_function *, loader_symbol(loader, SYMBOL_zeDriverGetDefaultContext));
    if (default_context && default_context(driver) == context)
        return true;
    ze_device_handle_t devices[MOST_LISTED];
    for (uint32_t i = device ? list_devices(loader, driver, devices) : 0; i--;)
        if (devices[i] == device)
            return true;
    return false;
}

ze_driver_handle_t driver_facts_find(const struct loader *loader, ze_context_handle_t context,
                                     ze_device_handle_t device)
{
    /* Without a context the loader may not be initialised, and is then not safe to ask. */
    ze_driver_handle_t drivers[MOST_LISTED];
    uint32_t count = 0;
    if (!context || !REAL(loader, zeDriverGet) ||
        REAL(loader, zeDriverGet)(&count, NULL) != ZE_RESULT_SUCCESS || count == 0 ||
        count > MOST_LISTED || REAL(loader, zeDriverGet)(&count, drivers) != ZE_RESULT_SUCCESS)
        return NULL;
    ze_driver_handle_t found = NULL;
    for (uint32_t i = 0; i < count; i++) {
        driver_facts_version(loader, drivers[i]);
        if (!found && (count == 1 || is_behind(loader, drivers[i], context, device)))
            found = drivers[i];
    }
    return found;
}

static zel_version_t loader_version(const struct loader *loader)
{
    zel_component_version_t components[8];
    size_t count = COUNT_OF(components);
    memset(components, 0, sizeof components);
    if (REAL(loader, zelLoaderGetVersions) &&
        REAL(loader, zelLoaderGetVersions)(&count, components) == ZE_RESULT_SUCCESS)
        for (size_t i = 0; i < COUNT_OF(components); i++)
            if (strcmp(components[i].component_name, "loader") == 0)
                return components[i].component_lib_version;
    return (zel_version_t){0};
}

uint32_t driver_facts_version(const struct loader *loader, ze_driver_handle_t driver)
{
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (!driver || !REAL(loader, zeDriverGetProperties) ||
        REAL(loader, zeDriverGetProperties)(driver, &properties) != ZE_RESULT_SUCCESS)
        return 0;
    report_driver(properties.driverVersion, loader_version(loader));
    return properties.driverVersion;
}

ze_device_handle_t driver_facts_first_device(const struct loader *loader, ze_driver_handle_t driver)
{
    ze_device_handle_t devices[MOST_LISTED];
    return list_devices(loader, driver, devices) ? devices[0] : NULL;
}

uint64_t driver_facts_memory(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_memory_properties_t memories[8];
    uint32_t count = COUNT_OF(memories);
    for (uint32_t i = 0; i < count; i++)
        memories[i] =
            (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    if (!REAL(loader, zeDeviceGetMemoryProperties) ||
        REAL(loader, zeDeviceGetMemoryProperties)(device, &count, memories) != ZE_RESULT_SUCCESS)
        return 0;
    uint64_t total = 0;
    for (size_t i = 0; i < min_u64(count, COUNT_OF(memories)); i++)
        total += memories[i].totalSize;
    return total;
}

uint64_t driver_facts_max_allocation(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (REAL(loader, zeDeviceGetProperties))
        REAL(loader, zeDeviceGetProperties)(device, &properties);
    return properties.maxMemAllocSize;
}
