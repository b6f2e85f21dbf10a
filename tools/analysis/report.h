/* All that a report knows. Logs stream through it; only what will be shown is kept. */
#pragma once

#include "common/core/finding.h"
#include "common/core/ledger.h"
#include "log/log.h"

enum {
    MOST_NAMES = 32,
    MOST_PAIRS = 10000,
    MOST_FRAMES = 64,
    SIZES_PER_GROUP = 8,
    MOST_PICTURES = 40,
    MOST_TIMELINES = 4,
    TIMELINE_POINTS = 480
};

/* Strings here are interned: the report owns them, and equal ones are one pointer. */

/* The first MOST_NAMES distinct strings, out of `total`. */
struct names {
    const char *items[MOST_NAMES];
    size_t count;
    uint64_t total;
};

struct bar {
    uint64_t offset, end, sent_end; /* from the start of the reservation */
};

/* A reservation at the moment of a finding. */
struct picture {
    uint64_t address; /* 0 for a request that had no reservation */
    uint64_t size, sent_size, page_size;
    struct bar request; /* the finding's; it would pass with sent_end */
    struct bar *maps;
    size_t map_count;
};

/* A test in which a finding occurred. Its name is "" for the occurrences outside of any. */
struct group_test {
    struct interval key;
    const char *name;
    bool is_suppressed;
};

/* When a command was last started. */
struct latest_run {
    struct interval command_key;
    uint64_t start_ns;
};

/* One place in the code, and how often and in which processes something happened there. */
struct place {
    struct interval key;
    uint64_t order, count, processes;
    uint64_t *ranks;
    size_t rank_count;
    struct names commands;
    const char *call;
    struct frames stack;
};

/* What the fix has done at one place. */
struct fix_group {
    struct place at;
    enum fix_mode mode;
    uint64_t added_bytes;
    bool averted_refusal; /* a raised answer may have too, but nothing shows it */
};

/* One finding at one place. */
struct group {
    struct place at;
    const char *rule;
    enum severity severity;
    uint64_t sizes[SIZES_PER_GROUP];
    size_t size_count;
    struct names tests;
    bool is_rebuilt;                /* from its call's record */
    struct interval_tree all_tests; /* of struct group_test; `tests` has the first that stand */
    uint64_t last_ns, last_command; /* of its latest occurrence: when, and by which command_key */
    uint64_t later_run_ns;          /* when that command last started, if that was after; else 0 */
    const char *suppressed_by;      /* "FILE:LINE", or why it is built in; else NULL */

    /* Of its first occurrence. A log of another release may hold a rule, cause or call that is
     * unknown here, and so _COUNT; its own message is then kept. */
    struct finding finding;
    const char *message;
    struct frames query_stack;
    struct frames site_stacks[3]; /* of the finding's sites */
    struct picture *picture;
};

struct pair {
    struct interval key;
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

/* A device's account, as one `memory` record has it. */
struct sample {
    uint64_t time_ns, bytes;
    struct holder holders[HOLDERS_LOGGED];
};

struct device_usage {
    uint64_t handle;
    const char *position, *name;
    uint64_t size, peak, borrowed;
    uint64_t failure_ns; /* when memory first ran out; or 0 */
    struct sample last;
    struct sample *samples; /* kept only for a chart */
    size_t sample_count;
};

struct process_summary {
    const char *host, *command, *fix, *sycl_runtime, *executable, *user, *job, *log;
    uint64_t pid, rank;
    bool has_rank;
    uint64_t calls, lost, allocations;
    bool has_start, has_end;
    struct device_usage *devices;
    size_t device_count;
    uint64_t device_peaks; /* added up */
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

/* All the processes of one executable. */
struct program {
    struct interval key;
    const char *path;
    struct audience audience;
    struct need need;
    uint64_t peak_added;
};

struct timeline {
    size_t process;  /* index into the report's processes */
    uint64_t stride; /* calls to a point */
    uint64_t calls;
    size_t count;
    uint64_t start_ns, end_ns;
    uint64_t points[TIMELINE_POINTS][2]; /* reserved and physical bytes */
};

/* The lines of suppression files. It starts zeroed. */
struct suppressions {
    struct suppression *items;
    size_t count;
};

struct report {
    struct log_sink sink;
    enum severity fail_on;
    bool draws;        /* keep timelines and pictures */
    uint64_t since_ns; /* processes that started earlier are left out */

    struct interval_tree open_processes; /* by pid, since ranks may share one CI page */
    struct process *latest;

    uint64_t calls, lost_records, without_start, without_end, without_calls;
    uint64_t certainly_lost;      /* of lost_records; the rest may be calls that never returned */
    uint64_t with_fix, too_early; /* processes */
    struct audience audience;
    uint64_t skipped_kernels, allocations;
    /* Indexes of processes, plus 1: the one that held most, and the first to run out of memory. */
    size_t fullest, first_to_fail;
    struct usage usage; /* peaks are those of the largest process; the rest are sums */
    struct names drivers, loaders, sycl_runtimes;
    struct names unused_suppressions;

    struct process_summary *processes;
    size_t process_count;
    struct timeline *timelines[MOST_TIMELINES];
    size_t picture_count;

    struct interval_tree strings, named, group_tree, fix_tree, pair_tree, latest_runs, program_tree;
    uint64_t calls_past_pairs;

    /* The rest is set by report_conclude. */
    enum status verdict; /* what the records that remain show: never STATUS_TROUBLE */
    enum status status;  /* the same, unless they pass and the missing ones might not have */
    bool is_complete;
    bool is_clean;       /* complete, with calls, and with no error or warning, suppressed or not */
    bool can_retire_fix; /* some processes ran with the fix, and no process needs it */
    size_t standing[SEVERITY_COUNT]; /* the findings that are not suppressed */

    /* These are in the order in which to show them. */
    const struct group **groups, **suppressed; /* one array */
    size_t group_count, suppressed_count;
    const struct fix_group **fixes;
    const struct program **programs; /* those that need the fix first */
    const struct pair **pairs;
};

const char *report_intern(struct report *report, const char *string);
#define report_intern_json(report, value) report_intern(report, json_to_string(value))
#define STRING(name) report_intern_json(report, VALUE(name)) /* of the `record` in scope */

/* Does nothing for "". */
void report_add_name(struct report *report, struct names *names, const char *name);

/* The file name of the module that made the call; "" without a stack. */
const char *place_owner(const struct place *place);

/* A stack in this record, whose items the caller owns. */
struct frames report_read_stack(struct report *report, const struct record *record,
                                const char *array);

/* Call once, after the last log and symbols_resolve. */
void report_conclude(struct report *report, const struct suppressions *suppressions);

/* ingest.c: prepares the report to take records. */
struct log_sink *ingest_into(struct report *report);

/* symbols.c: gives the stacks their functions, files and lines. */
void symbols_resolve(struct report *report);

/* suppressions.c */

/* Adds a file's lines. Gives up on a bad one, naming it. */
void suppressions_read(struct suppressions *suppressions, const char *path);

/* Marks the findings that these or the built-in entries match, and notes the lines that match none.
 * Stacks must have their names by now. */
void suppressions_apply(const struct suppressions *suppressions, struct report *report);

#define LASTING_NAMES 3 /* enough to get past a shared allocator and its helper */

/* The owner's innermost functions, whose names outlast a rebuild. Returns how many. */
size_t suppressions_lasting_names(const struct group *group, const char **names);

/* Appends a line that matches the finding in this test, and as little else as it can. False if it
 * had to name a whole module. */
bool suppressions_put_line(struct text *text, const struct group *group, const char *test);

bool suppressions_build_in(const struct group *group);
