/* Lays out calls, findings and warnings for a terminal. */
#include "output/console.h"
#include "common/base/escape.h"
#include "os/process.h"
#include "os/quiet_write.h"
#include "output/output_lock.h"
#include "output/setup.h"

#include <unistd.h>

enum {
    SHOWN_PER_RULE = 3,
    LINE_WIDTH = 100,
    SCREENFUL = 20
};

void console_write(const struct text *text)
{
    output_lock();
    if (text->length && process_stream_is_usable(STDERR_FILENO))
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

void console_call(const struct step *step)
{
    const struct call *call = &step->call;
    const struct call_outcome *outcome = &step->outcome;
    output_lock();
    struct text line = output_scratch();
    text_printf(&line, "zealign: #%" PRIu64 " %s", step->seq, call_names[call->id]);
    if (call_has_size(call->id))
        text_printf(&line, " size=%zu", call->size);
    if (step_is_resized(step))
        text_printf(&line, " sent_size=%zu", outcome->sent_size);
    if (step_page_size(step))
        text_printf(&line, " page_size=%zu", step_page_size(step));
    if (call->asked_size)
        text_printf(&line, " async_malloc=%zu", call->asked_size);
    if (call_has_address(call->id, step_passed(step)))
        text_printf(&line, " address=0x%" PRIxPTR, call->address);
    if (call_has_physical(call->id, step_passed(step)))
        text_printf(&line, " physical=0x%" PRIxPTR, (uintptr_t)call->physical);
    if (call->offset)
        text_printf(&line, " offset=%zu", call->offset);
    if (call->hint)
        text_printf(&line, " hint=0x%" PRIxPTR, call->hint);
    if (call_has_access(call->id, step_passed(step)))
        text_printf(&line, " access=%s", access_name(call->access));
    if (outcome->pieces > 1)
        text_printf(&line, " pieces=%" PRIu64, outcome->pieces);
    text_printf(&line, " -> %s%s\n", RESULT_NAME(outcome->result),
                outcome->withheld  ? " (from zealign, not the driver)"
                : outcome->averted ? " (thanks to fit)"
                                   : "");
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
    static struct {
        uint64_t test, count;
    } seen[RULE_COUNT];
    const uint64_t hash = hash_string(0, test);
    const uint64_t earlier = seen[rule].test == hash ? seen[rule].count : 0;
    seen[rule].test = hash;
    seen[rule].count = earlier + 1;
    if (earlier == SHOWN_PER_RULE)
        console_say("further %s findings are not shown here; %s", rules[rule].name,
                    setup.has_log ? "the log counts them all"
                                  : "set ZEALIGN_LOG to count them all");
    return earlier < SHOWN_PER_RULE;
}

/* Read at exit without the output lock, whose holder may be stuck on a full pipe. */
static _Atomic uint64_t seq_when_shown[RULE_COUNT];

void console_recall_findings(uint64_t last_seq)
{
    char bytes[1024];
    struct text names = text_over(bytes, sizeof bytes);
    for (enum rule_id rule = 0; rule < RULE_COUNT; rule++)
        if (seq_when_shown[rule] && seq_when_shown[rule] + SCREENFUL < last_seq)
            text_printf(&names, "%s%s (call %" PRIu64 ")", names.length ? ", " : "",
                        rules[rule].name, seq_when_shown[rule]);
    if (names.length)
        console_say("this process had findings further up: %s", names.data);
}

COLD void console_finding(const struct worded_finding *worded)
{
    /* `zealign run` gives the whole finding at the end. */
    const bool is_brief = setup.index[0] && setup.has_log;
    if (!is_brief && worded->finding->severity != SEVERITY_NOTE)
        seq_when_shown[worded->finding->rule] = worded->finding->seq;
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
    if (!setup.has_log && worded->finding->severity == SEVERITY_ERROR) {
        put_stack(&text, "Stack", worded->stack);
        put_stack(&text, "Stack of the query", worded->query_stack);
    }
    console_write(&text);
}
