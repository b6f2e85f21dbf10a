/* A test case for each finding, one for having seen calls, and one for the logs being whole. */
#include "report/formats.h"
#include "report/phrases.h"
#include "util/escape.h"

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

static void put_finding(struct text *out, const struct report *report, size_t index)
{
    const struct group *group = report->groups[index];
    struct text name = text_growing();
    struct text body = text_growing();
    text_printf(&name, "%zu. %s ", index + 1, severity_names[group->severity]);
    escape_visible(&name, group->rule);
    text_puts(&name, ", ");
    phrase_spread(&name, group);
    phrase_explanation(&body, group);
    phrase_stacks(&body, group);
    put_case(out, name.data, group->severity >= report->fail_on ? "failure" : "system-out",
             body.data);
    free(name.data);
    free(body.data);
}

void format_junit(struct text *out, const struct report *report)
{
    const bool saw_nothing = report_status(report) == STATUS_NO_CALLS;
    const bool has_gaps = !report_is_complete(report);
    size_t failures = saw_nothing;
    for (size_t i = 0; i < report->group_count; i++)
        failures += report->groups[i]->severity >= report->fail_on;
    text_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                "name=\"zealign\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%d\">\n",
                report->group_count + 1 + has_gaps, failures, has_gaps);

    struct text body = text_growing();
    phrase_verdict(&body, report);
    text_putc(&body, '\n');
    if (saw_nothing)
        phrase_why_no_calls(&body);
    phrase_facts(&body, report);
    put_case(out, "calls were seen", saw_nothing ? "failure" : "system-out", body.data);
    text_cut(&body, 0);
    phrase_caveats(&body, report);
    if (has_gaps)
        put_case(out, "the logs are complete", "skipped", body.data);
    free(body.data);

    for (size_t i = 0; i < report->group_count; i++)
        put_finding(out, report, i);
    text_puts(out, "  </testsuite>\n</testsuites>\n");
}
