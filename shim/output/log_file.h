/* The log's descriptor, kept safe from a host that knows nothing of it. Hold the output lock. */
#pragma once

#include "common/base/text.h"

#define LOST_FIELD_WIDTH 12

extern uint64_t log_file_records, log_file_lost; /* the first includes the second */

/* Makes a file of this process's own, and links to it from each of the setup's indexes. */
void log_file_open(void);

/* One write, so that the record outlives any death of the process. In the first record,
 * `lost_field` is where a 0 and spaces leave room for the number of lost records; else it is 0. */
void log_file_write(const struct text *record, size_t lost_field);
void log_file_after_fork(void);
