/* Sorts one stream's records by process, and adds each process to the report when it ends. */
#pragma once

#include "report/json_in.h"
#include "report/model.h"

/* Set `report` and `name`, and zero the rest. */
struct ingest {
    struct report *report;
    const char *name;
    struct interval_tree processes; /* by pid, since ranks may share one CI page */
    struct process *latest;
};

enum outcome {
    OUTCOME_TAKEN,
    OUTCOME_UNKNOWN_TYPE, /* from a later release */
    OUTCOME_FOREIGN,      /* someone else's JSON */
    OUTCOME_DAMAGED,
    OUTCOME_NEWER_FORMAT
};

enum outcome ingest_record(struct ingest *ingest, const struct record *record);
void ingest_finish(struct ingest *ingest);
