/* The forms that a concluded report can take. */
#pragma once

#include "analysis/report.h"

extern bool format_in_colour; /* for format_text */
void format_text(struct text *out, const struct report *report);
void format_json(struct text *out, const struct report *report);
void format_junit(struct text *out, const struct report *report);
void format_github(struct text *out, const struct report *report);
void format_html(struct text *out, const struct report *report);
void format_suppressions(struct text *out, const struct report *report);

/* The few lines with which `zealign run` ends. */
void format_summary(struct text *out, const struct report *report);

/* facts.c */

/* Lays out one fact. The value is safe for a terminal. */
typedef void fact_writer(struct text *out, const char *label, const char *value);

void facts_put(struct text *out, const struct report *report, fact_writer *write);

/* "Label: value", as a line. */
fact_writer fact_as_line;

/* svg.c */

/* A device's memory over time, stacked by the holders of its last sample, against its size. */
void svg_device(struct text *out, const struct device_usage *device);
void svg_timeline(struct text *out, const struct timeline *timeline);
void svg_reservation(struct text *out, const struct picture *picture);

/* phrases.c */

/* "findings: 1 error, 1 note; 12 calls in 8 processes" */
void phrase_verdict(struct text *text, const struct report *report);

/* "26.27 (build 39122), 24.35 (build 30872)", and a word on any build that is not known. */
void phrase_drivers(struct text *text, const struct report *report);

/* "8 times, ranks 0-7" */
void phrase_occurrences(struct text *text, const struct group *group);

/* The first few, and how many more there are. */
void phrase_names(struct text *text, const struct names *names, const char *separator);

/* The message, other sizes, the owner, tests and commands, as lines that each end in a newline. */
void phrase_explanation(struct text *text, const struct group *group);

/* Both stacks under their titles, as lines. */
void phrase_stacks(struct text *text, const struct group *group);

/* The explanation, the occurrences and the stacks, for a format that has no heading for them. */
void phrase_details(struct text *text, const struct group *group);

/* Lines that say what the logs lack; there may be none. */
void phrase_caveats(struct text *text, const struct report *report);

/* As lines. */
void phrase_suppressed(struct text *text, const struct group *group);
void phrase_unused_suppressions(struct text *text, const struct report *report);
extern const char why_no_calls[];

/* "rank 3, pid 12 on node7: ./app" */
void phrase_process(struct text *text, const struct process_summary *process);

struct label time_label(uint64_t time_ns);
struct label count_label(uint64_t count, const char *noun);
#define TIME_LABEL(time_ns) (time_label(time_ns).chars)       /* "2026-12-29T10:15:00Z" */
#define COUNTED(count, noun) (count_label(count, noun).chars) /* "1 call", "2 processes" */

/* Appends `lines`, with `indent` before each. */
void put_indented(struct text *text, const char *indent, const char *lines);

/* A table with room for `limit` successes: all failures, and the smallest and largest sizes.
 * Returns how many calls it has left out. */
typedef void pair_writer(struct text *text, const struct pair *pair);
uint64_t put_pair_rows(struct text *text, const struct report *report, size_t limit,
                       pair_writer *write);

/* Escapes for XML and HTML, in content and in attributes. */
void put_markup(struct text *text, const char *string);

/* trials.c */

/* In the order in which they are run and listed. */
extern const enum fix_mode trial_modes[5];

struct trial_run {
    enum fix_mode mode;
    int status;     /* the command's, as a shell gives it */
    bool timed_out; /* it was stopped at its time limit, and so its status says nothing */
    enum status verdict;
    size_t errors, warnings;
    uint64_t peak_physical;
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

/* The run whose mode to use, or NULL if none passes. */
const struct trial_run *trial_best(const struct trial *trial);

void format_trial(struct text *out, const struct trial *trial);
void format_trials_json(struct text *out, const struct trial *trials, size_t count);
