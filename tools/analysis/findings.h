/* Makes a report's findings from the logged ones, and from what the replay shows. */
#pragma once

#include "analysis/logged_process.h"
#include "common/finding/finding.h"
#include "log/json_in.h"

/* Takes a `finding` record. */
void findings_add(struct process *process, const struct record *record);

/* For a call that was refused. It is a gap if its finding is not in the log. */
void findings_expect(struct process *process, uint64_t seq);

/* Notes the expected findings that never came, and adds the leak. Where the process came to need a
 * stronger mode, its earlier findings get that remedy too. */
void findings_end_process(struct process *process);

/* For a finding about several processes together. The caller counts those at its place. */
struct place *findings_add_of_processes(struct report *report, const struct finding *finding);
