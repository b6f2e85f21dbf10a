/* Workflow commands, which GitHub Actions shows as annotations. */
#include "report/formats.h"
#include "report/phrases.h"
#include "util/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const levels[SEVERITY_COUNT] = {"notice", "warning", "error"};

static void put_encoded(struct text *out, const char *string, const char *special)
{
    for (; *string; string++) {
        if (strchr(special, *string))
            text_printf(out, "%%%02X", (unsigned char)*string);
        else
            text_putc(out, *string);
    }
}

static void put_property(struct text *out, const char *value)
{
    struct text visible = text_growing();
    escape_visible(&visible, value);
    put_encoded(out, visible.data, "%:,");
    free(visible.data);
}

/* An annotation lands on a line only if its path is relative to the checkout. */
static const char *in_workspace(const char *file)
{
    const char *workspace = getenv("GITHUB_WORKSPACE");
    const size_t length = workspace ? strlen(workspace) : 0;
    return length && strncmp(file, workspace, length) == 0 && file[length] == '/'
               ? file + length + 1
               : file;
}

/* Empties `body`. */
static void put_annotation(struct text *out, enum severity severity, const char *subject,
                           const struct place *place, struct text *body)
{
    text_printf(out, "::%s ", levels[severity]);
    if (place) {
        text_puts(out, "file=");
        put_property(out, in_workspace(place->file));
        text_printf(out, ",line=%" PRIu64 ",", place->line);
    }
    text_puts(out, "title=zealign ");
    put_property(out, subject);
    text_puts(out, "::");
    if (body->length && body->data[body->length - 1] == '\n')
        text_cut(body, body->length - 1);
    put_encoded(out, body->data, "%\n");
    text_putc(out, '\n');
    text_cut(body, 0);
}

void format_github(struct text *out, const struct report *report)
{
    struct text body = text_growing();
    for (size_t i = 0; i < report->group_count; i++) {
        const struct group *group = report->groups[i];
        phrase_explanation(&body, group);
        text_puts(&body, "Seen ");
        phrase_spread(&body, group);
        text_puts(&body, ".\n");
        phrase_stacks(&body, group);
        put_annotation(out, group->severity, group->rule, own_place(&group->stack), &body);
    }
    phrase_caveats(&body, report);
    if (body.length)
        put_annotation(out, SEVERITY_WARNING, "incomplete log", NULL, &body);
    if (report_status(report) == STATUS_NO_CALLS) {
        phrase_why_no_calls(&body);
        put_annotation(out, SEVERITY_ERROR, "saw no calls", NULL, &body);
    }
    free(body.data);
    text_puts(out, "zealign: ");
    phrase_verdict(out, report);
    text_putc(out, '\n');
}
