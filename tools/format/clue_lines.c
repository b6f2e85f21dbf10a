#include "format/clue_lines.h"

#include "base/output.h"
#include "common/finding/frame_names.h"
#include "common/finding/sentences.h"
#include "format/phrases.h"

enum {
    PROCESSES_SHOWN = 3,
    LEAST_MIRROR = 1 << 28 /* less is not what fills a host */
};

static void put_clue(struct text *text, enum clue_kind kind, const struct logged_clue *clue)
{
    static const char *const remarks[CLUE_KIND_COUNT] = {
        [CLUE_FAILED] = "",
        [CLUE_PROBE_FAILED] = " Programs also make this call to test a pointer.",
        [CLUE_HINT_MISSED] = " A driver is free to do that.",
        [CLUE_TYPE_UNKNOWN] =
            (" A library may then take it for host memory and abort, as llama.cpp "
             "does. Use a driver from 25.31 on, or switch the library's pool off: "
             "GGML_SYCL_ENABLE_VMM=0 for llama.cpp."),
        [CLUE_MAPPED_AGAIN] = (" If another card had used the earlier map, it still sees that "
                               "memory. Map at a new address, or keep to one card.")};
    if (kind == CLUE_HINT_MISSED)
        put_visible(text, "%s gave another address than its start hint", clue->call);
    else if (kind == CLUE_MAPPED_AGAIN)
        put_visible(text, "%s used an address that had been mapped before", clue->call);
    else if (kind == CLUE_TYPE_UNKNOWN)
        put_visible(text, "%s gave a mapped address the type UNKNOWN", clue->call);
    else
        put_visible(text, "The last %s that failed: %s, with %s",
                    kind == CLUE_FAILED ? "memory call" : "inquiry", clue->call, clue->result);
    if (clue->stack) {
        const struct frames call_path = frames_call_path(clue->stack);
        text_puts(text, ", in ");
        frame_put(text, frames_own_place(&call_path));
        frame_put_script(text, frames_user_line(clue->stack));
    }
    text_printf(text, ".%s\n", remarks[kind]);
}

static uint64_t borrowed_by(const struct process_summary *process)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < process->device_count; i++)
        bytes = add_saturating(bytes, process->devices[i].borrowed);
    return bytes >= LEAST_MIRROR ? bytes : 0;
}

static bool has_clues(const struct process_summary *process)
{
    for (size_t kind = 0; kind < CLUE_KIND_COUNT; kind++)
        if (process->clues[kind].call)
            return process->is_of_failure;
    return process->is_of_failure && borrowed_by(process);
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
    if (borrowed_by(process))
        text_printf(text,
                    "%sMirrored: %s " MIRRORED
                    " If the host ran out, give each process one card, with ZE_AFFINITY_MASK.\n",
                    report->process_count > 1 ? "  " : "", SHORT_SIZE(borrowed_by(process)));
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

bool clue_lines_come_first(const struct report *report)
{
    for (size_t i = 0; i < report->process_count; i++)
        if (report->processes[i].is_of_failure &&
            report->processes[i].clues[CLUE_TYPE_UNKNOWN].call)
            return !report->standing[SEVERITY_ERROR];
    return false;
}
