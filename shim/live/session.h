/* The library's life in one process: loading, reading the settings, opening the log, and fork. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Sets up what must exist before any state does. False in a second copy of the library, which
 * leaves everything to the first. Ask this before the others. */
bool session_is_active(void);

/* The child's handler, as os/atfork.h describes it. */
void session_after_fork(void);

/* Whether the settings ask for fit just now. A script may have changed them since we were loaded.
 */
bool session_wants_switch(void);

/* The first recorded call fixes the settings, and opens the log. Hold no lock. */
bool session_has_called(void);
void session_begin_calls(uint32_t driver_version);

/* For what is logged even in a process that makes no recorded call. Hold no lock. */
void session_begin_log(void);
bool session_has_begun(void); /* in either way */

uint64_t session_number_call(void); /* hold the state lock */
uint64_t session_last_seq(void);

/* What the process has given to exit, or -1 until it is known. */
int session_exit_status(void);
