/* The settings in force, and what a log's first record says. Use it under the output lock. The
 * first recorded call fixes the settings, so those who come after it may read them without. Other
 * threads allocate meanwhile, and read only the atomic ones. */
#pragma once

#include "common/contract/settings.h"

#include <level_zero/loader/ze_loader.h>
#include <stdatomic.h>

extern struct setup {
    const char *log, *audit, *index; /* each as its setting has it, or "" */
    atomic_bool has_log;             /* of any of those kinds */
    const char *sycl_runtime;        /* its path, or NULL */
    _Atomic(enum fix_mode) fix;
    _Atomic(enum detail) record;
    enum detail print;
    uint32_t driver_version; /* of the first call */
    bool is_private, logs_arguments;
    bool is_before_calls; /* an allocation or a skipped kernel has opened the log */
    uint64_t first_seq;   /* above 1 in a forked child, which inherits its parent's ledger */
    zel_version_t loader; /* these are zero where they would not say */
    size_t driver_count;
    uint32_t drivers[8];
} setup;
