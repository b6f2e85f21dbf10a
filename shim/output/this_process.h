/* All that a forked child must forget: how far this process has come, and what it has printed and
 * logged. fork's handler zeroes it, so zero must mean "nothing yet" for every member. What the
 * process holds, and its settings, are elsewhere, and a child keeps those. */
#pragma once

#include "common/base/interval.h"
#include "common/contract/clue.h"
#include "common/contract/rules.h"
#include "output/config.h"

#include <sys/stat.h>

enum log_kind {
    LOG_OWN,   /* where ZEALIGN_LOG says, or else in the index of a run */
    LOG_AUDIT, /* a cluster's copy */
    LOG_KIND_COUNT
};

struct log_file {
    bool is_in_use, is_private;
    int descriptor; /* -1 when a log that is in use has none */
    bool was_opened;
    struct stat identity;
    /* pwrite leaves a descriptor's position alone, so an improbable position marks it as ours,
     * and lseek checks that at a fraction of the cost of fstat. 0 unless it is a file of ours. */
    off_t mark;
    off_t length;
    bool in_mid_line;
    bool warned;
    off_t lost_field;       /* where the start record has room to count lost records; else 0 */
    uint64_t records, lost; /* the first includes the second */
    char path[PATH_MAX];
};

/* What a log says of how the process began. */
struct beginning {
    uint64_t pid;
    uint64_t first_seq;        /* above 1 in a forked child, which counts on from its parent */
    uint64_t rewritten_before; /* calls, by its parents */
    uint32_t driver_version;   /* of the first recorded call */
    bool is_before_calls;      /* an allocation or a skipped kernel has opened the log */
};

struct shown_findings {
    uint64_t test, count; /* a hash of the latest test's name, and how many that has had */
    _Atomic uint64_t seq; /* of the latest one that was shown in full */
};

struct logged_clues {
    struct {
        unsigned records;
        ze_result_t result; /* in the latest of them */
    } of_call[CALL_COUNT];
    struct {
        struct clue latest;
        enum call_id logged_call;
        bool is_unwritten;
    } of_kind[CLUE_KIND_COUNT];
};

extern struct this_process {
    _Atomic(enum stage) stage;
    atomic_bool is_exiting;
    atomic_uint notices_given; /* a bit for each */

    /* Under the state lock. */
    struct interval_tree logged_accounts;
    struct logged_clues clues;
    uint64_t calls_at_progress; /* how many it had made at its last progress record */
    bool has_outlived_destructors;

    /* Under the output lock. */
    struct beginning beginning;
    struct interval_tree tallies;
    struct shown_findings shown[RULE_COUNT];
    struct log_file logs[LOG_KIND_COUNT];
} this_process;

void this_process_forget(void);
