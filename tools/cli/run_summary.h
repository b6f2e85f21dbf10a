/* What the tool makes of a command that has ended. */
#pragma once

#include "analysis/report.h"
#include "analysis/suppressions.h"

/* Reads the logs that are linked from `index`, and concludes the report. */
void run_read(struct report *report, const char *index, const struct suppressions *suppressions);

/* Notes how the command ended in each log that does not show it, for a later `zealign report`. */
void run_record_outcome(const struct report *report);

/* Sums up on stderr. With `program`, it also looks there for why no calls were seen. */
void run_summarise(const struct report *report, const char *program, int wait_status,
                   bool simulates);

/* Says on stderr what is missing from the logs. */
void complain_of_gaps(const struct report *report);
