/* Lists drivers and devices, through the function that it is given, which may be NULL. Each returns
 * how many handles it has put in the array: 0 on failure, and where they would not fit. */
#pragma once

#include <level_zero/ze_api.h>
#include <level_zero/ze_ddi.h>

uint32_t listing_of_drivers(ze_pfnDriverGet_t get, ze_driver_handle_t *drivers, uint32_t most);
uint32_t listing_of_devices(ze_pfnDeviceGet_t get, ze_driver_handle_t driver,
                            ze_device_handle_t *devices, uint32_t most);
uint32_t listing_of_sub_devices(ze_pfnDeviceGetSubDevices_t get, ze_device_handle_t device,
                                ze_device_handle_t *sub_devices, uint32_t most);
