/* Plays a process's calls through the core, to know what it held at each moment. */
#pragma once

#include "analysis/process.h"

void replay_call(struct process *process, const struct record *record);
