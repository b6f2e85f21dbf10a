#include "format/format_html.h"

#include "analysis/cards.h"
#include "analysis/pictures.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "common/base/escape.h"
#include "common/finding/site_names.h"
#include "format/card_chart.h"
#include "format/clue_lines.h"
#include "format/facts.h"
#include "format/peaks.h"
#include "format/phrases.h"
#include "format/svg.h"

#define PAIRS_SHOWN 200

static const char head[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
    "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
    "style-src 'unsafe-inline'\">\n<title>zealign report</title>\n<style>\n"
    ":root{color-scheme:light dark;--page:#fff;--ink:#1c2128;--faint:#59636e;--panel:#f4f6f8;"
    "--line:#cfd6dd;--map:#2f6fbd;--pad:#e8a020;--error:#c62828;--warning:#9a6700;--note:#2f6fbd;"
    "--clean:#1a7f37}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#14181d;--ink:#e4e8ec;--faint:#9aa5b1;"
    "--panel:#1e242b;--line:#3b4550;--map:#5b9ae6;--error:#f47067;--warning:#e3b341;"
    "--note:#5b9ae6;--clean:#56d364}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--page);"
    "max-width:960px;margin:2em auto;padding:0 1em;overflow-wrap:break-word}\n"
    "h1{font-size:1.4em;color:var(--tone)}h2{font-size:1.15em;margin:1.8em 0 .6em}"
    "h3{font-size:1em;margin:0;color:var(--tone)}h3 span{color:var(--faint);font-weight:400}\n"
    ".error{--tone:var(--error)}.warning{--tone:var(--warning)}.note{--tone:var(--note)}"
    ".clean{--tone:var(--clean)}.suppressed{--tone:var(--faint)}\n"
    "section{background:var(--panel);border-left:4px solid var(--tone);padding:.7em 1em;"
    "margin:.8em 0}\n"
    "pre{font:13px/1.45 ui-monospace,monospace;overflow-x:auto;margin:.5em "
    "0}.prose{white-space:pre-wrap;overflow-wrap:anywhere}"
    "summary{cursor:pointer;color:var(--faint)}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:.15em 1.4em .15em "
    "0;text-align:left;vertical-align:top;white-space:nowrap;border-bottom:1px solid var(--line)}"
    ".facts td{white-space:normal;overflow-wrap:anywhere}.wide{overflow-x:auto}"
    "@media(max-width:600px){.facts th,.facts td{display:block}.facts th{border:0}}"
    ".n{text-align:right}tr.error{color:var(--tone)}\n"
    /* A narrow screen starts at a picture's end, where the request falls short. */
    "section .wide{direction:rtl}svg{direction:ltr}"
    "figure{margin:1.2em 0}figcaption b{color:var(--tone)}"
    "small{display:block;color:var(--faint);white-space:nowrap;overflow:hidden;"
    "text-overflow:ellipsis}\n"
    "svg{display:block;width:100%;min-width:720px}text{font-size:12px;fill:var(--faint)}"
    ".key svg{display:inline;min-width:0;width:14px;height:12px;margin-right:.35em}"
    ".key span{margin-right:1.2em;white-space:nowrap;display:inline-block}\n"
    ".reserved{fill:var(--line)}.map{fill:var(--map)}rect.map{stroke:var(--page);stroke-width:.5}"
    ".padding{fill:var(--pad)}.spare{fill:var(--pad);opacity:.45}.refused{fill:var(--error)}"
    ".missing{fill:none;stroke:var(--error);stroke-dasharray:3 2}"
    ".legal{fill:var(--clean);fill-opacity:.2;stroke:var(--clean);stroke-dasharray:3 2}\n"
    ".site0{fill:#3d7dc9}.site1{fill:#e8a020}.site2{fill:#2a9d8f}.site3{fill:#9b6fd6}"
    ".site4{fill:#a5723f}.site5{fill:#8fb83f}.site6{fill:#9aa5b1}.rule{stroke:var(--line)}"
    "text.strong{fill:var(--ink)}text.alarm{fill:var(--error);font-weight:600}"
    ".sites{margin-top:.4em;width:100%}.sites td:last-child{white-space:normal;width:100%;"
    "overflow-wrap:anywhere}.sites th{color:var(--faint);font-weight:400}\n"
    ".limit{stroke:var(--ink);stroke-width:1.5;stroke-dasharray:6 3}"
    ".grid{stroke:var(--ink);opacity:.35}.axis{fill:none;stroke:var(--faint)}\n"
    "</style></head><body>\n";

/* Moves `words` to the page, escaped, between two pieces of markup. */
static void put_between(struct text *out, const char *before, struct text *words, const char *after)
{
    text_puts(out, before);
    put_markup(out, words->data);
    text_puts(out, after);
    text_cut(words, 0);
}

static void put_verdict(struct text *out, struct text *words, const struct report *report)
{
    text_printf(out, "<h1 class='%s'>",
                report->verdict.status != STATUS_CLEAN  ? "error"
                : report->verdict.kind == VERDICT_CLEAN ? "clean"
                                                        : "warning");
    phrase_verdict(words, report);
    put_between(out, "zealign: ", words, "</h1>\n");
    phrase_unused_suppressions(words, report);
    phrase_caveats(words, report);
    clue_lines_put(words, report);
    phrase_reasons(words, report);
    if (words->length)
        put_between(out, "<section class='warning'><pre class='prose'>", words,
                    "</pre></section>\n");
}

static void put_swatch(struct text *out, const char *kind)
{
    text_printf(out, "<svg><rect class='%s' width='14' height='12'/></svg>", kind);
}

static void put_key(struct text *out, bool is_drawn, const char *kind, const char *meaning)
{
    if (!is_drawn)
        return;
    text_puts(out, "<span>");
    put_swatch(out, kind);
    text_printf(out, "%s</span>", meaning);
}

static void put_picture(struct text *out, const struct picture *picture)
{
    bool has_padding = picture->sent_size > picture->size;
    for (size_t i = 0; i < picture->map_count; i++)
        has_padding |= picture->maps[i].sent_end > picture->maps[i].end;
    text_puts(out, "<figure><div class='wide'>");
    svg_reservation(out, picture);
    text_puts(out, "</div><figcaption class='key'>");
    put_key(out, true, "refused", "the request");
    put_key(out, picture->request.sent_end > picture->request.end, "missing",
            "what it lacks to pass");
    put_key(out, picture->legal.end, "legal", "where it would pass");
    put_key(out, picture->address, "reserved", "reserved");
    put_key(out, picture->map_count, "map", "mapped");
    put_key(out, has_padding, "padding", "padding added by the fix");
    text_puts(out, "</figcaption></figure>\n");
}

static void put_finding(struct text *out, struct text *words, const struct group *group)
{
    const char *severity = severity_names[group->severity];
    text_printf(out, "<section class='%s'><h3>%s%s ",
                group->suppressed_by ? "suppressed" : severity,
                group->suppressed_by ? "suppressed " : "", severity);
    escape_visible(words, group->rule);
    put_between(out, "[", words, "] ");
    phrase_occurrences(words, group);
    put_between(out, "<span>", words, "</span></h3>");
    phrase_explanation(words, group);
    /* The headline wraps. The rest is folded already, or is in columns. */
    const size_t length = strcspn(words->data, "\n");
    AUTO_FREE char *rest = must_copy(words->data + min_u64(length + 1, words->length));
    text_cut(words, length);
    put_between(out, "<pre class='prose'>", words, "</pre>");
    text_puts(words, rest);
    put_between(out, "<pre>", words, "</pre>");
    if (group->picture)
        put_picture(out, group->picture);
    phrase_stacks(words, group);
    if (words->length)
        put_between(out, "<details><summary>Stacks</summary><pre>", words, "</pre></details>");
    text_puts(out, "</section>\n");
}

static void put_fact(struct text *out, const char *label, const char *value)
{
    text_printf(out, "<tr><th>%s</th><td>", label);
    put_markup(out, value);
    text_puts(out, "</td></tr>\n");
}

static void put_sites(struct text *out, struct text *words, const struct card_chart *chart)
{
    if (!chart->site_count)
        return;
    text_puts(out, "<table class='sites key'><tr><th></th><th class='n'>Held</th>"
                   "<th class='n'>Objects</th><th>Site</th></tr>\n");
    for (size_t i = 0; i < chart->site_count; i++) {
        const struct site *site = &chart->sites[i];
        text_puts(out, "<tr><td>");
        put_swatch(out, LABEL("site%zu", i));
        text_printf(out, "</td><td class='n'>%s</td><td class='n'>%s</td>",
                    SHORT_SIZE(site->held.bytes),
                    site->held.count ? LABEL("%" PRIu64, site->held.count) : "");
        site_put(words, site);
        put_between(out, "<td>", words,
                    site->is_growing ? " <b>growing</b></td></tr>\n" : "</td></tr>\n");
    }
    if (chart->has_rest) {
        text_puts(out, "<tr><td>");
        put_swatch(out, LABEL("site%d", CHART_COLOURS - 1));
        text_puts(out, "</td><td></td><td></td><td>elsewhere</td></tr>\n");
    }
    text_puts(out, "</table>");
    text_puts(words, sites_note(chart->sites, chart->site_count));
    if (words->length)
        put_between(out, "<p>", words, "</p>");
}

static void put_card(struct text *out, struct text *words, const struct report *report,
                     const struct card_usage *card)
{
    struct card_chart chart;
    if (cards_is_trivial(card) || !card_chart_prepare(&chart, card->drawn))
        return;
    text_puts(words, "Peak of ");
    peaks_put_name(words, card->drawn);
    text_puts(words, ": ");
    peaks_put_amount(words, card);
    put_between(out, "<h2>", words, "</h2>");
    if (card->process_count > 1)
        text_printf(words, "One of its %" PRIu64 " processes: ", card->process_count);
    phrase_process(words, &report->processes[card->drawn_process]);
    put_between(out, "<small>", words, "</small><figure><div class='wide'>");
    card_chart_put_svg(out, &chart);
    text_puts(out, "</div>");
    put_sites(out, words, &chart);
    text_puts(out, "</figure>\n");
}

static void put_cards(struct text *out, struct text *words, const struct report *report)
{
    const size_t shown = min_u64(report->card_count, MOST_CARDS_IN_DETAIL);
    for (size_t i = 0; i < shown; i++)
        if (report->cards[i]->drawn->failure.group)
            put_card(out, words, report, report->cards[i]);
    for (size_t i = 0; i < shown; i++)
        if (!report->cards[i]->drawn->failure.group)
            put_card(out, words, report, report->cards[i]);
    if (report->card_count > shown)
        text_printf(words, "%s not drawn. ", COUNTED(report->card_count - shown, "more card"));
    peaks_put_merged(words, report);
    if (words->length)
        put_between(out, "<p>", words, "</p>\n");
}

static void put_timelines(struct text *out, struct text *words, const struct report *report)
{
    if (report->timelines[0])
        text_printf(out, "<h2>Virtual memory over time%s</h2>\n",
                    report->process_count > MOST_TIMELINES
                        ? ", in the failed and the largest processes"
                        : "");
    for (size_t i = 0; i < MOST_TIMELINES && report->timelines[i]; i++) {
        phrase_process(words, &report->processes[report->timelines[i]->process]);
        put_between(out, "<figure><figcaption><small>", words,
                    "</small></figcaption><div class='wide'>");
        svg_timeline(out, report->timelines[i]);
        text_puts(out, "</div></figure>\n");
    }
}

static void put_pair(struct text *out, const struct pair *pair)
{
    SCRATCH_TEXT(result);
    text_printf(out,
                "<tr%s><td>%s</td><td class='n'>%" PRIu64 "</td><td class='n'>%s</td>"
                "<td class='n'>%s</td><td class='n'>%" PRIu64 "</td>",
                pair->succeeded ? "" : " class='error'", call_names[pair->call], pair->size,
                pair->page_size ? SHORT_SIZE(pair->page_size) : "",
                pair->sent_size != pair->size ? LABEL("%" PRIu64, pair->sent_size) : "",
                pair->count);
    escape_visible(&result, pair->succeeded ? "ok" : pair->result);
    put_between(out, "<td>", &result, "</td></tr>\n");
}

static void put_pairs(struct text *out, const struct report *report)
{
    text_puts(out, "<h2>Sizes and page sizes</h2><div class='wide'><table>\n<tr><th>Call</th>"
                   "<th class='n'>Size</th><th class='n'>Page size</th><th class='n'>Sent size</th>"
                   "<th class='n'>Count</th><th>Result</th></tr>\n");
    const uint64_t hidden = put_pair_rows(out, report, PAIRS_SHOWN, put_pair);
    text_puts(out, "</table></div>\n");
    if (hidden)
        text_printf(out, "<p>And %" PRIu64 " calls with other sizes.</p>\n", hidden);
}

void format_html(struct text *out, const struct report *report)
{
    SCRATCH_TEXT(words);
    text_puts(out, head);
    put_verdict(out, &words, report);
    for (size_t i = 0; i < report->group_count + report->suppressed_count; i++)
        put_finding(out, &words, report->groups[i]);
    put_cards(out, &words, report);
    put_timelines(out, &words, report);
    facts_put(&words, report, put_fact);
    if (words.length)
        text_printf(out, "<h2>Memory and versions</h2><table class='facts'>\n%s</table>\n",
                    words.data);
    if (report->pair_map.count)
        put_pairs(out, report);
    text_puts(out, "<p><small>zealign " ZEALIGN_VERSION "</small></p></body></html>\n");
}
