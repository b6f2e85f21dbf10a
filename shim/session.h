/* The library's life in one process: loading, the first call, fork and exit. */
#pragma once

#include "contract/settings.h"
#include "finding.h"
#include "loader.h"
#include "os/thread.h"

/* Set once calls are neither printed nor logged, so that they can take the short way. */
extern atomic_bool session_is_quiet;

/* Calls that nothing will refer to are only counted, and by each thread for itself until it next
 * needs a number: an atomic addition would be half of what we add to a query. */
extern THREAD_LOCAL uint64_t session_uncounted_calls;

extern _Atomic uint64_t session_last_seq;

static inline uint64_t session_next_seq(void)
{
    const uint64_t calls = session_uncounted_calls + 1;
    session_uncounted_calls = 0;
    return atomic_fetch_add_explicit(&session_last_seq, calls, memory_order_relaxed) + calls;
}

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. */
bool session_is_active(void);

/* Called for each recorded call. The first reads the settings and opens the log. */
void session_begin(const struct loader *loader, ze_context_handle_t context);
/* Set by session_begin. */
extern enum fix_mode session_fix;

void session_report_call(const struct call *call);
void session_report_finding(const struct finding *finding);

/* Says once that deep binding will hide SYCL's calls, if it is switched on. */
void session_warn_of_deep_binding(void);
