/* The wording that every format shares. What these append is safe for a terminal; a format with
 * markup escapes it once more. */
#include "format/formats.h"

#include <time.h>

enum {
    NAMES_SHOWN = 10,
    RANK_RUNS_SHOWN = 8
};

void put_count(struct text *text, uint64_t count, const char *noun)
{
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    text_printf(text, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : ending);
}

static void put_tallies(struct text *text, const struct report *report, const char *separator)
{
    static const enum severity shown[] = {SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const size_t count = report_count(report, shown[i]);
        if (count) {
            text_puts(text, separator);
            put_count(text, count, severity_names[shown[i]]);
            separator = ", ";
        }
    }
    if (report->suppressed_count) {
        text_puts(text, separator);
        put_count(text, report->suppressed_count, "suppressed finding");
    }
}

void phrase_verdict(struct text *text, const struct report *report)
{
    const enum status verdict = report_verdict(report);
    const bool is_trouble = report_status(report) == STATUS_TROUBLE;
    text_puts(text, is_trouble ? "no verdict: " : "");
    if (verdict == STATUS_NO_CALLS) {
        text_puts(text, is_trouble            ? "no call could be read"
                        : report->allocations ? "saw no calls to virtual memory"
                                              : "saw no calls, so nothing was checked");
    } else {
        text_puts(text, verdict == STATUS_FINDINGS ? "findings"
                        : report_is_clean(report)  ? "clean"
                                                   : "no errors");
        text_puts(text, report_is_complete(report) ? "" : " in an incomplete log");
        put_tallies(text, report, verdict == STATUS_CLEAN ? ", with " : ": ");
        text_puts(text, "; ");
        put_count(text, report->calls, "call");
        text_puts(text, " in ");
        put_count(text, report->process_count, "process");
    }
    if (report->allocations) {
        text_puts(text, "; ");
        put_count(text, report->allocations, "ordinary allocation");
        text_puts(text, " watched");
    }
    if (report->skipped_kernels) {
        text_puts(text, "; the simulator skipped ");
        put_count(text, report->skipped_kernels, "kernel");
    }
}

void phrase_names(struct text *text, const struct names *names, const char *separator)
{
    const size_t shown = min_u64(names->count, NAMES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        text_puts(text, i ? separator : "");
        escape_visible(text, names->items[i]);
    }
    if (names->total > shown)
        text_printf(text, "%sand %" PRIu64 " more", separator, names->total - shown);
}

static void put_list(struct text *text, const char *title, const struct names *names)
{
    if (names->total == 0)
        return;
    if (names->total == 1)
        text_printf(text, "%s:%*s", title, (int)max_u64(subtract_to_zero(9, strlen(title)), 1), "");
    else
        text_printf(text, "%ss (%" PRIu64 "):\n  ", title, names->total);
    phrase_names(text, names, "\n  ");
    text_putc(text, '\n');
}

void phrase_drivers(struct text *text, const struct report *report)
{
    for (size_t i = 0; i < report->drivers.count; i++) {
        const uint32_t version = driver_version_from(report->drivers.items[i]);
        text_puts(text, i ? ", " : "");
        driver_put_name(text, driver_build(version));
        if (!driver_for(version)->is_known)
            text_puts(
                text,
                " [unknown to zealign, so the faults of 26.31 are only looked for or warned of]");
    }
}

void phrase_occurrences(struct text *text, const struct group *group)
{
    if (group->count == 1)
        text_puts(text, "once");
    else
        put_count(text, group->count, "time");
    if (group->processes > group->rank_count && group->processes > 1) {
        text_puts(text, " in ");
        put_count(text, group->processes, "process");
    }
    for (size_t i = 0, runs = 0, last; i < group->rank_count; i = last + 1) {
        if (runs++ == RANK_RUNS_SHOWN) {
            text_printf(text, " and %zu more", group->rank_count - i);
            return;
        }
        last = i;
        while (last + 1 < group->rank_count && group->ranks[last + 1] == group->ranks[last] + 1)
            last++;
        text_puts(text, i ? "," : group->rank_count > 1 ? ", ranks " : ", rank ");
        text_decimal(text, group->ranks[i]);
        if (last > i)
            text_printf(text, "-%" PRIu64, group->ranks[last]);
    }
}

static void put_message(struct text *text, const struct group *group)
{
    char *message = must_copy(group->message);
    char *rest = message;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        escape_visible(text, line);
        text_putc(text, '\n');
    }
    free(message);
}

void phrase_explanation(struct text *text, const struct group *group)
{
    put_message(text, group);
    for (size_t i = 1; i < group->size_count; i++)
        text_printf(text, "%s%" PRIu64 "%s", i == 1 ? "Other sizes here include " : "",
                    group->sizes[i], i + 1 < group->size_count ? ", " : ".\n");
    if (*group_owner(group)) {
        text_puts(text, "Owner:    ");
        escape_visible(text, group_owner(group));
        text_puts(text, frames_are_the_runtimes(&group->stack) ? ", the runtime itself\n" : "\n");
    }
    put_list(text, "Test", &group->tests);
    put_list(text, "Command", &group->commands);
    if (group->later_run_ns)
        text_printf(text, "Last seen at %s. A later run of its command, at %s, did not meet it.\n",
                    TIME_LABEL(group->last_ns), TIME_LABEL(group->later_run_ns));
    if (group->suppressed_by) {
        text_puts(text, "Suppressed by ");
        escape_visible(text, group->suppressed_by);
        text_putc(text, '\n');
    }
}

static void put_stack(struct text *text, const char *title, const struct frames *frames)
{
    if (frames->count)
        text_printf(text, "%s:\n", title);
    for (size_t i = 0; i < frames->count; i++) {
        if (frames_folds(frames, &frames->items[i]))
            continue;
        text_puts(text, "  ");
        frame_put(text, &frames->items[i]);
        text_putc(text, '\n');
    }
}

void phrase_stacks(struct text *text, const struct group *group)
{
    put_stack(text, "Stack", &group->stack);
    put_stack(text, "Stack of the query", &group->query_stack);
}

void phrase_details(struct text *text, const struct group *group)
{
    phrase_explanation(text, group);
    text_puts(text, "Seen ");
    phrase_occurrences(text, group);
    text_puts(text, ".\n");
    phrase_stacks(text, group);
}

static void put_gap(struct text *text, uint64_t count, const char *noun, const char *remark)
{
    if (!count)
        return;
    text_puts(text, "Incomplete: ");
    put_count(text, count, noun);
    text_printf(text, " %s\n", remark);
}

void phrase_caveats(struct text *text, const struct report *report)
{
    if (report->counts.first_unread) {
        text_puts(text, "Incomplete: ");
        escape_visible(text, report->counts.first_unread);
        text_putc(text, '\n');
    }
    put_gap(text, subtract_to_zero(report->counts.unread_logs, 1), "more log", "could not be read");
    put_gap(text, report->lost_records, "record", "lost, which may hide findings");
    put_gap(text, report->counts.damaged_records, "damaged record",
            "skipped, which may hide findings");
    put_gap(text, report->counts.empty_logs, "empty log", "(a full disk?)");
    put_gap(text, report->without_start, "process", "with no start record");
    put_gap(text, report->without_end, "process",
            "with no end record (still running, killed, ended by _exit or exec, or cut off)");
}

void phrase_suppressed(struct text *text, const struct group *group)
{
    text_printf(text, "suppressed %s [", severity_names[group->severity]);
    escape_visible(text, group->rule);
    text_puts(text, *group_owner(group) ? "] in " : "]");
    escape_visible(text, group_owner(group));
    text_puts(text, ", ");
    phrase_occurrences(text, group);
    text_puts(text, ", by ");
    escape_visible(text, group->suppressed_by);
    text_putc(text, '\n');
}

void phrase_unused_suppressions(struct text *text, const struct report *report)
{
    put_list(text, "Unused suppression", &report->unused_suppressions);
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

void phrase_device(struct text *text, const struct device_usage *device)
{
    escape_visible(text, device->position);
    text_puts(text, ", ");
    escape_visible(text, device->name);
}

struct time_label time_label(uint64_t time_ns)
{
    struct time_label label = {""};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)(time_ns / 1000000000)}, &parts))
        (void)strftime(label.chars, sizeof label.chars, "%FT%TZ", &parts);
    return label;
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
