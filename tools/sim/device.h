/* What a device says of itself. */
#pragma once

#include <level_zero/ze_api.h>

enum {
    UUID_CARD_BYTE = 3, /* of a device's identifier */
    UUID_TILE_BYTE = 2  /* 0 for a whole card, and else one more than the tile's number */
};

ze_result_t device_properties(ze_device_handle_t device, ze_device_properties_t *properties);
ze_device_uuid_t device_uuid(ze_device_handle_t device);
uint32_t device_pci_bus(ze_device_handle_t device);
