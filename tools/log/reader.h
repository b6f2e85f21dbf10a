/* Finds the records in a log as people bring it: cut off, joined, re-indented, or with a CI
 * system's prefixes and other output around them. */
#pragma once

#include "base/map.h"
#include "base/names.h"
#include "common/contract/fields.h"
#include "log/json_in.h"

#include <stdio.h>

struct log_counts {
    uint64_t logs, records;
    uint64_t damaged_records, unknown_records, other_lines, ignored_files, empty_logs;
    uint64_t early_files; /* of an audit, which --since has left unread */

    struct names unread;  /* each as "NAME: why" */
    struct names remarks; /* on files that any user may have made, with their owners */
};

/* The file that records come from. */
struct log_source {
    const char *name;
    const char *owner;        /* its owner's name if it lies where any user can write; else NULL */
    bool is_live;             /* its process still has it open */
    uint64_t alive_ns;        /* when its process was last seen to have it open; or 0 */
    const struct map *recent; /* see window.h; NULL where all processes count */
};

/* Where records go. A sink is the first member of its owner. A record of a type that only a later
 * release knows comes as RECORD_TYPE_COUNT. */
struct log_sink {
    void (*take)(struct log_sink *sink, const struct log_source *source, enum record_type type,
                 struct record *record);
    void (*end_log)(struct log_sink *sink);
    struct log_counts counts;
    int64_t progress_due_ms;
    bool has_shown_progress; /* on a terminal, in a line that inputs_close erases */
};

struct reading {
    uint64_t records, damaged_records, other_lines;
    bool is_compressed;
    char *error; /* "NAME:LINE: what is wrong", to be freed; NULL if all was read */
};

struct reading read_log(struct log_sink *sink, FILE *stream, const struct log_source *source);
