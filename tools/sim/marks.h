/* A mark is what commands set and wait for: the state of an event or of a fence. Hold the lock,
 * except to make, hold or release one. */
#pragma once

#include <level_zero/ze_api.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Other processes may read and write it too. */
struct mark_state {
    _Atomic uint64_t submitted, reached; /* runs, if the mark counts them */
    _Atomic uint64_t start_ns, end_ns;   /* of the command that last set it */
};

/* An ordinary event has one mark for life, which has reached 1 or 0. A counter-based event gets a
 * new mark from each command that signals it, and that counts the command's runs. Once it is
 * shared with other processes it keeps its mark, which then counts the runs of all such commands.
 */
struct mark {
    atomic_size_t holders;
    bool counts;
    struct mark_state *state;
    struct shared_marks *shared; /* which holds the state; NULL if that is `own` */
    struct mark_state own;
};

/* These give a mark with one holder, or NULL without memory. */
struct mark *mark_create(bool counts);
struct mark *mark_create_shared(bool counts, struct shared_marks *shared, uint32_t index);

/* Moves its state to the start of `shared`. */
void mark_share(struct mark *mark, struct shared_marks *shared);

/* These take NULL too. */
struct mark *mark_hold(struct mark *mark);
void mark_release(struct mark *mark);

/* What a wait that begins now waits for the mark to reach. */
uint64_t mark_target(const struct mark *mark);
bool mark_has_reached(const struct mark *mark, uint64_t target);

ze_kernel_timestamp_result_t mark_times(const struct mark *mark);

void mark_set(struct mark *mark, uint64_t start_ns);
void mark_clear(struct mark *mark);
