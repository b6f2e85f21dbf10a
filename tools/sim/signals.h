/* Keeps the host's signal handlers its own. An engine's compiler installs handlers for many
 * signals, which are taken out again, and the simulator's own are there only while a kernel runs.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct thread_signals {
    sigset_t mask;
    stack_t stack;
};

/* What our threads and the engine's block, so that the host's signals go to the host's threads. */
sigset_t signals_all_but_faults(void);

/* Notes the handlers that the host has set, and takes out those that an engine has set since. */
void signals_settle(void);

/* These go round a call that opens the engine or builds. In between, this thread blocks the same.
 */
void signals_enter_engine(struct thread_signals *saved);
void signals_leave_engine(const struct thread_signals *saved);

/* Runs in a signal handler, on the thread of a kernel that has faulted. That thread never goes on.
 */
typedef void fault_function(const void *address, bool is_write);

/* Catches kernels' faults, or with NULL stops. The host's faults still go to the host. A handler
 * that the host installs in between gets kernels' faults too. */
void signals_catch_faults(fault_function *on_fault);

/* Between these, a thread that writes to read-only memory is stalled, and afterwards it tries
 * again. Hold the lock from one to the other. */
void signals_stall_writers(void);
void signals_resume_writers(void);
