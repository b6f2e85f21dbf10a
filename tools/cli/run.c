#include "cli/run.h"

#include "analysis/outcome.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "cli/child.h"
#include "cli/command.h"
#include "cli/environment.h"
#include "cli/lifetimes.h"
#include "cli/options.h"
#include "cli/run_summary.h"
#include "cli/scratch.h"
#include "cli/survivors.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <sys/wait.h>

enum {
    FIX,
    LOG,
    SIM,
    ARGUMENTS,
    CHECK,
    FAIL_ON,
    MAX_MEMORY,
    SUPPRESS
};

static void choose_settings(const struct arguments *arguments)
{
    const char *const *given = arguments->values;
    environment_load();

    if (given[FIX])
        environment_set(SETTING_FIX,
                        options_setting("--fix", SETTING_FIX,
                                        *given[FIX] ? given[FIX] : fix_mode_name(FIX_FIT)));
    else if (settings_is_on(&chosen, SETTING_FIX))
        complain(
            "ZEALIGN_FIX=%s is on, as zealign.conf or your environment has set it; add --fix=off "
            "to see what fails without it",
            chosen.of[SETTING_FIX]);
    if (given[SIM] && *given[SIM])
        environment_set(SETTING_SIM, options_setting("--sim", SETTING_SIM, given[SIM]));
    if (given[ARGUMENTS])
        environment_set(SETTING_ARGUMENTS, "1");
    if (given[LOG])
        environment_log_to(given[LOG]);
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
    const uint64_t max_memory = options_max_memory(arguments->values[MAX_MEMORY]);
    if (!arguments->operands[0])
        give_up("run needs a command, as in `zealign run -- ./app`");
    choose_settings(arguments);
    AUTO_FREE char *index = environment_apply(arguments->values[SIM] != NULL);
    survivors_adopt();
    lifetimes_start(index);
    const int wait_status = child_run(arguments->operands, NULL);
    const int error = errno;
    lifetimes_stop();
    if (wait_status < 0)
        return explain_failure_to_start(arguments, error);

    const bool checks = arguments->values[CHECK] || arguments->values[FAIL_ON] || max_memory;
    const bool asked_for_fix = arguments->values[FIX] && settings_is_on(&chosen, SETTING_FIX);
    struct report report = {.fail_on = fail_on,
                            .max_memory = max_memory,
                            .shows_arguments = settings_is_on(&chosen, SETTING_ARGUMENTS),
                            .forbids_fix = checks && !asked_for_fix,
                            .command_outcome = outcome_of(wait_status)};
    survivors_note(&report);
    /* Without --check a daemon is no fault, and a later report judges it by its own log. */
    struct names lasting_gaps = {0};
    for (size_t i = 0; checks && i < report.gaps.count; i++)
        names_add(&lasting_gaps, report.gaps.items[i]);
    run_read(&report, index, &arguments->suppressions, SHOWN_SUMMARY);
    run_record_outcome(&report, &lasting_gaps);
    scratch_stop_on(child_pending_stop(),
                    "interrupted while reading the logs, so there is no verdict");
    run_summarise(&report, arguments->operands[0], wait_status);
    scratch_remove();
    const bool failure_shows_nothing = report.failed_after_skip &&
                                       report.verdict.kind == VERDICT_NOT_SHOWN &&
                                       !child_interruption();
    if (checks && (wait_status == 0 || failure_shows_nothing))
        return (int)report.verdict.status;
    child_imitate(wait_status);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a command with the library preloaded, and sum up",
    .operands = "[--] COMMAND...",
    .first_operand_ends_options = true,
    .options = {[FIX] = {"fix", 0, optional_argument, "MODE",
                         "mend refused calls: fit (if no MODE is given), grow, query, auto or off"},
                [LOG] = {"log", 0, required_argument, "DIR",
                         "keep a log of each process there, for `zealign report`"},
                [SIM] = SIM_OPTION,
                [ARGUMENTS] = {"arguments", 0, no_argument, NULL,
                               "record and show whole command lines, which may hold secrets"},
                [CHECK] = {"check", 0, no_argument, NULL,
                           "if the command succeeds, end with the report's status"},
                [FAIL_ON] = FAIL_ON_OPTION,
                [MAX_MEMORY] = MAX_MEMORY_OPTION,
                [SUPPRESS] = SUPPRESS_OPTION},
    .details =
        "It ends as the command did, by status or by signal. With --check, which --fail-on\nand "
        "--max-memory imply, a "
        "command that succeeded gives: 0 passed, 1 findings or a fix that --fix did not\nask for, "
        "2 trouble or missing evidence, 3 saw no calls.\n"
        "Under MPI, put it after the launcher: mpiexec -n 8 zealign run --log DIR -- ./app\n",
    .run = run};
