/* A card and a release of the driver, as a row of data. */
#pragma once

#include "common/base/basics.h"

#include <level_zero/ze_api.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define CPU_PAGE_SIZE (4 * KIB)
#define SMALL_PAGE (64 * KIB)
#define LARGE_PAGE (2 * MIB)

/* How one release of Intel's driver treats the virtual memory calls. */
struct release {
    uint32_t build;
    bool has_rounding_bug;   /* a size passes if the bit of its page size is clear */
    bool reserves_cpu_pages; /* any multiple of 4 KiB, in the host's address space */
    bool has_host_memory;
    bool checks_unmap_size;
    bool rebinds_on_access;
    bool checks_ranges;        /* addresses, offsets and second maps; it unmaps whole ranges */
    bool survives_stale_unmap; /* of destroyed memory: a use after free that happens to pass */
};

struct profile {
    const char *device_name;
    uint64_t memory;
    uint64_t largest_allocation;
    size_t own_page_from; /* a power of two from here on is its own page size; 0 for never */
    uint32_t device_id;
    uint32_t sub_devices;
    uint32_t cores;
    bool has_high_addresses; /* a range above the host's, for reservations that ask for it */
    bool limits_waste; /* as under WSL2: the large page only where it wastes at most a tenth */
    const struct release *driver;
};

/* Set by profile_select, from ZEALIGN_SIM. */
extern const struct profile *profile;

void profile_select(void);
size_t profile_page_size(size_t size);
