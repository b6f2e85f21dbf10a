/* The one place where a finding becomes words, for the library and the tool alike. */
#pragma once

#include "common/finding/finding.h"

/* Appends the message, safe for a terminal: a line that says what and where, then labelled
 * sections, with no newline after the last. */
void finding_put_message(struct text *text, const struct finding *finding,
                         const struct frames *stack, const struct frames *query_stack);

/* Appends why the remedy is what it is, as a clause. */
void finding_put_reason(struct text *text, const struct finding *finding);
