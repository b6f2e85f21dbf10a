/* Sorts records by process, and adds each process to the report when its log ends. */
#pragma once

#include "analysis/report.h"

struct ingest {
    struct log_sink sink;
    struct report *report;
    struct interval_tree processes; /* by pid, since ranks may share one CI page */
    struct process *latest;
};

struct ingest ingest_into(struct report *report);
