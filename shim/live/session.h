/* The library's life in one process: loading, the first call, fork and exit. */
#pragma once

#include "common/core/call.h"
#include "live/loader.h"

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. */
bool session_is_active(void);

/* Begins a recorded call, and returns its number. The first reads the settings and opens the log.
 */
uint64_t session_begin_call(const struct loader *loader, const struct call *call);

/* For the accounts, which are logged even in a process that makes no recorded call. */
bool session_has_log(void);
void session_begin_log(void);

/* Says once that deep binding will hide SYCL's calls, if it is switched on. */
void session_warn_of_deep_binding(void);
