/* The library's life in one process: loading, the first call, fork and exit. */
#pragma once

#include "contract/settings.h"
#include "finding.h"
#include "loader.h"

/* Set once calls are neither printed nor logged, so that a plain query can take the short way. */
extern atomic_bool session_is_quiet;
extern _Atomic uint64_t session_last_seq;

static inline uint64_t session_next_seq(void)
{
    return atomic_fetch_add_explicit(&session_last_seq, 1, memory_order_relaxed) + 1;
}

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. */
bool session_is_active(void);

/* Called for each recorded call. The first reads the settings and opens the log. */
void session_begin(const struct loader *loader, ze_context_handle_t context);
enum fix_mode session_fix_mode(void);

void session_report_call(const struct call *call);
void session_report_finding(const struct finding *finding);

/* Says once that deep binding will hide SYCL's calls, if it is switched on. */
void session_warn_of_deep_binding(void);
