/* What each release of Intel's driver does with the virtual memory calls, and what it is called.
 * Page sizes are not here: those are always asked. */
#pragma once

#include "common/base/text.h"

/* What Reserve and host memory are counted in, where the driver says so below. */
#define CPU_PAGE 4096

struct driver {
    uint32_t from_build;     /* 0 in the row for unknown builds, which gets no finding of its own */
    bool has_two_page_sizes; /* before, a size's page was its previous power of two */
    bool passes_clear_page_bit; /* a rounding bug: 5 MiB passes, 7 MiB does not */
    bool reserves_cpu_pages;
    bool has_host_memory; /* before, that flag was ignored */
    bool checks_unmap_size;
    bool access_remaps; /* SetAccessAttribute unmaps its range, and maps the first object again */
    /* It checks addresses, binds the offset and length asked for, and unmaps every map in a range.
     * Before, it bound the whole object, and unmapped the map that starts at the address. */
    bool honours_ranges;
};

/* `version` is driverVersion, or 0. An unknown build is taken to act as the newest. */
const struct driver *driver_for(uint32_t version);

/* The row after this one; NULL after the newest, and for an unknown build. */
const struct driver *driver_next(const struct driver *driver);

/* 0 where the packager left it out, or the driver is not Intel's. */
uint32_t driver_build(uint32_t version);

/* "26.27", "between 25.31 and 25.35", "newer than 26.31" or "unknown release" */
void driver_put_release(struct text *text, uint32_t build);

/* "26.27 (build 39122)" */
void driver_put_name(struct text *text, uint32_t build);
