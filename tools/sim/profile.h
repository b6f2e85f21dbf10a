/* A card and a release of the driver, as a row of data. */
#pragma once

#include "common/base/text.h"

#include <level_zero/ze_api.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define CPU_PAGE_SIZE (4 * KIB)
#define SMALL_PAGE (64 * KIB)
#define LARGE_PAGE (2 * MIB)

enum {
    MOST_CARDS = 16,
    LARGEST_GROUP = 1024,
    USUAL_SUB_GROUP = 32 /* of a kernel that does not require a size */
};

/* The ways in which releases of Intel's driver differ. */
enum trait {
    ROUNDING_BUG = 1 << 0,       /* a size passes if the bit of its page size is clear */
    RESERVES_CPU_PAGES = 1 << 1, /* any multiple of 4 KiB, in the host's address space */
    HAS_HOST_MEMORY = 1 << 2,
    CHECKS_UNMAP_SIZE = 1 << 3,
    MAPS_HAVE_A_TYPE = 1 << 4, /* for zeMemGetAllocProperties */
    REBINDS_ON_ACCESS = 1 << 5,
    CHECKS_RANGES = 1 << 6,        /* addresses, offsets and second maps; it unmaps whole ranges */
    SURVIVES_STALE_UNMAP = 1 << 7, /* of destroyed memory */
    SETS_ACCESS_IN_PLACE = 1 << 8, /* for each map; Get answers for a run of equal maps */
    MAPS_MANY_TIMES = 1 << 9,
    UNDOES_FAILED_MAP = 1 << 10
};

struct release {
    uint32_t build;
    uint32_t api_minor; /* of the version of Level Zero that it claims */
    unsigned traits;
};

struct card {
    uint64_t memory;
    uint64_t largest_allocation; /* if there is that much memory */
    size_t own_page_from;        /* a power of two from here on is its own page size; 0 for never */
    uint32_t device_id;
    uint32_t ip_version; /* by which SYCL picks its adapter */
    uint32_t tiles, cores_in_tile, units_in_core;
    uint32_t least_sub_group;
    uint32_t local_memory;
    uint32_t copy_engine_pattern; /* the longest that it can fill with */
    uint32_t updates;             /* what of a recorded launch can be changed */
    bool has_doubles, has_host_atomics, tells_whole_size;
    bool has_high_addresses; /* a range above the host's, for reservations that ask for it */
};

struct profile {
    const char *device_name;
    const struct card *card;
    bool is_wsl; /* the large page is used only where it wastes at most a tenth */
    const struct release *driver;
};

/* Set by profile_select, from ZEALIGN_SIM. */
extern const struct profile *profile;

static inline bool release_has(enum trait trait)
{
    return profile->driver->traits & trait;
}

/* False under ZEALIGN_SIM_KERNELS=skip. */
extern bool profile_runs_kernels;

/* From ZEALIGN_SIM_CARDS and ZEALIGN_SIM_MEMORY. */
extern uint32_t profile_cards;
extern uint64_t profile_card_memory;

/* Where the `zealign run` that started this process lists logs, and where its libraries were
 * installed. Empty without one. */
extern const char *profile_indexes, *profile_installation;

void profile_select(void);
size_t profile_page_size(size_t size);
