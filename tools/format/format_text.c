#include "format/format_text.h"

#include "analysis/cards.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "common/base/escape.h"
#include "format/clue_lines.h"
#include "format/facts.h"
#include "format/peaks.h"
#include "format/phrases.h"

#include <string.h>

enum {
    PAIRS_SHOWN = 40,
    GROUPS_SUMMARISED = 5
};

bool format_in_colour;

enum tone { /* the first three are the severities */
    TONE_GOOD = SEVERITY_COUNT,
    TONE_STRONG,
    TONE_PLAIN
};

static const char *colour(unsigned tone)
{
    static const char *const codes[] = {"\033[1;36m", "\033[1;33m", "\033[1;31m",
                                        "\033[1;32m", "\033[1m",    "\033[0m"};
    return format_in_colour ? codes[tone] : "";
}

static unsigned tone_of(struct verdict verdict)
{
    if (verdict.status != STATUS_CLEAN)
        return SEVERITY_ERROR;
    return verdict.kind == VERDICT_CLEAN ? TONE_GOOD : SEVERITY_WARNING;
}

/* The first line of a finding ends its heading. */
static void put_finding(struct text *out, const struct group *group, bool with_stacks)
{
    text_puts(out, group->suppressed_by ? "suppressed " : colour(group->severity));
    put_visible(out, "%s [%s]", severity_names[group->severity], group->rule);
    text_printf(out, "%s ", colour(TONE_PLAIN));
    phrase_occurrences(out, group);
    SCRATCH_TEXT(lines);
    phrase_explanation(&lines, group);
    if (with_stacks)
        phrase_stacks(&lines, group);
    const size_t length = strcspn(lines.data, "\n");
    text_printf(out, ": %.*s\n", (int)length, lines.data);
    put_indented(out, "  ", lines.data + length + 1);
}

static void put_pair(struct text *out, const struct pair *pair)
{
    text_printf(out, "%-26s %15" PRIu64 " %10s %15s %8" PRIu64 "  %s", call_names[pair->call],
                pair->size, pair->page_size ? SHORT_SIZE(pair->page_size) : "-",
                pair->sent_size != pair->size ? LABEL("%" PRIu64, pair->sent_size) : "-",
                pair->count, pair->succeeded ? "" : colour(SEVERITY_ERROR));
    escape_visible(out, pair->succeeded ? "ok" : pair->result);
    text_printf(out, "%s\n", pair->succeeded ? "" : colour(TONE_PLAIN));
}

void format_text(struct text *out, const struct report *report)
{
    for (size_t i = 0; i < report->group_count + report->suppressed_count; i++) {
        put_finding(out, report->groups[i], true);
        text_putc(out, '\n');
    }
    clue_lines_put(out, report);
    peaks_put(out, report, SITES_AT_PEAK);
    facts_put(out, report, fact_as_line);
    if (report->pair_map.count)
        text_printf(out, "\n%s%-26s %15s %10s %15s %8s  %s%s\n", colour(TONE_STRONG), "call",
                    "size", "page size", "sent size", "count", "result", colour(TONE_PLAIN));
    const uint64_t hidden = put_pair_rows(out, report, PAIRS_SHOWN, put_pair);
    if (hidden)
        text_printf(out, "and %" PRIu64 " calls with other sizes; --format json lists more\n",
                    hidden);

    text_puts(out, out->length ? "\n" : "");
    phrase_unused_suppressions(out, report);
    phrase_caveats(out, report);
    text_printf(out, "%szealign: ", colour(tone_of(report->verdict)));
    phrase_verdict(out, report);
    text_printf(out, "%s\n", colour(TONE_PLAIN));
    phrase_reasons(out, report);
}

/* It stands alone, since a test runner may have swallowed what the library itself printed. */
void format_summary(struct text *out, const struct report *report)
{
    text_puts(out, "zealign: ");
    if (report->process_count == 1 && report->processes[0].has_rank)
        text_printf(out, "rank %" PRIu64 ": ", report->processes[0].rank);
    phrase_verdict(out, report);
    if (report->usage.totals.rewritten_calls)
        text_printf(out, "; the fix rewrote %" PRIu64, report->usage.totals.rewritten_calls);
    text_puts(out, report->drivers.count ? "; driver " : "");
    phrase_drivers(out, report);
    text_putc(out, '\n');

    SCRATCH_TEXT(body);
    const enum severity least = report_least_summarised(report);
    for (size_t i = 0; i < report->group_count && report->groups[i]->severity >= least; i++) {
        if (i == GROUPS_SUMMARISED) {
            text_puts(&body, "and more: keep the logs with --log DIR, then `zealign report DIR`\n");
            break;
        }
        put_finding(&body, report->groups[i], false);
    }
    for (size_t i = 0; i < min_u64(report->suppressed_count, GROUPS_SUMMARISED); i++)
        phrase_suppressed(&body, report->suppressed[i]);
    phrase_unused_suppressions(&body, report);
    phrase_caveats(&body, report);
    put_indented(out, "  ", body.data);
}
