/* Finds the records in a log as people bring it: cut off, joined, re-indented, or with a CI
 * system's prefixes and other output around them. */
#pragma once

#include "report/model.h"

#include <stdio.h>

struct reading {
    uint64_t records;
    uint64_t other_lines;
    char *error; /* "NAME:LINE: what is wrong", to be freed; NULL if all was read */
};

/* Adds the stream's records to the report. `progress` may be NULL. */
struct reading read_log(struct report *report, FILE *stream, const char *name,
                        void (*progress)(const struct report *report));
