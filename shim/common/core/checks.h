/* One function for each row of RULES. */
#pragma once

#include "common/core/core.h"

/* Returns true when it has filled in `finding`, starting with finding_begin. */
typedef bool check_function(const struct step *step, struct finding *finding);

#define X(id, name, severity, check, moments, summary) check_function check;
RULES(X)
#undef X

/* Clears the finding, and gives it the call's own facts. Returns true. */
COLD bool finding_begin(struct finding *finding, enum cause cause, const struct step *step);

/* The same, with the earlier call that this one conflicts with. */
COLD bool finding_conflict(struct finding *finding, enum cause cause, const struct step *step,
                           const struct extent *object);

/* The same, for a size, address or offset that does not fit `page_size`, with the query to blame.
 */
COLD void finding_misfit(struct finding *finding, enum cause cause, const struct step *step,
                         uint64_t value, size_t page_size);

void finding_blame(struct finding *finding, const struct past_query *query);
