/* The log's descriptor, kept safe from a host that knows nothing of it. Hold the output lock. */
#pragma once

#include "common/base/text.h"

enum {
    LOST_FIELD_WIDTH = 12
};

/* Makes a file of this process's own, and links to it from each of `indexes`: directories with
 * colons between. */
void log_file_open(const char *setting, const char *indexes, bool is_private);

/* One write, so that the record outlives any death of the process. In the first record,
 * `lost_field` is where a 0 and spaces leave room for the number of lost records; else it is 0. */
void log_file_write(const struct text *record, size_t lost_field);
uint64_t log_file_next_number(void);
uint64_t log_file_lost(void);

void log_file_after_fork(void);
