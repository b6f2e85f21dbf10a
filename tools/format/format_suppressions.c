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
    return can_fail && group_fits_baseline(group) && !is_builtin_suppression(group);
}

static char *line_for(const struct signature *signature)
{
    const size_t rule_length = strcspn(signature->text, " ");
    return must_format(
        "%.*s%s%s%s\n", (int)rule_length, signature->text,
        signature->places.count > 1 || signature->lacks_function
            ? LABEL(" x%zu", signature->places.count)
            : "",
        signature->text + rule_length,
        signature->is_wide
            ? "  # wide: no function and no test is known, so this can hide a new finding"
            : "");
}

static char *waiver_for(const struct kernel *kernel)
{
    struct text line = text_growing();
    signature_put_kernel(&line, kernel);
    put_visible(&line, "  # %s\n", kernel->reason);
    return line.data;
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
    const size_t findings = count;
    for (const struct kernel *kernel = map_first(&report->kernel_map); kernel;
         kernel = map_next(kernel))
        if (kernel_needs_waiver(kernel) && !suppressions_waive(known, kernel))
            APPEND(lines, count) = waiver_for(kernel);
    if (count > findings)
        complain("a fault in a kernel that the baseline waives goes unseen; each line says why the "
                 "simulator could not vouch for its kernel");
    qsort(lines, count, sizeof *lines, compare_strings); /* so that two baselines can be compared */
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || strcmp(lines[i], lines[i + 1]) != 0)
            text_puts(out, lines[i]);
        free(lines[i]);
    }
    if (is_wide)
        complain("the lines marked \"wide\" can hide a new finding; build with -g, or name the "
                 "tests with ZEALIGN_TEST");
}

void format_suppressions(struct text *out, const struct report *report)
{
    text_puts(out, "# Known findings, for `zealign run --suppress FILE`: RULE = CALL < FUNCTION "
                   "... in MODULE @ TEST\n");
    format_new_suppressions(out, report, &(struct suppressions){0});
}
