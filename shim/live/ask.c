/* What the loader and its drivers say of themselves. These call the loader: hold no lock. */
#include "live/live.h"

#define MOST_LISTED 32

typedef ze_context_handle_t default_context_function(ze_driver_handle_t driver);

/* Level Zero's two steps to fill an array that has room for MOST_LISTED; gives the count. Old
 * drivers fill in as many as they are asked for, so the count has to be asked first. */
#define LIST(name, items, ...)                                                                     \
    __extension__({                                                                                \
        uint32_t listed = 0;                                                                       \
        REAL(loader, name) && !REAL(loader, name)(__VA_ARGS__ & listed, NULL) && listed &&         \
                listed <= MOST_LISTED && !REAL(loader, name)(__VA_ARGS__ & listed, items)          \
            ? listed                                                                               \
            : 0;                                                                                   \
    })

static bool is_behind(const struct loader *loader, ze_driver_handle_t driver,
                      ze_context_handle_t context, ze_device_handle_t device)
{
    default_context_function *default_context = AS_FUNCTION(
        default_context_function *, loader_symbol(loader, SYMBOL_zeDriverGetDefaultContext));
    if (default_context && default_context(driver) == context)
        return true;
    ze_device_handle_t devices[MOST_LISTED];
    for (uint32_t i = device ? LIST(zeDeviceGet, devices, driver, ) : 0; i--;)
        if (devices[i] == device)
            return true;
    return false;
}

ze_driver_handle_t ask_for_driver(const struct loader *loader, ze_context_handle_t context,
                                  ze_device_handle_t device)
{
    /* Without a context the loader may not be initialised, and is then not safe to ask. */
    ze_driver_handle_t drivers[MOST_LISTED];
    const uint32_t count = context ? LIST(zeDriverGet, drivers, ) : 0;
    ze_driver_handle_t found = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ask_version(loader, drivers[i]);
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

uint32_t ask_version(const struct loader *loader, ze_driver_handle_t driver)
{
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (!driver || !REAL(loader, zeDriverGetProperties) ||
        REAL(loader, zeDriverGetProperties)(driver, &properties) != ZE_RESULT_SUCCESS)
        return 0;
    publish_driver(properties.driverVersion, loader_version(loader));
    return properties.driverVersion;
}

ze_device_handle_t ask_first_device(const struct loader *loader, ze_driver_handle_t driver)
{
    ze_device_handle_t devices[MOST_LISTED];
    return driver && LIST(zeDeviceGet, devices, driver, ) ? devices[0] : NULL;
}

static uint64_t memory_of(const struct loader *loader, ze_device_handle_t device)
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

static void put_position(const struct loader *loader, ze_device_handle_t device, struct text *text)
{
    ze_driver_handle_t drivers[MOST_LISTED];
    ze_device_handle_t cards[MOST_LISTED];
    ze_device_handle_t parts[MOST_LISTED];
    for (uint32_t i = LIST(zeDriverGet, drivers, ); i--;) {
        for (uint32_t j = LIST(zeDeviceGet, cards, drivers[i], ); j--;) {
            if (cards[j] == device)
                text_printf(text, "%u.%u", i, j);
            for (uint32_t k = LIST(zeDeviceGetSubDevices, parts, cards[j], ); k--;)
                if (parts[k] == device)
                    text_printf(text, "%u.%u.%u", i, j, k);
        }
    }
}

struct card ask_card(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (REAL(loader, zeDeviceGetProperties))
        REAL(loader, zeDeviceGetProperties)(device, &properties);
    struct card card = {.size = memory_of(loader, device),
                        .max_allocation = properties.maxMemAllocSize};
    struct text text = text_over(card.name, sizeof card.name);
    text_put(&text, properties.name, strnlen(properties.name, sizeof properties.name));
    text = text_over(card.position, sizeof card.position);
    put_position(loader, device, &text);
    return card;
}
