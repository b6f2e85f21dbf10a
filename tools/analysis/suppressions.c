#include "analysis/suppressions.h"

#include "base/output.h"
#include "common/base/escape.h"
#include "log/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

struct suppression {
    char *place;          /* "FILE:LINE: TEXT" */
    char *rule, *pattern; /* for fnmatch */
};

/* Only * is special: C++ names are full of brackets. */
static char *to_glob(const char *pattern, bool is_whole)
{
    struct text glob = text_growing();
    text_puts(&glob, is_whole || *pattern == '^' ? "" : "*");
    pattern += *pattern == '^';
    for (; *pattern && strcmp(pattern, "$") != 0; pattern++)
        text_printf(&glob, "%s%c", strchr("?[\\", *pattern) ? "\\" : "", *pattern);
    text_puts(&glob, is_whole || *pattern ? "" : "*");
    return glob.data;
}

/* Of text that has been pasted from a web page, too. */
static char *trimmed(char *text)
{
    for (char *space; (space = strstr(text, "\xc2\xa0"));)
        memset(space, ' ', 2);
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* A lambda's name has a # in it, but never after a space. */
static char *without_comment(char *line)
{
    char *mark = strchr(line, '#');
    while (mark && mark > line && !isspace((unsigned char)mark[-1]))
        mark = strchr(mark + 1, '#');
    if (mark)
        *mark = '\0';
    return trimmed(line);
}

static bool names_a_rule(const char *glob)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (fnmatch(glob, rules[i].name, 0) == 0)
            return true;
    return false;
}

static struct suppression parse(char *line, char *place)
{
    char *colon = strchr(line, ':');
    if (!colon)
        give_up("%s: this is not RULE:PATTERN, as in one-byte-query:libfoo.so", place);
    *colon = '\0';
    const char *pattern = trimmed(colon + 1);
    char *rule = to_glob(trimmed(line), true);
    if (!names_a_rule(rule))
        give_up("%s: unknown rule '%s'; `zealign --help` lists the rules", place, line);
    if (!*pattern)
        give_up("%s: the pattern is missing; * matches everything", place);
    return (struct suppression){place, rule, to_glob(pattern, false)};
}

void suppressions_read(struct suppressions *suppressions, const char *path)
{
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        give_up("%s: %s", path, strerror(errno));
    for (char *line; (line = lines_next(&lines));) {
        if (!*(line = without_comment(trimmed(line))))
            continue;
        suppressions->items =
            must_extend(suppressions->items, suppressions->count, sizeof *suppressions->items);
        suppressions->items[suppressions->count++] =
            parse(line, must_format("%s:%" PRIu64 ": %s", path, lines.number, line));
    }
    if (lines.error)
        give_up("%s:%" PRIu64 ": %s", path, lines.number, lines.error);
    (void)fclose(lines.stream);
    lines_close(&lines);
}

static bool matches_stack(const char *pattern, const struct frames *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->items[i];
        const char *const names[] = {path_base(frame->module), frame->function, frame->file};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (*names[j] && fnmatch(pattern, names[j], 0) == 0)
                return true;
    }
    return false;
}

static bool matches(const struct suppression *suppression, const struct group *group)
{
    const char *pattern = suppression->pattern;
    if (fnmatch(suppression->rule, group->rule, 0) != 0)
        return false;
    if (group->is_mixed || !*group_owner(group))
        return fnmatch(pattern, "", 0) == 0 ||
               (!group->is_mixed && matches_stack(pattern, &group->stack));
    return matches_stack(pattern, &group->stack) || matches_stack(pattern, &group->query_stack);
}

/* As Unified Runtime is torn down, its ASan layer frees its shadow range twice, and its MSan layer
 * frees one that is still mapped. */
bool suppressions_build_in(const struct group *group)
{
    const struct finding *finding = &group->finding;
    if (group->is_mixed || finding->cause == CAUSE_free_differs ||
        (finding->rule != RULE_FREE_MISMATCH && finding->rule != RULE_FREE_WHILE_MAPPED))
        return false;
    const struct frames *stack = &group->stack;
    for (size_t i = 0; i < stack->count && starts_with(path_base(stack->items[i].module), "libur_");
         i++)
        if (strcmp(stack->items[i].function, "urLoaderTearDown") == 0)
            return true;
    return false;
}

void suppressions_apply(const struct suppressions *suppressions, struct report *report)
{
    for (size_t i = 0; i < suppressions->count; i++) {
        const struct suppression *suppression = &suppressions->items[i];
        bool is_used = false;
        INTERVAL_FOR_ALL (struct group, group, &report->group_tree) {
            if (matches(suppression, group)) {
                is_used = true;
                if (!group->suppressed_by)
                    group->suppressed_by = report_intern(report, suppression->place);
            }
        }
        if (!is_used)
            report_add_name(report, &report->unused_suppressions, suppression->place);
    }
    INTERVAL_FOR_ALL (struct group, group, &report->group_tree)
        if (suppressions_build_in(group))
            group->suppressed_by = "a built-in entry: Intel's device sanitizer does this at exit";
}

/* The owner's innermost function, unless every other finding would have that on its stack too. */
static const char *lasting_name(const struct group *group)
{
    const struct frames *stack = &group->stack;
    const struct frame *place = frames_own_place(stack);
    for (const struct frame *frame = place;
         frame && frame < stack->items + stack->count && frame->module == place->module &&
         *frame->function && strcmp(frame->function, "main") != 0;
         frame++)
        if (!starts_with(frame->function, "operator()"))
            return frame_is_in_header(frame) ? group_owner(group) : frame->function;
    return group_owner(group);
}

void suppressions_put_line(struct text *text, const struct group *group)
{
    escape_visible(text, group->rule);
    text_puts(text, group->is_mixed ? ":*" : ":^");
    for (const char *at = lasting_name(group), *next = at; !group->is_mixed && *at; at = next) {
        const uint32_t code = utf8_next(&next);
        const bool is_plain = code >= ' ' &&
                              (code < 0x7f || (code > 0xa0 && code != UTF8_INVALID)) &&
                              !starts_with(at, " #");
        text_put(text, is_plain ? at : "*", is_plain ? (size_t)(next - at) : 1);
    }
    text_puts(text, group->is_mixed ? "\n" : "$\n");
}

void suppressions_free(struct suppressions *suppressions)
{
    for (size_t i = 0; i < suppressions->count; i++) {
        free(suppressions->items[i].place);
        free(suppressions->items[i].rule);
        free(suppressions->items[i].pattern);
    }
    free(suppressions->items);
}
