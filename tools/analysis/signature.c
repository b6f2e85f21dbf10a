#include "analysis/signature.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/map.h"
#include "base/memory.h"
#include "common/base/escape.h"
#include "common/contract/test_name.h"

#include <string.h>
#include <unistd.h>

#define MOST_FUNCTIONS 64
#define TEST_JOINT " @ "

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

/* The frame after `frame` that belongs to the program, or the first for NULL; NULL at the end. */
static const struct frame *next_own_frame(const struct frames *stack, const struct frame *frame)
{
    frame = frame ? frame + 1 : frames_own_place(stack);
    const bool is_own = frame && frame < stack->items + stack->count && !belongs_to_runner(frame) &&
                        !frames_folds(stack, frame);
    return is_own ? frame : NULL;
}

size_t signature_functions(const struct group *group, const struct frame **frames, size_t most)
{
    size_t count = 0;
    for (const struct frame *frame = NULL;
         count < most && (frame = next_own_frame(&group->at.stack, frame));) {
        const bool recurses = count && frames[count - 1]->function == frame->function;
        if (has_lasting_name(frame) && !recurses)
            frames[count++] = frame;
    }
    return count;
}

/* What tells two calls apart that have one signature. It only has to last for this report, so an
 * address serves where a build has no lines. */
static void put_place(struct text *place, const struct frames *stack)
{
    const struct frame *last = NULL;
    for (const struct frame *frame = NULL; (frame = next_own_frame(stack, frame));) {
        const bool recurses = last && (*frame->function ? frame->function == last->function
                                                        : frame->offset == last->offset);
        if (recurses || frame_is_in_header(frame))
            continue;
        text_printf(place, "%s:%" PRIu64 " ", frame->file,
                    frame->line ? frame->line : frame->offset);
        last = frame;
    }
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

/* A script's name that is the same in every checkout: its path there, or else its last part. */
static const char *lasting_name(const char *script)
{
    if (*script != '/')
        return script;
    for (const char *slash = strrchr(script, '/'); slash > script;) {
        AUTO_FREE char *mark = must_format("%.*s/.git", (int)(slash - script), script);
        if (access(mark, F_OK) == 0)
            return slash + 1;
        slash = memrchr(script, '/', (size_t)(slash - script));
    }
    return path_base(script);
}

static void put_test(struct text *text, const char *name)
{
    SCRATCH_TEXT(hashed);
    test_name_put(&hashed, name, strlen(name));
    if (*name)
        put_name(text, TEST_JOINT, hashed.data, hashed.length);
}

static struct signature *add_signature(struct report *report, const struct text *text,
                                       const struct text *place, struct signature traits)
{
    struct signature *signature =
        map_find_or_add(&report->signatures, string_key(text->data), sizeof *signature, NULL);
    signature->text = map_key_of(signature).bytes;
    signature->lacks_function = traits.lacks_function;
    signature->is_wide = traits.is_wide;
    map_add_key(&signature->places, string_key(place->data));
    return signature;
}

static void assign_to_group(struct report *report, struct group *group)
{
    SCRATCH_TEXT(text);
    SCRATCH_TEXT(place);
    const struct frame *frames[MOST_FUNCTIONS];
    const size_t count = signature_functions(group, frames, COUNT_OF(frames));
    const char *call = *group->at.call ? group->at.call : "exit";
    const char *owner = place_owner(&group->at);
    escape_visible(&text, rule_family(group->rule));
    put_name(&text, " = ", call, strlen(call));
    for (size_t i = 0; i < count; i++)
        put_name(&text, " < ", frames[i]->function, strlen(frames[i]->function));
    if (*owner)
        put_name(&text, " in ", owner, stem_length(owner));
    put_place(&place, &group->at.stack);

    const bool lacks_function = !count || !*frames_own_place(&group->at.stack)->function;
    const size_t shared_text = text.length;
    const size_t shared_place = place.length;
    for (struct group_test *test = map_first(&group->all_tests); test; test = map_next(test)) {
        const struct signature traits = {.lacks_function = lacks_function,
                                         .is_wide = lacks_function && !*test->name};
        text_cut(&text, shared_text);
        text_cut(&place, shared_place);
        put_test(&text, test->name);
        test->signature = test->signature_in_any_script =
            add_signature(report, &text, &place, traits);
        if (!*test->script)
            continue;
        AUTO_FREE char *path = realpath(test->script, NULL);
        const char *script = path ? path : test->script;
        put_name(&text, " from ", lasting_name(script), strlen(lasting_name(script)));
        const struct frame *line = frames_user_line(&group->at.stack);
        text_printf(&place, "%s %s:%" PRIu64, script, line ? line->file : "",
                    line ? line->line : 0);
        test->signature = add_signature(report, &text, &place, traits);
    }
}

void signatures_assign(struct report *report)
{
    for (struct group *group = map_first(&report->group_map); group; group = map_next(group))
        assign_to_group(report, group);
}

void signature_put_kernel(struct text *text, const struct kernel *kernel)
{
    put_name(text, KERNEL_RULE " = ", kernel->name, strlen(kernel->name));
}

void signature_put_stored(struct text *text, const char *line)
{
    const char *joint = strstr(line, TEST_JOINT);
    const char *test = joint ? joint + strlen(TEST_JOINT) : line + strlen(line);
    text_put(text, line, (size_t)(test - line));
    test_name_put(text, test, strlen(test));
}
