/* The one place where a finding becomes words, for the library and the tool alike. */
#pragma once

#include "common/core/finding.h"
#include "common/core/frames.h"

/* Appends the message: lines, safe for a terminal, with no newline after the last. */
void finding_put_message(struct text *text, const struct finding *finding,
                         const struct frames *stack, const struct frames *query_stack);

/* Appends why the remedy is what it is, as a clause. */
void finding_put_reason(struct text *text, const struct finding *finding);

/* Appends the message's lines on fix modes and source changes, if any, each after a newline. */
void finding_put_remedy(struct text *text, const struct finding *finding);
