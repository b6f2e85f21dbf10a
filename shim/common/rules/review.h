/* One call under review, and the ways in which a rule adds a finding to it. */
#pragma once

#include "common/ledger/step.h"
#include "common/rules/history.h"

/* The owner fills in the first five members, and clears the rest. */
struct review {
    struct history *history;
    struct ledger *ledger;
    const struct step *step;
    enum fix_mode fix;
    const void *thread; /* any value that tells this thread from the others */
    const void *stack;  /* an id of the owner's; needed only where judge_wants_stack says so */
    bool has_returned;
    size_t count;
    struct finding *findings; /* give them back with review_end */
};

/* Adds a finding with the call's own facts. */
COLD struct finding *review_add(struct review *review, enum rule_id rule, enum cause cause);

/* The same, with the earlier call that this one conflicts with. */
COLD struct finding *review_add_conflict(struct review *review, enum rule_id rule, enum cause cause,
                                         const struct extent *object);

/* The same, for a size, address or offset that misses `page_size`, with the query to blame. */
COLD struct finding *review_add_misfit(struct review *review, enum rule_id rule, enum cause cause,
                                       uint64_t value, size_t page_size);

void review_blame(struct finding *finding, const struct past_query *query);

/* Needed only where there were findings. */
COLD void review_end(struct review *review);
