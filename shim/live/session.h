/* The library's life in one process: loading, moving through the stages, and fork. */
#pragma once

#include "output/this_process.h"

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. Ask this before the others. */
bool session_is_active(void);

/* The child's handler, as os/atfork.h describes it. */
void session_after_fork(void);

/* Whether the settings ask for fit just now. A script may have changed them since we were loaded.
 */
bool session_wants_switch(void);

static inline bool session_has_reached(enum stage stage)
{
    return atomic_load_explicit(&this_process.stage, memory_order_acquire) >= stage;
}

/* Reads the settings again and, from STAGE_LOGGING on, opens any log. `driver_version` is that of
 * the first recorded call, or else 0. Hold no lock. */
COLD void session_advance(enum stage stage, uint32_t driver_version);

static inline void session_reach(enum stage stage)
{
    if (!session_has_reached(stage))
        session_advance(stage, 0);
}

/* What the process has given to exit, or -1 until it is known. */
int session_exit_status(void);
