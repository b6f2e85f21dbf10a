/* What the tool makes of a command that has ended. */
#pragma once

#include "analysis/report.h"
#include "analysis/shown.h"
#include "analysis/suppressions.h"

/* Reads the logs that are linked from `index`, and concludes the report. */
void run_read(struct report *report, const char *index, const struct suppressions *suppressions,
              enum shown shown);

/* Notes in the logs what they do not show, for a later `zealign report`: how the command ended, and
 * the gaps that only the run knows of. It adds those of the index to `gaps`. */
void run_record_outcome(const struct report *report, struct names *gaps);

/* Sums up on stderr. With `program`, it also looks there for why no calls were seen. */
void run_summarise(const struct report *report, const char *program, int wait_status);

/* Says on stderr why the report does not pass, apart from its findings. */
void complain_of_verdict(const struct report *report);
