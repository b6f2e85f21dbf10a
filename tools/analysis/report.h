/* All that a report knows. Logs stream through it; only what will be shown is kept. */
#pragma once

#include "analysis/card_usage.h"
#include "analysis/drawings.h"
#include "analysis/outcome.h"
#include "analysis/place.h"
#include "analysis/verdict.h"
#include "base/map.h"
#include "base/names.h"
#include "base/status.h"
#include "common/contract/clue.h"
#include "common/contract/rules.h"
#include "common/ledger/ledger.h"
#include "log/json_in.h"
#include "log/reader.h"

#define MOST_PAIRS 10000

/* Strings here are interned: the report owns them, and equal ones are one pointer. */

/* When a whole command line, with its rank, last started a run whose log is whole; or 0. */
struct latest_run {
    uint64_t start_ns;
};

/* In a suppression, in place of a rule. */
#define KERNEL_RULE "kernel"

/* A kernel that the simulator did not run as a GPU would, for one reason. */
struct kernel {
    const char *name, *reason;
    uint64_t launches;
    bool is_doubtful;           /* it ran, but perhaps wrongly */
    bool was_asked_for;         /* by ZEALIGN_SIM_KERNELS=skip */
    const char *failed_command; /* one that launched it and did not end well; or NULL */
    bool is_blamed;             /* for that, since no clue speaks of another cause */
    const char *waived_by;      /* "FILE:LINE: TEXT"; or NULL */
};

static inline bool kernel_needs_waiver(const struct kernel *kernel)
{
    return !kernel->was_asked_for || kernel->failed_command;
}

/* The calls that had one size, page size and result. */
struct pair {
    enum call_id call;
    uint64_t size, page_size, sent_size;
    const char *result;
    bool succeeded;
    uint64_t count;
};

/* Bytes are as the driver was asked for them, padding included. */
struct usage {
    struct totals totals;
    struct holdings held;
    uint64_t added_reserved, added_physical;
    /* After a query is rewritten outside async_malloc, the caller does the rounding unseen. */
    uint64_t rounded_by_caller, rounded_page;
};

/* The latest of its kind in a process. */
struct logged_clue {
    const char *call, *result;  /* NULL if there was none */
    const struct frames *stack; /* or NULL */
};

struct process_summary {
    const char *host, *command, *fix, *sycl_runtime, *executable, *script, *user, *job, *log;
    uint64_t pid, rank;
    bool has_rank;
    uint64_t calls, lost, allocations, shortened_stacks;
    bool has_start, has_end;
    bool is_running;
    bool is_unended;            /* in an audit: the fix acted in it, and it was not seen to end */
    uint64_t last_ns, alive_ns; /* its last record; when `zealign run` last saw it alive, or 0 */
    struct outcome own_outcome, command_outcome;
    bool has_failed;    /* by its own status or, where it left none, by its command's */
    bool is_of_failure; /* it has failed, or its command has */
    struct device_usage *devices;
    size_t device_count;
    struct logged_clue clues[CLUE_KIND_COUNT];
    struct usage usage;
};

/* Whether something needs the fix, and the best evidence: an act of the fix, or else a reason. */
struct need {
    enum need_level {
        NEED_NO,
        NEED_MAYBE,
        NEED_YES
    } level;
    const char *reason;
    const struct fix_group *fix;
};

/* Who ran something, in which jobs, and when. */
struct audience {
    struct names users, jobs;
    uint64_t first_ns, last_ns;
};

/* All the processes of one executable and, if that is an interpreter, one script. */
struct program {
    const char *path, *script;
    struct audience audience;
    struct need need;
    uint64_t peak_added;
};

/* What a site can do next. */
enum stage {
    STAGE_STAY,
    STAGE_FIX_OFF, /* some processes ran with the fix, none needs it, and no evidence is missing */
    STAGE_REMOVAL  /* the same of an audit in which none ran with it */
};

struct report {
    struct log_sink sink;
    uint64_t max_memory; /* for each card's peak; 0 for no limit */
    enum severity fail_on;
    bool draws; /* keep timelines and pictures */
    bool shows_arguments;
    bool forbids_fix;     /* a process that needed it fails the run */
    bool writes_baseline; /* so all that a baseline can hold is accepted */
    bool is_audit;        /* a log lies where any user can leave one */

    struct outcome command_outcome; /* for the logs that have none of their own */

    struct map open_processes; /* by pid, since ranks may share one CI page */
    struct process *latest;

    uint64_t calls, lost_records, without_start, without_end, without_calls;
    uint64_t certainly_lost;      /* of lost_records; the rest may be calls that never returned */
    uint64_t with_fix, too_early; /* processes */
    struct audience audience;
    uint64_t skipped_kernels, doubtful_kernels; /* launches */
    uint64_t allocations, shortened_stacks;
    struct usage usage; /* peaks are those of the largest process; the rest are sums */
    struct names drivers, loaders, sycl_runtimes;
    struct names unused_suppressions;
    struct names skipped_kernel_names; /* each with the reason */
    struct {
        struct names skipped, doubtful, waived;
    } kernel_lines;
    struct names needed_forbidden_fix; /* commands */
    struct names gaps;        /* missing evidence that no counter describes, each as a sentence */
    struct map running;       /* the pids that those name */
    bool may_have_more_calls; /* a process that logged only findings has no end to count them */
    bool has_failed_command, has_failed_process, failed_after_skip;
    bool lacks_addr2line;

    struct process_summary *processes;
    size_t process_count;
    struct timeline *timelines[MOST_TIMELINES];
    size_t picture_count;

    struct map strings, group_map, fix_map, pair_map, latest_runs, program_map, signatures;
    struct map stacks, card_map, kernel_map, runs;
    uint64_t calls_past_pairs;

    /* Set by cards_conclude. */
    const struct card_usage **cards;
    size_t card_count;

    /* The rest is set by report_conclude. */
    struct verdict verdict;
    uint64_t absent_processes; /* of a run whose other logs are here */
    bool is_complete;
    bool needed_fix; /* it got a call through that would have been refused */
    enum stage next_stage;
    size_t standing[SEVERITY_COUNT]; /* the findings that are not suppressed */

    /* These are in the order in which to show them. */
    const struct group **groups, **suppressed; /* one array */
    size_t group_count, suppressed_count;
    const struct fix_group **fixes;
    const struct program **programs; /* those that need the fix first */
    const struct pair **pairs;
};

/* The least severity that the summary of `zealign run` shows in full. */
static inline enum severity report_least_summarised(const struct report *report)
{
    return report->fail_on == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING;
}

const char *report_intern(struct report *report, const char *string);
#define report_intern_json(report, value) report_intern(report, json_to_string(value))
#define STRING(name) report_intern_json(report, VALUE(name)) /* of the `record` in scope */

/* A stack in this record, whose items the caller owns. */
struct frames report_read_stack(struct report *report, const struct record *record,
                                const char *array);

/* A process that has not ended may still meet the bug. */
void report_note_running(struct report *report, uint64_t pid, const char *program);
