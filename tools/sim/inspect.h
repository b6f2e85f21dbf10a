/* What the simulator tells tests of its inside, through zeDriverGetExtensionFunctionAddress. */
#pragma once

#include <stdint.h>

#define SIM_INSPECT_NAME "zealignSimInspect"

struct sim_state {
    uint64_t reservations;
    uint64_t physicals;
    uint64_t maps;
    uint64_t physical_bytes;
    uint64_t overlaps; /* maps that were laid over another */
    uint64_t rebinds;  /* access changes that took effect on a map */

    /* Virtual memory calls received, page-size queries apart, and the last one's arguments. */
    uint64_t calls;
    uint64_t last_address;
    uint64_t last_size;
};

typedef void sim_inspect_function(struct sim_state *state);
