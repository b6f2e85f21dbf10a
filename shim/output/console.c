/* Lays out calls, findings and warnings for a terminal. */
#include "output/console.h"
#include "common/base/escape.h"
#include "os/quiet_write.h"
#include "os/streams.h"
#include "output/output_lock.h"
#include "output/this_process.h"

#include <unistd.h>

enum {
    SHOWN_PER_RULE = 3,
    LINE_WIDTH = 100,
    SCREENFUL = 20
};

NOINLINE void console_write(const struct text *text)
{
    struct stat stream;
    output_lock();
    if (text->length && stream_is_usable(STDERR_FILENO, &stream))
        quiet_write(STDERR_FILENO, S_ISREG(stream.st_mode), text->data, text->length,
                    AT_FILE_POSITION);
    output_unlock();
}

bool console_takes_notice(enum notice notice)
{
    const unsigned bit = 1U << notice;
    return !(this_process.notices_given & bit) &&
           !(atomic_fetch_or(&this_process.notices_given, bit) & bit);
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

static void put_decimal(struct text *line, const char *label, uint64_t value)
{
    text_puts(line, label);
    text_decimal(line, value);
}

static void put_hex(struct text *line, const char *label, uint64_t value)
{
    text_puts(line, label);
    text_hex(line, value);
}

HOT void console_call(const struct step *step)
{
    const struct call *call = &step->call;
    const struct call_outcome *outcome = &step->outcome;
    output_lock();
    struct text line = output_scratch();
    put_decimal(&line, "zealign: #", step->seq);
    text_putc(&line, ' ');
    text_puts(&line, call_names[call->id]);
    if (call_has_size(call->id))
        put_decimal(&line, " size=", call->size);
    if (step_is_resized(step))
        put_decimal(&line, " sent_size=", outcome->sent_size);
    if (step_page_size(step))
        put_decimal(&line, " page_size=", step_page_size(step));
    if (call->asked_size)
        put_decimal(&line, " async_malloc=", call->asked_size);
    if (call_has_address(call->id, step_passed(step)))
        put_hex(&line, " address=", call->address);
    if (call_has_physical(call->id, step_passed(step)))
        put_hex(&line, " physical=", (uintptr_t)call->physical);
    if (call->offset)
        put_decimal(&line, " offset=", call->offset);
    if (call->hint)
        put_hex(&line, " hint=", call->hint);
    if (call_has_access(call->id, step_passed(step))) {
        text_puts(&line, " access=");
        text_puts(&line, access_name(call->access));
    }
    if (outcome->pieces > 1)
        put_decimal(&line, " pieces=", outcome->pieces);
    text_puts(&line, " -> ");
    text_puts(&line, RESULT_NAME(outcome->result));
    text_puts(&line, outcome->withheld  ? " (from zealign, not the driver)\n"
                     : outcome->averted ? " (thanks to fit)\n"
                                        : "\n");
    console_write(&line);
    output_unlock();
}

static void put_stack(struct text *text, const char *title, const struct frames *stack)
{
    if (stack->count == 0)
        return;
    size_t line_start = text->length;
    text_printf(text, "  %s:", title);
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->items[i];
        if (frames_folds(stack, frame))
            continue;
        const char *name = *frame->module ? path_base(frame->module) : "?";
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

/* A runner throws away what a passing test printed, so each test gets the allowance anew. */
bool console_has_room(enum rule_id rule, const char *test)
{
    struct shown_findings *shown = &this_process.shown[rule];
    const uint64_t hash = hash_string(0, test);
    const uint64_t earlier = shown->test == hash ? shown->count : 0;
    shown->test = hash;
    shown->count = earlier + 1;
    if (earlier == SHOWN_PER_RULE)
        console_say("further %s findings are not shown here; %s", rules[rule].name,
                    config_now()->has_log ? "the log counts them all"
                                          : "set ZEALIGN_LOG to count them all");
    return earlier < SHOWN_PER_RULE;
}

/* It looks without the output lock, whose holder may be stuck on a full pipe. */
void console_recall_findings(uint64_t last_seq)
{
    char bytes[1024];
    struct text names = text_over(bytes, sizeof bytes);
    for (enum rule_id rule = 0; rule < RULE_COUNT; rule++) {
        const uint64_t seq = this_process.shown[rule].seq;
        if (seq && seq + SCREENFUL < last_seq)
            text_printf(&names, "%s%s (call %" PRIu64 ")", names.length ? ", " : "",
                        rules[rule].name, seq);
    }
    if (names.length)
        console_say("this process had findings further up: %s", names.data);
}

COLD void console_finding(const struct worded_finding *worded)
{
    /* `zealign run` gives the whole finding at the end. */
    const bool is_brief = *config_now()->index;
    if (!is_brief && worded->finding->severity != SEVERITY_NOTE)
        this_process.shown[worded->finding->rule].seq = worded->finding->seq;
    const struct rule *rule = &rules[worded->finding->rule];
    struct text text = output_scratch();
    const char *const heading[] = {"zealign: ", severity_names[worded->finding->severity], " [",
                                   rule->name, "]: "};
    for (size_t i = 0; i < COUNT_OF(heading); i++)
        text_puts(&text, heading[i]);
    for (const char *letter = worded->message; *letter && !(is_brief && *letter == '\n');
         letter++) {
        text_putc(&text, *letter);
        if (*letter == '\n')
            text_puts(&text, "  ");
    }
    text_putc(&text, '\n');
    /* With a log, `zealign report` gives the stacks better, with files and lines. */
    if (!config_now()->has_log && worded->finding->severity == SEVERITY_ERROR) {
        put_stack(&text, "Stack", worded->stack);
        put_stack(&text, finding_second_stack_title(worded->finding), worded->query_stack);
    }
    console_write(&text);
}
