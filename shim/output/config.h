/* The one configuration: what the settings have come to. It is never changed. A new reading of the
 * settings makes a new one, so any thread may use the one that it has got, without a lock. */
#pragma once

#include "common/contract/settings.h"

#include <stdatomic.h>

/* How far a process has come. It only ever moves on, and may skip a stage. The settings are read
 * again on reaching each, since a script may set them at any time before. */
enum stage {
    STAGE_IDLE,
    STAGE_ALLOCATING, /* it has made a call about ordinary memory */
    STAGE_LOGGING,    /* it has had something to log, and any log is open */
    STAGE_CALLING,    /* it has made a recorded call, which fixes the settings for good */
    STAGE_COUNT
};

struct config {
    enum stage stage; /* for which the settings were read */
    enum fix_mode fix;
    enum watched watched;
    enum detail print, record;
    bool has_log; /* any of the three below */
    bool is_private, logs_arguments;
    bool sycl_has_pool; /* of small blocks, by SYCL's own variable */
    uint64_t warnings_hash;
    char log[PATH_MAX], audit[PATH_MAX], index[PATH_MAX]; /* as the settings have them, or "" */
};

extern _Atomic(const struct config *) config_in_force;

static inline const struct config *config_now(void)
{
    return atomic_load_explicit(&config_in_force, memory_order_acquire);
}

/* Once, as the library is loaded: reads the settings file and the environment. Returns the driver
 * that ZEALIGN_SIM_DRIVER names, or "". */
const char *config_load(const char *library_path);

/* Hold the output lock for these two. */

/* The fix that the settings ask for just now. */
enum fix_mode config_wanted_fix(void);

/* Puts a new configuration in force, unless the settings are fixed. `is_switched` says that a
 * driver has read its switch, which cannot be undone. Returns the warnings that have not been
 * returned before; NULL for none. */
const struct text *config_renew(enum stage stage, bool is_switched);
