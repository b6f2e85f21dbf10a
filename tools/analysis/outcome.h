/* How a process, or the command of `zealign run`, ended. */
#pragma once

#include "common/base/text.h"
#include "log/json_in.h"

#include <stdbool.h>

struct outcome {
    bool is_known;
    int status; /* as a shell gives it */
    int signal; /* that killed it, or 0 */
};

struct outcome outcome_of(int wait_status);

/* From an `end` or an `outcome` record. */
struct outcome outcome_read(const struct record *record);

/* Adds an `outcome` record to the log of a process that has ended, if that can be written. */
void outcome_append(const char *log, uint64_t pid, struct outcome outcome, uint64_t alive_ns);

/* The same for any record of the tool's: the caller puts its members between these two. */
void outcome_open_record(struct text *line, enum record_type type);
void outcome_append_record(struct text *line, const char *log, uint64_t pid);
