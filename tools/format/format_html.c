#include "format/format_html.h"

#include "analysis/devices.h"
#include "analysis/pictures.h"
#include "analysis/place.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "common/base/escape.h"
#include "format/facts.h"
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
    "pre{font:13px/1.45 ui-monospace,monospace;white-space:pre-wrap;margin:.5em 0}"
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
    ".holder1{fill:#2f6fbd}.holder2{fill:#e8a020}.holder3{fill:#2a9d8f}.holder4{fill:#9b5de5}"
    ".holder5{fill:#b5651d}.holder6{fill:#7cb342}.holder7{fill:var(--line)}\n"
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
    const enum status status = report->status;
    text_printf(out, "<h1 class='%s'>",
                status != STATUS_CLEAN ? "error"
                : report->is_clean     ? "clean"
                                       : "warning");
    phrase_verdict(words, report);
    put_between(out, "zealign: ", words, "</h1>\n");
    phrase_unused_suppressions(words, report);
    phrase_caveats(words, report);
    text_puts(words, status == STATUS_NO_CALLS ? why_no_calls : "");
    if (words->length)
        put_between(out, "<section class='warning'><pre>", words, "</pre></section>\n");
}

static void put_picture(struct text *out, const struct picture *picture)
{
    static const char *const keys[][2] = {{"refused", "the request"},
                                          {"missing", "what it lacks to pass"},
                                          {"reserved", "reserved"},
                                          {"map", "mapped"},
                                          {"padding", "padding added by the fix"}};
    text_puts(out, "<figure><div class='wide'>");
    svg_reservation(out, picture);
    text_puts(out, "</div><figcaption class='key'>");
    for (size_t i = 0; i < (picture->address ? COUNT_OF(keys) : 2); i++)
        text_printf(out, "<span><svg><rect class='%s' width='14' height='12'/></svg>%s</span>",
                    keys[i][0], keys[i][1]);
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

static void put_devices(struct text *out, struct text *words, const struct process_summary *process)
{
    phrase_process(words, process);
    put_between(out, "<h2>Each card's memory, by holder</h2><small>", words, "</small>\n");
    for (const struct device_usage *device = process->devices;
         device < process->devices + process->device_count; device++) {
        const struct holder *holders = device->last.holders;
        put_visible(words, "%s, %s", device->position, device->name);
        put_between(out, "<figure>Card ", words, "<div class='wide'>");
        svg_device(out, device);
        text_puts(out, "</div><figcaption class='key'>");
        for (size_t i = 0; i <= COUNT_OF(device->last.holders); i++) {
            const char *module =
                i < COUNT_OF(device->last.holders) ? holders[i].module : "others, or not known";
            if (!module)
                continue;
            text_printf(out, "<span><svg><rect class='holder%zu' width='14' height='12'/></svg>",
                        i + 1);
            escape_visible(words, module);
            put_between(out, "", words, "</span>");
        }
        text_puts(out, "</figcaption></figure>\n");
    }
}

static void put_timelines(struct text *out, struct text *words, const struct report *report)
{
    if (report->timelines[0])
        text_printf(out, "<h2>Virtual memory over time%s</h2>\n",
                    report->process_count > MOST_TIMELINES ? ", in the largest processes" : "");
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
    if (report->first_to_fail)
        put_devices(out, &words, &report->processes[report->first_to_fail - 1]);
    if (report->fullest && report->fullest != report->first_to_fail)
        put_devices(out, &words, &report->processes[report->fullest - 1]);
    put_timelines(out, &words, report);
    text_puts(out, "<h2>Memory and versions</h2><table class='facts'>\n");
    facts_put(out, report, put_fact);
    text_puts(out, "</table>\n");
    if (report->pair_map.count)
        put_pairs(out, report);
    text_puts(out, "<p><small>zealign " ZEALIGN_VERSION "</small></p></body></html>\n");
}
