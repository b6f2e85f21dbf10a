/* The one way of every recorded call: the driver's answers, the core, the real loader, the core
 * again, and the record. */
#pragma once

#include "live/forward.h"
#include "os/thread.h"

/* A bit for each call that this thread is passing on. A static loader in the program, or another
 * preload, can send that same call through us again; it is recorded only once. */
extern THREAD_LOCAL unsigned calls_in_flight;

/* `caller` is the wrapper's return address. */
ze_result_t observe(const struct loader *loader, const void *caller, const struct call *call,
                    const struct pointers *pointers);
