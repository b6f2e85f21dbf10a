/* What `zealign try` has measured, and its table. */
#pragma once

#include "analysis/report.h"
#include "base/status.h"
#include "common/base/text.h"
#include "common/contract/settings.h"

/* In the order in which they are run and listed. */
extern const enum fix_mode trial_modes[5];

struct trial_run {
    enum fix_mode mode;
    int status;     /* the command's, as a shell gives it */
    bool timed_out; /* it was stopped at a time limit, and so its status says nothing */
    enum status verdict;
    size_t errors, warnings;
    uint64_t peak_physical; /* of virtual memory alone */
    uint64_t peak_memory;   /* of all device memory */
};

/* One command on one driver. */
struct trial {
    const char *name;
    struct trial_run runs[COUNT_OF(trial_modes)];
    size_t run_count;
    uint64_t skipped_kernels; /* the most in one run */
};

/* Completes `run` from the report. With `takes_name`, the trial is named after the driver met. */
void trial_add_run(struct trial *trial, struct trial_run run, const struct report *report,
                   bool takes_name);

/* Whether evidence is missing in a run, which might then have been the best. */
bool trial_lacks_verdict(const struct trial *trial);

/* The run whose mode to use, or NULL if none is shown to be best. */
const struct trial_run *trial_best(const struct trial *trial);

void format_trial(struct text *out, const struct trial *trial);
void format_trials_json(struct text *out, const struct trial *trials, size_t count);
