/* All that a report knows. Logs stream through it; only what will be shown is kept. */
#pragma once

#include "contract/calls.h"
#include "contract/rules.h"
#include "contract/settings.h"
#include "report/memory.h"
#include "util/build_id.h"

enum {
    MOST_GROUPS = 1000,
    MOST_PAIRS = 10000,
    MOST_FRAMES = 64,
    MOST_INLINED = 4,
    SIZES_PER_GROUP = 8,
    MOST_PICTURES = 40,
    MOST_TIMELINES = 4,
    TIMELINE_POINTS = 480
};

/* Strings in the model are interned: the report owns them, and equal ones are one pointer. */

struct place {
    const char *function;
    const char *file; /* NULL without debug information */
    uint64_t line;
};

struct frame {
    struct interval key;
    const char *module; /* "" when unknown */
    const char *build_id;
    uint64_t offset;
    bool looked_up;
    size_t place_count; /* innermost first, where functions were inlined */
    struct place places[MOST_INLINED];
};

struct frames {
    size_t count;
    const struct frame *items[MOST_FRAMES];
};

/* Which fix suits the program, and what it would add to the costliest process. */
struct advice {
    bool is_given;
    enum fix_mode mode;
    uint64_t cost;
    const char *reason;
};

/* One finding at one place in the code, however often and wherever it occurred. */
struct group {
    struct interval key;
    const char *rule;
    enum severity severity;
    uint64_t order;
    uint64_t count;
    uint64_t processes;
    uint64_t *ranks;
    size_t rank_count;
    uint64_t sizes[SIZES_PER_GROUP];
    size_t size_count;
    struct advice advice;

    /* Of its first occurrence. */
    const char *message;
    const char *call;
    const char *command;
    uint64_t seq, size, page_size, legal_size, asked_size, query_seq, conflict_seq;
    struct frames stack, query_stack;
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
    uint64_t peak_reserved, peak_physical;
    uint64_t held_reserved, held_physical;
    uint64_t held_reservations, held_physicals, held_maps;
    uint64_t rewritten_calls;
    uint64_t added_reserved, added_physical;
    /* After a query is rewritten outside async_malloc, the caller does the rounding unseen. */
    uint64_t rounded_by_caller, rounded_page;
};

struct process_summary {
    uint64_t pid;
    bool has_rank;
    uint64_t rank;
    const char *host, *command, *fix, *log;
    uint64_t calls;
    uint64_t lost;
    bool has_start, has_end;
    struct usage usage;
};

struct timeline_point {
    uint64_t reserved, physical;
};

struct timeline {
    size_t process;  /* index into the report's processes */
    uint64_t stride; /* calls to a point */
    uint64_t calls;
    size_t count;
    uint64_t start_ns, end_ns;
    struct timeline_point points[TIMELINE_POINTS];
};

struct piece {
    uint64_t offset, size, sent_size;
};

/* A reservation at its fullest, or at the moment of a finding. */
struct picture {
    size_t process;
    uint64_t address; /* 0 for a request that had no reservation */
    uint64_t size, sent_size, page_size;
    struct piece *maps;
    size_t map_count;
    uint64_t twins;              /* other reservations that look the same */
    const struct group *finding; /* NULL if there was none */
    struct piece request;        /* the finding's; sent_size is what would pass */
};

struct names {
    const char **items;
    size_t count;
};

struct report {
    enum severity fail_on;
    bool draws; /* keep timelines and pictures */

    uint64_t logs, records, calls;
    uint64_t lost_records, damaged_records, unknown_records, other_lines, ignored_files;
    uint64_t empty_logs, without_start, without_end, without_calls;
    struct usage usage; /* peaks are those of the largest process; the rest are sums */
    struct names drivers, loaders;

    struct process_summary *processes;
    size_t process_count;
    struct timeline *timelines[MOST_TIMELINES];
    struct picture pictures[MOST_PICTURES];
    size_t picture_count;
    uint64_t reservations_seen;

    struct interval_tree strings, frames, group_tree, pair_tree;
    uint64_t calls_past_pairs;

    /* In the order to show them, once report_conclude has run. */
    const struct group **groups;
    size_t group_count;
    const struct pair **pairs;
    size_t pair_count;
};

const char *report_intern(struct report *report, const char *string);
const char *report_intern_json(struct report *report, const char *value);

/* Call once, after the last log. */
void report_conclude(struct report *report);
enum status report_status(const struct report *report);
bool report_is_complete(const struct report *report);

/* For a table with room for `limit` successes: all failures, and the smallest and largest sizes. */
bool report_shows_pair(const struct report *report, size_t index, size_t limit);
uint64_t report_calls_not_shown(const struct report *report, size_t limit);

void report_free(struct report *report);
