/* Finds the owner in a stack, and shortens its names for people. */
#include "common/core/frames.h"
#include "common/base/escape.h"

static bool lies_in(const struct frame *frame, const char *prefix)
{
    return starts_with(path_base(frame->module), prefix);
}

bool frame_is_runtime(const struct frame *frame)
{
    return lies_in(frame, "libsycl") || lies_in(frame, "libur_") || lies_in(frame, "libze_") ||
           lies_in(frame, "libumf");
}

static bool is_system(const struct frame *frame)
{
    return lies_in(frame, "libc.so") || lies_in(frame, "ld-") || lies_in(frame, "libpthread") ||
           lies_in(frame, "libdl.so") || lies_in(frame, "libstdc++");
}

const struct frame *frames_owner(const struct frames *frames)
{
    const struct frame *first = frames->items;
    if (frames->count == 0 || !frame_is_runtime(first))
        return frames->count ? first : NULL;

    /* Whatever lies between an adapter and SYCL is the runtime's, under any name. */
    const struct frame *end = first + frames->count;
    const struct frame *frame = first;
    while (frame < end && !lies_in(frame, "libsycl"))
        frame++;
    frame = frame == end ? first : frame;
    while (frame < end && (frame_is_runtime(frame) || is_system(frame)))
        frame++;
    /* Code beyond libc only started the thread, or called exit. */
    return frame == end || is_system(frame - 1) ? first : frame;
}

bool frames_folds(const struct frames *frames, const struct frame *frame)
{
    const struct frame *owner = frames_owner(frames);
    const bool starts_the_thread =
        frame > owner && frame == frames->items + frames->count - 1 && is_system(frame - 1);
    if (frame == owner || frame_is_runtime(owner))
        return frame != owner && (is_system(frame) || starts_the_thread);
    return frame < owner ? frame < owner - 1
                         : frame_is_runtime(frame) || is_system(frame) || starts_the_thread;
}

bool frame_is_in_header(const struct frame *frame)
{
    return strstr(frame->file, "/include/sycl/") || strstr(frame->file, "/include/c++/");
}

const struct frame *frames_own_place(const struct frames *frames)
{
    const struct frame *owner = frames_owner(frames);
    for (const struct frame *frame = owner; frame && frame < frames->items + frames->count &&
                                            strcmp(frame->module, owner->module) == 0;
         frame++)
        if (!frame_is_in_header(frame))
            return frame;
    return owner;
}

/* A C++ name can run to thousands of characters. This keeps its last two parts, as in
 * "Pool::alloc", without return type, template arguments and parameters, and without SYCL's
 * namespaces. */
static void put_short_name(struct text *name, const char *function)
{
    size_t last_part = 0;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (depth == 0 && starts_with(at, "operator") && (at == function || at[-1] == ':')) {
            text_put(name, at,
                     starts_with(at, "operator()") ? strlen("operator()") : strcspn(at, "("));
            return;
        }
        const bool is_nested = depth > 0 || strchr("<([{", *at);
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        if (is_nested)
            continue;
        if (*at == ' ' && at > function && at[-1] == ')' && !strstr(at, "::"))
            return;
        if (*at == ' ') {
            text_cut(name, last_part = 0);
        } else if (starts_with(at, "::") && last_part == name->length) { /* a part with no name */
            at++;
        } else if (starts_with(at, "::")) {
            const char *part = name->data + last_part;
            const bool is_namespace =
                !strcmp(part, "experimental") || !strcmp(part, "_V1") || !strcmp(part, "detail");
            const size_t length = is_namespace ? 0 : strlen(part);
            memmove(name->data, part, length);
            text_cut(name, length);
            text_puts(name, length ? "::" : "");
            last_part = name->length;
            at++;
        } else {
            text_putc(name, *at);
        }
    }
}

void frame_put(struct text *text, const struct frame *frame)
{
    char bytes[100];
    struct text name = text_over(bytes, sizeof bytes);
    put_short_name(&name, frame->function);
    escape_visible(text, name.data);
    text_puts(text, name.truncated ? "..." : "");
    if (*frame->file) {
        text_puts(text, " at ");
        escape_visible(text, frame->file);
        text_putc(text, ':');
        text_decimal(text, frame->line);
        return;
    }
    text_puts(text, name.length ? " in " : "");
    escape_visible(text, *frame->module ? path_base(frame->module) : "unknown code");
    if (!name.length) {
        text_putc(text, '+');
        text_hex(text, frame->offset);
    }
}

void frames_put_site(struct text *text, const struct frames *frames)
{
    const struct frame *owner = frames_owner(frames);
    if (!owner) {
        text_puts(text, "no stack");
        return;
    }
    /* What a person recognises is the function by which their code entered the runtime. */
    if (owner > frames->items && *owner[-1].function) {
        frame_put(text, owner - 1);
        text_puts(text, ", ");
    }
    text_puts(text, frame_is_runtime(owner) ? "made by the runtime itself, in " : "called from ");
    frame_put(text, frames_own_place(frames));
}
