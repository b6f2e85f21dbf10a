#include "format/format_junit.h"

#include "analysis/cards.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/signature.h"
#include "base/memory.h"
#include "base/output.h"
#include "format/facts.h"
#include "format/peaks.h"
#include "format/phrases.h"

#include <stdlib.h>
#include <string.h>

/* `element` is "failure", "skipped" or "system-out". */
static void put_case(struct text *out, const char *name, const char *element, const char *body)
{
    text_puts(out, "    <testcase classname=\"zealign\" time=\"0\" name=\"");
    put_markup(out, name);
    text_printf(out, "\">\n      <%s", element);
    if (strcmp(element, "system-out") != 0) {
        AUTO_FREE char *first_line = must_format("%.*s", (int)strcspn(body, "\n"), body);
        text_puts(out, " message=\"");
        put_markup(out, first_line);
        text_putc(out, '"');
    }
    text_putc(out, '>');
    put_markup(out, body);
    text_printf(out, "</%s>\n    </testcase>\n", element);
}

struct named_group {
    char *name;
    const struct group *group;
};

/* A CI system follows a test by its name, so this has nothing in it that depends on a build, or on
 * which other tests have run. */
static struct named_group name_of(const struct group *group)
{
    struct text name = text_growing();
    const struct frame *frames[3]; /* enough to get past a shared allocator and its helper */
    const size_t count = signature_functions(group, frames, COUNT_OF(frames));
    const char *owner = place_owner(&group->at);
    put_visible(&name, "%s%s%s", rule_family(group->rule), *group->at.call ? " of " : "",
                group->at.call);
    for (size_t i = 0; i < count && strcmp(frames[i]->function, "main") != 0; i++)
        put_visible(&name, " from %s", frames[i]->function);
    put_visible(&name, "%s%s", *owner ? " in " : "", owner);
    return (struct named_group){name.data, group};
}

struct cases {
    size_t tests, failures, skipped;
};

/* Findings of one name share a case. */
static struct cases put_findings(struct text *out, const struct report *report)
{
    const size_t count = report->group_count + report->suppressed_count;
    AUTO_FREE struct named_group *all = must_allocate(count * sizeof *all);
    struct cases cases = {0};
    for (size_t i = 0; i < count; i++)
        all[i] = name_of(report->groups[i]);
    qsort(all, count, sizeof *all, compare_strings);
    for (size_t first = 0, next = 0; first < count; first = next) {
        SCRATCH_TEXT(body);
        bool stands = false;
        bool fails = false;
        for (; next < count && strcmp(all[next].name, all[first].name) == 0; next++) {
            const struct group *group = all[next].group;
            phrase_details(&body, group);
            stands |= !group->suppressed_by;
            fails |= !group->suppressed_by && group->severity >= report->fail_on;
        }
        put_case(out, all[first].name,
                 fails    ? "failure"
                 : stands ? "system-out"
                          : "skipped",
                 body.data);
        cases = (struct cases){cases.tests + 1, cases.failures + fails, cases.skipped + !stands};
    }
    for (size_t i = 0; i < count; i++)
        free(all[i].name);
    return cases;
}

static void put_run_case(struct text *out, struct cases *cases, const char *name,
                         const char *element, struct text *body)
{
    put_case(out, name, element, body->data);
    text_cut(body, 0);
    cases->tests++;
    cases->failures += strcmp(element, "failure") == 0;
    cases->skipped += strcmp(element, "skipped") == 0;
}

static void put_run_cases(struct text *out, struct cases *cases, const struct report *report)
{
    const enum verdict_kind kind = report->verdict.kind;
    SCRATCH_TEXT(body);
    phrase_verdict(&body, report);
    text_putc(&body, '\n');
    phrase_reasons(&body, report);
    peaks_put(&body, report, SITES_AT_PEAK);
    facts_put(&body, report, fact_as_line);
    phrase_unused_suppressions(&body, report);
    put_run_case(out, cases, "calls were seen", kind == VERDICT_NO_CALLS ? "failure" : "system-out",
                 &body);
    phrase_caveats(&body, report);
    if (body.length)
        put_run_case(out, cases, "the logs are complete",
                     kind == VERDICT_NOT_SHOWN ? "failure" : "skipped", &body);
    if (kind != VERDICT_NEEDS_FIX)
        return;
    phrase_reasons(&body, report);
    put_run_case(out, cases, "the fix is not needed", "failure", &body);
}

void format_junit(struct text *out, const struct report *report)
{
    SCRATCH_TEXT(of_run);
    SCRATCH_TEXT(of_findings);
    struct cases cases = put_findings(&of_findings, report);
    put_run_cases(&of_run, &cases, report);
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites time=\"0\">\n  <testsuite "
                "name=\"zealign\" time=\"0\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
                "skipped=\"%zu\">\n%s%s  </testsuite>\n</testsuites>\n",
                cases.tests, cases.failures, cases.skipped, of_run.data, of_findings.data);
}
