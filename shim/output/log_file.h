/* The files that records go to, kept safe from a host that knows nothing of them. Hold the output
 * lock. */
#pragma once

#include "common/base/text.h"

enum log_kind {
    LOG_OWN,   /* where ZEALIGN_LOG says, or else in the index of a run */
    LOG_AUDIT, /* a site's copy */
    LOG_KIND_COUNT
};

/* The index of the run that will read the log last; "" if no run of the setup's is left. */
const char *log_file_outermost_index(void);

/* Makes a file of this process's own, if the setup asks for one and there is none yet. Returns
 * whether it now waits for its first record, even if that is going to be lost. */
bool log_file_open(enum log_kind kind);

/* Each ends the JSON object with its number in that file, and writes it at once, so that it
 * outlives any death of the process. */
void log_file_write(enum log_kind kind, struct text *record);
void log_file_write_to_all(struct text *record);

/* How many records could not be written, to the file that has lost most. */
uint64_t log_file_lost(void);

void log_file_after_fork(void);
