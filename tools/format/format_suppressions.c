#include "format/format_suppressions.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/suppressions.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/output.h"

#include <stdlib.h>
#include <string.h>

void format_suppressions(struct text *out, const struct report *report)
{
    AUTO_FREE char **lines = must_allocate(0);
    size_t count = 0;
    bool is_narrow = true;
    for (size_t i = 0; i < report->group_count + report->suppressed_count; i++) {
        const struct group *group = report->groups[i];
        if (is_builtin_suppression(group) || group->finding.rule == RULE_COUNT ||
            (group->severity == SEVERITY_NOTE && report->fail_on != SEVERITY_NOTE))
            continue;
        for (const struct group_test *test = map_first(&group->all_tests); test;
             test = map_next(test)) {
            struct text line = text_growing();
            is_narrow &= suppressions_put_line(&line, group, test->name);
            APPEND(lines, count) = line.data;
        }
    }
    qsort(lines, count, sizeof *lines, compare_strings); /* so that two baselines can be compared */

    text_puts(
        out,
        "# Known findings, for `zealign run --suppress FILE`. Each line is RULE:PATTERN & ...\n");
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || strcmp(lines[i], lines[i + 1]) != 0)
            text_puts(out, lines[i]);
        free(lines[i]);
    }
    if (!is_narrow)
        complain("the lines marked \"wide\" also hide new findings; build with -g, or name the "
                 "tests with ZEALIGN_TEST");
}
