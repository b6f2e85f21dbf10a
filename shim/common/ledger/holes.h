/* Intel's driver unmaps host memory with munmap, so those addresses of a reservation go back to the
 * kernel, which may hand them to anyone. These are the ranges that have gone that way. */
#pragma once

#include "common/base/interval.h"
#include "common/ledger/extent.h"

/* Starts zeroed. Without memory, a hole is forgotten. */
struct holes {
    struct interval_tree ranges;
};

void holes_add(struct holes *holes, struct span span);
void holes_fill(struct holes *holes, struct span span);

/* The part of `span` that lies in its first hole; empty if it meets none. */
struct span holes_first_in(const struct holes *holes, struct span span);
