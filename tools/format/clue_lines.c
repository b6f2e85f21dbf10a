#include "format/clue_lines.h"

#include "base/output.h"
#include "common/finding/frame_names.h"
#include "format/phrases.h"

enum {
    PROCESSES_SHOWN = 3
};

static void put_clue(struct text *text, enum clue_kind kind, const struct logged_clue *clue)
{
    static const char *const remarks[CLUE_KIND_COUNT] = {
        [CLUE_FAILED] = "",
        [CLUE_PROBE_FAILED] = " Programs also make this call to test a pointer.",
        [CLUE_HINT_MISSED] = " A driver is free to do that.",
        [CLUE_TYPE_UNKNOWN] = " Intel's drivers say DEVICE from 25.31 on."};
    if (kind == CLUE_HINT_MISSED)
        put_visible(text, "%s gave another address than its start hint", clue->call);
    else if (kind == CLUE_TYPE_UNKNOWN)
        put_visible(text, "%s gave a mapped address the type UNKNOWN", clue->call);
    else
        put_visible(text, "The last %s that failed: %s, with %s",
                    kind == CLUE_FAILED ? "memory call" : "inquiry", clue->call, clue->result);
    if (clue->stack) {
        const struct frames from_maker = frames_from_maker(clue->stack);
        text_puts(text, ", in ");
        frame_put(text, frames_own_place(&from_maker));
    }
    text_printf(text, ".%s\n", remarks[kind]);
}

static bool has_clues(const struct process_summary *process)
{
    for (size_t kind = 0; kind < CLUE_KIND_COUNT; kind++)
        if (process->clues[kind].call)
            return process->is_of_failure;
    return false;
}

static void put_process(struct text *text, const struct report *report,
                        const struct process_summary *process)
{
    if (report->process_count > 1) {
        text_puts(text, "In ");
        phrase_process(text, process);
        text_putc(text, '\n');
    }
    for (enum clue_kind kind = 0; kind < CLUE_KIND_COUNT; kind++) {
        if (!process->clues[kind].call)
            continue;
        text_puts(text, report->process_count > 1 ? "  " : "");
        put_clue(text, kind, &process->clues[kind]);
    }
}

void clue_lines_put(struct text *text, const struct report *report)
{
    static const bool order[] = {true, false}; /* those that failed themselves come first */
    size_t count = 0;
    for (size_t round = 0; round < COUNT_OF(order); round++) {
        for (size_t i = 0; i < report->process_count; i++) {
            const struct process_summary *process = &report->processes[i];
            if (process->has_failed == order[round] && has_clues(process) &&
                count++ < PROCESSES_SHOWN)
                put_process(text, report, process);
        }
    }
    if (count > PROCESSES_SHOWN)
        text_printf(text, "and more in %s\n", COUNTED(count - PROCESSES_SHOWN, "process"));
}
