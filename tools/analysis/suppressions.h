/* Findings that a team has chosen to live with: lines of RULE:PATTERN. */
#pragma once

#include "analysis/place.h"
#include "analysis/report.h"
#include "common/base/text.h"

/* The lines of suppression files. It starts zeroed. */
struct suppressions {
    struct suppression *items;
    size_t count;
};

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

/* Whether it is a known fault of Intel's own, which is set aside without any file. */
bool is_builtin_suppression(const struct group *group);
