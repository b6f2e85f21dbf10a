/* Lists drivers and devices, and reads their properties, on little stack. */
#include "live/ask.h"
#include "common/ask/listing.h"
#include "output/publish.h"

#define MOST_LISTED 32

typedef ze_context_handle_t default_context_function(ze_driver_handle_t driver);

static uint32_t list_drivers(const struct loader *loader, ze_driver_handle_t drivers[MOST_LISTED])
{
    return listing_of_drivers(REAL(loader, zeDriverGet), drivers, MOST_LISTED);
}

static uint32_t list_devices(const struct loader *loader, ze_driver_handle_t driver,
                             ze_device_handle_t devices[MOST_LISTED])
{
    return listing_of_devices(REAL(loader, zeDeviceGet), driver, devices, MOST_LISTED);
}

static uint32_t list_parts(const struct loader *loader, ze_device_handle_t card,
                           ze_device_handle_t parts[MOST_LISTED])
{
    return listing_of_sub_devices(REAL(loader, zeDeviceGetSubDevices), card, parts, MOST_LISTED);
}

static bool is_listed(const struct loader *loader, ze_driver_handle_t driver,
                      ze_device_handle_t device)
{
    ze_device_handle_t devices[MOST_LISTED];
    for (uint32_t i = device ? list_devices(loader, driver, devices) : 0; i--;)
        if (devices[i] == device)
            return true;
    return false;
}

static bool is_behind(const struct loader *loader, ze_driver_handle_t driver,
                      ze_context_handle_t context, ze_device_handle_t device)
{
    default_context_function *default_context = AS_FUNCTION(
        default_context_function *, loader_symbol(loader, SYMBOL_zeDriverGetDefaultContext));
    return (default_context && default_context(driver) == context) ||
           is_listed(loader, driver, device);
}

ze_driver_handle_t ask_for_driver(const struct loader *loader, ze_context_handle_t context,
                                  ze_device_handle_t device)
{
    /* Without a context the loader may not be initialised, and is then not safe to ask. */
    ze_driver_handle_t drivers[MOST_LISTED];
    const uint32_t count = context ? list_drivers(loader, drivers) : 0;
    ze_driver_handle_t found = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ask_version(loader, drivers[i]);
        if (!found && (count == 1 || is_behind(loader, drivers[i], context, device)))
            found = drivers[i];
    }
    return found;
}

NOINLINE static zel_version_t loader_version(const struct loader *loader)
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
    return list_devices(loader, driver, devices) ? devices[0] : NULL;
}

NOINLINE static uint64_t memory_of(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_memory_properties_t memories[3]; /* Intel's cards have one */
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

NOINLINE static bool is_gpu(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    return REAL(loader, zeDeviceGetProperties) &&
           REAL(loader, zeDeviceGetProperties)(device, &properties) == ZE_RESULT_SUCCESS &&
           properties.type == ZE_DEVICE_TYPE_GPU;
}

/* Its index among the card's sub-devices, or -1. */
NOINLINE static int index_of_part(const struct loader *loader, ze_device_handle_t card,
                                  ze_device_handle_t device)
{
    ze_device_handle_t parts[MOST_LISTED];
    int index = (int)list_parts(loader, card, parts) - 1;
    while (index >= 0 && parts[index] != device)
        index--;
    return index;
}

struct location {
    ze_driver_handle_t driver;
    ze_device_handle_t card;
};

/* Fills in the position and the number. SYCL numbers the GPUs of all drivers in one run. */
NOINLINE static struct location locate(const struct loader *loader, ze_device_handle_t device,
                                       struct card *card)
{
    ze_driver_handle_t drivers[MOST_LISTED];
    ze_device_handle_t cards[MOST_LISTED];
    const uint32_t driver_count = list_drivers(loader, drivers);
    for (uint32_t i = 0, number = 0; i < driver_count; i++) {
        const uint32_t count = list_devices(loader, drivers[i], cards);
        for (uint32_t j = 0; j < count; number += is_gpu(loader, cards[j++])) {
            const int part = cards[j] == device ? -1 : index_of_part(loader, cards[j], device);
            if (cards[j] != device && part < 0)
                continue;
            struct text text = text_over(card->number, sizeof card->number);
            text_decimal(&text, number);
            text = text_over(card->position, sizeof card->position);
            text_decimal(&text, i);
            text_putc(&text, '.');
            text_decimal(&text, j);
            if (part >= 0) {
                text_putc(&text, '.');
                text_decimal(&text, (uint64_t)part);
            }
            return (struct location){drivers[i], cards[j]};
        }
    }
    return (struct location){NULL, device};
}

/* The oldest supported headers lack ze_device_ip_version_ext_t. */
struct ip_version {
    ze_structure_type_t stype;
    void *next;
    uint32_t version; /* the architecture is in its upper ten bits */
};
#define STRUCTURE_TYPE_IP_VERSION ((ze_structure_type_t)0x1000f)

enum {
    INTEL = 0x8086,
    XE2 = 20 /* an architecture */
};

/* Intel's UUID has the card's PCI address from byte 8 on. Where the driver cannot read that, as
 * without /sys, it gives every card 00:02.0, and only the way in which it was chosen is left. */
static uint64_t identity_of(const ze_device_uuid_t *uuid, const char *position)
{
    uint64_t identity = 0;
    for (size_t i = 0; i < sizeof uuid->id; i++)
        identity = hash_number(identity, uuid->id[i]);
    if (uuid->id[8] != 0 || uuid->id[9] != 2)
        return identity;
    const char *mask = getenv("ZE_AFFINITY_MASK");
    return hash_string(hash_string(identity, position), mask ? mask : "");
}

NOINLINE static void read_properties(const struct loader *loader, ze_device_handle_t device,
                                     struct card *card)
{
    ze_pfnDeviceGetProperties_t get = REAL(loader, zeDeviceGetProperties);
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (!get || get(device, &properties) != ZE_RESULT_SUCCESS)
        return;
    card->max_allocation = properties.maxMemAllocSize;
    struct text text = text_over(card->name, sizeof card->name);
    text_put(&text, properties.name, strnlen(properties.name, sizeof properties.name));
    card->identity = identity_of(&properties.uuid, card->position);
    card->is_integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
}

ze_device_handle_t ask_card(const struct loader *loader, ze_device_handle_t device, bool is_proven,
                            struct card *card)
{
    *card = (struct card){0};
    const struct location location = locate(loader, device, card);
    if (!location.driver && !is_proven)
        return NULL;
    card->size = memory_of(loader, device);
    read_properties(loader, device, card);
    return location.card;
}

uint64_t ask_free_memory(const struct loader *loader, ze_device_handle_t device)
{
    /* The oldest supported headers lack ze_device_usablemem_size_ext_properties_t. */
    struct {
        ze_structure_type_t stype;
        void *next;
        uint64_t bytes;
    } usable = {(ze_structure_type_t)0x20041, NULL, UINT64_MAX};
    ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &usable};
    ze_pfnDeviceGetProperties_t get = REAL(loader, zeDeviceGetProperties);
    return get && get(device, &properties) == ZE_RESULT_SUCCESS ? usable.bytes : UINT64_MAX;
}

bool ask_pci_address(const struct loader *loader, ze_device_handle_t device,
                     struct pci_address *address)
{
    ze_pci_ext_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    ze_pfnDevicePciGetPropertiesExt_t get = REAL(loader, zeDevicePciGetPropertiesExt);
    if (!get || get(device, &properties) != ZE_RESULT_SUCCESS)
        return false;
    const ze_pci_address_ext_t *given = &properties.address;
    *address = (struct pci_address){given->domain, given->bus, given->device, given->function};
    return true;
}

/* Only the xe kernel driver runs Xe2 and later, and a Max needs an i915 that has VM_BIND. But an
 * object that is spread over tiles is always placed whole. */
static bool binds_parts(const struct loader *loader, ze_device_handle_t device, uint32_t ip_version)
{
    const uint32_t architecture = ip_version >> 22;
    const uint32_t release = ip_version >> 14 & 0xff;
    ze_device_handle_t tiles[MOST_LISTED];
    const bool is_max = architecture == 12 && release == 60;
    return architecture >= XE2 || (is_max && list_parts(loader, device, tiles) < 2);
}

enum large_pages ask_about_model(const struct loader *loader, ze_driver_handle_t driver,
                                 ze_device_handle_t device, struct device_facts *facts)
{
    ze_device_handle_t cards[MOST_LISTED];
    facts->may_have_peers = list_devices(loader, driver, cards) != 1;
    /* A query's handle may be anything. One driver's cards are of one family. */
    if (!is_listed(loader, driver, device))
        device = ask_first_device(loader, driver);
    ze_pfnDeviceGetProperties_t get = device ? REAL(loader, zeDeviceGetProperties) : NULL;
    struct ip_version ip = {.stype = STRUCTURE_TYPE_IP_VERSION};
    ze_device_properties_t properties = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, .pNext = &ip};
    const bool has_answered = get && get(device, &properties) == ZE_RESULT_SUCCESS;
    if (has_answered && (properties.vendorId != INTEL || properties.type != ZE_DEVICE_TYPE_GPU))
        return LARGE_PAGES_AS_ANSWERED;
    facts->is_integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    facts->may_place_whole = !binds_parts(loader, device, ip.version);

    /* Only Windows gives a card this identifier. */
    ze_device_luid_ext_properties_t luid = {.stype = ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES};
    properties.pNext = &luid;
    const bool is_on_wsl = has_answered && get(device, &properties) == ZE_RESULT_SUCCESS &&
                           memcmp(&luid.luid, &(ze_device_luid_ext_t){{0}}, sizeof luid.luid) != 0;
    return is_on_wsl ? LARGE_PAGES_OF_WSL : LARGE_PAGES_OF_LINUX;
}
