/* Findings that a team has chosen to live with: lines of RULE:PATTERN that people write, and the
 * signatures of a baseline. */
#pragma once

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"

/* The lines of suppression files. It starts zeroed. */
struct suppressions {
    struct suppression *items;
    size_t count;
    /* So that a finding is compared with few lines, each is filed under a name that a match must
     * have: its signature, a pattern that is anchored and has no star, or else "". The patterns for
     * kernels are under KERNEL_RULE. */
    struct map by_name;
    bool names_rule[RULE_COUNT + 1]; /* the last stands for the rules of later releases */
    const char **paths;              /* of the files */
    size_t path_count;
};

/* Adds a file's lines, and keeps `path`. Gives up on a bad line, naming it. */
void suppressions_read(struct suppressions *suppressions, const char *path);

/* Marks the findings and kernels that these or the built-in entries match, and notes the lines that
 * match none. The findings must have their signatures. */
void suppressions_apply(const struct suppressions *suppressions, struct report *report);

/* Whether any line matches the finding in this test. */
bool suppressions_cover(const struct suppressions *suppressions, const struct group *group,
                        const struct group_test *test);

/* Whether any line waives the kernel. */
bool suppressions_waive(const struct suppressions *suppressions, const struct kernel *kernel);

/* Whether any line is about this rule. */
bool suppressions_name_rule(const struct suppressions *suppressions, const char *rule);

/* Whether it is a known fault of Intel's own, which is set aside without any file. */
bool is_builtin_suppression(const struct group *group);
