/* The simulated card. */
#pragma once

#include <level_zero/ze_api.h>

enum {
    LARGEST_GROUP = 1024,
    USUAL_SUB_GROUP = 32 /* of a kernel that does not require a size */
};

/* `device` may be NULL. */
uint64_t device_largest_allocation(ze_device_handle_t device);
