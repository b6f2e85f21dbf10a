#include "cli/report_command.h"

#include "analysis/conclusion.h"
#include "analysis/ingest.h"
#include "analysis/report.h"
#include "analysis/shown.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/options.h"
#include "cli/report_file.h"
#include "cli/run_summary.h"
#include "format/format_github.h"
#include "format/format_html.h"
#include "format/format_json.h"
#include "format/format_junit.h"
#include "format/format_suppressions.h"
#include "format/format_text.h"
#include "log/inputs.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FORMAT,
    OUTPUT,
    SINCE,
    ARGUMENTS,
    FAIL_ON,
    MAX_MEMORY,
    SUPPRESS
};

typedef void formatter(struct text *out, const struct report *report);

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static formatter *choose_format(const char *name, bool to_file)
{
    static const char *const names[] = {"text", "json", "junit", "github", "html", "suppressions"};
    static formatter *const formatters[] = {format_text,   format_json, format_junit,
                                            format_github, format_html, format_suppressions};
    format_in_colour = !to_file && wants_colour();
    return formatters[name ? options_choose("format", name, names, COUNT_OF(names)) : 0];
}

static uint64_t time_from(const char *word)
{
    if (!word)
        return 0;
    char *unit;
    struct tm day = {.tm_isdst = -1};
    const char *after_date = strptime(word, "%Y-%m-%d", &day);
    const uint64_t count = strtoull(word, &unit, 10);
    const uint64_t seconds = strcmp(unit, "h") == 0 ? 3600 : strcmp(unit, "d") == 0 ? 24 * 3600 : 0;
    if (after_date && !*after_date && day.tm_year >= 70 && day.tm_year < 600)
        return (uint64_t)mktime(&day) * 1000000000;
    if (!seconds || *word < '0' || *word > '9')
        give_up("--since takes hours, days or a date, as in 12h, 7d or 2026-12-01; not '%s'", word);
    return subtract_to_zero((uint64_t)time(NULL), min_u64(count, UINT32_MAX) * seconds) *
           1000000000;
}

static bool shows_arguments(const struct arguments *arguments)
{
    int is_on = false;
    const char *given = getenv(settings[SETTING_ARGUMENTS].name);
    return arguments->values[ARGUMENTS] ||
           (given && setting_parse(SETTING_ARGUMENTS, given, &is_on) && is_on);
}

/* A job that cannot read the cluster's settings goes on without them, and only its user is told. */
static void check_cluster_settings(struct report *report)
{
    struct stat status;
    AUTO_FREE char *path = installation_find(SETTINGS_FILE);
    if (!path || stat(path, &status) != 0 || (status.st_mode & S_IROTH))
        return;
    AUTO_FREE char *gap = must_format(
        "other users cannot read %s, so their jobs are not in the audit; run chmod a+r on it",
        path);
    names_add(&report->gaps, gap);
}

static void write_report(const struct report *report, formatter *format, const char *output)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a limit is reported, and no draft is left */
    if (format == format_suppressions && report->lacks_addr2line)
        give_up("a baseline needs the names of functions, and addr2line is not installed (it comes "
                "with binutils)");
    if (format == format_suppressions && output) {
        report_file_add_to_baseline(output, report);
        return;
    }
    struct text out = text_growing();
    format(&out, report);
    if (output)
        report_file_replace(output, &out);
    else
        write_output(&out, NULL);
}

static int report(const struct arguments *arguments)
{
    const char *output = arguments->values[OUTPUT];
    if (output && strcmp(output, "-") == 0)
        output = NULL;
    formatter *format = choose_format(arguments->values[FORMAT], output != NULL);
    struct report merged = {.fail_on = options_fail_on(arguments->values[FAIL_ON]),
                            .max_memory = options_max_memory(arguments->values[MAX_MEMORY]),
                            .shows_arguments = shows_arguments(arguments),
                            .writes_baseline = format == format_suppressions,
                            .draws = format == format_html};
    if (!arguments->operands[0])
        give_up("report needs a log, a directory of logs, or - for standard input");

    for (size_t i = 0; output && i < arguments->suppressions.path_count; i++)
        report_file_refuse_input(output, arguments->suppressions.paths[i]);

    struct inputs inputs = {.sink = ingest_into(&merged),
                            .since_ns = time_from(arguments->values[SINCE])};
    const char *fault = NULL;
    for (char **path = arguments->operands; *path && !fault; path++)
        fault = inputs_read(&inputs, *path);
    const bool would_overwrite = output && inputs_include(&inputs, output);
    inputs_close(&inputs);
    if (fault)
        give_up("%s", fault);
    if (would_overwrite)
        give_up("%s is one of the logs; write the report elsewhere", output);

    if (inputs.read_a_drop_box)
        check_cluster_settings(&merged);
    report_conclude(&merged, &arguments->suppressions, SHOWN_ALL);
    write_report(&merged, format, output);
    /* A baseline has no line for the verdict. */
    const bool is_out_of_sight = output || !isatty(STDOUT_FILENO);
    if (merged.writes_baseline ? merged.verdict.status != STATUS_CLEAN || !merged.is_complete
                               : merged.verdict.kind == VERDICT_NOT_SHOWN && is_out_of_sight)
        complain_of_verdict(&merged);
    return (int)merged.verdict.status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Merge logs, and explain what they show",
    .operands = "LOG|DIR|-...",
    .options = {[FORMAT] = {"format", 0, required_argument, "FORMAT",
                            "text (default), json, junit, github, html or suppressions"},
                [OUTPUT] = {"output", 'o', required_argument, "FILE",
                            "write there, not to standard output"},
                [SINCE] = {"since", 0, required_argument, "WHEN",
                           "only processes that were alive since then: 12h, 7d or 2026-12-01"},
                [ARGUMENTS] = {"arguments", 0, no_argument, NULL,
                               "show whole command lines, where the logs have them"},
                [FAIL_ON] = FAIL_ON_OPTION,
                [MAX_MEMORY] = MAX_MEMORY_OPTION,
                [SUPPRESS] = SUPPRESS_OPTION},
    .details =
        "Exit status: 0 passed, 1 findings at or above --fail-on, 2 trouble or missing "
        "evidence,\n3 saw no calls. The findings that it writes to a baseline do not count.\n",
    .run = report};
