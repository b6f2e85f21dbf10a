/* The report for a terminal, and the shorter summary with which `zealign run` ends. */
#include "format/formats.h"

enum {
    PAIRS_SHOWN = 40,
    GROUPS_SUMMARISED = 5
};

struct palette {
    const char *severity[SEVERITY_COUNT];
    const char *good, *strong, *plain;
};

static const struct palette no_colour = {{"", "", ""}, "", "", ""};
static const struct palette colour = {{[SEVERITY_NOTE] = "\033[1;36m",
                                       [SEVERITY_WARNING] = "\033[1;33m",
                                       [SEVERITY_ERROR] = "\033[1;31m"},
                                      "\033[1;32m",
                                      "\033[1m",
                                      "\033[0m"};

static void put_heading(struct text *out, const struct group *group, const struct palette *palette)
{
    text_printf(out, "%s%s [",
                group->suppressed_by ? "suppressed " : palette->severity[group->severity],
                severity_names[group->severity]);
    escape_visible(out, group->rule);
    text_printf(out, "]%s ", palette->plain);
    phrase_occurrences(out, group);
}

/* The first line of a finding ends its heading. */
static void put_under_heading(struct text *out, const char *lines)
{
    const size_t length = strcspn(lines, "\n");
    text_printf(out, ": %.*s\n", (int)length, lines);
    put_indented(out, "  ", lines + length + (lines[length] != '\0'));
}

static void put_pairs(struct text *out, const struct report *report, const struct palette *palette)
{
    if (!report->pair_count)
        return;
    text_printf(out, "\n%s%-26s %15s %10s %15s %8s  %s%s\n", palette->strong, "call", "size",
                "page size", "sent size", "count", "result", palette->plain);
    const uint64_t hidden = pairs_calls_not_shown(report, PAIRS_SHOWN);
    for (size_t i = 0; i < report->pair_count; i++) {
        const struct pair *pair = report->pairs[i];
        if (!pairs_shows(report, i, PAIRS_SHOWN))
            continue;
        text_printf(out, "%-26s %15" PRIu64 " %10s ", call_names[pair->call], pair->size,
                    pair->page_size ? SHORT_SIZE(pair->page_size) : "-");
        if (pair->sent_size != pair->size)
            text_printf(out, "%15" PRIu64, pair->sent_size);
        else
            text_printf(out, "%15s", "-");
        text_printf(out, " %8" PRIu64 "  %s", pair->count,
                    pair->succeeded ? "" : palette->severity[SEVERITY_ERROR]);
        escape_visible(out, pair->succeeded ? "ok" : pair->result);
        text_printf(out, "%s\n", pair->succeeded ? "" : palette->plain);
    }
    if (hidden)
        text_printf(out, "and %" PRIu64 " calls with other sizes; --format json lists more\n",
                    hidden);
}

static void put_report(struct text *out, const struct report *report, const struct palette *palette)
{
    struct text block = text_growing();
    for (size_t i = 0; i < report->group_count + report->suppressed_count; i++) {
        put_heading(out, report->groups[i], palette);
        text_cut(&block, 0);
        phrase_explanation(&block, report->groups[i]);
        phrase_stacks(&block, report->groups[i]);
        put_under_heading(out, block.data);
        text_putc(out, '\n');
    }
    free(block.data);
    facts_put(out, report, fact_as_line);
    put_pairs(out, report, palette);

    const enum status status = report_status(report);
    text_puts(out, out->length ? "\n" : "");
    phrase_unused_suppressions(out, report);
    phrase_caveats(out, report);
    text_printf(
        out, "%szealign: ",
        report_is_clean(report)
            ? palette->good
            : palette->severity[status == STATUS_CLEAN ? SEVERITY_WARNING : SEVERITY_ERROR]);
    phrase_verdict(out, report);
    text_printf(out, "%s\n", palette->plain);
    if (status == STATUS_NO_CALLS)
        phrase_why_no_calls(out);
}

void format_text(struct text *out, const struct report *report)
{
    put_report(out, report, &no_colour);
}

void format_colour_text(struct text *out, const struct report *report)
{
    put_report(out, report, &colour);
}

/* Stands alone, since a test runner may have swallowed what the library itself printed. */
static void summarise_group(struct text *out, const struct group *group)
{
    put_heading(out, group, &no_colour);
    struct text explanation = text_growing();
    phrase_explanation(&explanation, group);
    put_under_heading(out, explanation.data);
    free(explanation.data);
}

void format_summary(struct text *out, const struct report *report)
{
    text_puts(out, "zealign: ");
    if (report->process_count == 1 && report->processes[0].has_rank)
        text_printf(out, "rank %" PRIu64 ": ", report->processes[0].rank);
    phrase_verdict(out, report);
    if (report->usage.rewritten_calls)
        text_printf(out, "; the fix rewrote %" PRIu64, report->usage.rewritten_calls);
    text_puts(out, report->drivers.count ? "; driver " : "");
    phrase_drivers(out, report);
    text_putc(out, '\n');

    struct text body = text_growing();
    const enum severity least = report->fail_on == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING;
    for (size_t i = 0;
         i < report->group_count && severity_reaches(report->groups[i]->severity, least); i++) {
        if (i == GROUPS_SUMMARISED) {
            text_puts(&body, "and more: keep the logs with --log DIR, then `zealign report DIR`\n");
            break;
        }
        summarise_group(&body, report->groups[i]);
    }
    for (size_t i = 0; i < min_u64(report->suppressed_count, GROUPS_SUMMARISED); i++)
        phrase_suppressed(&body, report->suppressed[i]);
    phrase_unused_suppressions(&body, report);
    phrase_caveats(&body, report);
    put_indented(out, "  ", body.data);
    free(body.data);
}
