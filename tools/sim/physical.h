/* Physical memory objects, and the count of calls that tests inspect. Hold the lock. */
#pragma once

#include "common/base/interval.h"
#include "sim/backing.h"
#include "sim/inspect.h"

struct physical {
    struct interval handle;
    struct backing backing;
    ze_device_handle_t device; /* NULL for host memory */
    size_t map_count;
    bool lost_its_address; /* by zeMemFree, or by unmapping one of two maps of it */
    bool destroyed;        /* and kept only for the maps that still name it */
};

extern struct sim_state sim_state;

/* Takes the lock, and counts a virtual memory call. Returns any failure that a test wants. */
ze_result_t sim_receive(const void *address, size_t size);

bool size_fits_its_page(size_t size);

struct physical *physical_find(ze_physical_mem_handle_t handle);
void physical_drop_map(struct physical *physical);

sim_fail_function sim_fail; /* takes the lock */
