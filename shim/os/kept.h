/* A table of things that are kept for ever, by a hash of what they stand for. It is only ever added
 * to, so it needs no lock. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* The first member of a block from malloc. */
struct kept {
    struct kept *next;
    uint64_t hash;
};

/* NULL if nothing has this hash. */
void *kept_find(uint64_t hash);

/* Returns `item`; or frees it and returns its equal, if another thread has just added one. */
void *kept_add(struct kept *item);
