#include "cli/try.h"

#include "analysis/outcome.h"
#include "analysis/report.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/status.h"
#include "cli/child.h"
#include "cli/command.h"
#include "cli/environment.h"
#include "cli/options.h"
#include "cli/run_summary.h"
#include "cli/scratch.h"
#include "cli/survivors.h"
#include "format/phrases.h"
#include "format/trials.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIM,
    FIX,
    TIMEOUT,
    JSON,
    SUPPRESS
};

struct attempt {
    const struct arguments *arguments;
    struct trial *trials;
    size_t trial_count;
    enum fix_mode modes[COUNT_OF(trial_modes)];
    size_t mode_count;
    unsigned seconds;
    off_t input_start; /* -1 where standard input cannot be read again */
    bool saw_calls;
};

static void choose_drivers(struct attempt *attempt)
{
    const char *given = attempt->arguments->values[SIM];
    if (!given) {
        APPEND(attempt->trials, attempt->trial_count) = (struct trial){.name = "installed"};
        return;
    }
    given = *given ? given : chosen.of[SETTING_SIM];
    AUTO_FREE char *list =
        must_copy(*given ? given : setting_choice_name(SETTING_SIM, PROFILE_BMG));
    for (char *rest = list, *word; (word = strtok_r(rest, ", ", &rest));)
        APPEND(attempt->trials, attempt->trial_count) =
            (struct trial){.name = options_setting("--sim", SETTING_SIM, word)};
    if (attempt->trial_count == 0)
        give_up("--sim=%s names no profile", given);
}

static void choose_modes(struct attempt *attempt)
{
    const char *given = attempt->arguments->values[FIX];
    AUTO_FREE char *list = must_copy(given ? given : "");
    unsigned wanted = given ? 0 : UINT_MAX;
    int mode;
    for (char *rest = list, *word; (word = strtok_r(rest, ", ", &rest)); wanted |= 1U << mode)
        setting_parse(SETTING_FIX, options_setting("--fix", SETTING_FIX, word), &mode);
    for (size_t i = 0; i < COUNT_OF(trial_modes); i++)
        if (wanted & 1U << trial_modes[i])
            attempt->modes[attempt->mode_count++] = trial_modes[i];
    if (attempt->mode_count == 0)
        give_up("--fix=%s names no mode", given);
}

static unsigned seconds_from(const char *word)
{
    char *end;
    const unsigned long seconds = word ? strtoul(word, &end, 10) : 0;
    if (word && (*end || seconds == 0 || seconds > INT_MAX))
        give_up("--timeout takes a whole number of seconds, not '%s'", word);
    return (unsigned)seconds;
}

/* Returns the wait status, and puts it in `run` too. The command's output goes to `output`. */
static int run_command_once(const struct attempt *attempt, FILE *output, struct trial_run *run)
{
    char *const *command = attempt->arguments->operands;
    const bool rereads =
        attempt->input_start >= 0 && lseek(STDIN_FILENO, attempt->input_start, SEEK_SET) >= 0;
    struct child_streams streams = {
        .keeps_input = rereads, .output = fileno(output), .seconds = attempt->seconds};
    survivors_adopt();
    const int wait_status = child_run(command, &streams);
    if (wait_status < 0)
        give_up("cannot run %s: %s", command[0], strerror(errno));
    run->status = outcome_of(wait_status).status;
    run->timed_out = streams.was_stopped;
    return wait_status;
}

/* A report before its logs are read. */
static void begin_report(struct report *report, const struct trial_run *run, int wait_status)
{
    *report = (struct report){.fail_on = SEVERITY_ERROR,
                              .shows_arguments = settings_is_on(&chosen, SETTING_ARGUMENTS),
                              .forbids_fix = run->mode == FIX_OFF,
                              .command_outcome = outcome_of(run->timed_out ? 0 : wait_status)};
}

/* Only --timeout says that the command is a server, which is not meant to end. */
static void note_cut_short(struct report *report, struct trial_run *run)
{
    const int status_of_timeout = 124; /* that program's, when it has stopped its command */
    if (run->timed_out || run->status != status_of_timeout)
        return;
    run->timed_out = true;
    names_add(&report->gaps,
              "the command ended with 124, as `timeout` does when it stops a program that has not "
              "finished. For a server, give `zealign try` its own --timeout");
}

static void show_failure(const struct trial *trial, FILE *output, const struct report *report,
                         int wait_status)
{
    char bytes[BUFSIZ];
    complain("no mode passes on %s. With ZEALIGN_FIX=%s, the command wrote:", trial->name,
             fix_mode_name(trial->runs[trial->run_count - 1].mode));
    rewind(output);
    for (size_t length; (length = fread(bytes, 1, sizeof bytes, output));)
        (void)fwrite(bytes, 1, length, stderr);
    run_summarise(report, NULL, wait_status);
}

static void try_mode(struct attempt *attempt, struct trial *trial, size_t turn)
{
    const struct arguments *arguments = attempt->arguments;
    const enum fix_mode mode = attempt->modes[turn];
    scratch_stop_on(child_interruption(), "interrupted, so there is no result");
    complain("run %zu of %zu: ZEALIGN_FIX=%s on %s",
             (size_t)(trial - attempt->trials) * attempt->mode_count + turn + 1,
             attempt->trial_count * attempt->mode_count, fix_mode_name(mode),
             arguments->values[SIM] ? trial->name : "the installed driver");
    /* Runs that fail on purpose belong in nobody's logs, nor in an outer run's verdict. */
    environment_set(SETTING_LOG, "");
    environment_set(SETTING_INDEX, "");
    environment_set(SETTING_AUDIT, "");
    environment_set(SETTING_RECORD, setting_choice_name(SETTING_RECORD, DETAIL_CALLS));
    environment_set(SETTING_FIX, fix_mode_name(mode));
    if (arguments->values[SIM])
        environment_set(SETTING_SIM, trial->name);
    AUTO_FREE char *index = environment_apply(arguments->values[SIM] != NULL);
    FILE *output = scratch_open("output");
    struct trial_run run = {.mode = mode};
    const int wait_status = run_command_once(attempt, output, &run);
    scratch_stop_on(child_interruption(), "interrupted, so there is no result");

    struct report report;
    begin_report(&report, &run, wait_status);
    note_cut_short(&report, &run);
    survivors_note(&report);
    run_read(&report, index, &arguments->suppressions, SHOWN_NOTHING);
    trial_add_run(trial, run, &report, !arguments->values[SIM]);
    attempt->saw_calls |= report.verdict.kind != VERDICT_NO_CALLS;
    if (report.verdict.kind == VERDICT_NOT_SHOWN)
        complain_of_verdict(&report);
    if (turn + 1 == attempt->mode_count && !trial_best(trial) && !trial_lacks_verdict(trial)) {
        begin_report(&report, &run, wait_status);
        run_read(&report, index, &arguments->suppressions, SHOWN_SUMMARY);
        show_failure(trial, output, &report, wait_status);
    }
    (void)fclose(output);
    scratch_remove();
}

static enum status status_of(const struct attempt *attempt)
{
    enum status status = attempt->saw_calls ? STATUS_CLEAN : STATUS_NO_CALLS;
    for (const struct trial *trial = attempt->trials;
         trial < attempt->trials + attempt->trial_count; trial++) {
        if (trial_lacks_verdict(trial))
            return STATUS_TROUBLE;
        if (attempt->saw_calls && !trial_best(trial))
            status = STATUS_FINDINGS;
    }
    return status;
}

static int try(const struct arguments *arguments)
{
    if (!arguments->operands[0])
        give_up("try needs a command, as in `zealign try -- ./app`");
    struct attempt attempt = {.arguments = arguments,
                              .seconds = seconds_from(arguments->values[TIMEOUT]),
                              .input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    environment_load();
    choose_drivers(&attempt);
    choose_modes(&attempt);
    if (*chosen.of[SETTING_FIX])
        complain(
            "ZEALIGN_FIX=%s is set, by zealign.conf or your environment; these runs set their own",
            chosen.of[SETTING_FIX]);
    child_hold_signals();
    complain("the command will run %s, once in each fix mode%s%s; Ctrl-C stops",
             COUNTED(attempt.trial_count * attempt.mode_count, "time"),
             attempt.trial_count > 1 ? " on each driver" : "",
             attempt.input_start < 0 ? ", with no standard input" : "");
    for (size_t i = 0; i < attempt.trial_count; i++)
        for (size_t turn = 0; turn < attempt.mode_count; turn++)
            try_mode(&attempt, &attempt.trials[i], turn);

    struct text out = text_growing();
    if (arguments->values[JSON])
        format_trials_json(&out, attempt.trials, attempt.trial_count);
    for (size_t i = 0; !arguments->values[JSON] && i < attempt.trial_count; i++)
        format_trial(&out, &attempt.trials[i]);
    write_output(&out, NULL);
    return (int)status_of(&attempt);
}

const struct command try_command = {
    .name = "try",
    .summary = "Run a command once in each fix mode, and say which to use",
    .operands = "[--] COMMAND...",
    .first_operand_ends_options = true,
    .options = {[SIM] = {"sim", 0, optional_argument, "PROFILE,...",
                         "use the simulator, as each of these drivers in turn"},
                [FIX] = {"fix", 0, required_argument, "MODE,...", "try only these modes"},
                [TIMEOUT] = {"timeout", 0, required_argument, "SECONDS",
                             "stop each run then; it passes if it has had no error"},
                [JSON] = {"json", 0, no_argument, NULL, "write JSON"},
                [SUPPRESS] = SUPPRESS_OPTION},
    .details = "A run passes if it ends with 0 and has no error finding. The best is off if\n"
               "that passes, and otherwise the one that takes least memory.\n"
               "Exit status: 0 every driver has a best mode, 1 not, 2 trouble, 3 saw no calls.\n",
    .run = try};
