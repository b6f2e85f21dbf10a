/* Counts what happens again and again at one call stack, so that the log need not repeat it. Hold
 * the output lock. */
#pragma once

#include "common/base/interval.h"

struct tally {
    struct interval key;
    uint64_t number; /* by which records refer to it, under the key `site`; 0 without memory */
    uint64_t test;   /* a hash of the name of the test that was last logged */
    unsigned logged_in_full;
    uint64_t count, unwritten_count, unwritten_bytes;
    uint64_t written_ns; /* when its count was last written */
};

/* Never NULL. Without memory for a tally, each event gets a fresh one, and so a record. */
struct tally *tally_for(uint64_t key);

/* Counts an event. Returns whether it is among the first `limit`, which get records of their own.
 */
bool tally_wants_record(struct tally *tally, unsigned limit, uint64_t bytes);

/* Writes each count that has not been written. */
void tally_write_all(void);
