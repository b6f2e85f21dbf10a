#include "format/trials.h"

#include "analysis/report.h"
#include "base/memory.h"
#include "base/status.h"
#include "common/base/json_out.h"
#include "format/phrases.h"

const enum fix_mode trial_modes[] = {FIX_OFF, FIX_GROW, FIX_QUERY, FIX_AUTO, FIX_FIT};

static uint64_t peak_of_cards(const struct report *report)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < report->card_count; i++)
        sum = add_saturating(sum, report->cards[i]->fullest->is_host ? 0 : report->cards[i]->peak);
    return sum;
}

void trial_add_run(struct trial *trial, struct trial_run run, const struct report *report,
                   bool takes_name)
{
    run.verdict = report->verdict.status;
    run.errors = report->standing[SEVERITY_ERROR];
    run.warnings = report->standing[SEVERITY_WARNING];
    run.peak_physical = report->usage.totals.peak_physical;
    run.peak_memory = max_u64(run.peak_physical, peak_of_cards(report));
    trial->runs[trial->run_count++] = run;
    trial->skipped_kernels = max_u64(trial->skipped_kernels, report->skipped_kernels);
    if (takes_name && report->drivers.count) {
        struct text name = text_growing();
        phrase_drivers(&name, report);
        trial->name = name.data;
    }
}

static bool ends_well(const struct trial_run *run)
{
    return run && (run->status == 0 || run->timed_out);
}

static bool passes(const struct trial_run *run)
{
    return ends_well(run) && run->verdict == STATUS_CLEAN;
}

static const struct trial_run *run_in(const struct trial *trial, enum fix_mode mode)
{
    for (const struct trial_run *run = trial->runs; run < trial->runs + trial->run_count; run++)
        if (run->mode == mode)
            return run;
    return NULL;
}

bool trial_lacks_verdict(const struct trial *trial)
{
    for (const struct trial_run *run = trial->runs; run < trial->runs + trial->run_count; run++)
        if (run->verdict == STATUS_TROUBLE)
            return true;
    return false;
}

/* A threaded program's peaks differ between runs, so those within a tenth of the least tie. */
const struct trial_run *trial_best(const struct trial *trial)
{
    static const enum fix_mode preferred[] = {FIX_OFF, FIX_FIT, FIX_GROW, FIX_QUERY, FIX_AUTO};
    if (trial_lacks_verdict(trial))
        return NULL;
    uint64_t least = UINT64_MAX;
    for (const struct trial_run *run = trial->runs; run < trial->runs + trial->run_count; run++)
        least = passes(run) ? min_u64(least, run->peak_memory) : least;
    for (size_t i = 0; i < COUNT_OF(preferred); i++) {
        const struct trial_run *run = run_in(trial, preferred[i]);
        if (passes(run) && (run->mode == FIX_OFF || run->peak_memory - least <= least / 10))
            return run;
    }
    return NULL;
}

void format_trial(struct text *out, const struct trial *trial)
{
    text_puts(out, out->length ? "\n" : "");
    const struct trial_run *best = trial_best(trial);
    text_printf(out, "Driver: %s\n  fix    status  errors  warnings  peak memory\n", trial->name);
    for (const struct trial_run *run = trial->runs; run < trial->runs + trial->run_count; run++)
        text_printf(out, "  %-6s %6d %7zu %9zu %12s  %s%s\n", fix_mode_name(run->mode), run->status,
                    run->errors, run->warnings, SHORT_SIZE(run->peak_memory),
                    run == best                       ? "passes, and is best"
                    : passes(run)                     ? "passes"
                    : run->verdict == STATUS_NO_CALLS ? "saw no calls"
                    : run->verdict == STATUS_TROUBLE  ? "no verdict"
                                                      : "fails",
                    run->timed_out ? " (stopped at its time limit)" : "");
    if (trial->skipped_kernels)
        text_printf(out, "  The simulator skipped %s, so the command's own checks may fail.\n",
                    COUNTED(trial->skipped_kernels, "kernel"));
    const struct trial_run *unpatched = run_in(trial, FIX_OFF);
    if (trial_lacks_verdict(trial))
        text_puts(out, "  No verdict: evidence is missing.\n");
    else if (!best && ends_well(unpatched) && unpatched->verdict == STATUS_FINDINGS)
        text_puts(out,
                  "  No mode passes, but the command gets by without one. Leave the fix off.\n");
    else if (!best)
        text_puts(out, "  No mode passes.\n");
    else if (best == unpatched)
        text_puts(out, "  No fix is needed.\n");
    else if (unpatched)
        text_printf(out, "  Use ZEALIGN_FIX=%s.\n", fix_mode_name(best->mode));
    else
        text_printf(out, "  Of these, %s is best. Whether a fix is needed was not tried.\n",
                    fix_mode_name(best->mode));
}

static void put_run_json(struct text *out, const struct trial_run *run)
{
    json_word(out, "fix", fix_mode_name(run->mode));
    json_number(out, "status", (uint64_t)run->status);
    json_bool(out, "timed_out", run->timed_out);
    json_number(out, "errors", run->errors);
    json_number(out, "warnings", run->warnings);
    json_number(out, "peak_physical", run->peak_physical);
    json_number(out, "peak_memory", run->peak_memory);
}

static void put_trial_json(struct text *out, const struct trial *trial)
{
    const struct trial_run *best = trial_best(trial);
    json_string(out, "name", trial->name);
    text_printf(out, ",\"best\":%s", best ? LABEL("\"%s\"", fix_mode_name(best->mode)) : "null");
    json_number(out, "skipped_kernels", trial->skipped_kernels);
    JSON_OBJECTS(out, "runs", i < trial->run_count, put_run_json(out, &trial->runs[i]));
}

void format_trials_json(struct text *out, const struct trial *trials, size_t count)
{
    text_putc(out, '{');
    JSON_OBJECTS(out, "drivers", i < count, put_trial_json(out, &trials[i]));
    text_puts(out, "}\n");
}
