/* Shortens the names in a stack for people. */
#include "common/finding/frame_names.h"
#include "common/base/escape.h"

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

bool frame_put_function(struct text *text, const struct frame *frame)
{
    char bytes[100];
    struct text name = text_over(bytes, sizeof bytes);
    (frame_is_script(frame) ? text_puts : put_short_name)(&name, frame->function);
    escape_visible(text, name.data);
    text_puts(text, name.truncated ? "..." : "");
    return name.length;
}

void frame_put(struct text *text, const struct frame *frame)
{
    const bool has_name = frame_put_function(text, frame);
    if (*frame->file) {
        text_puts(text, " at ");
        escape_visible(text, frame->file);
        text_putc(text, ':');
        text_decimal(text, frame->line);
        return;
    }
    text_puts(text, has_name ? " in " : "");
    escape_visible(text, *frame->module ? path_base(frame->module) : "unknown code");
    if (!has_name && frame->offset) {
        text_putc(text, '+');
        text_hex(text, frame->offset);
    }
}

void frame_put_script(struct text *text, const struct frame *script)
{
    if (!script)
        return;
    text_puts(text, ", from ");
    escape_visible(text, path_base(script->file));
    text_putc(text, ':');
    text_decimal(text, script->line);
}

void frames_put_own_place(struct text *text, const struct frames *frames)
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
    frame_put_script(text, frames_user_line(frames));
}
