/* The log's records. Each function writes one; docs/log-format.md has their keys. A `number` is
 * that of a tally. */
#pragma once

#include "common/contract/clue.h"
#include "common/ledger/step.h"
#include "output/log_file.h"
#include "output/statement.h"
#include "output/worded_finding.h"

#include <level_zero/loader/ze_loader.h>

/* Notes a driver for the next two. Returns whether it is new. Hold the output lock. */
bool record_meets_driver(uint32_t version, zel_version_t loader);

void record_start(enum log_kind kind);
void record_drivers(bool marks_first_call); /* that has come to a log that is open already */
void record_call_path(uint64_t number, const struct frames *stack);
/* `path_numbers` has the number of each path's `site` record. */
void record_memory(const struct statement *statement, const uint32_t path_numbers[PATHS_LISTED]);
NOINLINE void record_call(const struct step *step, uint64_t number);
void record_finding(const struct worded_finding *worded, uint64_t number,
                    const uint32_t path_numbers[PATHS_LISTED]);
COLD void record_progress(const struct progress *progress);
void record_clue(struct clue clue, const struct frames *stack);

/* The first of their kind at a call stack, and then how many more there have been. */
void record_fix(const struct step *step, uint64_t added_bytes, const struct frames *stack,
                uint64_t number);
void record_kernel(const char *name, const char *reason, uint64_t number);
void record_count(uint64_t number, uint64_t count, uint64_t added_bytes);

/* `status` is -1 where it is not known. */
void record_end(int status, uint64_t calls, const struct totals *totals);
