/* A baseline: a suppression for each finding of today, so that only new ones fail. */
#include "analysis/suppressions.h"
#include "format/formats.h"

#include <stdlib.h>

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

void format_suppressions(struct text *out, const struct report *report)
{
    const size_t all = report->group_count + report->suppressed_count;
    char **lines = must_allocate(all * sizeof *lines);
    size_t count = 0;
    for (size_t i = 0; i < all; i++) {
        const struct group *group = report->groups[i];
        if (suppressions_build_in(group) || group->finding.rule == RULE_COUNT ||
            (group->severity == SEVERITY_NOTE && report->fail_on != SEVERITY_NOTE))
            continue;
        struct text line = text_growing();
        suppressions_put_line(&line, group);
        lines[count++] = line.data;
    }
    qsort(lines, count, sizeof *lines, by_text); /* so that two baselines can be compared */

    text_puts(out,
              "# Known findings, for `zealign run --suppress FILE`. Each line is RULE:PATTERN.\n");
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || strcmp(lines[i], lines[i + 1]) != 0)
            text_puts(out, lines[i]);
        free(lines[i]);
    }
    free(lines);
}
