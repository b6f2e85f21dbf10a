/* Level Zero fills a list in two steps. Old drivers fill in as many as they are asked for, so the
 * count has to be asked first. */
#include "common/ask/listing.h"

#include <stdbool.h>

static bool fits(ze_result_t result, const uint32_t *count, uint32_t most)
{
    return result == ZE_RESULT_SUCCESS && *count && *count <= most;
}

uint32_t listing_of_drivers(ze_pfnDriverGet_t get, ze_driver_handle_t *drivers, uint32_t most)
{
    uint32_t count = 0;
    const bool has_room = get && fits(get(&count, NULL), &count, most);
    return has_room && get(&count, drivers) == ZE_RESULT_SUCCESS ? count : 0;
}

uint32_t listing_of_devices(ze_pfnDeviceGet_t get, ze_driver_handle_t driver,
                            ze_device_handle_t *devices, uint32_t most)
{
    uint32_t count = 0;
    const bool has_room = get && driver && fits(get(driver, &count, NULL), &count, most);
    return has_room && get(driver, &count, devices) == ZE_RESULT_SUCCESS ? count : 0;
}

uint32_t listing_of_sub_devices(ze_pfnDeviceGetSubDevices_t get, ze_device_handle_t device,
                                ze_device_handle_t *sub_devices, uint32_t most)
{
    uint32_t count = 0;
    const bool has_room = get && fits(get(device, &count, NULL), &count, most);
    return has_room && get(device, &count, sub_devices) == ZE_RESULT_SUCCESS ? count : 0;
}
