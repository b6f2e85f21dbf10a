/* Sends each call and finding to stderr and to the log, as the settings say. */
#pragma once

#include "common/contract/clue.h"
#include "common/finding/finding.h"
#include "common/ledger/step.h"
#include "output/statement.h"
#include "output/this_process.h"

#include <level_zero/loader/ze_loader.h>

/* Opens this process's log, if there is to be one. If it is open already, the first recorded call
 * has come, and that is logged. Hold the output lock. */
void publish_begin(struct beginning beginning);

/* Names a driver in the log, once, whether or not that is open yet. */
void publish_driver(uint32_t version, zel_version_t loader);

/* Hold no lock for these. */
void publish_call(const struct step *step);
COLD void publish_finding(const struct finding *finding, const void *stack);
COLD void publish_fix(const struct step *step, const void *stack); /* which may be NULL */
void publish_statement(const struct statement *statement);
void publish_clue(struct clue clue, const void *stack); /* which may be NULL */

/* Counts a record as lost that could not even be made. */
void publish_loss(void);

void publish_skipped_kernel(const char *name, const char *reason);

void publish_end(int status, uint64_t last_seq, const struct totals *totals);
