/* What each release of Intel's driver does with the virtual memory calls, and what it is called.
 * Page sizes are not here: those are always asked. */
#pragma once

#include "common/base/text.h"

/* What Reserve and host memory are counted in, where the driver says so below. */
#define CPU_PAGE 4096

/* Of the newest release whose source has been read. */
#define NEWEST_KNOWN_BUILD 39395
#define NEWEST_KNOWN_NAME "26.31"

enum behaviour {
    TWO_PAGE_SIZES = 1 << 0,        /* without it, a size's page is its previous power of two */
    PASSES_CLEAR_PAGE_BIT = 1 << 1, /* a rounding bug: 5 MiB passes, 7 MiB does not */
    RESERVES_CPU_PAGES = 1 << 2,
    HOST_MEMORY = 1 << 3, /* without it, Create ignores that flag */
    CHECKS_UNMAP_SIZE = 1 << 4,
    CHECKS_ADDRESSES = 1 << 5,
    BINDS_WHOLE_OBJECT = 1 << 6, /* Map drops its offset and its length */
    UNMAPS_FIRST_ONLY = 1 << 7,  /* Unmap takes only the map that starts at its address, whole */
    ACCESS_REMAPS = 1 << 8, /* SetAccessAttribute unmaps its range, then maps one object again */
    READS_CREATE_CHAIN = 1 << 9 /* without it, Create's pNext may hold anything */
};

struct driver {
    uint32_t from_build;
    unsigned behaviours;
    bool is_known; /* its source has been read */
};

static inline bool driver_has(const struct driver *driver, enum behaviour behaviour)
{
    return driver->behaviours & behaviour;
}

/* `version` is driverVersion, or 0. An unknown build gets the behaviours of the newest known
 * one, as faults to look for or to warn of. */
const struct driver *driver_for(uint32_t version);

/* The row after this one; NULL after the newest, and for an unknown build. */
const struct driver *driver_next(const struct driver *driver);

/* 0 where the packager left it out, or the driver is not Intel's. */
uint32_t driver_build(uint32_t version);

/* "26.27", "between 25.31 and 25.35", "newer than 26.44" or "unknown release" */
struct label driver_release(uint32_t build);

/* "26.27 (build 39122)" */
struct label driver_name(uint32_t build);
