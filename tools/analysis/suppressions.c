#include "analysis/suppressions.h"

#include "analysis/names.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/output.h"
#include "common/base/escape.h"
#include "log/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define JOINT " & "

struct suppression {
    char *place;     /* "FILE:LINE: TEXT" */
    char *rule;      /* for fnmatch, as are the patterns */
    char **patterns; /* all of which must match */
    size_t pattern_count;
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

/* The family counts only under its full name, so that it widens no pattern. */
static bool is_of_rule(const char *glob, const char *rule)
{
    return fnmatch(glob, rule, FNM_CASEFOLD) == 0 || strcasecmp(glob, rule_family(rule)) == 0;
}

static bool names_a_rule(const char *glob)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (is_of_rule(glob, rules[i].name))
            return true;
    return false;
}

static struct suppression parse(char *line, char *place)
{
    char *colon = strchr(line, ':');
    if (!colon)
        give_up("%s: this is not RULE:PATTERN, as in one-byte-query:libfoo.so", place);
    *colon = '\0';
    char *rule = to_glob(trimmed(line), true);
    if (!names_a_rule(rule))
        give_up("%s: unknown rule '%s'; `zealign --help` lists the rules", place, line);
    struct suppression suppression = {.place = place, .rule = rule};
    for (char *pattern = colon + 1, *joint; pattern;
         pattern = joint ? joint + strlen(JOINT) : NULL) {
        if ((joint = strstr(pattern, JOINT)))
            *joint = '\0';
        if (!*(pattern = trimmed(pattern)))
            give_up("%s: the pattern is missing; * matches everything", place);
        APPEND(suppression.patterns, suppression.pattern_count) = to_glob(pattern, false);
    }
    return suppression;
}

void suppressions_read(struct suppressions *suppressions, const char *path)
{
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        give_up("%s: %s", path, strerror(errno));
    for (char *line; (line = lines_next(&lines));) {
        if (!*(line = without_comment(trimmed(line))))
            continue;
        APPEND(suppressions->items, suppressions->count) =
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

/* Only the stack of the call that failed counts. The query that it is blamed on may be anyone's. */
static bool matches(const struct suppression *suppression, const struct group *group,
                    const char *test)
{
    for (size_t i = 0; i < suppression->pattern_count; i++)
        if (fnmatch(suppression->patterns[i], test, 0) != 0 &&
            !matches_stack(suppression->patterns[i], &group->at.stack))
            return false;
    return true;
}

/* A finding is set aside once every test that met it is matched. Returns whether any is. */
static bool apply(const struct suppression *suppression, struct report *report, struct group *group)
{
    bool is_used = false;
    bool stands = false;
    for (struct group_test *test = map_first(&group->all_tests); test; test = map_next(test)) {
        const bool is_match = matches(suppression, group, test->name);
        is_used |= is_match;
        stands |= !(test->is_suppressed |= is_match);
    }
    if (!stands && !group->suppressed_by)
        group->suppressed_by = report_intern(report, suppression->place);
    return is_used;
}

/* As Unified Runtime is torn down, its ASan layer frees its shadow range twice, and its MSan layer
 * frees one that is still mapped. */
bool is_builtin_suppression(const struct group *group)
{
    const struct finding *finding = &group->finding;
    if (finding->cause == CAUSE_free_differs ||
        (finding->rule != RULE_FREE_MISMATCH && finding->rule != RULE_FREE_WHILE_MAPPED))
        return false;
    const struct frames *stack = &group->at.stack;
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
        for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
            is_used |=
                is_of_rule(suppression->rule, group->rule) && apply(suppression, report, group);
        if (!is_used)
            names_add(&report->unused_suppressions, suppression->place);
    }
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        if (is_builtin_suppression(group))
            group->suppressed_by = "a built-in entry: Intel's device sanitizer does this at exit";
}

size_t suppressions_lasting_names(const struct group *group, const char **names)
{
    const struct frames *stack = &group->at.stack;
    size_t count = 0;
    for (const struct frame *frame = frames_own_place(stack);
         frame && frame < stack->items + stack->count && count < LASTING_NAMES; frame++) {
        /* Every stack has main. Python's own frames say nothing, and change as it warms up. */
        if (strcmp(frame->function, "main") == 0 ||
            starts_with(path_base(frame->module), "libffi") ||
            strstr(path_base(frame->module), "python3") || frames_folds(stack, frame))
            break;
        if (*frame->function && !starts_with(frame->function, "operator()") &&
            !frame_is_in_header(frame))
            names[count++] = frame->function;
    }
    return count;
}

/* Whatever the file's syntax would take for its own becomes a star. */
static void put_pattern(struct text *text, const char *name, bool is_first)
{
    text_puts(text, is_first ? ":^" : JOINT "^");
    for (const char *at = name, *next = at; *at; at = next) {
        const uint32_t code = utf8_next(&next);
        const bool is_plain = code >= ' ' &&
                              (code < 0x7f || (code > 0xa0 && code != UTF8_INVALID)) &&
                              !starts_with(at, " #") && !starts_with(at, JOINT);
        text_put(text, is_plain ? at : "*", is_plain ? (size_t)(next - at) : 1);
    }
    text_putc(text, '$');
}

bool suppressions_put_line(struct text *text, const struct group *group, const char *test)
{
    const char *names[LASTING_NAMES];
    const size_t count = suppressions_lasting_names(group, names);
    escape_visible(text, rule_family(group->rule));
    for (size_t i = 0; i < max_u64(count, 1); i++)
        put_pattern(text, count ? names[i] : place_owner(&group->at), i == 0);
    if (*test)
        put_pattern(text, test, false);
    text_puts(text,
              count || *test
                  ? "\n"
                  : "  # wide: no function and no test is known, so this hides new findings too\n");
    return count || *test;
}
