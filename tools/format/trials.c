#include "format/trials.h"

#include "common/base/json_out.h"
#include "format/phrases.h"

#include <stdlib.h>

const enum fix_mode trial_modes[TRIAL_RUNS] = {FIX_OFF, FIX_GROW, FIX_QUERY, FIX_AUTO};

void trial_add_run(struct trial *trial, size_t turn, const struct report *report, int status,
                   bool takes_name)
{
    trial->runs[turn] =
        (struct trial_run){status, report_status(report), report_count(report, SEVERITY_ERROR),
                           report_count(report, SEVERITY_WARNING), report->usage.peak_physical};
    trial->skipped_kernels = max_u64(trial->skipped_kernels, report->skipped_kernels);
    if (takes_name && report->drivers.count) {
        struct text name = text_growing();
        phrase_drivers(&name, report);
        free(trial->name);
        trial->name = name.data;
    }
}

static bool passes(const struct trial_run *run)
{
    return run->status == 0 && run->verdict == STATUS_CLEAN;
}

const struct trial_run *trial_best(const struct trial *trial)
{
    const struct trial_run *best = NULL;
    for (const struct trial_run *run = trial->runs; run < trial->runs + TRIAL_RUNS; run++)
        if (passes(run) && (!best || run->peak_physical < best->peak_physical))
            best = run;
    return best;
}

static const char *mode_of(const struct trial *trial, const struct trial_run *run)
{
    return fix_mode_name(trial_modes[run - trial->runs]);
}

static void put_trial(struct text *out, const struct trial *trial)
{
    const struct trial_run *best = trial_best(trial);
    text_printf(out, "Driver: %s\n  fix    status  errors  warnings  peak memory\n", trial->name);
    for (const struct trial_run *run = trial->runs; run < trial->runs + TRIAL_RUNS; run++)
        text_printf(out, "  %-6s %6d %7zu %9zu %12s  %s\n", mode_of(trial, run), run->status,
                    run->errors, run->warnings, SHORT_SIZE(run->peak_physical),
                    run == best                       ? "passes, and is best"
                    : passes(run)                     ? "passes"
                    : run->verdict == STATUS_NO_CALLS ? "saw no calls"
                    : run->verdict == STATUS_TROUBLE  ? "records are missing"
                                                      : "fails");
    if (trial->skipped_kernels) {
        text_puts(out, "  The simulator skipped ");
        put_count(out, trial->skipped_kernels, "kernel");
        text_puts(out, ", so the command's own checks may fail.\n");
    }
    if (!best)
        text_puts(out, "  No mode passes.\n");
    else if (best == trial->runs)
        text_puts(out, "  No fix is needed.\n");
    else
        text_printf(out, "  Use ZEALIGN_FIX=%s.\n", mode_of(trial, best));
}

void format_trials(struct text *out, const struct trial *trials, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_puts(out, i ? "\n" : "");
        put_trial(out, &trials[i]);
    }
}

void format_trials_json(struct text *out, const struct trial *trials, size_t count)
{
    text_puts(out, "{\"drivers\":[");
    for (const struct trial *trial = trials; trial < trials + count; trial++) {
        const struct trial_run *best = trial_best(trial);
        json_open(out, NULL, '{');
        json_string(out, "name", trial->name);
        if (best)
            json_word(out, "best", mode_of(trial, best));
        else
            text_puts(out, ",\"best\":null");
        json_number(out, "skipped_kernels", trial->skipped_kernels);
        json_open(out, "runs", '[');
        for (const struct trial_run *run = trial->runs; run < trial->runs + TRIAL_RUNS; run++) {
            json_open(out, NULL, '{');
            json_word(out, "fix", mode_of(trial, run));
            json_number(out, "status", (uint64_t)run->status);
            json_number(out, "errors", run->errors);
            json_number(out, "warnings", run->warnings);
            json_number(out, "peak_physical", run->peak_physical);
            json_close(out, '}');
        }
        text_puts(out, "]}");
    }
    text_puts(out, "]}\n");
}
