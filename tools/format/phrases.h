/* The wording that every format shares. What these append is safe for a terminal; a format with
 * markup escapes it once more. */
#pragma once

#include "analysis/place.h"
#include "analysis/report.h"
#include "base/names.h"
#include "common/base/text.h"

/* "findings: 1 error, 1 note; 12 calls in 8 processes" */
void phrase_verdict(struct text *text, const struct report *report);

/* Lines that explain a failure which is neither a finding nor a gap; there may be none. */
void phrase_reasons(struct text *text, const struct report *report);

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
