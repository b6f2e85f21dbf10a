#include "report/phrases.h"

#include "util/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[] = {
    [STATUS_CLEAN] = "clean", [STATUS_FINDINGS] = "findings", [STATUS_NO_CALLS] = "no-calls"};

static void put_count(struct text *text, uint64_t count, const char *noun)
{
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    text_printf(text, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : ending);
}

void phrase_verdict(struct text *text, const struct report *report)
{
    const enum status status = report_status(report);
    if (status == STATUS_NO_CALLS) {
        text_puts(text, "saw no calls, so nothing was checked");
        return;
    }
    text_puts(text, verdict_names[status]);
    if (!report_is_complete(report))
        text_puts(text, " in an incomplete log");

    const char *separator = status == STATUS_CLEAN ? ", with " : ": ";
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        uint64_t count = 0;
        for (size_t i = 0; i < report->group_count; i++)
            count += (int)report->groups[i]->severity == severity;
        if (count) {
            text_puts(text, separator);
            put_count(text, count, severity_names[severity]);
            separator = ", ";
        }
    }
    text_puts(text, "; ");
    put_count(text, report->calls, "call");
    text_puts(text, " in ");
    put_count(text, report->process_count, "process");
}

void phrase_spread(struct text *text, const struct group *group)
{
    if (group->count == 1)
        text_puts(text, "once");
    else
        put_count(text, group->count, "time");
    if (group->processes > group->rank_count && group->processes > 1) {
        text_puts(text, " in ");
        put_count(text, group->processes, "process");
    }
    for (size_t i = 0, last; i < group->rank_count; i = last + 1) {
        last = i;
        while (last + 1 < group->rank_count && group->ranks[last + 1] == group->ranks[last] + 1)
            last++;
        text_puts(text, i ? "," : group->rank_count > 1 ? ", ranks " : ", rank ");
        text_decimal(text, group->ranks[i]);
        if (last > i)
            text_printf(text, "-%" PRIu64, group->ranks[last]);
    }
}

void phrase_advice(struct text *text, const struct group *group)
{
    const struct advice *advice = &group->advice;
    if (!advice->is_given)
        return;
    if (advice->mode == FIX_OFF) {
        text_printf(text, "Best fix: none; %s.\n", advice->reason);
        return;
    }
    text_printf(text, "Best fix: ZEALIGN_FIX=%s, for %s more in a process (by the calls logged):\n",
                setting_choice_name(SETTING_FIX, (int)advice->mode), SHORT_SIZE(advice->cost));
    text_printf(text, "  %s.\n", advice->reason);
}

void phrase_explanation(struct text *text, const struct group *group)
{
    char *message = must_copy(group->message);
    char *rest = message;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        escape_visible(text, line);
        text_putc(text, '\n');
    }
    free(message);

    for (size_t i = 1; i < group->size_count; i++)
        text_printf(text, "%s%" PRIu64 "%s", i == 1 ? "Other sizes here include " : "",
                    group->sizes[i], i + 1 < group->size_count ? ", " : ".\n");
    phrase_advice(text, group);
    if (*group->command) {
        text_puts(text, "Command: ");
        escape_visible(text, group->command);
        text_putc(text, '\n');
    }
}

void phrase_place(struct text *text, const struct place *place)
{
    /* A C++ name can run to thousands of characters. */
    char bytes[100];
    struct text name = text_over(bytes, sizeof bytes);
    text_puts(&name, place->function);
    escape_visible(text, name.data);
    text_puts(text, name.truncated ? "..." : "");
    if (place->file) {
        text_puts(text, " at ");
        escape_visible(text, place->file);
        text_printf(text, ":%" PRIu64, place->line);
    }
}

const struct place *own_place(const struct frames *frames)
{
    static const char *const runtimes[] = {"libc.so", "libsycl", "libur_", "libze_"};
    /* Whatever lies inside the first call into SYCL is the runtime's, under any name. */
    size_t first = 0;
    while (first < frames->count && !strstr(path_base(frames->items[first]->module), "libsycl"))
        first++;
    for (size_t i = first < frames->count ? first : 0; i < frames->count; i++) {
        const struct frame *frame = frames->items[i];
        bool is_runtime = false;
        for (size_t r = 0; r < COUNT_OF(runtimes); r++)
            is_runtime |= strstr(path_base(frame->module), runtimes[r]) != NULL;
        for (size_t p = 0; !is_runtime && p < frame->place_count; p++) {
            const char *file = frame->places[p].file;
            if (file && !strstr(file, "/include/sycl/") && !strstr(file, "/include/c++/"))
                return &frame->places[p];
        }
    }
    return NULL;
}

static void put_stack(struct text *text, const char *title, const struct frames *frames)
{
    if (frames->count)
        text_printf(text, "%s:\n", title);
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = frames->items[i];
        for (size_t p = 0; p < frame->place_count; p++) {
            text_puts(text, "  ");
            phrase_place(text, &frame->places[p]);
            text_puts(text, p + 1 < frame->place_count ? " (inlined)\n" : " in ");
        }
        text_puts(text, frame->place_count ? "" : "  ");
        escape_visible(text, *frame->module ? path_base(frame->module) : "?");
        text_printf(text, "+0x%" PRIx64 "\n", frame->offset);
    }
}

void phrase_stacks(struct text *text, const struct group *group)
{
    put_stack(text, "Stack", &group->stack);
    put_stack(text, "Stack of the query", &group->query_stack);
}

static void put_remark(struct text *text, const char *label, uint64_t count, const char *noun,
                       const char *remark)
{
    if (!count)
        return;
    text_printf(text, "%s: ", label);
    put_count(text, count, noun);
    text_printf(text, " %s\n", remark);
}

void phrase_caveats(struct text *text, const struct report *report)
{
    const char *label = "Incomplete";
    put_remark(text, label, report->lost_records, "record", "lost, which may hide findings");
    put_remark(text, label, report->damaged_records, "damaged record",
               "skipped, which may hide findings");
    put_remark(text, label, report->empty_logs, "empty log", "(a full disk?)");
    put_remark(text, label, report->without_start, "process", "with no start record");
    put_remark(text, label, report->without_end, "process",
               "with no end record (still running, killed, ended by _exit or exec, or cut off)");
}

static void put_names(struct text *text, const char *label, const struct names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        text_printf(text, "%s%s ", i ? "" : label, i ? "," : ":");
        escape_visible(text, names->items[i]);
    }
    text_puts(text, names->count ? "\n" : "");
}

static void put_fix_facts(struct text *text, const struct usage *usage)
{
    text_puts(text, "Added by the fix: ");
    if (!usage->rewritten_calls) {
        text_puts(text, "nothing\n");
        return;
    }
    if (usage->added_reserved || usage->added_physical || !usage->rounded_by_caller)
        text_printf(text, "%s physical, %s reserved; ", SHORT_SIZE(usage->added_physical),
                    SHORT_SIZE(usage->added_reserved));
    if (usage->rounded_by_caller) {
        text_printf(text, "under %s on each of ", SHORT_SIZE(usage->rounded_page));
        put_count(text, usage->rounded_by_caller, "object");
        text_puts(text, " that the program rounded itself; ");
    }
    put_count(text, usage->rewritten_calls, "call");
    text_puts(text, " rewritten\n");
}

void phrase_facts(struct text *text, const struct report *report)
{
    const struct usage *usage = &report->usage;
    const char *whose = report->process_count > 1 ? ", in the largest process" : "";
    if (report->without_calls < report->process_count) {
        text_printf(text, "Peak reserved: %s%s\n", EXACT_SIZE(usage->peak_reserved), whose);
        text_printf(text, "Peak physical: %s%s\n", EXACT_SIZE(usage->peak_physical), whose);
        text_printf(text, "Held at the end: %s reserved, %s physical, ",
                    SHORT_SIZE(usage->held_reserved), SHORT_SIZE(usage->held_physical));
        put_count(text, usage->held_maps, "map");
        text_putc(text, '\n');
        put_fix_facts(text, usage);
    }
    put_remark(text, "Not counted", report->without_calls, "process", "that logged findings only");
    put_names(text, "Driver", &report->drivers);
    put_names(text, "Loader", &report->loaders);
    put_remark(text, "Skipped", report->other_lines, "line", "of other output");
    put_remark(text, "Skipped", report->unknown_records, "record", "of an unknown type");
    put_remark(text, "Skipped", report->ignored_files, "file", "with no log in it");
}

void phrase_why_no_calls(struct text *text)
{
    text_puts(text,
              "That is not a pass. It may be that:\n"
              "- the program uses no virtual memory (no async_malloc graph or physical_mem);\n"
              "- SYCL chose another back end: try ONEAPI_DEVICE_SELECTOR='level_zero:*';\n"
              "- the program is static or setuid, or something cleared LD_PRELOAD on the way;\n"
              "- deep binding (UR_ADAPTERS_DEEP_BIND, RTLD_DEEPBIND) takes calls past zealign.\n");
}

void phrase_process(struct text *text, const struct process_summary *process)
{
    if (process->has_rank)
        text_printf(text, "rank %" PRIu64 ", ", process->rank);
    text_printf(text, "pid %" PRIu64 "%s", process->pid, *process->host ? " on " : "");
    escape_visible(text, process->host);
    text_puts(text, *process->command ? ": " : "");
    escape_visible(text, process->command);
}

void put_indented(struct text *text, const char *indent, const char *lines)
{
    while (*lines) {
        const size_t length = strcspn(lines, "\n");
        text_printf(text, "%s%.*s\n", indent, (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
}

void put_markup(struct text *text, const char *string)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    for (; *string; string++) {
        const char *at = strchr(special, *string);
        if (at)
            text_puts(text, entities[at - special]);
        else
            text_putc(text, *string);
    }
}
