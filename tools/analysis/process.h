/* One process whose log is being read. */
#pragma once

#include "analysis/report.h"
#include "common/core/core.h"

struct process {
    struct interval pid;
    struct report *report;
    size_t index;     /* among the report's processes */
    struct core core; /* played with the calls as they were sent */
    struct timeline *timeline;

    uint32_t driver_version; /* of the calls that name none */
    bool logs_calls;
    uint64_t first_seq, last_seq;
    uint64_t declared_calls;
    uint64_t fixed_calls; /* by its fix records: all that an older or a cut log has of its totals */
    uint64_t records, last_record; /* that are numbered; a log of release 1.0 has none */
    uint64_t last_thread;
    bool has_threads;

    struct interval_tree groups; /* that it has findings in */
    struct interval_tree sites;  /* by the log's number for them, for later counts */
    struct interval_tree makers; /* stacks, by the same numbers */
    bool began_without_call;     /* with an allocation or a kernel, and no call is known to have
                                    followed */
    uint64_t kernel_site;
    struct interval_tree unexplained; /* refusals, by call, whose finding has not been read yet */
    uint64_t explained;
    struct past_query one_byte; /* the latest such query */
    uint64_t start_ns, last_ns;
    enum need need; /* these three as in its program */
    const char *reason;
    const struct group *fix;
    bool is_too_early;    /* for --since: its records are passed over, and it has no summary */
    uint64_t command_key; /* the same for each run of one command and rank */
    struct remedy remedy; /* the latest that names a mode */
};

/* Notes evidence that the process needs the fix; the strongest stays. */
static inline void process_needs(struct process *process, enum need need, const char *reason,
                                 const struct group *fix)
{
    if (need <= process->need)
        return;
    process->need = need;
    process->reason = reason;
    process->fix = fix;
}

struct maker {
    struct interval site;
    struct frames stack;
};

static inline struct process_summary *process_summary(const struct process *process)
{
    return &process->report->processes[process->index];
}
