/* What the simulator tells tests of its inside, through zeDriverGetExtensionFunctionAddress. */
#pragma once

#include <level_zero/ze_api.h>

#define SIM_INSPECT_NAME "zealignSimInspect"
#define SIM_FAIL_NAME "zealignSimFail"

/* With this variable set, the simulator is a later driver that has dropped the debug key
 * AlignLocalMemoryVaTo2MB. It still asks for NEOReadDebugKeys. */
#define SIM_DROPS_KEY_VARIABLE "SIM_DROPS_KEY"

struct sim_state {
    uint64_t reservations;
    uint64_t physicals;
    uint64_t maps;
    uint64_t physical_bytes;
    uint64_t read_only_bytes; /* of maps */
    uint64_t overlaps;        /* maps that were laid over another */
    uint64_t rebinds;         /* access changes that took effect on a map */

    /* Virtual memory calls received, page-size queries apart, and the last one's arguments. */
    uint64_t calls;
    uint64_t last_address;
    uint64_t last_size;
};

typedef void sim_inspect_function(struct sim_state *state);

/* Makes the `nth` of the calls that `calls` counts, from now on, fail with `result`. As in Intel's
 * driver, a Map that fails so may stay recorded, and an Unmap that gives UNKNOWN has been done. */
typedef void sim_fail_function(uint64_t nth, ze_result_t result);
