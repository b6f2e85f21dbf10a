/* One process whose log is being read. */
#pragma once

#include "analysis/drawings.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "common/ledger/ledger.h"
#include "log/upgrade.h"

struct process {
    uint64_t pid;
    const char *owner; /* of its log, if that lies where any user can write; else NULL */
    struct upgrade upgrade;
    struct report *report;
    size_t index;         /* among the report's processes */
    struct ledger ledger; /* played with the calls as they were sent */
    struct timeline *timeline;

    uint32_t driver_version; /* of the calls that name none */
    bool logs_calls, ignores_ordinary;
    uint64_t first_seq, last_seq;
    uint64_t declared_calls;
    uint64_t fixed_calls;          /* by its fix records: all that a log without totals has */
    uint64_t records, last_record; /* how many were numbered, and the highest number */
    bool is_whole; /* it ended, and no finding can be missing; set when its log ends */

    struct map places;     /* of struct counted_place */
    struct map tallies;    /* by the log's number for them, for later counts */
    struct map call_paths; /* stacks, by the same numbers */
    bool
        began_without_call; /* an allocation or a kernel opened the log, and no call has followed */
    struct map unexplained; /* refusals, by call, whose finding has not been read yet */
    uint64_t explained;
    uint64_t last_finding_seq;
    struct map kernels; /* those that it launched, of the report's */
    uint64_t start_ns, last_ns;
    struct need need;
    enum need_level fix_acted; /* the same, by the acts of the fix alone */
    bool forbids_fix;          /* as its run did */
    bool is_overdue;           /* it counts for --since only because it was not seen to end */
    bool is_too_early;         /* for --since: its records are passed over, and it has no summary */
    struct latest_run
        *run; /* shared by all runs of one command line and rank; NULL if that is not known */
    struct remedy remedy; /* the latest that names a mode */
};

/* Notes evidence that the process needs the fix; the strongest stays. */
static inline void process_needs(struct process *process, enum need_level level, const char *reason,
                                 const struct fix_group *fix)
{
    if (level > process->need.level)
        process->need = (struct need){level, reason, fix};
}

/* A place at which the process has been counted. */
struct counted_place {
    struct place *place;
};

static inline struct process_summary *process_summary(const struct process *process)
{
    return &process->report->processes[process->index];
}
