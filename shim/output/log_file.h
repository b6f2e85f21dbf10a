/* The log's descriptor, kept safe from a host that knows nothing of it. Hold the output lock. */
#pragma once

#include "util/text.h"

/* Makes a file of this process's own, and links to it from `index` unless that is empty. */
void log_file_open(const char *setting, const char *index);

/* One write, so that the record outlives any death of the process. `time_ns` is when it was begun.
 */
void log_file_write(const struct text *record, uint64_t time_ns);
uint64_t log_file_lost(void);

void log_file_after_fork(void);
