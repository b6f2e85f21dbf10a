#include "analysis/signature.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "common/base/escape.h"

#include <string.h>

#define MOST_FUNCTIONS 64

/* Python's own frames change as it warms up, and a test framework's with its version. */
static bool belongs_to_runner(const struct frame *frame)
{
    static const char *const frameworks[] = {
        "testing::", "void testing::", "Catch::", "doctest::", "boost::"};
    const char *module = path_base(frame->module);
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (starts_with(frame->function, frameworks[i]))
            return true;
    return starts_with(module, "libffi") || strstr(module, "python3");
}

static bool has_lasting_name(const struct frame *frame)
{
    return *frame->function && !starts_with(frame->function, "operator()") &&
           !frame_is_in_header(frame);
}

size_t signature_functions(const struct group *group, const struct frame **frames, size_t most)
{
    const struct frames *stack = &group->at.stack;
    size_t count = 0;
    for (const struct frame *frame = frames_own_place(stack);
         frame && frame < stack->items + stack->count && count < most; frame++) {
        if (belongs_to_runner(frame) || frames_folds(stack, frame))
            break;
        const bool recurses = count && frames[count - 1]->function == frame->function;
        if (has_lasting_name(frame) && !recurses)
            frames[count++] = frame;
    }
    return count;
}

/* A space is escaped where a file's reader would drop it, or take a comment to start. */
static void put_name(struct text *text, const char *joint, const char *name, size_t length)
{
    SCRATCH_TEXT(visible);
    AUTO_FREE char *part = must_format("%.*s", (int)length, name);
    escape_visible(&visible, part);
    text_puts(text, joint);
    for (const char *at = visible.data; *at; at++) {
        const bool is_fragile_space = *at == ' ' && (at[1] == '\0' || at[1] == '#');
        const bool opens_comment = *at == '#' && at == visible.data;
        if (starts_with(at, "\xc2\xa0")) {
            text_puts(text, "\\xc2\\xa0");
            at++;
        } else if (is_fragile_space || opens_comment) {
            text_printf(text, "\\x%02x", *at);
        } else {
            text_putc(text, *at);
        }
    }
}

/* Without the version that a library's or a Python extension's name ends in. */
static size_t stem_length(const char *module)
{
    const char *version = strstr(module, ".cpython-");
    version = version ? version : strstr(module, ".so");
    return version ? (size_t)(version - module) : strlen(module);
}

static void assign_to_group(struct report *report, struct group *group)
{
    SCRATCH_TEXT(text);
    SCRATCH_TEXT(lines);
    const struct frame *frames[MOST_FUNCTIONS];
    const size_t count = signature_functions(group, frames, COUNT_OF(frames));
    const char *call = *group->at.call ? group->at.call : "exit";
    const char *owner = place_owner(&group->at);
    escape_visible(&text, rule_family(group->rule));
    put_name(&text, " = ", call, strlen(call));
    for (size_t i = 0; i < count; i++) {
        put_name(&text, " < ", frames[i]->function, strlen(frames[i]->function));
        text_printf(&lines, "%" PRIu64 " ", frames[i]->line);
    }
    if (*owner)
        put_name(&text, " in ", owner, stem_length(owner));

    const bool knows_function = count && *frames_own_place(&group->at.stack)->function;
    const size_t without_test = text.length;
    for (struct group_test *test = map_first(&group->all_tests); test; test = map_next(test)) {
        text_cut(&text, without_test);
        if (*test->name)
            put_name(&text, " @ ", test->name, strlen(test->name));
        struct signature *signature =
            map_find_or_add(&report->signatures, string_key(text.data), sizeof *signature, NULL);
        signature->text = map_key_of(signature).bytes;
        signature->is_wide = !knows_function && !*test->name;
        map_add_key(&signature->places, string_key(lines.data));
        test->signature = signature;
    }
}

void signatures_assign(struct report *report)
{
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        assign_to_group(report, group);
}
