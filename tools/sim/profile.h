/* A card and a driver generation, as a row of data. */
#pragma once

#include "util/basics.h"

#include <level_zero/ze_api.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

enum second_map {
    SECOND_MAP_PASSES,
    SECOND_MAP_LOSES_DEVICE,
    SECOND_MAP_REFUSED
};

/* How one generation of Intel's driver treats the virtual memory calls. */
struct generation {
    uint32_t version;
    bool reserves_cpu_pages; /* any multiple of 4 KiB, in the host's address space */
    bool has_host_memory;
    bool checks_ranges; /* addresses, offsets and Unmap's size; unmaps ranges; rebinds on access */
    ze_result_t bad_map_size;
    enum second_map second_map;
};

struct profile {
    const char *device_name;
    uint32_t device_id;
    uint32_t sub_devices;
    uint32_t cores;
    bool has_high_addresses; /* a range above the host's, for reservations that ask for it */
    uint64_t memory;
    size_t small_page;
    size_t large_page;
    size_t own_page_from; /* a power of two from here on is its own page size; 0 for never */
    const struct generation *driver;
};

/* Set by profile_select, from ZEALIGN_SIM. */
extern const struct profile *profile;

void profile_select(void);
size_t profile_page_size(size_t size);
