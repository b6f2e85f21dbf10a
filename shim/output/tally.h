/* Counts what happens again and again at one call site, so that the log need not repeat it. Hold
 * the output lock. */
#pragma once

#include "common/base/interval.h"

struct tally {
    struct interval key;
    uint64_t site; /* its number in the log */
    uint64_t test; /* a hash of the name of the test that was last logged */
    unsigned logged_in_full;
    uint64_t count;
    uint64_t unwritten_count, unwritten_bytes;
};

/* The tally with this key, which is made if it is new; NULL without memory. */
struct tally *tally_for(uint64_t key);

/* Counts one that has no record of its own. A count is written whenever it has doubled, so a
 * process that dies has told at least half. */
void tally_add(struct tally *tally, uint64_t bytes);

/* Writes what is left. From then on, each is written at once. */
void tally_finish(void);

void tally_after_fork(void);
