/* What a process held of each device, from its `memory` records. */
#pragma once

#include "common/contract/fields.h"
#include "common/finding/finding.h"
#include "log/json_in.h"

/* A device's account, as one `memory` record has it. */
struct sample {
    uint64_t time_ns, bytes;
    struct holder holders[HOLDERS_LOGGED];
};

struct device_usage {
    uint64_t handle;
    const char *position, *name;
    uint64_t size, peak, borrowed;
    uint64_t failure_ns; /* when memory first ran out; or 0 */
    struct sample last;
    struct sample *samples; /* kept only for a chart */
    size_t sample_count;
};

struct process;
struct report;

/* Reads a record's `holders` into zeroed `holders`. */
void devices_read_holders(struct report *report, const struct record *record,
                          struct holder *holders, size_t count);

void devices_take(struct process *process, const struct record *record);

/* For a finding about memory that has run out. */
void devices_mark_failure(struct process *process, const struct record *record);

void devices_end_process(struct process *process);
