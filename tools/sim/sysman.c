/* The little of Sysman that programs need to start, and to ask how much memory is free. Its handles
 * are the core's, and a memory module's is its device's. */
#include "sim/cards.h"
#include "sim/device.h"
#include "sim/entry.h"
#include "sim/lock.h"

static ze_result_t list_devices(zes_driver_handle_t driver, uint32_t *count,
                                zes_device_handle_t *devices)
{
    cards_list_whole(count, devices);
    return ZE_RESULT_SUCCESS;
}

ENTRY(zes_device, GetProperties, zes_device_handle_t device, zes_device_properties_t *properties)
{
    SET(properties, .core.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
        .numSubdevices = device_of(device)->child_count, .vendorName = "Intel(R) Corporation");
    return device_properties(device, &properties->core);
}

PROPERTIES(zes_device, PciGetProperties, zes_pci_properties_t,
           .address = {.bus = device_pci_bus(handle)}, .maxSpeed = {-1, -1, -1})

static ze_result_t find_by_uuid(zes_driver_handle_t driver, ze_device_uuid_t uuid,
                                zes_device_handle_t *device, ze_bool_t *is_sub_device,
                                uint32_t *sub_device)
{
    *device = cards_whole(uuid.id[UUID_CARD_BYTE]);
    if (!*device)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    *is_sub_device = uuid.id[UUID_TILE_BYTE] && device_of(*device)->child_count;
    *sub_device = *is_sub_device ? uuid.id[UUID_TILE_BYTE] - 1U : 0;
    return ZE_RESULT_SUCCESS;
}

/* A card with tiles has a module for each. */
ENTRY(zes_device, EnumMemoryModules, zes_device_handle_t handle, uint32_t *count,
      zes_mem_handle_t *modules)
{
    const struct device *device = device_of(handle);
    for (uint32_t i = sim_list(count, modules, device->child_count ? device->child_count : 1); i--;)
        modules[i] =
            device->child_count ? (zes_mem_handle_t)&device->children[i] : (zes_mem_handle_t)handle;
    return ZE_RESULT_SUCCESS;
}

static bool is_tile(const struct device *device)
{
    return device != device_of(cards_whole(device->card));
}

PROPERTIES(zes_memory, GetProperties, zes_mem_properties_t, .type = ZES_MEM_TYPE_DDR,
           .onSubdevice = is_tile(handle),
           .subdeviceId = is_tile(handle) ? device_of(handle)->first_tile : 0,
           .location = ZES_MEM_LOC_DEVICE)

ENTRY(zes_memory, GetState, zes_mem_handle_t module, zes_mem_state_t *state)
{
    ze_device_handle_t device = (ze_device_handle_t)module;
    sim_lock();
    SET(state, .health = ZES_MEM_HEALTH_OK, .free = cards_free_memory(device),
        .size = cards_memory(device));
    return sim_unlock(ZE_RESULT_SUCCESS);
}

/* Serves for each kind of part that a simulated card has none of. */
static ze_result_t list_none(zes_device_handle_t device, uint32_t *count, void *parts)
{
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

ALSO(zes_device, EnumFabricPorts, list_none)
ALSO(zes_device, EnumFans, list_none)
ALSO(zes_device, EnumFrequencyDomains, list_none)
LATER(zes_device, EnumTemperatureSensors, 5, 5, list_devices)
AT(zes_driver_exp, 0, 0, find_by_uuid)
