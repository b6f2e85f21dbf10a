/* A process that only tells its parent which signals it gets. A signal does not say who else was
 * sent it, but one that a witness has got too was not meant for the parent alone. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* It reports each signal by queueing this one, with that number as its value. */
#define WITNESS_REPORT SIGRTMAX

/* Block the signals first. It is a child, in this process's group or in one of its own, and ends
 * with this process. Its command line ends with `command`, so that `pkill -f` finds both or
 * neither. Returns its pid, or 0. */
pid_t witness_start(char *const *command, bool has_own_group);

void witness_end(pid_t witness);
