/* Runs the rules on one call. They only report: nothing here changes what the driver gets. */
#pragma once

#include "common/rules/review.h"

/* Intel's driver gives a reservation's addresses back to the kernel when host memory is unmapped
 * from them, and maps over them later without asking. For such a Map, and before settle_begin, the
 * library is to set `facts.address_is_taken` if the process uses a hole in its range. */
bool judge_doubts_address(const struct ledger *ledger, const struct step *step);

/* After settle_begin: the rules that foretell a crash, and so cannot wait for the result. */
void judge_before(struct review *review);

/* Whether this call is a query that may be blamed later, so that judge_after needs its stack. */
bool judge_wants_stack(const struct review *review);

/* After settle_end: the other rules. The view still shows the ledger as it was. Together they leave
 * no failed call without a finding. */
void judge_after(struct review *review);
