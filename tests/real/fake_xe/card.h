/* A preloaded stand-in for Linux's xe driver, with one discrete card: enough for Intel's real
 * user-mode driver to start and to manage memory. Nothing is ever executed.
 *
 *   FAKE_XE_CARD   b60 (the default), a770 or max1550
 *   FAKE_XE_LOG    a file that gets the size of each buffer made in device memory */
#pragma once

#include <drm/xe_drm.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct card {
    const char *name;
    uint32_t revision_and_id;
    uint16_t ip_major, ip_minor; /* 0 where the driver goes by the device id */
    uint32_t address_bits;
    uint32_t page_size;
    uint32_t units_per_core;
    uint32_t local_memory_kib;
    uint64_t memory;
};

extern const struct card *card;

/* These return 0 or an errno value. */
int card_query(struct drm_xe_device_query *query);
int buffers_ioctl(int node, unsigned long request, void *argument);
