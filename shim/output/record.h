/* The log's records. Each function writes one; docs/log-format.md has their keys. */
#pragma once

#include "common/contract/clue.h"
#include "common/ledger/step.h"
#include "output/log_file.h"
#include "output/statement.h"
#include "output/worded_finding.h"

void record_start(enum log_kind kind);
void record_drivers(bool marks_first_call); /* that has come to a log that is open already */
void record_site(uint64_t site, const struct frames *stack);
/* `path_sites` has the number of each path's `site` record. */
void record_memory(const struct statement *statement, const uint32_t path_sites[PATHS_LISTED]);
__attribute__((noinline)) void record_call(const struct step *step, uint64_t site);
void record_finding(const struct worded_finding *worded, uint64_t site,
                    const uint32_t path_sites[PATHS_LISTED]);
void record_clue(struct clue clue, const struct frames *stack);

/* The first of their kind at a site, and then how many more there have been. */
void record_fix(const struct step *step, uint64_t added_bytes, const struct frames *stack,
                uint64_t site);
void record_kernel(const char *name, const char *reason, uint64_t site);
void record_count(uint64_t site, uint64_t count, uint64_t added_bytes);

/* `status` is -1 where it is not known. */
void record_end(int status, uint64_t calls, const struct totals *totals);
