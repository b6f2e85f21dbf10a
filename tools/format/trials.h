/* What `zealign try` has measured, and its table. */
#pragma once

#include "analysis/report.h"

enum {
    TRIAL_RUNS = 4
};

/* Mildest first. */
extern const enum fix_mode trial_modes[TRIAL_RUNS];

struct trial_run {
    int status; /* the command's, as a shell gives it */
    enum status verdict;
    size_t errors, warnings;
    uint64_t peak_physical;
};

/* One command on one driver. */
struct trial {
    char *name;
    struct trial_run runs[TRIAL_RUNS];
    uint64_t skipped_kernels; /* the most in one run */
};

/* With `takes_name`, the trial is named after the driver that the run met. */
void trial_add_run(struct trial *trial, size_t turn, const struct report *report, int status,
                   bool takes_name);

/* The run that passes in the least memory, or NULL. */
const struct trial_run *trial_best(const struct trial *trial);

void format_trials(struct text *out, const struct trial *trials, size_t count);
void format_trials_json(struct text *out, const struct trial *trials, size_t count);
