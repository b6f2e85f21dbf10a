/* Follows a process's `memory` records, and its findings about memory. */
#pragma once

#include "analysis/device_usage.h"
#include "log/json_in.h"

struct process;
struct report;

/* Reads a record's `holders` into zeroed `holders`. */
void devices_read_holders(struct report *report, const struct record *record,
                          struct holder *holders, size_t count);

void devices_take(struct process *process, const struct record *record);

/* For a finding about memory that has run out, or an allocation that is too large. */
void devices_take_failure(struct process *process, const struct record *record,
                          struct group *group);

/* A failed allocation becomes an error if the process failed after it and no later one passed. */
void devices_end_process(struct process *process);

/* Frees the lists, of a device that will not be shown. */
void devices_drop_details(struct device_usage *device);
