/* Runs a command so that, to its caller, it seems to have been run directly. */
#pragma once

/* Returns the wait status, or -1 with errno if the command could not be started. Signals that
 * would end this process stay blocked afterwards, so that it can tidy up. */
int child_run(char *const *command);

/* Ends this process as the child ended: by its exit status, or by its signal. */
_Noreturn void child_imitate(int wait_status);
