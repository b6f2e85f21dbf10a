/* Makes a report's findings from the logged ones, and from what the replay shows. */
#pragma once

#include "analysis/process.h"

void findings_add(struct process *process, const struct record *record);

/* For a refusal that the replay has found. It is reported if the log has no finding for its call.
 */
void findings_expect(struct process *process, const struct finding *finding);

/* Adds those and the leak, and gives the process's findings its last remedy. */
void findings_end_process(struct process *process);
