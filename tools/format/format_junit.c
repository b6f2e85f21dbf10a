/* A test case for each finding, one for having seen calls, and one for the logs being whole. */
#include "common/base/escape.h"
#include "format/facts.h"
#include "format/formats.h"
#include "format/phrases.h"

#include <stdlib.h>
#include <string.h>

/* `element` is "failure", "skipped" or "system-out". */
static void put_case(struct text *out, const char *name, const char *element, const char *body)
{
    text_puts(out, "    <testcase classname=\"zealign\" name=\"");
    put_markup(out, name);
    text_printf(out, "\">\n      <%s", element);
    if (strcmp(element, "system-out") != 0) {
        char *first_line = must_format("%.*s", (int)strcspn(body, "\n"), body);
        text_puts(out, " message=\"");
        put_markup(out, first_line);
        text_putc(out, '"');
        free(first_line);
    }
    text_putc(out, '>');
    put_markup(out, body);
    text_printf(out, "</%s>\n    </testcase>\n", element);
}

/* A CI system follows a test by its name, so this has no count, rank, line or position in it. */
static char *name_of(const struct group *group)
{
    struct text name = text_growing();
    const struct frame *place = frames_own_place(&group->stack);
    const char *const parts[][2] = {{"", group->rule},
                                    {" of ", group->call},
                                    {" from ", place ? place->function : ""},
                                    {" in ", group_owner(group)}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_puts(&name, *parts[i][1] ? parts[i][0] : "");
        escape_visible(&name, parts[i][1]);
    }
    return name.data;
}

static void put_findings(struct text *out, const struct report *report)
{
    const size_t count = report->group_count + report->suppressed_count;
    char **names = must_allocate(count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = name_of(report->groups[i]);
    for (size_t i = 0; i < count; i++) {
        const struct group *group = report->groups[i];
        size_t number = 1; /* among its namesakes, by key: their order in the logs varies */
        for (size_t j = 0; j < count; j++)
            number +=
                report->groups[j]->key.start < group->key.start && strcmp(names[j], names[i]) == 0;
        char *name = number > 1 ? must_format("%s (%zu)", names[i], number) : must_copy(names[i]);
        struct text body = text_growing();
        phrase_details(&body, group);
        put_case(out, name,
                 group->suppressed_by                                 ? "skipped"
                 : severity_reaches(group->severity, report->fail_on) ? "failure"
                                                                      : "system-out",
                 body.data);
        free(body.data);
        free(name);
    }
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
}

void format_junit(struct text *out, const struct report *report)
{
    const bool saw_nothing = report_status(report) == STATUS_NO_CALLS;
    const bool is_trouble = report_status(report) == STATUS_TROUBLE;
    const bool has_gaps = !report_is_complete(report);
    size_t failures = saw_nothing || is_trouble;
    for (size_t i = 0; i < report->group_count; i++)
        failures += severity_reaches(report->groups[i]->severity, report->fail_on);
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                "name=\"zealign\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
                report->group_count + report->suppressed_count + 1 + has_gaps, failures,
                report->suppressed_count + (has_gaps && !is_trouble));

    struct text body = text_growing();
    phrase_verdict(&body, report);
    text_putc(&body, '\n');
    if (saw_nothing)
        phrase_why_no_calls(&body);
    facts_put(&body, report, fact_as_line);
    phrase_unused_suppressions(&body, report);
    put_case(out, "calls were seen", saw_nothing ? "failure" : "system-out", body.data);
    text_cut(&body, 0);
    phrase_caveats(&body, report);
    if (has_gaps)
        put_case(out, "the logs are complete", is_trouble ? "failure" : "skipped", body.data);
    free(body.data);

    put_findings(out, report);
    text_puts(out, "  </testsuite>\n</testsuites>\n");
}
