/* The rules. Each check looks at one call, and adds what it finds to the call's step.
 *
 * A `before` check runs before the driver sees the call, since it foretells a crash. An `after`
 * check runs once the ledger has been settled; the view still shows it as it was. */
#pragma once

#include "common/core/core.h"

void check_sizes_after(struct step *step);
void check_lifetimes_before(struct step *step);
void check_lifetimes_after(struct step *step);
void check_driver_before(struct step *step);
void check_driver_after(struct step *step);
void check_failures_before(struct step *step);

/* This one comes last: it explains the failures that no other check has. */
void check_failures_after(struct step *step);

/* Adds a finding with the call's own facts. */
COLD struct finding *finding_add(struct step *step, enum rule_id rule, enum cause cause);

/* The same, with the earlier call that this one conflicts with. */
COLD struct finding *finding_add_conflict(struct step *step, enum rule_id rule, enum cause cause,
                                          const struct extent *object);

/* The same, for a size, address or offset that does not fit `page_size`, with the query to blame.
 */
COLD struct finding *finding_add_misfit(struct step *step, enum rule_id rule, enum cause cause,
                                        uint64_t value, size_t page_size);

void finding_blame(struct finding *finding, const struct past_query *query);

/* advice.c */

/* The remedy for a finding about a refused size, address or offset, once its query is blamed. */
struct remedy advise(const struct step *step, struct finding *finding);

/* The remedy for memory that has run out because of the fix. */
struct remedy advise_on_memory(const struct step *step);

/* Whether a process's later remedy should be shown in place of an earlier one, so that all of its
 * findings name one mode. */
bool advice_supersedes(const struct remedy *later, const struct remedy *earlier);
