/* The rules about memory that runs out, and about the limit on one allocation. */
#pragma once

#include "common/rules/review.h"

/* Before the driver sees the call, and once it has returned. A failure that another rule has
 * explained is left alone. */
void check_memory_before(struct review *review);
void check_memory_after(struct review *review);

/* As review_add, with who holds what of the memory that the call draws on. */
struct finding *check_memory_add_with_account(struct review *review, enum rule_id rule,
                                              enum cause cause);
