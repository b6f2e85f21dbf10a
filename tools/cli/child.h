/* Runs a command so that, to its caller, it seems to have been run directly. */
#pragma once

#include "common/base/numbers.h"

/* For a command that is not to have this process's own streams. */
struct child_streams {
    bool keeps_input; /* else it has none */
    int output;       /* for both of its outputs */
    unsigned seconds; /* after which it is stopped, with all that it has started; 0 for never */
    bool was_stopped; /* set if that happened */
};

/* Blocks the signals that would end this process, so that it can tidy up. child_run does it too. */
void child_hold_signals(void);

/* Returns the wait status, or -1 with errno if the command could not be started. Without `streams`,
 * standard input and output become the command's alone. */
int child_run(char *const *command, struct child_streams *streams);

/* The signal by which someone has asked this process to stop, or 0. */
int child_interruption(void);

/* Such a signal that has come since the last command ended, or 0. */
int child_pending_stop(void);

/* Ends this process as the child ended: by its exit status, or by its signal. */
_Noreturn void child_imitate(int wait_status);
