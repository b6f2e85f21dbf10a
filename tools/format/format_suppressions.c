#include "format/format_suppressions.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/signature.h"
#include "analysis/suppressions.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/output.h"

#include <stdlib.h>
#include <string.h>

static bool belongs_in_baseline(const struct report *report, const struct group *group)
{
    const bool can_fail = group->severity != SEVERITY_NOTE || report->fail_on == SEVERITY_NOTE;
    return can_fail && group->finding.rule != RULE_COUNT && !is_builtin_suppression(group);
}

static char *line_for(const struct signature *signature)
{
    const size_t rule_length = strcspn(signature->text, " ");
    return must_format(
        "%.*s%s%s%s\n", (int)rule_length, signature->text,
        signature->places.count > 1 ? LABEL(" x%zu", signature->places.count) : "",
        signature->text + rule_length,
        signature->is_wide
            ? "  # wide: no function and no test is known, so this hides new findings too"
            : "");
}

void format_new_suppressions(struct text *out, const struct report *report,
                             const struct suppressions *known)
{
    AUTO_FREE char **lines = must_allocate(0);
    size_t count = 0;
    bool is_wide = false;
    for (size_t i = 0; i < report->group_count + report->suppressed_count; i++) {
        const struct group *group = report->groups[i];
        if (!belongs_in_baseline(report, group))
            continue;
        for (const struct group_test *test = map_first(&group->all_tests); test;
             test = map_next(test)) {
            if (suppressions_cover(known, group, test))
                continue;
            is_wide |= test->signature->is_wide;
            APPEND(lines, count) = line_for(test->signature);
        }
    }
    qsort(lines, count, sizeof *lines, compare_strings); /* so that two baselines can be compared */
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || strcmp(lines[i], lines[i + 1]) != 0)
            text_puts(out, lines[i]);
        free(lines[i]);
    }
    if (is_wide)
        complain("the lines marked \"wide\" also hide new findings; build with -g, or name the "
                 "tests with ZEALIGN_TEST");
}

void format_suppressions(struct text *out, const struct report *report)
{
    text_puts(out, "# Known findings, for `zealign run --suppress FILE`: RULE = CALL < FUNCTION "
                   "... in MODULE @ TEST\n");
    format_new_suppressions(out, report, &(struct suppressions){0});
}
