/* The files that records go to, kept safe from a host that knows nothing of them. Hold the output
 * lock. */
#pragma once

#include "output/this_process.h"

/* Makes a file of this process's own, if the configuration asks for one and there is none yet.
 * Returns whether it now waits for its first record, even if that is going to be lost. */
bool log_file_open(enum log_kind kind);

/* Each ends the JSON object with its number in that file, and writes it at once, so that it
 * outlives any death of the process. */
void log_file_write(enum log_kind kind, struct text *record);
void log_file_write_to_all(struct text *record);

/* Leaves a gap in each log, and counts it as a lost record. */
void log_file_skip_record(void);

/* How many records could not be written, to the file that has lost most. */
uint64_t log_file_lost(void);

/* Whether a record has somewhere to go. */
bool log_file_is_open(void);

/* In a forked child: closes its copies of the parent's descriptors. */
void log_file_after_fork(void);
