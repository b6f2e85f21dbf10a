#include "cli/cli.h"
#include "report/formats.h"
#include "report/inputs.h"
#include "report/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FORMAT,
    OUTPUT,
    FAIL_ON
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
    static const char *const names[] = {"text", "json", "junit", "github", "html"};
    static formatter *const formatters[] = {format_text, format_json, format_junit, format_github,
                                            format_html};
    formatter *format =
        formatters[name ? options_choose("format", name, names, COUNT_OF(names)) : 0];
    return format == format_text && !to_file && wants_colour() ? format_colour_text : format;
}

static int report(const struct arguments *arguments)
{
    const char *output = arguments->values[OUTPUT];
    if (output && strcmp(output, "-") == 0)
        output = NULL;
    formatter *format = choose_format(arguments->values[FORMAT], output != NULL);
    struct report merged = {.fail_on = options_fail_on(arguments->values[FAIL_ON]),
                            .draws = format == format_html};
    if (!arguments->operands[0])
        give_up("report needs a log, a directory of logs, or - for standard input");

    struct inputs inputs = {.report = &merged, .shows_progress = isatty(STDERR_FILENO)};
    for (char **path = arguments->operands; *path && inputs_read(&inputs, *path);)
        path++;
    const bool would_overwrite = output && inputs_include(&inputs, output);
    const char *error = inputs_close(&inputs);
    if (error)
        give_up("%s", error);
    if (would_overwrite)
        give_up("%s is one of the logs; write the report elsewhere", output);

    report_conclude(&merged);
    symbols_resolve(&merged);
    struct text out = text_growing();
    format(&out, &merged);
    deliver(&out, output);
    const enum status status = report_status(&merged);
    report_free(&merged);
    return (int)status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Merge logs, and explain what they show",
    .operands = "LOG|DIR|-...",
    .options = {[FORMAT] = {"--format", NULL, OPTION_WITH_VALUE, "FORMAT",
                            "text (default), json, junit, github or html"},
                [OUTPUT] = {"--output", "-o", OPTION_WITH_VALUE, "FILE",
                            "write there, not to standard output"},
                [FAIL_ON] = FAIL_ON_OPTION},
    .details =
        "Exit status: 0 clean, 1 findings at or above --fail-on, 2 trouble, 3 saw no calls.\n",
    .run = report};
