/* The wording that every format shares. What these append is safe for a terminal; a format with
 * markup escapes it once more. */
#pragma once

#include "report/model.h"

extern const char *const verdict_names[];

/* "findings: 1 error, 1 note; 12 calls in 8 processes" */
void phrase_verdict(struct text *text, const struct report *report);

/* "8 times, ranks 0-7" */
void phrase_spread(struct text *text, const struct group *group);

/* The message, other sizes and advice, as lines that each end in a newline. */
void phrase_explanation(struct text *text, const struct group *group);
void phrase_advice(struct text *text, const struct group *group);

/* Both stacks under their titles, as lines. */
void phrase_stacks(struct text *text, const struct group *group);

/* "main at app.c:12" */
void phrase_place(struct text *text, const struct place *place);

/* The innermost place with a line that is not in a runtime or system header; NULL if none. */
const struct place *own_place(const struct frames *frames);

/* Lines of the form "Label: text". Caveats say what the logs lack, and may be none. */
void phrase_caveats(struct text *text, const struct report *report);
void phrase_facts(struct text *text, const struct report *report);

void phrase_why_no_calls(struct text *text);

/* "rank 3, pid 12 on node7: ./app" */
void phrase_process(struct text *text, const struct process_summary *process);

/* Appends `lines`, with `indent` before each. */
void put_indented(struct text *text, const char *indent, const char *lines);

/* Escapes for XML and HTML, in content and in attributes. */
void put_markup(struct text *text, const char *string);
