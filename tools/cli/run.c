#include "cli/child.h"
#include "cli/cli.h"
#include "cli/installation.h"
#include "cli/run_summary.h"
#include "cli/scratch.h"
#include "contract/version.h"
#include "util/log_path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIX,
    LOG,
    SIM,
    CHECK,
    FAIL_ON
};

static struct setting_values values;

static void set(enum setting_id id, const char *value)
{
    struct text kept = text_over(values.of[id], sizeof values.of[id]);
    text_puts(&kept, value);
    if (kept.truncated)
        give_up("the value for %s is too long", settings[id].name);
}

/* Sets a variable to its old value and `addition`, in that order unless `goes_first`. */
static void add_to_variable(const char *name, const char *addition, bool goes_first)
{
    const char *old = getenv(name);
    char *joined =
        old && *old ? must_format("%s:%s", goes_first ? addition : old, goes_first ? old : addition)
                    : must_copy(addition);
    setenv(name, joined, 1);
    free(joined);
}

static void put_literally(struct text *pattern, const char *path)
{
    for (; *path; path++)
        text_printf(pattern, "%s%c", *path == '%' ? "%" : "", *path);
}

/* Absolute, so that children which change directory log to the same place. */
static void set_log(const char *path, bool is_directory)
{
    struct text pattern = text_growing();
    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (here) {
        put_literally(&pattern, here);
        text_putc(&pattern, '/');
    }
    if (is_directory)
        put_literally(&pattern, path);
    text_puts(&pattern, is_directory ? "/" : path);
    set(SETTING_LOG, pattern.data);
    free(pattern.data);
    free(here);
}

/* Found out before a long run, not after it. */
static void make_writable_directory(const char *wanted)
{
    char *path = must_format("%s/", wanted);
    const int error = log_path_make_directories(path);
    if (access(path, W_OK | X_OK) != 0)
        give_up("cannot write logs to %s: %s", wanted, strerror(error ? error : errno));
    free(path);
}

static void choose_settings(const struct arguments *arguments, const char *library)
{
    const char *const *given = arguments->values;
    struct text warnings = text_growing();
    settings_load(&values, library, &warnings);
    (void)fputs(warnings.data, stderr);
    free(warnings.data);

    if (given[FIX])
        set(SETTING_FIX, options_setting("--fix", SETTING_FIX, *given[FIX] ? given[FIX] : "auto"));
    if (given[SIM] && *given[SIM])
        set(SETTING_SIM, options_setting("--sim", SETTING_SIM, given[SIM]));
    if (given[LOG])
        make_writable_directory(given[LOG]);
    if (given[LOG] || values.of[SETTING_LOG][0])
        set_log(given[LOG] ? given[LOG] : values.of[SETTING_LOG], given[LOG] != NULL);
}

static void link_simulator(void)
{
    char *simulator = installation_library(SIMULATOR_FILE);
    char *link = scratch_link(simulator, SIMULATOR_FILE);
    set(SETTING_SIM_DRIVER, link);
    setenv(ALT_DRIVERS_VARIABLE, link, 1);
    free(link);
    free(simulator);
}

static void prepare_environment(const struct arguments *arguments)
{
    char *library = installation_library(LIBRARY_FILE);
    choose_settings(arguments, library);
    char *index = must_format("%s/index", scratch_create());
    make_writable_directory(index);
    set(SETTING_INDEX, index);
    if (!values.of[SETTING_LOG][0])
        set_log(index, true);
    if (arguments->values[SIM])
        link_simulator();

    scratch_write_settings(&values);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (values.of[id][0])
            setenv(settings[id].name, values.of[id], 1);
    /* Last, since a sanitizer's runtime wants to be first. For a program with default options of
     * its own, the library cannot tell ASan that it may follow us; the user's options still win. */
    char *link = scratch_link(library, LIBRARY_FILE);
    add_to_variable("LD_PRELOAD", link, false);
    add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    free(link);
    free(index);
    free(library);
}

static int explain_failure_to_start(const struct arguments *arguments, int error)
{
    const char *program = arguments->operands[0];
    int choice;
    complain("cannot run %s: %s", program, strerror(error));
    if (arguments->values[FIX] && setting_parse(SETTING_FIX, program, &choice))
        complain("did you mean --fix=%s?", program);
    if (arguments->values[SIM] && setting_parse(SETTING_SIM, program, &choice))
        complain("did you mean --sim=%s?", program);
    return error == ENOENT ? 127 : 126; /* as a shell would */
}

static int run(const struct arguments *arguments)
{
    const enum severity fail_on = options_fail_on(arguments->values[FAIL_ON]);
    if (!arguments->operands[0])
        give_up("run needs a command, as in `zealign run -- ./app`");
    prepare_environment(arguments);
    const int wait_status = child_run(arguments->operands);
    if (wait_status < 0)
        return explain_failure_to_start(arguments, errno);

    unsetenv("LD_PRELOAD"); /* addr2line is not part of the run */
    const enum status status =
        run_summarise(values.of[SETTING_INDEX], arguments->operands[0], fail_on);
    scratch_remove();
    if (wait_status == 0 && (arguments->values[CHECK] || arguments->values[FAIL_ON]))
        return (int)status;
    child_imitate(wait_status);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a command with the library preloaded, and sum up",
    .operands = "[--] COMMAND...",
    .first_operand_ends_options = true,
    .options = {[FIX] = {"--fix", NULL, OPTION_OPTIONAL_VALUE, "MODE",
                         "rewrite sizes: auto (default), query, grow or off"},
                [LOG] = {"--log", NULL, OPTION_WITH_VALUE, "DIR",
                         "keep a log of each process there, for `zealign report`"},
                [SIM] = SIM_OPTION,
                [CHECK] = {"--check", NULL, OPTION_FLAG, NULL,
                           "if the command succeeds, end with the report's status"},
                [FAIL_ON] = FAIL_ON_OPTION},
    .details =
        "It ends as the command did, by status or by signal. With --check or --fail-on, a\n"
        "command that succeeded gives: 0 clean, 1 findings, 2 trouble, 3 saw no calls.\n"
        "Under MPI, put it after the launcher: mpiexec -n 8 zealign run --log DIR -- ./app\n",
    .run = run};
