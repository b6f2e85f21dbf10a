#include "format/phrases.h"

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "common/base/escape.h"
#include "common/driver/releases.h"
#include "common/finding/frame_names.h"

#include <string.h>
#include <time.h>

enum {
    NAMES_SHOWN = 10,
    RANK_RUNS_SHOWN = 8
};

static const char why_no_calls[] =
    "That is not a pass. It may be that:\n"
    "- the program allocated no memory through Level Zero;\n"
    "- there is no Intel GPU: `zealign probe` shows that, and --sim simulates one;\n"
    "- SYCL chose another back end: try ONEAPI_DEVICE_SELECTOR='level_zero:*';\n"
    "- the program is static or setuid, or something cleared LD_PRELOAD on the way;\n"
    "- deep binding (UR_ADAPTERS_DEEP_BIND, RTLD_DEEPBIND) takes calls past zealign.\n";

struct label count_label(uint64_t count, const char *noun)
{
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return label_of("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : ending);
}

static void put_tallies(struct text *text, const struct report *report, const char *separator)
{
    static const enum severity shown[] = {SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const size_t count = report->standing[shown[i]];
        if (count) {
            text_printf(text, "%s%s", separator, COUNTED(count, severity_names[shown[i]]));
            separator = ", ";
        }
    }
    if (report->suppressed_count)
        text_printf(text, "%s%s", separator,
                    COUNTED(report->suppressed_count, "suppressed finding"));
}

static const char *headline_of_pass(const struct report *report)
{
    if (report->writes_baseline)
        return report->is_complete ? "wrote the baseline"
                                   : "wrote the baseline from an incomplete log";
    if (report->has_failed_command)
        return report->needed_fix ? "the command failed, even with the fix"
                                  : "no errors, but the command failed";
    if (report->has_failed_process)
        return report->needed_fix ? "a process failed, even with the fix"
                                  : "no errors, but a process failed";
    if (report->needed_fix)
        return report->is_complete ? "passes only with the fix"
                                   : "passes only with the fix in an incomplete log";
    return report->is_complete ? "no errors" : "no errors in an incomplete log";
}

static const char *headline(const struct report *report)
{
    switch (report->verdict.kind) {
    case VERDICT_NOT_SHOWN:
        break;
    case VERDICT_FINDINGS:
        return report->is_complete ? "findings" : "findings in an incomplete log";
    case VERDICT_NEEDS_FIX:
        return "needs the fix";
    case VERDICT_NO_CALLS:
        return "saw no calls, so nothing was checked";
    case VERDICT_NO_ERRORS:
        return headline_of_pass(report);
    case VERDICT_CLEAN:
        return "clean";
    }
    return "no verdict: evidence is missing";
}

void phrase_verdict(struct text *text, const struct report *report)
{
    text_puts(text, headline(report));
    put_tallies(text, report, report->verdict.kind == VERDICT_FINDINGS ? ": " : ", with ");
    if (report->verdict.kind != VERDICT_NO_CALLS)
        text_printf(text, "; %s%s in %s", report->may_have_more_calls ? "at least " : "",
                    report->calls || !report->allocations ? COUNTED(report->calls, "call")
                                                          : "no calls to virtual memory",
                    COUNTED(report->process_count, "process"));
    if (report->allocations)
        text_printf(text, "; %s watched", COUNTED(report->allocations, "ordinary allocation"));
    if (report->skipped_kernels)
        text_printf(text, "; the simulator skipped %s", COUNTED(report->skipped_kernels, "kernel"));
    if (report->doubtful_kernels)
        text_printf(text, "; %s may have run wrongly", COUNTED(report->doubtful_kernels, "kernel"));
}

void phrase_reasons(struct text *text, const struct report *report)
{
    if (report->verdict.kind == VERDICT_NO_CALLS)
        text_puts(text, why_no_calls);
    if (!report->needed_forbidden_fix.total)
        return;
    text_puts(text, "Needs the fix: ");
    phrase_names(text, &report->needed_forbidden_fix, ", ");
    text_puts(text, "\n  The fix got a call through that the driver refuses, and --check was given "
                    "without --fix.\n"
                    "  Add --fix=off to see the finding, or --fix to accept the fix.\n");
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
    static const char unknown[] = " [unknown to zealign, so the faults of " NEWEST_KNOWN_NAME
                                  " are only looked for or warned of]";
    for (size_t i = 0; i < report->drivers.count; i++) {
        const uint32_t version = driver_version_from(report->drivers.items[i]);
        text_printf(text, "%s%s%s", i ? ", " : "", driver_name(driver_build(version)).chars,
                    driver_for(version)->is_known ? "" : unknown);
    }
}

void phrase_occurrences(struct text *text, const struct group *group)
{
    const struct place *at = &group->at;
    text_puts(text, at->count == 1 ? "once" : COUNTED(at->count, "time"));
    if (at->processes > at->rank_count && at->processes > 1)
        text_printf(text, " in %s", COUNTED(at->processes, "process"));
    for (size_t i = 0, runs = 0, last; i < at->rank_count; i = last + 1) {
        if (runs++ == RANK_RUNS_SHOWN) {
            text_printf(text, " and %zu more", at->rank_count - i);
            return;
        }
        last = i;
        while (last + 1 < at->rank_count && at->ranks[last + 1] == at->ranks[last] + 1)
            last++;
        text_puts(text, i ? "," : at->rank_count > 1 ? ", ranks " : ", rank ");
        text_decimal(text, at->ranks[i]);
        if (last > i)
            text_printf(text, "-%" PRIu64, at->ranks[last]);
    }
}

void phrase_explanation(struct text *text, const struct group *group)
{
    AUTO_FREE char *message = must_copy(group->message);
    for (char *rest = message; rest;)
        put_visible(text, "%s\n", strsep(&rest, "\n"));
    for (size_t i = 1; i < group->size_count; i++)
        text_printf(text, "%s%" PRIu64 "%s", i == 1 ? "Other sizes here include " : "",
                    group->sizes[i], i + 1 < group->size_count ? ", " : ".\n");
    if (*place_owner(&group->at))
        put_visible(text, "Owner:    %s%s\n", place_owner(&group->at),
                    frame_is_runtime(frames_owner(&group->at.stack)) ? ", the runtime itself" : "");
    put_list(text, "Test", &group->tests);
    put_list(text, "Command", &group->at.commands);
    if (group->later_run_ns)
        text_printf(text, "Last seen at %s. A later run of its program, at %s, did not meet it.\n",
                    TIME_LABEL(group->last_ns), TIME_LABEL(group->later_run_ns));
    if (group->suppressed_by)
        put_visible(text, "Suppressed by %s\n", group->suppressed_by);
}

static void put_stack(struct text *text, const char *title, const struct frames *frames)
{
    if (frames->count)
        text_printf(text, "%s:\n", title);
    for (size_t i = 0; i < frames->count; i++) {
        if (frames_folds(frames, &frames->items[i]) && !frame_is_script(&frames->items[i]))
            continue;
        text_puts(text, "  ");
        frame_put(text, &frames->items[i]);
        text_putc(text, '\n');
    }
}

void phrase_stacks(struct text *text, const struct group *group)
{
    put_stack(text, "Stack", &group->at.stack);
    put_stack(text, finding_second_stack_title(&group->finding), &group->query_stack);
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
    if (count)
        text_printf(text, "Incomplete: %s %s\n", COUNTED(count, noun), remark);
}

static void put_sentences(struct text *text, const char *label, const struct names *sentences)
{
    const size_t shown = min_u64(sentences->count, NAMES_SHOWN);
    for (size_t i = 0; i < shown; i++)
        put_visible(text, "%s: %s\n", label, sentences->items[i]);
    if (sentences->total > shown)
        text_printf(text, "%s: and %" PRIu64 " more\n", label, sentences->total - shown);
}

void phrase_caveats(struct text *text, const struct report *report)
{
    put_sentences(text, "Skipped kernel", &report->kernel_lines.skipped);
    put_sentences(text, "Doubtful kernel", &report->kernel_lines.doubtful);
    put_sentences(text, "Waived kernel", &report->kernel_lines.waived);
    put_sentences(text, "Note", &report->sink.counts.remarks);
    put_sentences(text, "Incomplete", &report->sink.counts.unread);
    put_sentences(text, "Incomplete", &report->gaps);
    put_gap(text, report->lost_records, "record", "lost, which may hide findings");
    put_gap(text, report->sink.counts.damaged_records, "damaged record",
            "skipped, which may hide findings");
    put_gap(text, report->sink.counts.empty_logs, "empty log", "(a full disk?)");
    put_gap(text, report->absent_processes, "process",
            "of the same run whose log is missing or cut short");
    put_gap(text, report->without_start, "process", "with no start record");
    put_gap(text, report->without_end, "process",
            "with no end record (still running, killed, ended by _exit or exec, or cut off)");
}

void phrase_suppressed(struct text *text, const struct group *group)
{
    const char *owner = place_owner(&group->at);
    put_visible(text, "suppressed %s [%s]%s%s, ", severity_names[group->severity], group->rule,
                *owner ? " in " : "", owner);
    phrase_occurrences(text, group);
    put_visible(text, ", by %s\n", group->suppressed_by);
}

void phrase_unused_suppressions(struct text *text, const struct report *report)
{
    put_list(text, "Unused suppression", &report->unused_suppressions);
}

void phrase_process(struct text *text, const struct process_summary *process)
{
    if (process->has_rank)
        text_printf(text, "rank %" PRIu64 ", ", process->rank);
    put_visible(text, "pid %" PRIu64 "%s%s%s%s", process->pid, *process->host ? " on " : "",
                process->host, *process->command ? ": " : "", process->command);
}

struct label time_label(uint64_t time_ns)
{
    struct label label = {""};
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

uint64_t put_pair_rows(struct text *text, const struct report *report, size_t limit,
                       pair_writer *write)
{
    const size_t count = report->pair_map.count;
    uint64_t left_out = report->calls_past_pairs;
    for (size_t i = 0; i < count; i++) {
        if (!report->pairs[i]->succeeded || i < limit / 2 || count - i <= limit / 2)
            write(text, report->pairs[i]);
        else
            left_out += report->pairs[i]->count;
    }
    return left_out;
}
