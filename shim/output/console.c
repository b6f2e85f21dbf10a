#include "output/console.h"

#include "os/process.h"
#include "os/quiet_write.h"
#include "output/output.h"
#include "util/escape.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    SHOWN_PER_RULE = 3,
    LINE_WIDTH = 100
};

void console_write(const struct text *text)
{
    output_lock();
    if (text->length && process_stderr_is_usable())
        quiet_write(STDERR_FILENO, text->data, text->length, AT_FILE_POSITION);
    output_unlock();
}

void console_say(const char *format, ...)
{
    static char raw_bytes[2 * PATH_MAX];
    static char line_bytes[4 * sizeof raw_bytes + 16];
    output_lock();
    struct text raw = text_over(raw_bytes, sizeof raw_bytes);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);

    struct text line = text_over(line_bytes, sizeof line_bytes);
    text_puts(&line, "zealign: ");
    escape_visible(&line, raw.data);
    text_putc(&line, '\n');
    console_write(&line);
    output_unlock();
}

void console_call(const struct call *call)
{
    char bytes[512];
    struct text line = text_over(bytes, sizeof bytes);
    text_printf(&line, "zealign: #%" PRIu64 " %s", call->seq, call_names[call->id]);
    if (call->id != CALL_DESTROY)
        text_printf(&line, " size=%zu", call->size);
    if (call_is_rewritten(call))
        text_printf(&line, " sent_size=%zu", call->plan.sent_size);
    if (call->page_size)
        text_printf(&line, " page_size=%zu", call->page_size);
    if (call->asked_size)
        text_printf(&line, " async_malloc=%zu", call->asked_size);
    if (call_has_address(call))
        text_printf(&line, " address=0x%" PRIxPTR, call->address);
    if (call_has_physical(call))
        text_printf(&line, " physical=0x%" PRIxPTR, (uintptr_t)call->physical);
    if (call->offset)
        text_printf(&line, " offset=%zu", call->offset);
    if (call->pieces > 1)
        text_printf(&line, " pieces=%" PRIu64, call->pieces);
    text_printf(&line, " -> %s%s\n", RESULT_NAME(call->result),
                call->plan.withheld ? " (from zealign, not the driver)" : "");
    console_write(&line);
}

void console_announce_fix(const struct call *call, enum fix_mode mode)
{
    static atomic_bool told;
    if (told || atomic_exchange(&told, true))
        return;
    console_say("ZEALIGN_FIX=%s is rewriting sizes, starting with call %" PRIu64 ", %s: %zu -> %zu",
                setting_choice_name(SETTING_FIX, (int)mode), call->seq, call_names[call->id],
                call->size, call->plan.sent_size);
}

static void put_stack(struct text *text, const char *title, const struct located_stack *stack)
{
    if (stack->depth == 0)
        return;
    size_t line_start = text->length;
    text_printf(text, "  %s:", title);
    for (unsigned i = 0; i < stack->depth; i++) {
        const struct located_frame *frame = &stack->frames[i];
        const char *name = frame->module ? path_base(frame->module) : "?";
        if (text->length - line_start + strlen(name) + sizeof " +0x123456" > LINE_WIDTH) {
            line_start = text->length + 1;
            text_puts(text, "\n   ");
        }
        text_putc(text, ' ');
        escape_visible(text, name);
        text_putc(text, '+');
        text_hex(text, frame->offset);
    }
    text_putc(text, '\n');
}

void console_finding(const struct finding *finding, bool has_log)
{
    static _Atomic uint64_t seen[RULE_COUNT];
    const struct rule *rule = &rules[finding->rule];
    const uint64_t earlier = seen[finding->rule]++;
    if (earlier == SHOWN_PER_RULE)
        console_say("further %s findings are not shown here; %s", rule->name,
                    has_log ? "the log has them all" : "set ZEALIGN_LOG to keep them all");
    if (earlier >= SHOWN_PER_RULE)
        return;

    /* With a log, `zealign report` gives the stacks better, with files and lines. */
    struct located_stack stack = {0};
    struct located_stack query_stack = {0};
    if (!has_log && rule->severity == SEVERITY_ERROR) {
        stack_locate(&finding->stack, &stack);
        stack_locate(&finding->query_stack, &query_stack);
    }

    output_lock();
    struct text text = output_scratch();
    text_printf(&text, "zealign: %s [%s]: ", severity_names[rule->severity], rule->name);
    for (const char *letter = finding->message.data; *letter; letter++) {
        text_putc(&text, *letter);
        if (*letter == '\n')
            text_puts(&text, "  ");
    }
    text_putc(&text, '\n');
    put_stack(&text, "Stack", &stack);
    put_stack(&text, "Stack of the query", &query_stack);
    console_write(&text);
    output_unlock();
}
