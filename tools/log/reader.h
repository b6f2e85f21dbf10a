/* Finds the records in a log as people bring it: cut off, joined, re-indented, or with a CI
 * system's prefixes and other output around them. */
#pragma once

#include "log/json_in.h"

#include <stdio.h>

struct log_counts {
    uint64_t logs, records;
    uint64_t damaged_records, unknown_records, other_lines, ignored_files, empty_logs;
    uint64_t cut_ends; /* the damaged records that were the last of their log */
    uint64_t unread_logs;
    char *first_unread; /* "NAME: why", for the owner to free */
};

/* Where records go; one of a later release has RECORD_TYPE_COUNT. It is the first member of its
 * owner. */
struct log_sink {
    void (*take)(struct log_sink *sink, const char *log, enum record_type type,
                 const struct record *record);
    void (*end_log)(struct log_sink *sink);
    struct log_counts *counts;
};

struct reading {
    uint64_t records;
    uint64_t other_lines;
    bool is_compressed;
    char *error; /* "NAME:LINE: what is wrong", to be freed; NULL if all was read */
};

/* `progress` may be NULL. */
struct reading read_log(struct log_sink *sink, FILE *stream, const char *name,
                        void (*progress)(const struct log_counts *counts));
