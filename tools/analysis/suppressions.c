#include "analysis/suppressions.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "analysis/signature.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "common/base/escape.h"
#include "common/contract/test_name.h"
#include "log/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOINT " & "

struct suppression {
    char *place; /* "FILE:LINE: TEXT" */
    char *rule;  /* for fnmatch, as are the patterns */
    struct pattern {
        char *glob;
        char *hashed; /* the same, with a test's parameters as the log has them */
    } * patterns;     /* all of which must match */
    size_t pattern_count;
    char *signature; /* which a baseline's line has in place of patterns */
    uint64_t places; /* how many may share that signature; 0 if the line does not say */
    bool is_for_kernels;
};

/* The indexes of the lines that are filed under one name. */
struct shelf {
    size_t *lines;
    size_t count;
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

/* Kernels too count only under their full name. */
static void parse_rule(struct suppression *line, char *word)
{
    line->rule = to_glob(trimmed(word), true);
    line->is_for_kernels = strcasecmp(line->rule, KERNEL_RULE) == 0;
    if (!line->is_for_kernels && !names_a_rule(line->rule))
        give_up("%s: unknown rule '%s'; `zealign --help` lists the rules", line->place, word);
}

/* Takes the "x2" off the end of "misaligned x2". */
static uint64_t take_count(char *rule)
{
    char *mark = strrchr(rule, 'x');
    const bool is_count = mark && mark > rule && isblank((unsigned char)mark[-1]) && mark[1] &&
                          !mark[1 + strspn(mark + 1, "0123456789")];
    if (!is_count)
        return 0;
    *mark = '\0';
    return max_u64(strtoull(mark + 1, NULL, 10), 1);
}

/* Each parse_ function returns the name to file the line under, to be freed. */
static char *parse_signature(struct suppression *line, char *rule, char *rest)
{
    line->places = take_count(rule = trimmed(rule));
    parse_rule(line, rule);
    for (char *letter = line->rule; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    rest = trimmed(rest);
    const bool names_a_call = starts_with(rest, "ze") || starts_with(rest, "exit");
    if (strchr(line->rule, '*') || !(line->is_for_kernels ? *rest : names_a_call))
        give_up("%s: this is neither a baseline's line nor RULE:PATTERN, as in "
                "one-byte-query:libfoo.so",
                line->place);
    struct text signature = text_growing();
    text_printf(&signature, "%s = ", rule_family(line->rule));
    (line->is_for_kernels ? text_puts : signature_put_stored)(&signature, rest);
    line->signature = signature.data;
    return must_copy(line->signature);
}

static char *with_hashed_parameters(const char *pattern)
{
    struct text hashed = text_growing();
    const size_t length = strlen(pattern) - (pattern[strlen(pattern) - 1] == '$');
    test_name_put(&hashed, pattern, length);
    text_puts(&hashed, pattern + length);
    return hashed.data;
}

static char *parse_patterns(struct suppression *line, char *rule, char *rest)
{
    const char *literal = "^$";
    parse_rule(line, rule);
    for (char *pattern = rest, *joint; pattern; pattern = joint ? joint + strlen(JOINT) : NULL) {
        if ((joint = strstr(pattern, JOINT)))
            *joint = '\0';
        if (!*(pattern = trimmed(pattern)))
            give_up("%s: the pattern is missing; * matches everything", line->place);
        AUTO_FREE char *hashed = with_hashed_parameters(pattern);
        APPEND(line->patterns, line->pattern_count) =
            (struct pattern){to_glob(pattern, false), to_glob(hashed, false)};
        const bool is_literal =
            *pattern == '^' && pattern[strlen(pattern) - 1] == '$' && !strchr(pattern, '*');
        if (is_literal && strcmp(pattern, hashed) == 0)
            literal = pattern;
    }
    return line->is_for_kernels ? must_copy(KERNEL_RULE)
                                : must_format("%.*s", (int)strlen(literal) - 2, literal + 1);
}

static void add_line(struct suppressions *suppressions, char *text, char *place)
{
    struct suppression line = {.place = place};
    char *separator = strpbrk(text, ":=");
    if (!separator)
        give_up("%s: this is not RULE:PATTERN, as in one-byte-query:libfoo.so", place);
    const bool is_signature = *separator == '=';
    *separator = '\0';
    AUTO_FREE char *name =
        (is_signature ? parse_signature : parse_patterns)(&line, text, separator + 1);
    struct shelf *shelf =
        map_find_or_add(&suppressions->by_name, string_key(name), sizeof *shelf, NULL);
    for (size_t i = 0; i < RULE_COUNT; i++)
        suppressions->names_rule[i] |= is_of_rule(line.rule, rules[i].name);
    suppressions->names_rule[RULE_COUNT] |= strchr(line.rule, '*') != NULL;
    APPEND(shelf->lines, shelf->count) = suppressions->count;
    APPEND(suppressions->items, suppressions->count) = line;
}

void suppressions_read(struct suppressions *suppressions, const char *path)
{
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        give_up("%s: %s", path, strerror(errno));
    for (char *line; (line = lines_next(&lines));) {
        if (!*(line = without_comment(trimmed(line))))
            continue;
        /* Reports quote the line, and an older one may spell out a test's parameters. */
        struct text place = text_growing();
        text_printf(&place, "%s:%" PRIu64 ": ", path, lines.number);
        signature_put_stored(&place, line);
        add_line(suppressions, line, place.data);
    }
    if (lines.error)
        give_up("%s:%" PRIu64 ": %s", path, lines.number, lines.error);
    APPEND(suppressions->paths, suppressions->path_count) = path;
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

/* A line with no count allows one place, or any number where even the function is not known. */
static bool matches_signature(const struct suppression *line, const struct signature *signature)
{
    const uint64_t most = line->places ? line->places : signature->lacks_function ? UINT64_MAX : 1;
    return strcmp(line->signature, signature->text) == 0 && signature->places.count <= most;
}

/* Only the stack of the call that failed counts. The query that it is blamed on may be anyone's. */
static bool matches(const struct suppression *line, const struct group *group,
                    const struct group_test *test)
{
    if (line->signature)
        return matches_signature(line, test->signature) ||
               matches_signature(line, test->signature_in_any_script);
    if (!is_of_rule(line->rule, group->rule))
        return false;
    for (const struct pattern *pattern = line->patterns;
         pattern < line->patterns + line->pattern_count; pattern++)
        if (fnmatch(pattern->glob, test->name, 0) != 0 &&
            fnmatch(pattern->hashed, test->name, 0) != 0 &&
            !matches_stack(pattern->glob, &group->at.stack))
            return false;
    return true;
}

static bool matches_kernel(const struct suppression *line, const struct kernel *kernel)
{
    for (size_t i = 0; i < line->pattern_count; i++)
        if (fnmatch(line->patterns[i].glob, kernel->name, 0) != 0)
            return false;
    return line->is_for_kernels;
}

/* A search for the lines that match one kernel, or else one finding in one test. */
struct search {
    const struct suppressions *suppressions;
    const struct kernel *kernel;
    const struct group *group;
    const struct group_test *test;
    bool *is_used; /* for each line; or NULL */
    size_t first;  /* SIZE_MAX until one matches */
};

static void search_shelf(struct search *search, const char *name)
{
    const struct shelf *shelf = map_find(&search->suppressions->by_name, string_key(name));
    for (size_t i = 0; shelf && i < shelf->count; i++) {
        const size_t line = shelf->lines[i];
        const struct suppression *item = &search->suppressions->items[line];
        if (search->kernel ? !matches_kernel(item, search->kernel)
                           : !matches(item, search->group, search->test))
            continue;
        search->first = min_u64(search->first, line);
        if (search->is_used)
            search->is_used[line] = true;
    }
}

static size_t first_match(struct search search)
{
    const struct frames *stack = &search.group->at.stack;
    search.first = SIZE_MAX;
    search_shelf(&search, "");
    search_shelf(&search, search.test->name);
    search_shelf(&search, search.test->signature->text);
    search_shelf(&search, search.test->signature_in_any_script->text);
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->items[i];
        const char *const names[] = {path_base(frame->module), frame->function, frame->file};
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (*names[j])
                search_shelf(&search, names[j]);
    }
    return search.first;
}

bool suppressions_cover(const struct suppressions *suppressions, const struct group *group,
                        const struct group_test *test)
{
    return first_match((struct search){
               .suppressions = suppressions, .group = group, .test = test}) != SIZE_MAX;
}

static size_t first_waiver(struct search search)
{
    SCRATCH_TEXT(signature);
    signature_put_kernel(&signature, search.kernel);
    search.first = SIZE_MAX;
    search_shelf(&search, KERNEL_RULE);
    search_shelf(&search, signature.data);
    return search.first;
}

bool suppressions_waive(const struct suppressions *suppressions, const struct kernel *kernel)
{
    return first_waiver((struct search){.suppressions = suppressions, .kernel = kernel}) !=
           SIZE_MAX;
}

bool suppressions_name_rule(const struct suppressions *suppressions, const char *rule)
{
    return suppressions->names_rule[rule_named(rule)];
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

/* A finding is set aside once every test that met it is matched. */
static void apply_to_group(struct search search, struct report *report, struct group *group)
{
    size_t last_needed = 0;
    search.group = group;
    for (struct group_test *test = map_first(&group->all_tests); test; test = map_next(test)) {
        search.test = test;
        const size_t line = first_match(search);
        test->is_suppressed = line != SIZE_MAX;
        last_needed = max_u64(last_needed, line);
    }
    if (is_builtin_suppression(group))
        group->suppressed_by = "a built-in entry: Intel's device sanitizer does this at exit";
    else if (last_needed < search.suppressions->count)
        group->suppressed_by = report_intern(report, search.suppressions->items[last_needed].place);
}

/* Whether a line that has matched nothing may be meant for findings whose functions have no names.
 */
static bool cast_doubt(const struct suppression *line, struct report *report)
{
    bool has_doubt = false;
    if (!line->signature && !report->lacks_addr2line)
        return false;
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group)) {
        const bool fails = !group->suppressed_by && group->severity >= report->fail_on;
        if (!fails || !group->why_unnamed || !is_of_rule(line->rule, group->rule))
            continue;
        has_doubt = true;
        if (group->is_in_doubt)
            continue;
        AUTO_FREE char *gap = must_format("findings cannot be compared with the suppressions: %s",
                                          group->why_unnamed);
        names_add(&report->gaps, gap);
        group->is_in_doubt = true;
    }
    return has_doubt;
}

void suppressions_apply(const struct suppressions *suppressions, struct report *report)
{
    AUTO_FREE bool *is_used = must_allocate(suppressions->count * sizeof *is_used);
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        apply_to_group((struct search){.suppressions = suppressions, .is_used = is_used}, report,
                       group);
    for (struct kernel *kernel = map_first(&report->kernel_map); kernel;
         kernel = map_next(kernel)) {
        const size_t line = first_waiver(
            (struct search){.suppressions = suppressions, .kernel = kernel, .is_used = is_used});
        kernel->waived_by = line < suppressions->count ? suppressions->items[line].place : NULL;
    }
    for (size_t i = 0; i < suppressions->count; i++)
        if (!is_used[i] && !cast_doubt(&suppressions->items[i], report))
            names_add(&report->unused_suppressions, suppressions->items[i].place);
}
