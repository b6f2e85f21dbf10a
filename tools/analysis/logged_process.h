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

    struct interval_tree places; /* at which it has been counted, by their addresses */
    struct interval_tree sites;  /* by the log's number for them, for later counts */
    struct interval_tree makers; /* stacks, by the same numbers */
    bool began_without_call;     /* but with an allocation or a kernel, and none has followed */
    uint64_t kernel_site;
    struct interval_tree unexplained; /* refusals, by call, whose finding has not been read yet */
    uint64_t explained;
    struct past_query one_byte; /* the latest such query */
    uint64_t start_ns, last_ns;
    struct need need;
    bool is_too_early;    /* for --since: its records are passed over, and it has no summary */
    uint64_t command_key; /* the same for each run of one command and rank */
    struct remedy remedy; /* the latest that names a mode */
};

/* Notes evidence that the process needs the fix; the strongest stays. */
static inline void process_needs(struct process *process, enum need_level level, const char *reason,
                                 const struct fix_group *fix)
{
    if (level > process->need.level)
        process->need = (struct need){level, reason, fix};
}

struct maker {
    struct interval site;
    struct frames stack;
};

static inline struct process_summary *process_summary(const struct process *process)
{
    return &process->report->processes[process->index];
}

/* replay.c */

void replay_call(struct process *process, const struct record *record);

/* findings.c */

void findings_add(struct process *process, const struct record *record);

/* For a refusal that the replay has found. It is reported if its finding is not in the log. */
void findings_expect(struct process *process, const struct finding *finding);

/* Adds those and the leak, and gives the process's findings its last remedy. */
void findings_end_process(struct process *process);

/* groups.c */

/* Counts a finding or a fix record at its place in `tree`, and returns the group, of `size` bytes,
 * that starts with that place. */
void *groups_take(struct process *process, struct interval_tree *tree, size_t size,
                  const struct record *record);
void groups_count(struct process *process, struct place *place, uint64_t count);

/* For a fix, kernel or count record. */
void groups_take_tally(struct process *process, enum record_type type, const struct record *record);

/* pictures.c */

/* After each call. */
void pictures_tick(struct process *process, uint64_t time_ns);

/* Draws the reservation that a new group's first finding is about. */
void pictures_add_finding(const struct process *process, struct group *group);

void pictures_end_process(struct process *process);

/* devices.c */

/* Reads a record's `holders` into zeroed `holders`. */
void devices_read_holders(struct report *report, const struct record *record,
                          struct holder *holders, size_t count);

void devices_take(struct process *process, const struct record *record);

/* For a finding about memory that has run out. */
void devices_mark_failure(struct process *process, const struct record *record);

void devices_end_process(struct process *process);
