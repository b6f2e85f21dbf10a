/* Groups one process's findings with everyone else's, and works out which fix suits it. */
#pragma once

#include "report/replay.h"

struct process_findings {
    struct interval_tree groups; /* that this process has a part in */
    struct interval_tree refused_sizes;
    uint64_t padding_needed; /* to make each refused size legal, once */
};

void findings_add(struct process_findings *findings, struct replay *replay,
                  const struct record *record);

/* Adds the leak, if there is one, and the advice. Call before replay_end. */
void findings_end_process(struct process_findings *findings, const struct replay *replay);
