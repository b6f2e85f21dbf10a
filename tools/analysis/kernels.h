/* Follows the kernels that the simulator skipped, or may have run wrongly. A fault in one goes
 * unseen, so each is a gap unless the user has waived it. */
#pragma once

#include "analysis/logged_process.h"
#include "analysis/report.h"
#include "log/json_in.h"

/* For a `kernel` record. The caller counts its launches. */
struct kernel *kernels_take(struct process *process, const struct record *record);
void kernels_count(struct report *report, struct kernel *kernel, uint64_t launches);

/* `may_have_failed`: the process or its command failed, or nothing shows how they ended. */
void kernels_end_process(struct process *process, bool may_have_failed);

/* Once the suppressions are applied: lists the kernels, and notes the gaps. */
void kernels_conclude(struct report *report);
