#include "format/format_github.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/status.h"
#include "common/account/sites.h"
#include "common/base/escape.h"
#include "format/phrases.h"

#include <stdlib.h>
#include <string.h>

/* What GitHub's runner keeps of one step. */
enum {
    MOST_PER_LEVEL = 10,
    MOST_BYTES = 4096
};

static const char *const levels[SEVERITY_COUNT] = {
    [SEVERITY_NOTE] = "notice", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};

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
    SCRATCH_TEXT(visible);
    escape_visible(&visible, value);
    put_encoded(out, visible.data, "%:,");
}

/* An annotation lands on a line only if its path is relative to the checkout. */
static const char *in_workspace(const char *file)
{
    const char *workspace = getenv("GITHUB_WORKSPACE");
    size_t length = workspace ? strlen(workspace) : 0;
    while (length && workspace[length - 1] == '/')
        length--;
    return length && strncmp(file, workspace, length) == 0 && file[length] == '/'
               ? file + length + 1
               : file;
}

/* Empties `body`. If it is empty already there is no annotation, and the result is false. */
static bool put_annotation(struct text *out, enum severity severity, const char *subject,
                           const struct frame *place, struct text *body)
{
    static const char cut_mark[] = "%0A(cut short; `zealign report` has the rest)";
    const size_t start = out->length;
    if (body->length == 0)
        return false;
    text_printf(out, "::%s ", levels[severity]);
    if (place && !frame_lacks_file(place)) {
        text_puts(out, "file=");
        put_property(out, in_workspace(place->file));
        text_printf(out, place->line ? ",line=%" PRIu64 "," : ",", place->line);
    }
    text_puts(out, "title=zealign ");
    put_property(out, subject);
    text_puts(out, "::");
    if (body->data[body->length - 1] == '\n')
        text_cut(body, body->length - 1);
    const size_t header_end = out->length;
    put_encoded(out, body->data, "%\n");
    if (out->length - start >= MOST_BYTES) {
        /* Neither in the middle of a character, nor of a %0A. */
        size_t end = max_u64(start + MOST_BYTES - sizeof cut_mark, header_end);
        while (end > header_end &&
               ((out->data[end] & 0xc0) == 0x80 || memchr(out->data + end - 2, '%', 2)))
            end--;
        text_cut(out, end);
        text_puts(out, cut_mark);
    }
    text_putc(out, '\n');
    text_cut(body, 0);
    return true;
}

/* Python's line, unless the native one is of the same checkout, or Python's is a package's. */
static const struct frame *users_line(const struct frame *native, const struct frame *script)
{
    const bool native_is_users =
        native && native->line && in_workspace(native->file) != native->file;
    return script && !frame_is_installed(script) && !native_is_users ? script : native;
}

/* For a finding that is about holders, and no call. A block of SYCL's pool may be another line's.
 */
static const struct frame *largest_holder(const struct group *group)
{
    struct site_choice choice;
    struct site largest = {0};
    sites_choose(&choice, group->finding.paths, PATHS_LISTED, NULL);
    choice.lists_only_growing = group->finding.rule == RULE_GROWTH;
    sites_largest(&choice, &largest, 1);
    return largest.source == SOURCE_POOL ? NULL : users_line(largest.stack.items, largest.script);
}

/* The line of the call or, where Python's is not known, its test's file. That is kept in `file`. */
static struct frame place_of(const struct group *group, struct text *file)
{
    const struct frames *stack = &group->at.stack;
    const struct frame *own = stack->count
                                  ? users_line(frames_own_place(stack), frames_user_line(stack))
                                  : largest_holder(group);
    const char *test = group->tests.count ? group->tests.items[0] : "";
    const char *end = strstr(test, ".py::");
    if (own && own->line)
        return *own;
    text_cut(file, 0);
    text_put(file, test, end ? (size_t)(end - test) + strlen(".py") : 0);
    return (struct frame){.file = file->data};
}

/* One line gets one annotation for each rule, however many stacks lead to it. */
static void put_level(struct text *out, const struct report *report, enum severity severity,
                      size_t room, struct text *body)
{
    struct map places = {0};
    SCRATCH_TEXT(file);
    const struct group *firsts[MOST_PER_LEVEL] = {0};
    for (size_t i = 0; i < report->group_count; i++) {
        const struct group *group = report->groups[i];
        const struct frame place = place_of(group, &file);
        AUTO_FREE char *key = *place.file ? must_format("%s:%" PRIu64 ":%s", place.file, place.line,
                                                        rule_family(group->rule))
                                          : must_format("%zu", i);
        const bool is_new = group->severity == severity && map_add_key(&places, string_key(key));
        if (is_new && places.count <= room)
            firsts[places.count - 1] = group;
    }
    const size_t count = places.count;
    const size_t shown = count > room ? room - 1 : count;
    for (size_t i = 0; i < shown && firsts[i]; i++) {
        const struct frame place = place_of(firsts[i], &file);
        phrase_details(body, firsts[i]);
        put_annotation(out, severity, firsts[i]->rule, &place, body);
    }
    map_clear(&places, NULL);
    if (shown == count)
        return;
    text_printf(body,
                "%zu more %ss are left out, since GitHub keeps only %d annotations of a level. "
                "`zealign report` shows all.",
                count - shown, severity_names[severity], MOST_PER_LEVEL);
    put_annotation(out, severity, "left out", NULL, body);
}

/* A run that does not pass has an error, and one that passes has none. */
void format_github(struct text *out, const struct report *report)
{
    const enum verdict_kind kind = report->verdict.kind;
    const bool errors_say_it = kind == VERDICT_FINDINGS && report->standing[SEVERITY_ERROR];
    SCRATCH_TEXT(body);
    if (report->verdict.status != STATUS_CLEAN && !errors_say_it) {
        phrase_verdict(&body, report);
        text_putc(&body, '\n');
        phrase_reasons(&body, report);
    }
    if (kind == VERDICT_NOT_SHOWN)
        phrase_caveats(&body, report);
    static const char *const titles[] = {[VERDICT_NOT_SHOWN] = "incomplete log",
                                         [VERDICT_FINDINGS] = "findings",
                                         [VERDICT_NEEDS_FIX] = "needs the fix",
                                         [VERDICT_NO_CALLS] = "saw no calls",
                                         [VERDICT_CLEAN] = NULL};
    const size_t errors = put_annotation(out, SEVERITY_ERROR, titles[kind], NULL, &body);
    put_level(out, report, SEVERITY_ERROR, MOST_PER_LEVEL - errors, &body);
    if (kind != VERDICT_NOT_SHOWN)
        phrase_caveats(&body, report);
    const size_t warnings =
        put_annotation(out, SEVERITY_WARNING, titles[VERDICT_NOT_SHOWN], NULL, &body);
    put_level(out, report, SEVERITY_WARNING, MOST_PER_LEVEL - warnings, &body);
    for (size_t i = 0; i < report->suppressed_count; i++)
        phrase_suppressed(&body, report->suppressed[i]);
    phrase_unused_suppressions(&body, report);
    const size_t remarks = put_annotation(out, SEVERITY_NOTE, "suppressions", NULL, &body);
    put_level(out, report, SEVERITY_NOTE, MOST_PER_LEVEL - remarks, &body);
    text_puts(out, "zealign: ");
    phrase_verdict(out, report);
    text_puts(out, report->drivers.count ? "; driver " : "");
    phrase_drivers(out, report);
    text_putc(out, '\n');
}
