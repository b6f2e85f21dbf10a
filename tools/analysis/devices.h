/* What a process held of each device, from its `memory` records. */
#pragma once

#include "analysis/process.h"

/* Reads a record's `holders` into zeroed `holders`. */
void devices_read_holders(struct report *report, const struct record *record,
                          struct holder *holders, size_t count);

void devices_take(struct process *process, const struct record *record);

/* For a finding about memory that has run out. */
void devices_mark_failure(struct process *process, const struct record *record);

void devices_end_process(struct process *process);
