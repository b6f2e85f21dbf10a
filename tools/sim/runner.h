/* The thread on which kernels run, so that the host can go on while one does. */
#pragma once

#include "sim/launch.h"

struct run_outcome {
    uint64_t start_ns;
    const char *failure; /* why the kernel did not run, or NULL */
    bool has_faulted;    /* at `address`; no kernel can be started after that */
    const void *address;
    bool is_write;
};

typedef void run_end_function(const struct run_outcome *outcome);

/* Starts a launch once the last has ended, and is false if it cannot. Another thread then calls
 * `on_end`, with the lock held and from outside any signal handler. Hold the lock, and call
 * sim_wake afterwards. */
bool runner_start(struct launch *launch, run_end_function *on_end);

/* From now on, a fork waits a moment for the kernel that runs. Call it before sim_guard_fork, whose
 * handler then comes first and keeps the next kernel from starting. */
void runner_guard_fork(void);
