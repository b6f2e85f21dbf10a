/* The simulated card. */
#pragma once

#include <level_zero/ze_api.h>

/* `device` may be NULL. */
uint64_t device_largest_allocation(ze_device_handle_t device);
