#include "sim/marks.h"

#include "common/base/numbers.h"
#include "sim/lock.h"
#include "sim/shared_marks.h"

#include <stdlib.h>
#include <string.h>

struct mark *mark_create(bool counts)
{
    struct mark *mark = malloc(sizeof *mark);
    if (mark)
        *mark = (struct mark){.holders = 1, .counts = counts, .state = &mark->own};
    return mark;
}

struct mark *mark_create_shared(bool counts, struct shared_marks *shared, uint32_t index)
{
    struct mark *mark = mark_create(counts);
    if (mark) {
        mark->shared = shared_marks_hold(shared);
        mark->state = (struct mark_state *)shared_marks_bytes(shared) + index;
    }
    return mark;
}

void mark_share(struct mark *mark, struct shared_marks *shared)
{
    mark->shared = shared_marks_hold(shared);
    mark->state = memcpy(shared_marks_bytes(shared), &mark->own, sizeof mark->own);
}

struct mark *mark_hold(struct mark *mark)
{
    if (mark)
        mark->holders++;
    return mark;
}

void mark_release(struct mark *mark)
{
    if (!mark || --mark->holders)
        return;
    if (mark->shared)
        shared_marks_release(mark->shared);
    free(mark);
}

uint64_t mark_target(const struct mark *mark)
{
    /* A shared counter is there before any command that signals it, and is ready until then. */
    return max_u64(mark->state->submitted, !(mark->counts && mark->shared));
}

bool mark_has_reached(const struct mark *mark, uint64_t target)
{
    return mark->state->reached >= target;
}

ze_kernel_timestamp_result_t mark_times(const struct mark *mark)
{
    const ze_kernel_timestamp_data_t times = {mark->state->start_ns, mark->state->end_ns};
    return (ze_kernel_timestamp_result_t){times, times};
}

void mark_set(struct mark *mark, uint64_t start_ns)
{
    struct mark_state *state = mark->state;
    state->start_ns = start_ns;
    /* Runtimes take an end that is not later than its start for a clock that has wrapped. */
    state->end_ns = max_u64(sim_clock_ns(), start_ns + 1);
    state->reached = mark->counts ? state->reached + 1 : 1;
    if (mark->shared)
        shared_marks_announce(mark->shared);
    sim_wake(); /* now, since the next command may clear it again */
}

void mark_clear(struct mark *mark)
{
    mark->state->reached = 0;
}
