/* The cards and their tiles, which of them the program sees, and the account of their memory. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdbool.h>

enum {
    MOST_TILES = 2,
    QUEUE_GROUP_COUNT = 2 /* one for kernels, and one for copies */
};

/* What a device's handle points to: a whole card, or one tile of it. */
struct device {
    uint32_t card;
    uint32_t first_tile, tile_count;
    struct device *parent; /* NULL unless the program sees it as a sub-device */
    struct device *children;
    uint32_t child_count;
};

static inline const struct device *device_of(const void *handle)
{
    return handle;
}

/* Lays them out as the settings, ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK say. False if that
 * leaves no device. */
bool cards_start(void);

/* As zeDeviceGet. */
void cards_list(uint32_t *count, ze_device_handle_t *handles);

/* The same for Sysman, which lists whole cards. */
void cards_list_whole(uint32_t *count, ze_device_handle_t *handles);
ze_device_handle_t cards_whole(uint32_t card);

bool cards_are_same(ze_device_handle_t one, ze_device_handle_t other);

/* `device` may be NULL, for the first. The driver offers a little less than there is. */
uint64_t cards_memory(ze_device_handle_t device);
uint64_t cards_offered_memory(ze_device_handle_t device);
uint64_t cards_largest_allocation(ze_device_handle_t device);

/* These want the lock held. A device of several tiles spreads what it takes over them. */
bool cards_take(ze_device_handle_t device, uint64_t size);
void cards_give_back(ze_device_handle_t device, uint64_t size);
uint64_t cards_free_memory(ze_device_handle_t device);
