/* The fabric, of which oneCCL asks. A vertex's handle is its device's, and no edge joins them, as
 * for cards that have only PCIe between them. */
#include "sim/cards.h"
#include "sim/device.h"
#include "sim/entry.h"

#include <string.h>

/* Headers spell its name in two ways. */
#define VERTEX_OF_SUB_DEVICE ((ze_fabric_vertex_exp_type_t)2)

ENTRY(ze_fabric_vertex_exp, GetExp, ze_driver_handle_t driver, uint32_t *count,
      ze_fabric_vertex_handle_t *vertices)
{
    cards_list(count, (ze_device_handle_t *)vertices);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_fabric_vertex_exp, GetPropertiesExp, ze_fabric_vertex_handle_t vertex,
      ze_fabric_vertex_exp_properties_t *properties)
{
    ze_device_handle_t device = (ze_device_handle_t)vertex;
    SET(properties,
        .type = device_of(device)->parent ? VERTEX_OF_SUB_DEVICE : ZE_FABRIC_VERTEX_EXP_TYPE_DEVICE,
        .address = {.bus = device_pci_bus(device)});
    const ze_device_uuid_t uuid = device_uuid(device);
    memcpy(properties->uuid.id, uuid.id, sizeof uuid.id);
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_fabric_vertex_exp, GetDeviceExp, ze_fabric_vertex_handle_t vertex,
      ze_device_handle_t *device)
{
    *device = (ze_device_handle_t)vertex;
    return ZE_RESULT_SUCCESS;
}

ENTRY(ze_fabric_edge_exp, GetExp, ze_fabric_vertex_handle_t one, ze_fabric_vertex_handle_t other,
      uint32_t *count, ze_fabric_edge_handle_t *edges)
{
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

ALSO(ze_device_exp, GetFabricVertexExp, ze_fabric_vertex_exp_GetDeviceExp)
