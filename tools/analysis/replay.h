/* Plays a process's calls through the ledger, to know what it held at each moment. */
#pragma once

#include "analysis/logged_process.h"
#include "log/json_in.h"

/* Takes a `call` record. */
void replay_call(struct process *process, const struct record *record);
