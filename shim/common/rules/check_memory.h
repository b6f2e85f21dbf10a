/* The rules about memory that runs out, and about the limit on one allocation. */
#pragma once

#include "common/rules/review.h"

/* Before the driver sees the call, and once it has returned. A failure that another rule has
 * explained is left alone. */
void check_memory_before(struct review *review);
void check_memory_after(struct review *review);
